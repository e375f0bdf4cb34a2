"""What the screens say is true, and each trouble has a way out."""

import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import numpy as np
import pytest

from quietpick.client import Library
from quietpick.client.web.words import in_plain_words, whole_sentences
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import write_release
from quietpick.shared.release.model import Knowledge
from tests.client.web.conftest import EXPORT
from tests.client.web.serving import note, shown
from tests.support import install, made_release, my_ratings, ok, qp, write

WATCHED = "Date,Name,Year,Letterboxd URI\n2025-01-02,Bravo,2001,\n"


def text(response):
    """Return the words of a screen's main part."""
    main = response.text.partition("<main")[2].partition("</main>")[0]
    return " ".join(unescape(re.sub("<[^>]*>", "", main.partition(">")[2])).split())


def test_clearing_a_rating_leaves_a_title_seen(site, small):
    ok(qp("import", write("ratings.csv", EXPORT), write("watched.csv", WATCHED)))
    site.post("mark", id="B", unrate="yes")
    assert "B" not in my_ratings()
    assert shown(site.get("library", kind="seen")) == ["B"]
    assert "B" not in shown(site.get())


def test_settling_onto_a_rated_title_says_which_rating_counts(site, small):
    ok(qp("import", write("old.csv", "title,year,rating,date\nTwin,2005,5,2020-01-01\n")))
    site.post("settle", row=2, id="T1")
    ok(qp("import", write("new.csv", "title,rating,date\nTwin,1,2024-01-01\nAlpha,5,\n")))
    assert "already rated this 5. If you choose it, the later rating counts, which is 1" in text(
        site.get("review")
    )
    assert "Your rating of 1 counts" in note(site.post("settle", row=3, id="T1"))
    assert my_ratings()["T1"] == 1
    assert shown(site.get("review", show="settled", words="twi")) == ["T1", "T1"]


def test_a_later_export_is_previewed_in_full_and_the_message_agrees(site, small):
    ok(qp("import", write("ratings.csv", EXPORT)))
    later = "Date,Name,Year,Letterboxd URI,Rating\n2025-02-02,Bravo,2001,,1\n"
    later += "2025-01-03,Twin,2005,,2\n2025-02-03,الرسالة,1976,,5\n"
    preview = text(site.post("upload", {"ratings.csv": later}))
    for words in ("Bravo 4 → 1", "New 1 These count at once. الرسالة (1976) 5", "Nowhere (2026) 3"):
        assert words in preview
    said = note(site.post("confirm-import", upload=1, replace="yes"))
    assert said == "Added 1 rating; changed 1 rating; removed 1 title."


def test_the_library_shows_waiting_titles_dates_and_pages(site):
    items = [Item(f"n{year}", f"Film {year}", year) for year in range(1950, 2000)]
    install([*items, Item("t", "The Birds", 1963), Item("z", "Zulu", 1964)])
    lines = [f"{item.title},{item.year},3,2020-01-02" for item in items]
    lines += ["The Birds,1963,5,2019-01-01", "Zulu,1964,4,", "Absent,1961,2,2021-03-04"]
    ok(qp("import", write("mine.csv", "\n".join(["title,year,rating,date", *lines]))))
    first = text(site.get("library"))
    assert "53 titles Absent 1961 Waiting The catalogue does not have it yet. 4 Mar 2021" in first
    assert "Page 1 of 2" in first
    sixties = shown(site.get("library", order="title", **{"from": 1963, "to": 1964}))
    assert sixties == ["t", "n1963", "n1964", "z"]
    assert shown(site.get("library", stars=4)) == ["z"]
    site.post("mark", id="t", rating=4)
    assert shown(site.get("library"))[0] == "t"


def test_a_title_that_is_seen_leaves_the_watchlist_on_every_screen(site, small):
    site.post("mark", id="B", shelve="watchlist")
    site.post("mark", id="B", shelve="seen")
    assert not shown(site.get("library", kind="watchlist"))
    assert not shown(site.get("picks", watchlist="yes"))
    assert 'name="unshelve" value="watchlist"' not in site.get("title", id="B").text


def test_a_rated_title_leads_with_the_rating(site, small):
    screen = text(site.get("title", id="A"))
    assert "Your rating 5 out of 5" in screen
    assert "probably" not in screen


def test_taste_takes_the_crowd_from_real_ratings_alone(site):
    years = range(1800, 2030, 10)
    items = [
        Item(str(year), f"Film {year}", year, directors=("Ann Lee" if year > 1995 else "Bo",))
        for year in years
    ]
    release = made_release(items)
    knowledge = np.where(np.array(years) < 2020, Knowledge.RATINGS, Knowledge.DETAILS)
    bias = np.where(np.array(years) < 1820, 1.5, 0).astype(np.float32)
    model = replace(release.model, knowledge=knowledge.astype(np.uint8), bias=bias)
    write_release(replace(release, model=model), Path("made.qpk"))
    ok(qp("sync", "made.qpk"))
    library = Library.open()
    for year in years:
        library.rate(str(year), {1800: 4, 1810: 2}.get(year, 5 if year > 1995 else 3.4))
    taste = library.taste()
    assert [group.crowd for group in taste.decades[-2:]] == [pytest.approx(3.4), None]
    assert [one.rating.item_id for one in taste.below] == ["1810"]
    assert {one.rating.item_id for one in taste.above} == {"2000", "2010"}
    screen = site.get("taste")
    assert all(f"{year}s" in text(screen) for year in years)
    assert "Your favourite directors Ann Lee 3 titles" in text(screen)
    for link in re.findall(r'href="(library\?[^"]*)"', screen.text):
        assert "Nothing here fits" not in text(site.get(unescape(link))) or "stars=1" in link


def test_low_answers_are_explained(site, films):
    ok(qp("sync", films))
    for _ in range(5):
        quiz = site.post("answer", id=shown(site.get("quiz"))[0], stars=1)
    assert "None of your 5 pleased you" in text(quiz)
    assert "You have rated 5 titles, and all of that is kept" in text(site.get())


def test_a_first_like_moves_nothing_and_is_not_called_a_dislike(site, films):
    ok(qp("sync", films))
    before = site.get()
    after = site.post("mark", id=shown(before)[0], rating=5, kept=1)
    assert shown(after) == shown(before)
    assert text(after)[:200] == text(before)[:200]
    assert shown(site.get())[0] != shown(before)[0]


def test_a_wrong_file_is_named_for_what_it_is(site, small):
    photo = b"\xff\xd8\xff\xe0\0\x10JFIF\0" + bytes(range(256))
    for name, content, cause in [
        ("me.jpg", photo, "(picture|photo|image)"),
        ("films.qpk", Path("made.qpk").read_bytes(), "catalogue"),
        ("bank.csv", "Date,Name,Amount,Balance\n2025-01-02,TESCO,-12.50,830.10\n", "bank"),
    ]:
        said = note(site.post("upload", {name: content}))
        assert re.search(cause, said), said
        assert "CSV" not in said


def test_an_export_of_books_gets_a_hint_in_a_library_of_films(site):
    install([Item("A", "Alpha", 1990, directors=("Ann Lee",), imdb="1")])
    books = (
        "Book Id,Title,Author,Author l-f,My Rating,Exclusive Shelf\n"
        '6969,Emma,Jane Austen,"Austen, Jane",5,read\n'
    )
    assert "Open a library for books" in text(site.post("upload", {"books.csv": books}))


def test_a_damaged_library_leaves_settings_open_and_can_be_restored(site, small, home):
    backup = qp("export").out
    (home / "default/ratings.db").write_bytes(b"junk" * 999)
    assert "Set it aside" in text(site.get())
    assert "A new library" in text(site.get("settings"))
    assert "is kept as" in note(site.post("set-aside"))
    site.post("upload", {"backup.json": backup})
    site.post("confirm-import", upload=1)
    assert my_ratings() == {"A": 5}


def test_a_catalogue_of_loans_gets_buttons_and_words_that_fit(site):
    release = made_release([Item("A", "Alpha", 1990), "B", "C"], {"AB": 0.5})
    write_release(replace(release, model=replace(release.model, feedback="events")), Path("e.qpk"))
    site.post("sync", source='"e.qpk"')
    assert note(site.post("mark", id="A", rating=5)) == "You liked Alpha."
    for place in ("", "title?id=B", "search?q=b", "picks?like=A", "quiz", "library"):
        screen = site.get(place).raise_for_status()
        assert "Liked it" in text(screen)
        assert not re.search("predicted|[Ww]atch|of 5", text(screen)), place


def test_the_check_is_shown(site, small):
    assert "too short to tell" in text(site.get("check"))


@pytest.mark.parametrize(
    ("description", "shown_as"),
    [
        ("A heist. It goes wrong.", "A heist. It goes wrong."),
        ("It is a 1962 film. It stars Dr. No and J. Smith, who", "It is a 1962 film."),
        ("A long tale of the", "A long tale of the…"),
    ],
)
def test_a_synopsis_does_not_stop_in_mid_sentence_unmarked(description, shown_as):
    assert whole_sentences(description) == shown_as


def test_plain_words_leave_paths_and_column_names_alone():
    said = in_plain_words("The release in /a/release.qpk lacks row 3 of 'row' and release date.")
    assert said == "The catalogue in /a/release.qpk lacks line 3 of 'row' and release date."
