"""Every screen is accessible and fits its window, with long, non-Latin and hostile titles."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.client.web.conftest import MARKUP
from tests.client.web.test_journeys import EXPORT
from tests.support import ok, qp, write


def screens(site):
    """Yield each address when the page is in the state that it is to be seen in."""
    yield from ("../new/", "", "picks", "picks?genre=none", "search?q=a", "search?q=zzz", "quiz")
    ok(qp("import", write("ratings.csv", EXPORT + "2025-01-05,الرسالة,1976,,1\n")))
    yield from ("title?id=a/b%3Fc%26d+%23é", "title?id=L", "title?id=C", "library", "taste")
    yield from ("import", "review", "settings", "preview?upload=9")
    site.post("upload-friend", {f"{MARKUP}.csv": EXPORT})
    yield "group"
    for name, text in (("ratings.csv", EXPORT), ("list.csv", "title\nBravo\n")):
        yield str(site.post("upload", {name: text}).url).removeprefix(site.address)
    yield str(site.post("mark", id="L", shelve="seen").url).removeprefix(site.address)


@pytest.mark.parametrize(("width", "scheme"), [(1400, "light"), (320, "dark")])
def test_every_screen_passes_axe_and_needs_no_sideways_scroll(tab, site, small, width, scheme):
    tab.set_viewport_size({"width": width, "height": 800})
    tab.emulate_media(color_scheme=scheme)
    axe, faults = Axe(), []
    for place in screens(site):
        tab.goto(site.address + place)
        faults += [
            (place, it["id"], it["nodes"][0]["html"][:150])
            for it in axe.run(tab).response["violations"]
        ]
        if tab.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((place, "too wide"))
        if tab.locator("main img").count():
            faults.append((place, "a text became markup"))
    assert not faults


def test_a_covers_type_stands_out_from_every_colour_behind_it(tab, site, small):
    """Axe passes over text that lies on a shape."""
    tab.goto(site.address)
    contrasts = tab.evaluate("""() => {
        const cover = document.querySelector(".cover");
        const canvas = new OffscreenCanvas(1, 1).getContext("2d");
        const luminance = (name) => {
            canvas.fillStyle = getComputedStyle(cover).getPropertyValue(name);
            canvas.fillRect(0, 0, 1, 1);
            const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((it) =>
                it <= 10 ? it / 3294 : ((it / 255 + 0.055) / 1.055) ** 2.4);
            return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
        };
        return [...Array(12).keys()].flatMap((number) => {
            cover.className = `cover colour${number}`;
            return ["--ground", "--shape"].map((it) => luminance(it) / luminance("--type"));
        });
    }""")
    assert min(max(it, 1 / it) for it in contrasts) >= 4.5
