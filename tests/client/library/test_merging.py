"""Imports that meet what is already stored, and releases that change under it."""

import pytest

from quietpick.client import AmbiguousEntry, ChoiceNeeded, Library
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.model import Scale
from tests.support import ids, install, my_ratings, ok, qp, write

FILMS = [
    Item(name.lower(), name, 1990, imdb=str(n))
    for n, name in enumerate(["Tide", "Ember", "Harbour", "Dust", "Glass"], 1)
]
TWINS = [Item("old", "Twin", 1972), Item("new", "Twin", 2002)]


def letterboxd(folder, **files):
    for name, rows in files.items():
        header = "Date,Name,Year,Letterboxd URI" + ",Rating" * (name == "ratings")
        cells = (row.partition(" ") for row in rows)
        lines = (f"2026-01-05,{title},1990,u{gap and ','}{rating}" for title, gap, rating in cells)
        write(f"{folder}/{name}.csv", "\n".join([header, *lines]))
    return folder


def table(text, **reading):
    return Library.open().import_files([("mine.csv", text.encode())], **reading)


def state():
    return my_ratings(), ids(qp("watchlist", "--json"))


@pytest.fixture
def later():
    install(FILMS, scale=Scale(0.5, 5, 0.5))
    ok(
        qp(
            "import",
            letterboxd(
                "early", ratings=["Tide 4.5", "Ember 5"], watchlist=["Harbour", "Dust", "Glass"]
            ),
        )
    )
    return letterboxd("late", ratings=["Tide 2"], watched=["Dust"], watchlist=["Glass"])


def test_a_later_export_changes_ratings_and_reports_what_is_gone(later):
    out = ok(qp("import", later)).out
    assert "Gone from this export: 2 - Ember (1990); Harbour (1990)" in out
    assert state() == ({"tide": 2, "ember": 5}, ["harbour", "glass"])
    ok(qp("import", later, "--replace"))
    assert state() == ({"tide": 2}, ["glass"])
    assert "Ember" not in ok(qp("export")).out
    ok(qp("import", "--undo"))
    assert state() == ({"tide": 2, "ember": 5}, ["harbour", "glass"])
    ok(qp("import", "--undo"))
    assert state() == ({"tide": 4.5, "ember": 5}, ["harbour", "dust", "glass"])


@pytest.mark.parametrize("answer", [True, False])
def test_a_caller_can_be_asked_about_what_is_gone(later, answer):
    shown = []
    Library.open().import_files([later], replace=lambda rows: shown.extend(rows) or answer)
    assert [row.title for row in shown] == ["Ember", "Harbour"]
    assert ("ember" in my_ratings()) != answer


def test_replace_spares_other_sources_and_other_lists(later):
    ok(qp("rate", "Glass", 1))
    assert (
        "no row counts as gone" in table("title,rating\nDust,3\n", replace=True).files[0].notes[0]
    )
    ok(qp("import", f"{later}/ratings.csv", "--replace"))
    assert state() == ({"tide": 2, "glass": 1, "dust": 3}, ["harbour"])


def test_what_an_import_replaced_can_be_forgotten_for_good(later, home):
    ok(qp("import", later, "--replace"))
    ok(qp("forget", "Ember"))
    assert b"Ember" not in (home / "default/ratings.db").read_bytes()


def test_a_later_export_of_books_wins_whatever_its_dates():
    install([Item("sand", "Sand", authors=("Ida Moss",))])
    header = "Book Id,Title,Author,My Rating,Date Read,Date Added,Exclusive Shelf\n"
    table(header + "9,Sand,Ida Moss,2,,2025/06/11,read\n")
    table(header + "9,Sand,Ida Moss,5,2019/03/15,2025/06/11,read\n")
    assert my_ratings() == {"sand": 5}
    Library.open().undo_import()
    assert my_ratings() == {"sand": 2}


def test_an_assumed_scale_is_kept_when_the_release_changes_its_own():
    install(FILMS)
    (first,) = table("Tide,1990,5\n").files
    install(FILMS, scale=Scale(0, 10))
    (again,) = table("Tide,1990,5\n").files
    assert [(it.scale.high, it.assumed) for it in (first, again)] == [(5, True)] * 2
    with pytest.raises(ChoiceNeeded):
        table("Ember,1990,5\n")
    assert my_ratings() == {"tide": 10}


def test_an_ambiguous_title_stays_so_and_stays_out_of_the_picks():
    for release in (TWINS, TWINS[1:], [], TWINS):
        install([*release, "A"])
        table("title,rating\nTwin,4\n")
        assert my_ratings() == {}
        assert ids(qp("recommend", "--json")) == ["A"]
    (question,) = Library.open().review()
    assert (question.row.state, len(question.candidates)) == ("ambiguous", 2)
    Library.open().settle(question.row.number, "old")
    assert sorted(ids(qp("recommend", "--json"))) == ["A", "new"]


def test_a_likely_match_is_offered_and_is_not_picked_until_settled():
    install([Item("tide", "The Long Tide", 1999), "A"])
    assert [
        row.title for row in table("title,year,rating\nThe Long Tide,1997,5\n").doubts["likely"]
    ] == ["The Long Tide"]
    assert (my_ratings(), ids(qp("recommend", "--json"))) == ({}, ["A"])
    (listed,) = qp("review", "--json").json
    assert listed["candidates"][0]["item_id"] == "tide"
    ok(qp("review", listed["number"], "--ignore"))
    assert "tide" in ids(qp("recommend", "--json"))


def test_a_backup_brings_its_answers_to_rows_that_are_already_there():
    install(TWINS)
    table("title,rating\nTwin,4\n")
    ok(qp("review", 1, "--id", "old"))
    ok(qp("export", "backup.json"))
    ok(qp("forget", "--all"))
    table("title,rating\nTwin,4\n")
    ok(qp("import", "backup.json"))
    assert (my_ratings(), qp("review", "--json").json) == ({"old": 4}, [])


def test_a_rating_by_id_alone_never_moves_from_films_to_books():
    install(["1", "2"])
    ok(qp("rate", "--id", 1, 5))
    ok(qp("rate", "--id", 2, 4))
    table("item_id,rating\n3,3\n")
    install([Item("1", "Tide", 1990, imdb="11")])
    assert my_ratings() == {"1": 5}
    install([Item(key, f"Book {key}", authors=("Ida Moss",)) for key in "123"])
    assert my_ratings() == {}


def test_a_title_that_the_catalogue_lacks_waits_for_a_release():
    install(FILMS)
    assert qp("rate", "Newcomer (2026)", 4).refused("--unlisted")
    assert qp("rate", "Newcomer", 4, "--unlisted").refused("year")
    for title, rating in [
        ("Newcomer (2026)", 3),
        ("Newcomer (2026)", 4),
        ("Tide (1991)", 1),
        ("Sand by Ida Moss", 5),
    ]:
        assert "once a release has it" in ok(qp("rate", title, rating, "--unlisted")).out
    assert my_ratings() == {}
    install([Item("n", "Newcomer", 2026), Item("s", "Sand", authors=("Ida Moss",))])
    assert my_ratings() == {"n": 4, "s": 5}


@pytest.mark.parametrize("listed_then", [True, False])
def test_forgetting_a_waiting_title_reaches_its_other_names(listed_then):
    seven = Item("7", "Seven", 1995, ("Se7en",))
    install([seven])
    ok(qp("rate", "Seven", 4))
    install([seven] if listed_then else ["A"])
    table("title,year,rating\nSe7en,1995,5\n")
    install(["B"])
    ok(qp("forget", "Seven"))
    install([seven])
    assert Library.open().review(everything=True) == []


def test_forgetting_never_guesses():
    install(TWINS)
    table("title,year,rating\nTwin,1972,5\nTwin,2002,1\n")
    with pytest.raises(AmbiguousEntry) as error:
        Library.open().forget(titles=["twin"])
    assert [row.item_id for row in error.value.candidates] == ["old", "new"]
    assert len(my_ratings()) == 2
