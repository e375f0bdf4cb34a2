"""What a person has: folders of films, media servers, Calibre and plain lists."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from quietpick.shared.release.catalogue import Item
from tests.support import ids, install, my_ratings, ok, qp, write

ITEMS = [
    Item("heat", "Heat", 1995, imdb="113277", tmdb="949"),
    Item("web", "Charlotte's Web", 2006),
    Item("runner", "Blade Runner 2049", 2017),
    Item("good", "Good Night, and Good Luck.", 2005),
    Item("jungle", "The Jungle Book", 1967),
    Item("emma", "Emma", 1815, authors=("Jane Austen",)),
]
JELLYFIN = {
    "Items": [
        {"Name": "?", "Type": "Movie", "ProviderIds": {"Tmdb": "949"}, "UserData": {"Rating": 8}},
        {"Name": "Charlotte's Web", "Type": "Movie", "UserData": {"Played": True}},
        {"Name": "Blade Runner 2049", "Type": "Movie", "UserData": {"Played": False}},
        {"Name": "The Jungle Book", "Type": "Episode", "UserData": {"Played": True}},
    ],
    "TotalRecordCount": 4,
}
PLEX = """<?xml version="1.0"?><MediaContainer size="3">
<Video title="?" type="movie" userRating="8.0"><Guid id="imdb://tt0113277"/></Video>
<Video title="Charlotte&#39;s Web" year="2006" viewCount="1" lastViewedAt="1700000000"/>
<Video title="Blade Runner 2049" year="2017"/></MediaContainer>"""
PLEX_JSON = {
    "MediaContainer": {
        "Metadata": [
            {"title": "?", "userRating": 8, "Guid": [{"id": "tmdb://949"}]},
            {"title": "Charlotte's Web", "viewCount": 2},
            {"title": "Blade Runner 2049"},
        ]
    }
}


@pytest.fixture(autouse=True)
def library(home):
    install(ITEMS)


def available(*path):
    if path:
        ok(qp("import", *path, "--as", "available"))
    return sorted(ids(qp("available", "--json")))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Heat (1995)/Heat (1995) Bluray-1080p.mkv", ["heat"]),
        ("Heat (1995)/movie.MP4", ["heat"]),
        ("Crime/Hitze [imdbid-tt0113277]/Hitze.mkv", ["heat"]),
        ("Hitze {tmdb-949} {edition-Long} - pt1.avi", ["heat"]),
        ("Heat (1995)/BDMV/STREAM/00001.m2ts", ["heat"]),
        ("Charlotte's.Web.2006.1080p.WEB-DL.mkv", ["web"]),
        ("Blade.Runner.2049.2017.2160p.mkv", ["runner"]),
        ("Blade Runner 2049.mkv", ["runner"]),
        ("The Jungle Book (1967)/Extras/Heat (1995).mkv", []),
        ("Heat (1995)/Heat (1995)-trailer.mkv", []),
        ("Heat (1995)/Season 1/Heat S01E01.mkv", []),
        ("Heat (1995)/poster.jpg", []),
    ],
)
def test_a_folder_is_read_by_its_names(name, expected):
    for path in (name, "The Jungle Book (1967)/film.mkv"):
        Path("films", path).parent.mkdir(parents=True, exist_ok=True)
        os.mkfifo(Path("films", path))  # to open it would hang
    assert available("films") == sorted([*expected, "jungle"])


def test_a_collection_follows_what_has_come_and_gone_and_is_no_history():
    picks = qp("recommend", "--json").json
    write("films/Heat (1995).mkv", "")
    assert available("films") == ["heat"]
    assert available(write("shelf.txt", "The Jungle Book\n")) == ["heat", "jungle"]
    Path("films/Heat (1995).mkv").rename("films/Charlotte's Web (2006).mkv")
    assert available("films") == ["jungle", "web"]
    assert qp("recommend", "--json").json == picks
    Path("films/Charlotte's Web (2006).mkv").unlink()  # as when a disk is not mounted
    assert qp("import", "films", "--as", "available").refused("videos")
    assert available() == ["jungle", "web"]


def test_kodis_notes_name_the_film_and_say_what_was_played():
    for name in ("a/a.mkv", "b/b.mkv", "c/c.mkv", "Blade Runner 2049 (2017).mkv"):
        write(f"films/{name}", "")
    ratings = "<ratings><rating><value>1</value></rating></ratings><userrating>8</userrating>"
    write("films/a/a.nfo", f"<movie>{ratings}</movie>\nhttps://www.imdb.com/title/tt0113277/")
    played = "<userrating>0</userrating><playcount>1</playcount><plot>This & that</plot>"
    write("films/b/movie.nfo", f"<movie><title>Charlotte's Web</title>{played}</movie>")
    write("films/c/c.nfo", "<movie><title></movie>")
    ok(qp("import", "films"))
    assert (my_ratings(), ids(qp("seen", "--json"))) == ({"heat": 4}, ["web"])
    assert available("films") == ["heat", "runner", "web"]


@pytest.mark.parametrize(
    "answer", [json.dumps(JELLYFIN), PLEX, json.dumps(PLEX_JSON)], ids=range(3)
)
def test_a_media_server_gives_a_collection_or_a_history(answer):
    assert (available(write("answer", answer)), my_ratings()) == (["heat", "runner", "web"], {})
    ok(qp("import", "answer"))
    assert (my_ratings(), ids(qp("seen", "--json"))) == ({"heat": 4}, ["web"])


def test_a_page_that_was_cut_removes_nothing():
    available(write("answer", json.dumps(JELLYFIN)))
    write("answer", json.dumps(JELLYFIN | {"Items": JELLYFIN["Items"][:1]}))
    assert "1 of the server's 4" in ok(qp("import", "answer", "--as", "available")).out
    assert len(available()) == 3


@pytest.mark.parametrize("path", ["books", "books/metadata.db", "copy.db"])
def test_calibre(path):
    Path("books").mkdir()
    with closing(sqlite3.connect("books/metadata.db")) as db:
        db.executescript("""
            CREATE TABLE books (id, title); INSERT INTO books VALUES (1, 'Emma');
            CREATE TABLE authors (id, name); INSERT INTO authors VALUES (5, 'Austen| Jane');
            CREATE TABLE books_authors_link (book, author);
            INSERT INTO books_authors_link VALUES (1, 5);
            CREATE TABLE ratings (id, rating); INSERT INTO ratings VALUES (2, 8);
            CREATE TABLE books_ratings_link (book, rating);
            INSERT INTO books_ratings_link VALUES (1, 2);
            CREATE TABLE identifiers (book, type, val);
        """)
    before = write("copy.db", Path("books/metadata.db").read_bytes()).read_bytes()
    assert available(path) == ["emma"]
    ok(qp("import", path))
    assert (my_ratings(), Path("books/metadata.db").read_bytes()) == ({"emma": 4}, before)


@pytest.mark.parametrize(
    "text",
    [
        "The Jungle Book\nGood Night, and Good Luck\n\nHeat (1995)\n",
        '\ufeff"Good Night, and Good Luck"\r\nHeat, 1995\r\nJungle Book, The\r\n',
        "- The Jungle Book\n- Good Night, and Good Luck\n- tt0113277\n",
    ],
)
def test_a_list_with_one_title_a_line(text):
    assert qp("import", write("list.txt", text)).refused("--as")
    assert available("list.txt") == ["good", "heat", "jungle"]
