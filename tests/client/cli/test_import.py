"""Importing and exporting. The samples are model-written, with the quirks of real exports."""

import json
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.model import Scale
from tests.support import ids, install, my_ratings, ok, qp, write

CATALOGUE = [
    Item("tide", "The Long Tide", 1999, ("La Grande Marée",), imdb="12345", tmdb="71"),
    Item("ember", "Ember: Part II - Ash & Smoke", 2011, imdb="12345678", tmdb="72"),
    Item("harbour", "Harbour", 1942, imdb="333"),
    Item("twin1", "Twin", 2005, imdb="441"),
    Item("twin2", "Twin", 2005, imdb="442"),
    Item("sand", "Sand (Sand Cycle, #1)", 1965, authors=("Ida K. Moss", "Ole Brandt")),
    Item(
        "moon", "Moonfall", 2012, authors=("Ren Oda",), goodreads=("55",), isbn=("9780306406157",)
    ),
]
LETTERBOXD = "Date,Name,Year,Letterboxd URI"
RATINGS = f"""{LETTERBOXD},Rating
2025-03-01,The Long Tide,1999,u,4.5
2025-03-02,Ember: Part 2 \u2013 Ash and\xa0Smoke,2011,u,2
2025-03-03,Harbour,1943,u,4
2025-03-04,Twin,2005,u,3
2025-03-05,Not Yet Made,2026,u,5
"""
GOODREADS = (
    "Book Id,Title,Author,Additional Authors,ISBN,ISBN13,My Rating,Date Added,Exclusive Shelf\n"
)
TRAKT = [
    {
        "rated_at": "2025-09-01T16:02:05.000Z",
        "rating": 9,
        "movie": {"title": "?", "ids": {"imdb": None, "tmdb": 71}},
    },
    {"rating": 2, "show": {"title": "A Show", "year": 2011, "ids": {"tmdb": 72}}},
    {
        "rating": 2,
        "episode": {"title": "Harbour", "ids": {}},
        "show": {"title": "Harbour", "year": 1942},
    },
]
SAMPLES = {
    "letterboxd": (RATINGS, {"tide": 4.5, "ember": 2, "harbour": 4}),
    "imdb of 2015": (
        '"position","const","created","Title","Title type","You rated","Year"\n'
        '"1","tt0012345","Sat Oct 3 00:00:00 2015","Marea","Feature Film","7","1999"\n',
        {"tide": 3.5},
    ),
    "imdb, resaved": (
        "Const;Your Rating;Date Rated;Title;Title Type;Year\n tt12345678 ; 1 "
        ";4/13/2026;Brace é;Film;2011\n"
        "tt0000999;8;4/1/2026;Harbour;Film;1942\n;8;4/1/2026;Harbour;Episodio TV;1942\n".encode(
            "cp1252"
        ),
        {"ember": 0.5},
    ),
    "movielens": (
        "movie_id,imdb_id,tmdb_id,rating,average_rating,title\n5,0012345,71,3.0,4.1,X (1999)\n",
        {"tide": 3},
    ),
    "trakt": (json.dumps(TRAKT), {"tide": 4.5}),
    "goodreads": (
        GOODREADS + '9,"Sand (The Cycle, #1)",Ole  Brandt,,"=""""","=""""",4,2025/06/11,read\n'
        '8,Other Title,Ren Oda,,"=""0306406152""",,5,2025/06/12,read\n'
        "7,Sand,Someone Else,,,,1,2025/06/13,read\n6,Harbour,Ren Oda,,,,1,2025/06/13,read\n",
        {"sand": 4, "moon": 5},
    ),
    "storygraph": (
        "Title,Authors,ISBN/UID,Read Status,Star Rating\nSand,Ida Moss,,read,3.75\n",
        {"sand": 3.75},
    ),
    "typed": (
        "\ufeffMy films\n\nFILM;Rating\nla grande maree;4,5\n;\nHarbour ;★★½\nTwin;3\n",
        {"tide": 4.5, "harbour": 2.5},
    ),
    "no header": ("Long Tide (1999),9/10\nHarbour,2\n", {"tide": 4.5, "harbour": 2}),
    "ids": ("item_id,rating\ntwin2,1\ntt0012345,5\n", {"twin2": 1, "tide": 5}),
}


@pytest.fixture(autouse=True)
def library(home):
    install(CATALOGUE, scale=Scale(0.5, 5, 0.5))


def imported(text, *options, name="export.csv"):
    return qp("import", write(name, text), "--json", *options)


def titles(report, key):
    return [record["title"] for record in report[key]]


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_recognised_and_imported_once(name):
    text, expected = SAMPLES[name]
    assert imported(text).json["added"] > 0
    assert imported(text).json["added"] == 0
    assert my_ratings() == expected


def test_the_report_separates_the_outcomes():
    report = imported(RATINGS, "--dry-run").json
    assert [titles(report, key) for key in ("year_off", "ambiguous", "not_in_catalogue")] == [
        ["Harbour"],
        ["Twin"],
        ["Not Yet Made"],
    ]
    assert my_ratings() == {}


@pytest.mark.parametrize("packed", [True, False])
def test_a_whole_letterboxd_export(packed):
    files = {
        "ratings.csv": f"{LETTERBOXD},Rating\n2024-01-01,The Long Tide,1999,u,4.5\n",
        "diary.csv": f"{LETTERBOXD},Rating,Rewatch,Watched Date\n"
        + "2025-01-01,The Long Tide,1999,u,2,,2025-01-01\n" * 2,
        "watched.csv": f"{LETTERBOXD}\n2024-01-01,Harbour,1942,u\n"
        "2024-01-01,The Long Tide,1999,u\n",
        "watchlist.csv": f"{LETTERBOXD}\n2024-01-01,Ember Part Two Ash & Smoke,2011,u\n",
        "deleted/diary.csv": f"{LETTERBOXD},Rating\n2024-01-01,Harbour,1942,u,1\n",
    }
    with zipfile.ZipFile("export.zip", "w") as archive:
        for name, text in files.items():
            archive.write(write(f"export/{name}", text))
    ok(qp("import", "export.zip" if packed else "export"))
    assert (my_ratings(), ids(qp("seen", "--json")), ids(qp("watchlist", "--json"))) == (
        {"tide": 4.5},
        ["harbour"],
        ["ember"],
    )


def test_unrated_books_go_by_their_shelf():
    ok(
        imported(
            GOODREADS
            + "55,Moonfall,Ren Oda,,,,0,2025/06/11,to-read\n1,Sand,I. Moss,,,,0,2025/06/11,read\n"
        )
    )
    assert (my_ratings(), ids(qp("seen", "--json")), ids(qp("watchlist", "--json"))) == (
        {},
        ["sand"],
        ["moon"],
    )


def test_a_scale_is_never_guessed_and_a_bad_row_stops_everything():
    text = "title,rating\nHarbour,4\nLong Tide,7\n"
    assert qp("import", write("good.csv", RATINGS), write("tens.csv", text)).refused(
        "line 3", "--scale"
    )
    assert my_ratings() == {}
    ok(imported(text, "--scale", "1-10"))
    assert my_ratings() == {"harbour": 2, "tide": 3.5}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title,rating,date\nHarbour,4,01/02/2025\n", "--dates"),
        ("title,rating\nHarbour,4,5\n", "more cells"),
        ('title,rating\n"Harbour,4\nTwin,3\n', "quotation mark"),
        (f"{LETTERBOXD}\n2025-01-01,Harbour,1942,u\n", "--as"),
        ("userId,movieId,rating\n1,a,4\n2,a,4\n", "several people"),
        ("[" * 100_000, "nested"),
        ("just words", "header"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_for_sure_is_refused(text, cause):
    assert imported(text).refused(cause)


def test_the_newer_rating_wins_and_an_import_can_be_undone():
    ok(qp("rate", "Harbour", 1))
    ok(imported(RATINGS))
    ok(
        imported(
            "title,rating,date\nLong Tide,1,2025-04-01\nEmber Part 2 Ash and Smoke,5,2020-01-01\n"
        )
    )
    assert my_ratings() == {"harbour": 1, "tide": 1, "ember": 2}
    ok(qp("import", "--undo"))
    assert my_ratings()["tide"] == 4.5
    ok(qp("import", "--undo"))
    assert my_ratings() == {"harbour": 1}
    assert qp("import", "--undo").refused("no import")


def test_an_edited_file_can_go_back_to_an_earlier_rating():
    for rating in (4, 2, 4):
        ok(imported(f"title,rating\nHarbour,{rating}\n"))
        assert my_ratings() == {"harbour": rating}


def test_a_correction_holds_through_imports_and_releases():
    ok(imported(RATINGS))
    numbers = {record["title"]: record["number"] for record in qp("review", "--json").json}
    ok(qp("review", numbers["Twin"], "--id", "twin2"))
    ok(qp("review", numbers["Harbour"], "--ignore"))
    ok(imported(RATINGS + "2025-06-01,Twin,2005,u,1\n2025-06-01,Harbour,1943,u,1\n"))
    assert (
        "Matched 1 waiting title"
        in install([*CATALOGUE[::-1], Item("new", "Not Yet Made", 2026)]).out
    )
    assert my_ratings() == {"tide": 4.5, "ember": 2, "twin2": 1, "new": 5}
    assert qp("review", "--json").json == []


def test_a_waiting_row_can_be_forgotten():
    ok(imported(RATINGS))
    ok(qp("forget", "not yet made"))
    assert [record["title"] for record in qp("review", "--json").json] == ["Twin", "Harbour"]


@pytest.mark.parametrize("name", ["backup.json", "backup.csv"])
def test_an_export_restores_everything(name):
    ok(imported(RATINGS + "2025-03-06,=cmd(),2020,u,1\n"))
    ok(imported(SAMPLES["goodreads"][0]))
    ok(qp("review", qp("review", "--json").json[0]["number"], "--id", "twin2"))
    for command in (["hide", "--id", "twin1"], ["rate", "Harbour", 2.25], ["seen", "Moonfall"]):
        ok(qp(*command))
    before = my_ratings()
    ok(qp("export", name))
    assert qp("export", name).refused("--force")
    assert qp("import", name, "--json").json["added"] == 0
    ok(qp("forget", "--all"))
    assert my_ratings() == {}
    ok(qp("import", name))
    assert my_ratings() == before
    ok(qp("export", f"again-{name}"))
    assert Path(f"again-{name}").read_text() == Path(name).read_text()


def test_a_csv_for_letterboxd():
    ok(imported("Const,Your Rating,Date Rated,Title,Year\ntt0012345,7,2020-02-03,Marea,1999\n"))
    ok(imported(SAMPLES["storygraph"][0]))
    text = ok(qp("export", "--format", "letterboxd")).out
    assert (
        text == "Title,Year,imdbID,tmdbID,Rating,WatchedDate\n"
        "The Long Tide,1999,tt0012345,71,3.5,2020-02-03\n"
    )


@settings(max_examples=250)
@given(
    st.sampled_from(list(SAMPLES)),
    st.lists(
        st.tuples(
            st.integers(0, 400),
            st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n", b"-", b"9999"]),
        ),
        max_size=4,
    ),
)
def test_a_damaged_export_is_read_or_refused_but_never_crashes(name, changes):
    text = SAMPLES[name][0]
    data = bytearray(text if isinstance(text, bytes) else text.encode())
    for at, junk in changes:
        data[at % len(data) : at % len(data) + 1] = junk
    done = imported(bytes(data), "--dry-run")
    assert done.code == 0 or done.refused("export.csv")
