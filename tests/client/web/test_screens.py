"""Every screen is accessible, fits its window and speaks plainly, even with awkward titles."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.client.web.conftest import EXPORT, MARKUP
from tests.client.web.visitors import press
from tests.support import ok, qp, write

JARGON = re.compile(
    r"\b(releases?|rows?|Id|item_id|role|Guarantee|None|sync|novelty)\b(?! of| was)"
)


def screens(site):
    """Yield each address when the page is in the state that it is to be seen in."""
    yield from ("../new/", "", "picks", "picks?genre=none", "search?q=a", "search?q=zzz", "quiz")
    ok(qp("import", write("ratings.csv", EXPORT + "2025-01-05,الرسالة,1976,,1\n")))
    yield from ("title?id=a/b%3Fc%26d+%23é", "title?id=L", "title?id=D", "library", "taste")
    yield from ("check", "import", "review", "search?q=twin&row=3", "settings", "preview?upload=9")
    site.post("upload-friend", {"a.csv": EXPORT}, friend_name=MARKUP)
    yield "group"
    later = EXPORT.replace("2025-01-02,Bravo,2001,,4", "2025-02-02,Bravo,2001,,1")
    for name, text in (("ratings.csv", later), ("list.csv", f"title,<b>\nBravo,{MARKUP[:10]}>\n")):
        yield str(site.post("upload", {name: text}).url).removeprefix(site.address)
    yield str(site.post("mark", id="L", shelve="seen").url).removeprefix(site.address)


@pytest.mark.parametrize(("width", "scheme"), [(1400, "light"), (320, "dark")])
def test_every_screen_passes_axe_fits_and_has_no_jargon(tab, site, small, width, scheme):
    tab.set_viewport_size({"width": width, "height": 800})
    tab.emulate_media(color_scheme=scheme)
    axe, faults = Axe(), []
    for place in screens(site):
        tab.goto(site.address + place)
        faults += [
            (place, violation["id"], violation["nodes"][0]["html"][:150])
            for violation in axe.run(tab).response["violations"]
        ]
        if tab.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((place, "too wide"))
        if tab.locator("main img").count():
            faults.append((place, "a text became markup"))
        faults += [(place, word) for word in JARGON.findall(tab.locator("body").text_content())]
    assert not faults


def test_a_covers_type_stands_out_and_lies_below_its_pattern(tab, site, small):
    tab.goto(site.address)
    contrasts = tab.evaluate("""() => {
        const cover = document.querySelector(".cover");
        const canvas = new OffscreenCanvas(1, 1).getContext("2d");
        const luminance = (name) => {
            canvas.fillStyle = getComputedStyle(cover).getPropertyValue(name);
            canvas.fillRect(0, 0, 1, 1);
            const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((level) =>
                level <= 10 ? level / 3294 : ((level / 255 + 0.055) / 1.055) ** 2.4);
            return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
        };
        return [...Array(16).keys()].map((number) => {
            cover.className = `cover colour${number}`;
            return luminance("--ground") / luminance("--type");
        });
    }""")
    assert min(max(ratio, 1 / ratio) for ratio in contrasts) >= 4.5
    gaps = tab.locator("a.cover").evaluate_all("""covers => covers.map((cover) =>
        cover.querySelector("h3").offsetTop -
        parseFloat(getComputedStyle(cover, "::before").height))
    """)
    assert min(gaps) >= 0


@pytest.mark.parametrize(("width", "height"), [(1366, 650), (360, 640)])
def test_the_undo_message_covers_no_button_of_the_quiz(tab, site, fan, width, height):
    tab.set_viewport_size({"width": width, "height": height})
    tab.goto(site.address + "quiz")
    press(tab, "4 Good")
    expect(tab.locator(".note")).to_be_visible()
    message = tab.locator(".note").bounding_box()
    for button in tab.locator(".question button").all():
        assert button.bounding_box()["y"] >= message["y"] + message["height"]


def test_half_a_star_is_wide_enough_for_a_finger(tab, site, fan):
    tab.set_viewport_size({"width": 320, "height": 640})
    for place in ("", "library", "title?id=1"):
        tab.goto(site.address + place)
        widths = tab.locator(".halves button").evaluate_all(
            "buttons => buttons.map((button) => button.getBoundingClientRect().width)"
        )
        assert min(widths) >= 24, place
