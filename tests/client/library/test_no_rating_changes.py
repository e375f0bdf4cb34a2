"""Steps after which a rating must be where its owner left it."""

import os
import re
from pathlib import Path

import pytest

from quietpick.client import DamagedLibrary, Library, NothingStored, UserError
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import write_release
from quietpick.shared.release.model import Scale
from tests.hosts import hosting
from tests.released.stored import unpack
from tests.support import ids, install, made_release, my_ratings, ok, qp, server, write

FILMS = [
    Item(title.lower(), title, 1995, imdb=str(1_000_000 + number))
    for number, title in enumerate(["Heat", "Casino", "Fargo", "Alien", "Reservoir Dogs"])
]
BOOKS = [Item("novel", "Heat", 1995, authors=("Ida Moss",))]
LETTERBOXD = "Date,Name,Year,Letterboxd URI"
NETFLIX = "Profile Name,Title Name,Star Value,Thumbs Value,Event Utc Ts\n"


@pytest.fixture(autouse=True)
def films(home):
    install(FILMS, scale=Scale(0.5, 5, 0.5))


def bring(text, *options, name="mine.csv"):
    return ok(qp("import", write(name, text), *options))


def waiting():
    return {(row["title"], row["year"]): row["state"] for row in qp("review", "--json").json}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_year_off_waits_beside_the_exact_title_in_any_order(order):
    rows = ["2020-01-01,Reservoir Dogs,1995,u,4.5", "2021-01-01,Reservoir Dogs,1994,u,3"]
    for at in order:
        bring(f"{LETTERBOXD},Rating\n{rows[at]}")
    ok(qp("export", "backup.json"))
    for _ in range(2):
        assert my_ratings() == {"reservoir dogs": 4.5}
        assert waiting() == {("Reservoir Dogs", 1994): "likely"}
        ok(qp("forget", "--all"))
        ok(qp("import", "backup.json"))
    ok(qp("forget", "--id", "reservoir dogs"))
    assert my_ratings() == {}


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_rating_follows_a_film_that_is_renamed(by_hand):
    install([Item("1", "Glass Onion: A Knives Out Mystery", 2022)])
    ok(qp("rate", "--id", 1, 4)) if by_hand else bring("title,year,rating\nGlass Onion,2022,4")
    install([Item("1", "Glass Onion", 2022)])
    assert my_ratings() == {"1": 4}


def test_a_rating_follows_its_director_among_namesakes():
    def swan(key, director):
        return Item(key, "Swan Song", 2021, directors=(director,))

    install([swan("1", "Ada Moss")])
    ok(qp("rate", "Swan Song", 4))
    install([swan("1", "Ben Oda")])
    assert my_ratings() == {}
    install([swan("1", "Ben Oda"), swan("2", "Ada Moss")])
    assert my_ratings() == {"2": 4}


@pytest.mark.parametrize(
    ("items", "advice"), [(BOOKS, "--library books"), (FILMS[:1], "3 of the 4")]
)
def test_a_sync_that_would_strand_most_ratings_is_refused(items, advice):
    bring("title,year,rating\nHeat,1995,1\nCasino,1995,2\nFargo,1995,3\nAlien,1995,4")
    write_release(made_release(items), Path("other.qpk"))
    assert qp("sync", "other.qpk").refused(advice, "--force")
    assert (len(my_ratings()), qp("status", "--json").json["source"][-8:]) == (4, "made.qpk")
    ok(qp("sync", "other.qpk", "--force"))
    assert "novel" not in my_ratings()


def test_even_a_single_rating_is_not_stranded_unasked():
    ok(qp("rate", "Casino", 4))
    write_release(made_release(FILMS[:1]), Path("other.qpk"))
    assert qp("sync", "other.qpk").refused("1 of the 1", "--force")


def test_a_host_cannot_tell_who_refused_a_release():
    write_release(made_release(BOOKS), Path("books.qpk"))
    ok(qp("sync", "made.qpk", "--library", "empty"))
    ok(qp("rate", "Heat", 4))
    Path("site").mkdir()
    with hosting("site") as host:
        for release, codes in (("made", [0, 0]), ("books", [1, 0]), ("made", [0, 0])):
            ok(server("publish", f"{release}.qpk", "--site", "site", "--force"))
            for _ in range(2):
                done = [qp("sync", host.url, "-v", "--library", it) for it in ("default", "empty")]
                assert [each.code for each in done] == codes
                assert len({tuple(re.findall("GET .*", each.err)) for each in done}) == 1


def test_a_corrected_table_wins_over_its_undated_self():
    bring("Heat,1995,2")
    assert "Heat (1995) 2 \u2192 5" in bring("title,year,rating,date\nHeat,1995,5,2024-05-20").out
    assert my_ratings() == {"heat": 5}


@pytest.mark.parametrize(
    "header", ["title,year,rating,imdb_id,date", "Title,Year,Rating,imdbID,WatchedDate"]
)
def test_a_row_that_is_only_named_more_fully_is_no_newer(header):
    bring("Heat,1995,2")
    ok(qp("rate", "Heat", 4))
    bring(f"{header}\nHeat,1995,2,tt1000000,")
    assert my_ratings() == {"heat": 4}


def test_what_was_taken_back_stays_so_through_an_import_and_a_backup():
    def again():
        bring(f"{LETTERBOXD}\n2020-01-01,Heat,1995,u", name="watchlist.csv")
        bring(f"{LETTERBOXD}\n2020-01-01,Fargo,1995,u", name="watched.csv")
        bring("Fargo,1995,3")

    again()
    ok(qp("watchlist", "--remove", "Heat"))
    ok(qp("forget", "--rating", "Fargo"))
    for command in (["export", "backup.csv"], ["forget", "--all"], ["import", "backup.csv"]):
        ok(qp(*command))
    again()
    assert (qp("watchlist", "--json").json, my_ratings()) == ([], {})
    assert ids(qp("seen", "--json")) == ["fargo"]


def test_replace_spares_a_table_with_letterboxds_importer_columns():
    bring("Title,Year,Rating,LetterboxdURI\nCasino,1995,3,u")
    bring(f"{LETTERBOXD},Rating\n2020-01-01,Heat,1995,u,4", "--replace")
    assert my_ratings() == {"casino": 3, "heat": 4}


def test_a_rating_that_the_diary_still_has_is_not_offered_as_gone():
    bring(f"{LETTERBOXD},Rating\n2020-01-01,Heat,1995,u,4\n2020-01-01,Fargo,1995,u,3")
    write("later/ratings.csv", f"{LETTERBOXD},Rating\n2020-01-01,Heat,1995,u,4")
    diary = f"{LETTERBOXD},Rating,Rewatch,Watched Date\n2020-01-01,Fargo,1995,u,3,,2020-01-01"
    write("later/diary.csv", diary)
    assert qp("import", "later", "--json").json["gone"] == []


def test_an_undo_names_its_import_and_can_be_undone_with_its_answers():
    bring("title,year,rating\nHeat,1993,4", name="first.csv")
    ok(qp("review", 1, "--id", "heat"))
    assert "Nothing is new" in ok(qp("import", "first.csv")).out
    for options in (["--dry-run"], []):
        assert my_ratings() == {"heat": 4}
        out = ok(qp("import", "--undo", *options)).out
        assert "first.csv" in out
        assert "Heat (1993)" in out
    assert my_ratings() == {}
    ok(qp("import", "--redo"))
    assert my_ratings() == {"heat": 4}
    ok(qp("import", "--undo"))
    ok(qp("import", "first.csv"))
    assert (my_ratings(), qp("import", "--redo").code) == ({"heat": 4}, 1)


@pytest.mark.parametrize("later", [["rate", "Heat", 5], ["forget", "--all"]])
def test_a_later_change_stands_against_an_undo(later):
    library = Library.open()
    library.rate("heat", 1)
    saved = library.save("heat")
    library.rate("heat", 2)
    ok(qp(*later))
    expected = my_ratings()
    with pytest.raises(UserError, match="changed since"):
        library.restore(saved)
    assert my_ratings() == expected


def test_ignoring_rejects_only_what_was_offered():
    bring("title,year,rating\nHarbour,2001,4\nHeat,1993,2")
    for number in (1, 2):
        ok(qp("review", number, "--ignore"))
    install([*FILMS, Item("harbour", "Harbour", 2001)])
    assert (waiting(), my_ratings()) == ({("Harbour", 2001): "likely"}, {})


def test_a_number_is_never_another_rows():
    bring("title,year,rating\nHarbour,2001,4")
    ok(qp("import", "--undo"))
    bring("title,year,rating\nAlien,1993,5")
    with pytest.raises(NothingStored):
        Library.open().settle(1, "heat")


def test_netflix_titles_wait_unless_a_viewing_shows_a_film():
    rows = (f"A,{title},,2,2020-01-01 10:00:00\n" for title in ("Fargo", "Heat", "Alien", "Casino"))
    bring(NETFLIX + "".join(rows))
    assert my_ratings() == {}
    viewings = "Heat,2020-01-01\nFargo: Saison\xa01: Le dilemme (\xc9pisode\xa01),2020-01-02"
    bring(f"Title,Date\n{viewings}", name="NetflixViewingHistory.csv")
    assert my_ratings() == {"heat": 4}
    ok(qp("review", "--accept", "2-9"))
    assert (set(my_ratings()), waiting()) == (
        {"heat", "alien", "casino"},
        {("Fargo", None): "likely"},
    )


@pytest.mark.parametrize("commit", ["41c3bf3", "3a8992f"])
def test_a_read_only_library_of_an_earlier_release_exports(commit, home, monkeypatch):
    unpack(commit)
    before = (home / "default/ratings.db").read_bytes()
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # root may write anything
    assert "Not Yet Made" in ok(qp("export")).out
    assert my_ratings()
    assert (home / "default/ratings.db").read_bytes() == before


def test_a_damaged_library_is_set_aside_for_a_backup(home):
    ok(qp("rate", "Heat", 4))
    ok(qp("export", "backup.json"))
    assert qp("import", "backup.json", "--start-again").refused("not damaged")
    write(home / "default/ratings.db", "damaged " * 100)
    with pytest.raises(DamagedLibrary):
        Library.open().ratings()
    ok(qp("import", "backup.json", "--start-again"))
    assert (my_ratings(), len(list(home.glob("*/damaged-*")))) == ({"heat": 4}, 1)


def test_a_library_can_be_renamed_and_deleted(home):
    ok(qp("rate", "Heat", 4))
    library = Library.open().rename("Mum\u2019s films")
    assert my_ratings("--library", "mum's films") == {"heat": 4}
    library.delete()
    assert not any(home.iterdir())


def test_a_film_that_the_next_catalogue_dates_a_year_later_still_counts():
    install([Item("1", "Tide", 2019)])
    bring("Tide,2019,4")
    install([Item("2", "Tide", 2020)])
    assert (my_ratings(), waiting()) == ({"2": 4}, {("Tide", 2019): "year off by one"})
