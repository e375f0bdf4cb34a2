"""What people do on the page, in a real browser: with scripts, without them, and in the app."""

import json
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from quietpick.client import Filters, Library
from tests.client.web.conftest import EXPORT
from tests.client.web.serving import opened
from tests.client.web.visitors import follow, press, says, titles, upload
from tests.faults.conftest import publish
from tests.hosts import hosting
from tests.pyodide import in_ci
from tests.support import my_ratings, ok, qp, write

_APP = pytest.param("app", marks=in_ci)
every_way = pytest.mark.parametrize("way", ["scripts", "plain", _APP])
with_scripts = pytest.mark.parametrize("way", ["scripts", _APP])
served_locally = pytest.mark.parametrize("way", ["scripts", "plain"])


@pytest.fixture
def newcomer(films):
    ok(qp("sync", films))


def named(picks):
    return [pick["title"] for pick in picks]


@every_way
def test_an_export_leads_to_the_commands_picks(newcomer, visitor):
    tab = visitor.tab
    visitor.go()
    mine = "title,year,rating\nAlien,1979,5\nAlien Nine,2026,3\nAlliens,1986,4\n"
    upload(tab, write("mine.csv", mine), "Preview the import")
    expect(tab.locator("main")).to_contain_text("Nothing is stored yet")
    assert not visitor.ratings()
    press(tab, "Import")
    says(tab, "Added 1 rating")
    expect(tab.locator(".led h3")).to_have_text(named(visitor.stored("recommend", "-n", 7)))
    shelves = ["Picked for you", "This week", "Because you loved Alien", "Less known", "New titles"]
    expect(tab.locator("main h2")).to_contain_text(shelves)
    follow(tab, "1 title could use a quick look")
    expect(tab.locator(".doubt h2")).to_have_text(["Alliens (1986)"])


@every_way
def test_marked_cards_stay_in_place_and_each_mark_is_undone_in_turn(small, visitor):
    tab = visitor.tab
    visitor.go("picks")
    before = titles(tab).all_inner_texts()
    steps = [
        ("Rate 4 of 5", "Rated"),
        ("Seen", "is marked as seen"),
        ("Watchlist", "is on your watchlist"),
        ("Hide", "is hidden"),
    ]
    for place, (button, said) in enumerate(steps, 1):
        press(tab.locator(f"#pick-{place}"), button)
        says(tab, said)
        expect(tab.locator(f"#pick-{place} [aria-pressed=true]")).to_have_count(1)
        assert titles(tab).all_inner_texts() == before
    tab.get_by_label("Less known").check()
    press(tab, "Show picks")
    expect(tab.get_by_role("link", name="Clear the filters")).to_be_visible()
    follow(tab, "Clear the filters")
    expect(tab.get_by_role("link", name="Clear the filters")).to_have_count(0)
    assert before[0] not in titles(tab).all_inner_texts()
    for _, said in reversed(steps):
        press(tab, "Undo")
        expect(tab.locator(".note")).to_contain_text("Undone")
        expect(tab.locator(".note p")).to_contain_text(said)
        expect(tab.locator(".note small", has_text=said)).to_have_count(0)
    expect(titles(tab)).to_have_text(before)
    assert visitor.ratings() == {"A": 5}


@every_way
def test_the_quiz_rates_and_skips(newcomer, visitor):
    tab = visitor.tab
    visitor.go()
    follow(tab, "Start the quiz")
    question = tab.locator(".question h2")
    skipped = question.inner_text()
    press(tab, "I don\u2019t know it")
    expect(question).not_to_have_text(skipped)
    asked = question.inner_text()
    press(tab, "5 Great")
    says(tab, "5 of 5")
    assert [(one["title"], one["rating"]) for one in visitor.stored("ratings")] == [(asked, 5)]


@every_way
def test_the_box_chips_filters_and_pages_give_the_librarys_picks(fan, visitor):
    tab = visitor.tab
    visitor.go()
    follow(tab, "Less known")
    expect(tab.get_by_role("checkbox", name="Less known")).to_be_checked()
    tab.get_by_role("checkbox", name="This week").check()
    tab.get_by_text("More filters").click()
    tab.get_by_label("From year").fill("1980")
    tab.get_by_label("in the mood for").fill("horror")
    press(tab, "Show picks")
    options = {"about": "horror", "filters": Filters(years=(1980, None), well_known=False)}
    for page in (1, 2):
        picks = Library.open().recommend(24, page=page, fresh=True, **options)
        expect(titles(tab)).to_have_text([pick.title for pick in picks])
        follow(tab, "More picks" if page == 1 else "Previous")


@every_way
def test_an_import_is_reviewed_and_taken_back(small, visitor):
    tab = visitor.tab
    visitor.go("import")
    upload(tab, write("ratings.csv", EXPORT), "Preview the import")
    press(tab, "Import")
    follow(tab, "1 title could use a quick look")
    tab.get_by_role("button", name="This one").nth(1).click()
    says(tab, "now means Twin")
    follow(tab, "Library")
    follow(tab.locator("li", has_text="Waiting"), "Find it")
    tab.get_by_label("Words of its title").fill("千尋")
    press(tab, "Look again")
    tab.get_by_role("button", name="This one: 千").click()
    expect(tab.locator("main")).to_contain_text("Every title is settled")
    assert visitor.ratings() == {"A": 5, "B": 4, "T2": 2, "C": 3}
    follow(tab, "Import")
    expect(tab.locator("form", has_text="Wrong file?")).to_contain_text("ratings.csv")
    press(tab, "Take it back")
    says(tab, "Took back the import of ratings.csv")
    assert visitor.ratings() == {"A": 5}


@every_way
def test_columns_are_pointed_at_and_a_collection_gets_a_shelf(small, visitor):
    tab = visitor.tab
    visitor.go("import")
    table = "Film;Größe;Punkte\nBravo;groß;5\n".encode("cp1252")
    upload(tab, write("mine.csv", table), "Preview the import")
    expect(tab.get_by_role("cell", name="groß")).to_be_visible()
    tab.get_by_label("Punkte").select_option(label="My rating")
    press(tab, "Use these columns")
    press(tab, "Import")
    says(tab, "Added 1 rating")
    follow(tab, "Import")
    upload(tab, write("shelf.txt", "الرسالة (1976)\n"), "Preview the collection")
    press(tab, "Import")
    says(tab, "1 available")
    follow(tab, "Available")
    expect(tab.get_by_role("checkbox", name="Available")).to_be_checked()
    expect(titles(tab)).to_have_text(["الرسالة"])
    assert visitor.ratings() == {"A": 5, "B": 5}


@every_way
def test_a_friend_has_a_name_keeps_the_filters_and_is_not_stored(small, visitor):
    tab, export = visitor.tab, write("ratings.csv", EXPORT)
    visitor.go("group?from=2000")
    tab.get_by_label("Their name").fill("Sam")
    upload(tab, export, "Add this friend")
    together = qp("recommend", "--with", export, "--years", "2000-", "--json").json
    expect(titles(tab)).to_have_text(named(together))
    upload(tab, export, "Add this friend")
    says(tab, "already here, as Sam")
    expect(tab.locator(".people strong")).to_have_text(["You", "Sam"])
    tab.get_by_label("Leave me out").check()
    press(tab, "Show picks")
    expect(tab.locator(".people strong")).to_have_text(["Sam"])
    press(tab, "Remove Sam")
    expect(titles(tab)).to_have_count(0)
    assert visitor.ratings() == {"A": 5}


@every_way
def test_the_library_is_sorted_edited_backed_up_erased_and_restored(small, visitor):
    tab = visitor.tab
    visitor.go("title?id=B")
    press(tab.locator("#yours"), "Rate 2 of 5")
    says(tab, "Rated Bravo")
    follow(tab, "Library")
    expect(titles(tab)).to_have_text(["Bravo", "Alpha"])
    tab.get_by_label("Order").select_option("highest")
    press(tab, "Show")
    expect(titles(tab)).to_have_text(["Alpha", "Bravo"])
    press(tab.locator("#row-1"), "Rate 5 of 5")
    says(tab, "Forgot your rating of Alpha")

    follow(tab, "Settings")
    with tab.expect_download() as download:
        follow(tab, "Save a backup")
    assert download.value.suggested_filename.startswith("quietpick-default-backup-20")
    download.value.save_as("saved.json")
    assert len(json.loads(Path("saved.json").read_text())["entries"]) == 1
    expect(tab.get_by_role("region", name="Erase")).to_contain_text("My library: 1 rating.")
    tab.get_by_label("Erase every rating").check()
    press(tab, "Erase everything")
    says(tab, "Erased")
    assert not visitor.ratings()
    follow(tab, "Settings")
    upload(tab, "saved.json", "Restore this backup")
    press(tab, "Import")
    says(tab, "Added 1 rating")
    assert visitor.ratings() == {"B": 2}


@every_way
def test_libraries_are_started_renamed_switched_and_deleted(small, visitor):
    tab = visitor.tab
    switcher = tab.locator("#switcher summary")
    visitor.go("settings")
    tab.get_by_label("Another name for").fill("Mum's films")
    press(tab, "Rename")
    expect(switcher).to_contain_text("Mum's films")
    tab.get_by_label("A new library").fill("Books")
    press(tab, "Start it")
    expect(switcher).to_contain_text("Books")
    switcher.click()
    follow(tab, "Mum's films")
    expect(tab.get_by_role("heading", level=1)).to_have_text("What to watch next")
    follow(tab, "Settings")
    tab.get_by_label("Erase every rating").check()
    press(tab, "Delete this library")
    says(tab, "Deleted Mum's films")
    expect(tab.locator("#switcher")).not_to_contain_text("Mum")


@with_scripts
def test_search_answers_as_one_types_and_leads_to_a_title(fan, visitor):
    tab = visitor.tab
    visitor.go()
    tab.keyboard.type("/aliens")
    expect(tab.get_by_role("heading", level=1)).to_contain_text("aliens")
    expect(tab.get_by_role("searchbox")).to_be_focused()
    tab.get_by_role("heading", name="Aliens", exact=True).click()
    predicted = qp("predict", "Aliens", "--json").json[0]["predicted"]
    expect(tab.locator(".verdict .figure")).to_contain_text(f"{predicted:.1f}")
    expect(
        tab.get_by_role("region", name="What speaks for it").locator("rect").first
    ).to_be_visible()
    similar = tab.get_by_role("region", name="Similar titles").locator("h3").all_inner_texts()
    assert similar
    assert not {"Alien", "The Terminator", "Blade Runner"} & set(similar)
    tab.go_back()
    expect(tab.get_by_role("heading", level=1)).to_contain_text("aliens")
    tab.go_back()
    expect(tab.get_by_role("heading", level=1)).to_have_text("What to watch next")


@with_scripts
def test_the_keyboard_rates_and_a_file_is_dropped_anywhere(small, visitor):
    tab = visitor.tab
    visitor.go()
    tab.locator("#for-you-1 .cover").focus()
    for key in ("Tab", "ArrowLeft", "Enter"):
        tab.keyboard.press(key)
    says(tab, "4 of 5")
    expect(tab.locator("#for-you-1").get_by_role("button", name="Rate 4")).to_be_focused()
    tab.keyboard.press("u")
    says(tab, "Undone")
    visitor.go("import")
    dropped = tab.evaluate_handle(
        "text => { const transfer = new DataTransfer(); "
        "transfer.items.add(new File([text], 'ratings.csv')); return transfer }",
        EXPORT,
    )
    tab.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    expect(tab.locator("main")).to_contain_text("It names 3 titles")


@served_locally
def test_a_first_run_keeps_what_was_typed_and_takes_a_file(tab, site, films):
    tab.goto(site.address)
    field = tab.get_by_label("The address that its publisher gave")
    field.fill("~Downloads/no-such.qpk")
    press(tab, "Get the catalogue")
    says(tab, "does not exist")
    expect(field).to_have_value("~Downloads/no-such.qpk")
    upload(tab, films, "Install this file")
    says(tab, "The catalogue is ready")


@served_locally
def test_a_slow_sync_is_cancelled_and_keeps_the_source(tab, site, small):
    publish("new")
    source = qp("status", "--json").json["source"]
    tab.goto(site.address + "settings")
    tab.get_by_text("Get another catalogue").click()
    field = tab.get_by_label("The address that its publisher gave")
    with hosting("site") as host:
        released = threading.Event()
        host.fault = lambda path, *_: "/targets/" in path and released.wait(60) and None
        field.fill(host.url)
        press(tab, "Get the catalogue")
        expect(tab.get_by_role("progressbar")).to_be_visible()
        press(tab, "Cancel")
        says(tab, "Cancelled")
        expect(field).to_have_value(host.url)
        released.set()
        # This waits for the lock of the cancelled sync, and then uses the saved source.
        assert "Already up to date" in site.post("sync").text
        assert qp("status", "--json").json["source"] == source
        press(tab, "Get the catalogue")
        says(tab, "The catalogue is ready: 3 titles")
    assert my_ratings() == {"A": 5}


def test_an_old_tab_says_what_happened_and_what_to_do(browser, site, small):
    with browser.new_page() as tab:
        tab.goto(site.address)
        site.stop()
        follow(tab, "Library")
        says(tab, "Run “quietpick open” again")
        press(tab, "Close this message")
        with opened("--no-browser", "--port", site.port):
            follow(tab, "Taste")
            says(tab, "was started again")
            tab.reload()
            expect(tab.locator("main")).to_contain_text("Your ratings are safe")
