"""What people do on the page, in a real browser. Most of it is done with scripts on and off."""

import json
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.faults.conftest import publish
from tests.hosts import hosting
from tests.support import ids, my_ratings, ok, qp, write

both_ways = pytest.mark.parametrize("scripts", [True, False], ids=["scripts", "plain"])
EXPORT = (
    "Date,Name,Year,Letterboxd URI,Rating\n2025-01-02,Bravo,2001,,4\n2025-01-03,Twin,2005,,2\n"
    "2025-01-04,Nowhere,2026,,3\n"
)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def follow(within, name):
    within.get_by_role("link", name=name, exact=True).click()


def says(tab, text):
    expect(tab.locator(".note")).to_contain_text(text)


def upload(tab, path, button):
    tab.locator("input[type=file]").set_input_files(path)
    press(tab, button)


def titles(tab):
    return tab.locator("main h3")


@both_ways
def test_a_first_run_leads_from_nothing_to_picks(tab, site, films):
    tab.goto(site.address)
    upload(tab, films, "Install this file")
    says(tab, "Installed a release")
    upload(tab, write("mine.csv", "title,year,rating\nAlien,1979,5\n"), "Preview the import")
    expect(tab.locator("main")).to_contain_text("Nothing is stored yet")
    assert not my_ratings()
    press(tab, "Import")
    says(tab, "Added 1 rating")

    picks = [pick["title"] for pick in qp("recommend", "-n", 7, "--json").json]
    expect(tab.locator(".led h3")).to_have_text(picks)
    shelves = ["Picked for you", "Because you loved Alien", "Discoveries", "New titles"]
    expect(tab.locator("main h2")).to_contain_text(shelves)


@both_ways
def test_each_click_on_a_card_changes_the_list_and_can_be_undone(tab, site, small):
    tab.goto(site.address)
    before = qp("export").json
    card = tab.locator(".card", has=tab.get_by_role("heading", name="Bravo"))
    for button, said, stored, left in [
        ("Rate 4 of 5", "Rated Bravo: 4 of 5", "ratings", 0),
        ("Seen", "Bravo is marked as seen", "seen", 0),
        ("Watchlist", "Bravo is on your watchlist", "watchlist", 1),
        ("Hide", "Bravo is hidden", "hide", 0),
    ]:
        press(card, button)
        says(tab, said)
        expect(card).to_have_count(left)
        assert "B" in ids(qp(stored, "--json"))
        press(tab, "Undo")
        says(tab, "Undone")
        expect(card).to_have_count(1)
        assert qp("export").json == before


@both_ways
def test_the_quiz_rates_and_skips(tab, site, films):
    ok(qp("sync", films))
    tab.goto(site.address)
    follow(tab, "Start the quiz")
    question = tab.locator(".question h2")
    skipped = question.inner_text()
    press(tab, "I don\u2019t know it")
    expect(question).not_to_have_text(skipped)
    asked = question.inner_text()
    press(tab, "5 Great")
    says(tab, "5 stars")
    assert [(it["title"], it["rating"]) for it in qp("ratings", "--json").json] == [(asked, 5)]


@both_ways
def test_filters_and_pages_give_the_commands_picks(tab, site, fan):
    tab.goto(site.address)
    press(tab, "Filters and more picks")
    tab.get_by_label("Genre").first.select_option("Horror")
    tab.get_by_label("From year").fill("1980")
    tab.get_by_label("Novelty").fill("0.5")
    press(tab, "Show picks")
    command = ["recommend", "-n", 24, "--genre", "Horror", "--years", "1980-", "--novelty", 0.5]
    expect(titles(tab)).to_have_text([it["title"] for it in qp(*command, "--json").json])
    follow(tab, "More picks")
    expect(titles(tab)).to_have_text(
        [it["title"] for it in qp(*command, "--page", 2, "--json").json]
    )


@both_ways
def test_an_import_is_reviewed_and_taken_back(tab, site, small):
    tab.goto(site.address + "import")
    upload(tab, write("ratings.csv", EXPORT), "Preview the import")
    press(tab, "Import")
    expect(tab.locator(".doubt h2")).to_have_text(["Twin (2005)", "Nowhere (2026)"])
    tab.get_by_role("button", name="This one").nth(1).click()
    says(tab, "now means Twin")
    follow(tab, "Search for it")
    tab.get_by_label("Words of its title").fill("千尋")
    press(tab, "Look again")
    tab.get_by_role("button", name="This one").click()
    expect(tab.locator("main")).to_contain_text("Every title is settled")
    assert my_ratings() == {"A": 5, "B": 4, "T2": 2, "C": 3}
    follow(tab, "Import")
    press(tab, "Take it back")
    says(tab, "Took back")
    assert my_ratings() == {"A": 5}


@both_ways
def test_a_file_that_leaves_something_open_gets_a_question(tab, site, small):
    tab.goto(site.address + "import")
    upload(tab, write("list.csv", "title\nBravo\n"), "Preview the import")
    press(tab, "Watchlist")
    press(tab, "Import")
    says(tab, "1 to the watchlist")
    assert ids(qp("watchlist", "--json")) == ["B"]


@both_ways
def test_a_friends_file_shapes_the_picks_and_is_not_stored(tab, site, small):
    before = qp("export").json
    tab.goto(site.address + "group")
    upload(tab, write("ratings.csv", EXPORT), "Add this friend")
    together = qp("recommend", "--with", "ratings.csv", "--json").json
    expect(titles(tab)).to_have_text([it["title"] for it in together])
    press(tab, "Remove ratings.csv")
    expect(titles(tab)).to_have_count(0)
    assert qp("export").json == before


@both_ways
def test_the_library_is_sorted_edited_exported_and_erased(tab, site, small):
    ok(qp("rate", "Bravo", 2))
    tab.goto(site.address + "library")
    expect(titles(tab)).to_have_text(["Bravo", "Alpha"])
    tab.get_by_label("Order").select_option("highest")
    press(tab, "Show")
    expect(titles(tab)).to_have_text(["Alpha", "Bravo"])
    press(tab.locator("#row-1"), "Rate 1 of 5")
    expect(titles(tab)).to_have_text(["Bravo", "Alpha"])
    press(tab.locator("#row-1"), "Forget")
    says(tab, "Forgot Bravo")
    assert my_ratings() == {"A": 1}

    follow(tab, "Settings")
    with tab.expect_download() as download:
        follow(tab, "Backup as JSON")
    assert json.loads(Path(download.value.path()).read_text()) == qp("export").json
    tab.get_by_label("Erase every rating").check()
    press(tab, "Erase everything")
    says(tab, "Erased")
    assert not my_ratings()


@both_ways
def test_a_slow_sync_shows_progress_and_a_new_library_leaves_the_old(tab, site, small):
    publish("new")
    tab.goto(site.address + "settings")
    tab.get_by_label("A new library").fill("My Books")
    press(tab, "Start it")
    with hosting("site") as host:
        released = threading.Event()
        host.fault = lambda path, *_: "/targets/" in path and released.wait(60) and None
        tab.get_by_label("The address that its publisher gave").fill(host.url)
        press(tab, "Get the release")
        expect(tab.get_by_role("progressbar")).to_be_visible()
        released.set()
        says(tab, "Installed a release: 3 titles")
        follow(tab, "Settings")
        press(tab, "Sync now")
        says(tab, "Already up to date")
    assert (my_ratings("--library", "my books"), my_ratings()) == ({}, {"A": 5})


def test_search_answers_as_one_types_and_leads_to_a_title(tab, site, fan):
    tab.goto(site.address)
    tab.keyboard.type("/aliens")
    expect(titles(tab).first).to_have_text("Aliens")
    expect(tab.get_by_role("searchbox")).to_be_focused()
    titles(tab).first.click()
    predicted = qp("predict", "Aliens", "--json").json[0]["predicted"]
    expect(tab.locator(".verdict .figure")).to_contain_text(f"{predicted:.1f}")
    expect(tab.locator(".chart").first).to_contain_text("The Terminator")
    expect(tab.get_by_role("region", name="Similar titles").locator(".card")).to_have_count(8)
    tab.go_back()
    expect(tab.get_by_role("heading", level=1)).to_contain_text("aliens")
    tab.go_back()
    expect(tab.get_by_role("heading", level=1)).to_have_text("What to watch next")


def test_the_keyboard_rates_and_keeps_its_place(tab, site, fan):
    first = ids(qp("recommend", "--json"))[0]
    tab.goto(site.address)
    tab.locator("#for-you-1 .cover").focus()
    for key in ("Tab", "ArrowLeft", "Enter"):
        tab.keyboard.press(key)
    says(tab, "4.5 of 5")
    assert my_ratings()[first] == 4.5
    expect(tab.locator("#for-you-1").get_by_role("button", name="Rate 4.5")).to_be_focused()
    tab.keyboard.press("u")
    says(tab, "Undone")
    assert first not in my_ratings()


def test_a_double_click_marks_one_title(tab, site, small):
    tab.goto(site.address)
    button = tab.locator("#for-you-1").get_by_role("button", name="Seen")
    button.hover()
    tab.mouse.down()
    tab.mouse.up()
    says(tab, "marked as seen")
    with tab.expect_request("**/mark") as sent:
        tab.mouse.down(click_count=2)
        tab.mouse.up(click_count=2)
        press(tab.locator("#for-you-2"), "Hide")
    assert "shelve=hidden" in sent.value.post_data


def test_a_file_can_be_dropped_anywhere(tab, site, small):
    tab.goto(site.address + "import")
    dropped = tab.evaluate_handle(
        "text => { const it = new DataTransfer(); "
        "it.items.add(new File([text], 'ratings.csv')); return it }",
        EXPORT,
    )
    tab.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    expect(tab.locator("main")).to_contain_text("3 rows about 3 titles")


def test_a_failure_keeps_what_was_typed(tab, site):
    tab.goto(site.address)
    field = tab.get_by_label("The address that its publisher gave")
    field.fill("no-such.qpk")
    press(tab, "Get the release")
    says(tab, "does not exist")
    expect(field).to_have_value("no-such.qpk")


def test_a_page_whose_program_has_stopped_says_so(browser, site, small):
    with browser.new_page() as tab:
        tab.goto(site.address)
        site.stop()
        press(tab.locator("#for-you-1"), "Seen")
        says(tab, "Run `quietpick open` again")
