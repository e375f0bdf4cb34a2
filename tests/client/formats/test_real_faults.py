"""What real exports hold that a clean one would not. The samples are model-written."""

import io
import json

import openpyxl
import pytest

from quietpick.client import Library, UserError
from quietpick.client.errors import TableQuestion
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.model import Scale
from tests.support import install, my_ratings

ITEMS = [
    Item("amelie", "Amélie", 2001, imdb="1", tmdb="129"),
    Item("pilot", "The Pilot", 1980),
    Item("eden", "East of Eden", 1955),
    Item("reckless", "Reckless", 1984),
]
ANIME = (
    "<myanimelist><anime><series_title>{}</series_title><my_status>Completed</my_status>{}</anime>"
    "\n</myanimelist>"
)


@pytest.fixture(autouse=True)
def library(home):
    install(ITEMS, scale=Scale(0.5, 5, 0.5))


def read(content, name="export.csv"):
    data = content.encode() if isinstance(content, str) else content
    report = Library.open().import_files([(name, data)])
    return [question.row for question in Library.open().review(everything=True)], report


def titles(*arguments):
    return sorted(row.title for row in read(*arguments)[0])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Glass Harbour (Pilot),5", {}),
        ("\u0395ast of \u0395den,5", {"eden": 5}),
        ("title,rating,note\n" + "Amélie,4,ÉLÉA\n" * 300, {"amelie": 4}),
        ("RYM Album,Last Name,Title,Release_Date,Rating\n1,The Examples,Reckless,1984,9", {}),
        (
            "Sam's rankings at Criticker.com\n\n90\tAmélie (2001)\nSummary: A title, a year.",
            {"amelie": 4.5},
        ),
    ],
    ids=range(5),
)
def test_what_a_row_counts_for(content, expected):
    read(content)
    assert my_ratings() == expected


def test_an_anime_film_is_found_by_its_tmdb_id():
    show = {"title": "Sen", "ids": {"simkl": 1, "tmdb": "129"}}
    anime = {"user_rating": 9, "anime_type": "movie", "last_watched_at": "1970-01-01T00:00:01Z"}
    ((row,), _) = read(json.dumps({"anime": [anime | {"show": show}]}))
    assert (row.item_id, row.rating, row.at) == ("amelie", 4.5, None)


@pytest.mark.parametrize(
    "episode",
    [
        "Le Phare: Saison\xa01: La marée (Épisode\xa01)",
        "Der Turm: Teil 2: Nebel",
        "A Torre: Minissérie: O Fim",
        "Kule: 1. Sezon: Sis",
        "\u706f\u53f0\uff08\u7b2c1\u8a71\uff09",
        " ",
    ],
)
def test_episodes_in_any_language_and_blank_titles_are_passed_over(episode):
    films = ["Kill Bill: Vol. 1", "Star Wars: Episode VIII: The Last Jedi"]
    text = "Title,Date\n" + "".join(f'"{title}",2022-03-01\n' for title in (episode, *films))
    rows, report = read(text, "NetflixViewingHistory.csv")
    assert sorted(row.title for row in rows) == films
    assert "passed over: 1" in report.files[0].notes[0]


def test_a_thumb_that_was_withdrawn_is_no_rating():
    rows = "A,Eden,0,2022-01-01\nA,Eden,2,2021-01-01\nA,Tide,0,2020-01-01\nA,Tide,2,2021-01-01"
    assert titles(f"Profile Name,Title Name,Thumbs Value,Event Utc Ts\n{rows}") == ["Tide"]


def test_librarything_is_utf8_despite_a_stray_byte():
    text = "Title\tPrimary Author\tCollections\tSubjects\nLes Misérables\tHugo, Victor\tRead\tD"
    assert titles(text.encode() + b"\xe9serts") == ["Les Misérables"]


def test_a_percentage_in_a_workbook_reads_as_it_is_shown():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["title", "rating"])
    book.active.append(["Amélie", 0.85])
    book.active["B2"].number_format = "0%"
    book.save(saved)
    read(saved.getvalue())
    assert my_ratings() == {"amelie": 4.25}


def test_a_bare_ampersand_is_read_and_a_bad_date_is_reported():
    (row,), report = read(
        ANIME.format("Salt & Pepper", "<my_finish_date>2015-00-12</my_finish_date>")
    )
    assert (row.title, row.at) == ("Salt & Pepper", None)
    assert "entry 1" in report.files[0].notes[0]


def test_imdbs_date_added_is_a_date():
    ((row,), _) = read("Const,Your Rating,Date Added,Title\ntt0000001,9,2014-03-02,Amélie")
    assert row.at == 1393718400


def test_a_finished_book_on_a_custom_shelf_is_seen():
    rows, _ = read(
        "title,author_text,remote_id,finish_date,shelf\nA,B,1,2020-01-01,cosy\nC,D,2,,cosy"
    )
    assert [row.kind for row in rows] == ["seen", "watchlist"]


def test_rateyourmusics_escapes_are_characters():
    assert titles("RYM Album,Title,Rating\n1,\\u{30cf} &amp; Co,9") == ["\u30cf & Co"]


def test_books_in_a_library_of_films_get_a_hint():
    assert read("Book Id,Title,Author,My Rating\n1,Emma,Jane Austen,4")[1].other_medium == "book"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xff\xd8\xff\xe0 JFIF", "picture"),
        (b"\x89QPK\r\n", "is a release"),
        ("Date,Name,Amount\n2025-01-01,Rent,-700", "bank statement"),
        (ANIME.format("A", "") + "<", "line 2"),
        ('// exported\n{"Items": []}', "JSON or XML at line 2"),
    ],
    ids=range(5),
)
def test_what_is_no_history_is_called_what_it_is(content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


def test_a_question_about_columns_shows_the_first_rows():
    with pytest.raises(TableQuestion) as question:
        read("title,verdict\nAmélie,4")
    assert (list(question.value.header), question.value.rows) == (
        ["title", "verdict"],
        [["Amélie", "4"]],
    )
