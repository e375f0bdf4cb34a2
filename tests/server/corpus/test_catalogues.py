"""Catalogues and tables of details."""

import gzip
import json

import pytest

from quietpick.server.catalogue.items import parse_details, read_catalogue, table_text
from quietpick.server.corpus.files import CorpusFile, locate
from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Item
from tests.support import write


def items_of(folder, **files):
    for name, text in files.items():
        path = write(f"{folder}/{name.replace('_', '.')}", text)
    found = locate(path.parent, None, path.parent)
    return read_catalogue(found.items, found.links)[0]


def test_a_movielens_catalogue():
    item = items_of(
        "ml",
        ratings_csv="userId,movieId,rating\n1,9,4\n",
        movies_csv="movieId,title,genres\n"
        '9,"Long Tide, The (Grande Marée, La) (1995)",Drama|Sci-Fi\n',
        links_csv="movieId,imdbId,tmdbId\n9,0012345,77\n",
    )["9"]
    assert (item.title, item.year, item.aliases) == ("The Long Tide", 1995, ("La Grande Marée",))
    assert (item.genres, item.imdb, item.tmdb) == (("Drama", "Sci-Fi"), "12345", "77")


def test_a_movietweetings_catalogue():
    item = items_of(
        "mt",
        ratings_dat="1::0012345::9::1380000000\n",
        movies_dat='0012345::"Tide" (1995)::Drama\n',
    )["0012345"]
    assert (item.title, item.imdb) == ('"Tide"', "12345")


def test_a_goodbooks_catalogue_that_a_spreadsheet_has_damaged():
    header = "book_id,goodreads_book_id,isbn,isbn13,authors,original_publication_year,title\n"
    row = '1,55,306406152,9.78030640616e+12,"Ann Lee, Bo Wu",2008.0,"Tide (Seas, #1)"\n'
    item = items_of("gb", ratings_csv="user_id,book_id,rating\n1,1,4\n", books_csv=header + row)[
        "1"
    ]
    assert (item.title, item.year, item.authors) == ("Tide (Seas, #1)", 2008, ("Ann Lee", "Bo Wu"))
    assert (item.goodreads, item.isbn) == (("55",), ("9780306406157",))


def test_a_movielens_100k_catalogue():
    flags = "|0|1" + "|0" * 16 + "|1"
    row = f"7|Marée, La (1995)|01-Jan-1996||http://example.org/{flags}\n"
    items = items_of("ml", u_data="1\t7\t4\t880000000\n", u_item=row.encode("latin-1"))
    assert items == {"7": Item("7", "La Marée", 1995, genres=("Action", "Western"))}


def test_a_recbole_catalogue():
    header = "item_id:token\tmovie_title:token_seq\trelease_year:token\tclass:token_seq\n"
    items = items_of("rb", toy_inter="1\t7\n", toy_item=header + "7\tLong Tide\t1995\tWar Drama\n")
    assert items == {"7": Item("7", "Long Tide", 1995, genres=("War", "Drama"))}


def test_an_anime_catalogue():
    anime = 'anime_id,name,genre\n7,Jo&#039;s R&D &copy,"War, Drama"\n'
    items = items_of("an", rating_csv="1,7,4\n", anime_csv=anime)
    assert items == {"7": Item("7", "Jo's R&D &copy", genres=("War", "Drama"))}


def test_a_product_number_is_no_imdb_id():
    listed = "item_id,title\n00000001,Kettle\ntt0000002,Tide\n"
    items = items_of("shop", ratings_csv="1,7,4\n", items_csv=listed)
    assert [item.imdb for item in items.values()] == ["", "2"]


DETAILS = {
    "title": "Tide",
    "directors": "Al Roe, Jr.|Bo Wu",
    "writers": "Cy",
    "cast": "Di | Ed",
    "series": "Seas",
    "series_position": "2.0",
    "keywords": "salt|moon",
    "description": "It comes in.",
    "language_code": "eng",
    "runtime": "95 min",
    "ratings_count": "1,234",
    "average_rating": "4,5",
    "url": "https://example.org/?a=1",
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.csv", f"{';'.join(DETAILS)}\n{';'.join(DETAILS.values())}\n"),
        ("d.jsonl.gz", gzip.compress(json.dumps(DETAILS).encode())),
    ],
    ids=["csv", "json lines"],
)
def test_details_need_no_ids(name, content):
    assert parse_details(table_text(CorpusFile(write(name, content), name)), name).items == [
        Item(
            "",
            "Tide",
            directors=("Al Roe, Jr.", "Bo Wu"),
            writers=("Cy",),
            cast=("Di", "Ed"),
            series="Seas",
            series_position="2",
            keywords=("salt", "moon"),
            description="It comes in.",
            language="eng",
            runtime=95,
            votes=1234,
            average_rating=4.5,
            url="https://example.org/?a=1",
        )
    ]


def test_what_is_cut_or_left_out_is_reported():
    listing = parse_details(f"Title,Plot,Runtime,Shelf\nTide,{'x' * 5000},999999,3\n", "d")
    assert (len(listing.items[0].description), listing.items[0].runtime) == (4000, None)
    assert str(listing.source) == (
        "d: title, description from Plot, runtime; passed over Shelf; "
        "cells cut to 4,000 characters: 1; cells of Runtime left out as unreadable: 1"
    )


def test_one_id_for_two_titles_is_refused():
    with pytest.raises(UserError, match="line 3: the id 1 already belongs to Tide"):
        items_of("x", ratings_csv="1,1,4\n", items_csv="id,title\n1,Tide\n1,Moon\n")


def test_a_movietweetings_id_may_have_six_digits():
    items = items_of("mt", ratings_dat="1::816711::9::1\n", movies_dat="816711::Tide (2013)::War\n")
    assert items["816711"].imdb == "816711"
