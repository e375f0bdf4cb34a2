"""A double click, or Enter held down, makes one change, and Undo reverses that change."""

import pytest
from playwright.sync_api import expect

from quietpick.client.web import routes
from tests.client.web.conftest import EXPORT
from tests.client.web.serving import note, shown
from tests.client.web.visitors import press, says, upload
from tests.support import my_ratings, ok, qp, write

DOUBTS = "千と千尋の神隠し,2002,,3\n2025-01-07,الرسالة,1977,,1\n"
# These store nothing, or say before that they cannot be undone.
WITHOUT_UNDO = {
    *("undo", "upload", "read-again", "cancel-import", "cancel"),
    *("erase", "delete", "set-aside", "sync", "install"),
}


def typing(label, text, opener=None):
    def prepare(tab):
        if opener:
            tab.get_by_text(opener).click()
        tab.get_by_label(label).fill(text)

    return prepare


def unlisted(tab):
    tab.get_by_label("Your rating").select_option("3")


def previewing(tab):
    upload(tab, write("more.csv", "title,year,rating\nAlpha,1990,1\n"), "Preview the import")


def choosing_a_friend(tab):
    friend = write("kim.csv", "title,year,rating\nBravo,2001,5\n")
    tab.locator("input[type=file]").set_input_files(friend)


CONTROLS = [
    ("", "Rate 4 of 5", None),
    ("", "Seen", None),
    ("", "Watchlist", None),
    ("picks", "Hide", None),
    ("title?id=B", "Available", None),
    ("title?id=A", "Remove it from my library", None),
    ("library", "Rate 5 of 5", None),
    ("library", "Rate 1 of 5", None),
    ("library", "Forget", None),
    ("library?words=nowhere", "Forget", None),
    ("library?kind=watchlist", "Watchlist", None),
    ("review", "This one", None),
    ("review", "None of these", None),
    ("review", "Forget it", None),
    ("review", "Accept the", None),
    ("quiz", "Great", None),
    ("quiz", "know it", None),
    ("quiz", "I want to", None),
    ("quiz", "Rate them in this order", typing("best first", "Bravo\nAlpha", "Rather put")),
    ("search?q=Zzyzx (2026)", "Keep this rating", unlisted),
    ("import", "Import", previewing),
    ("import", "Take it back", None),
    ("group", "Add this friend", choosing_a_friend),
    ("group", "Remove", None),
    ("settings", "Rename", typing("Another name for", "Other")),
]


def double_click(tab, button):
    """Click twice at once, and again when the page has changed under the pointer."""
    button.dblclick()
    expect(tab.locator(".note")).to_be_visible()
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)


def hold_enter(tab, button):
    button.focus()
    for _ in range(3):
        tab.keyboard.down("Enter")
    expect(tab.locator(".note")).to_be_visible()
    for _ in range(3):
        tab.keyboard.down("Enter")
    tab.keyboard.up("Enter")


@pytest.mark.parametrize("slip", [double_click, hold_enter])
def test_every_control_makes_one_change_which_undo_reverses(tab, site, small, home, slip):
    site.post("mark", id="L", shelve="watchlist")
    ok(qp("import", write("first.csv", "title,year,rating\nElsewhere,2026,5\n")))
    ok(qp("import", write("ratings.csv", f"{EXPORT}2025-01-05,{DOUBTS}")))
    site.post("upload-friend", {"sam.csv": EXPORT})

    def state():
        if not (home / "default/ratings.db").exists():
            return "renamed"
        friends = site.get("group").text.count('name="friend"')
        return qp("export").json, shown(site.get("quiz")), friends

    before, sent, actions = state(), [], set()
    tab.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    for place, name, prepare in CONTROLS:
        tab.goto(site.address + place)
        if prepare:
            prepare(tab)
        button = tab.locator("main").get_by_role("button", name=name, exact=name == "Import").first
        button.wait_for()
        sent.clear()
        slip(tab, button)
        assert state() != before, name
        tab.keyboard.press("u")
        says(tab, "Undone")
        assert state() == before, name
        action, undo = (address.rpartition("/")[2] for address in sent)
        assert undo == "undo"
        actions.add(action)
    assert actions == routes.POST.keys() - WITHOUT_UNDO


def test_undo_itself_takes_back_one_change(tab, site, small):
    for slip in (double_click, hold_enter):
        for item_id in "BCD":
            site.post("mark", id=item_id, rating=2)
        tab.goto(site.address)
        slip(tab, tab.get_by_role("button", name="Undo"))
        press(tab.locator("#for-you-1"), "Hide")
        says(tab, "is hidden")
        assert my_ratings().keys() == {"A", "B", "C"}


def test_without_scripts_a_form_that_is_sent_twice_counts_once(site, small):
    form = {"id": "A", "unrate": "yes", "screen": "one"}
    assert note(site.post("mark", **form)) == note(site.post("mark", **form))
    site.post("undo", change=1)
    assert my_ratings() == {"A": 5}
    assert "Undo" not in site.get().text


@pytest.mark.parametrize("way", ["plain"])
def test_without_scripts_the_next_screen_takes_no_click_at_first(tab, site, small):
    tab.goto(str(site.post("mark", id="B", rating=2).url))
    assert tab.evaluate('getComputedStyle(document.body, "::after").animationName') == "shield"
