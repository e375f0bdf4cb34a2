"""Writing a library out, and restoring it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quietpick.client.entries import Entry, Kind, State
from quietpick.client.formats.documents import archives
from quietpick.client.formats.writers import WRITERS
from quietpick.shared.titles.reference import Reference
from tests.client.formats.reading import read, refusal, said

TIDE = Reference("Tide", 1999, "Marée", imdb="71", tmdb="8", item_id="t", medium="film", twin=True)
ENTRIES = [
    Entry(
        *(Kind.RATED, Reference("=Tide", 1999, medium="film"), 7, 1, 10, 86400, "imdb"),
        state=State.CHOSEN,
        anchor=TIDE,
        stored=172800,
    ),
    Entry(Kind.WATCHLIST, Reference("Sand", authors="I Moss|R Oda"), source="table", stored=172800),
]
# ENTRIES as release 0.1.0 wrote them, but for the JSON's line breaks.
OLD = {
    "json": """{ "quietpick": 1, "entries": [ { "kind": "rated", "title": "=Tide", "year": 1999,
"other_title": "", "authors": "", "imdb": "", "tmdb": "", "goodreads": "", "isbn":
"", "item_id": "", "medium": "film", "twin": false, "rating": 7, "low": 1, "high":
10, "date": "1970-01-02T00:00:00+00:00", "source": "imdb", "state": "chosen",
"anchor": { "title": "Tide", "year": 1999, "other_title": "Marée", "authors": "",
"imdb": "71", "tmdb": "8", "goodreads": "", "isbn": "", "item_id": "t", "medium":
"film", "twin": true }, "stored": "1970-01-03T00:00:00+00:00" }, { "kind":
"watchlist", "title": "Sand", "year": null, "other_title": "", "authors":
"I Moss|R Oda", "imdb": "", "tmdb": "", "goodreads": "", "isbn": "", "item_id": "",
"medium": "", "twin": false, "rating": null, "low": null, "high": null, "date":
null, "source": "table", "state": "missing", "anchor": null, "stored":
"1970-01-03T00:00:00+00:00" } ] }""",
    "csv": "kind,title,year,other_title,authors,imdb,tmdb,goodreads,isbn,item_id,medium,twin"
    ",rating,low,high,date,source,state,anchor,stored,quietpick\nrated,'=Tide,1999,,,,"
    ',,,,film,False,7,1,10,1970-01-02T00:00:00+00:00,imdb,chosen,"{""title"":""Tide""'
    ',""year"":1999,""other_title"":""Mar\\u00e9e"",""authors"":"""",""imdb"":""71"","'
    '"tmdb"":""8"",""goodreads"":"""",""isbn"":"""",""item_id"":""t"",""medium"":""fi'
    'lm"",""twin"":true}",1970-01-03T00:00:00+00:00,1\nwatchlist,Sand,,,I Moss|R Oda,,'
    ",,,,,False,,,,,table,missing,,1970-01-03T00:00:00+00:00,1\n",
}


def written(form, entries):
    return "".join(WRITERS[form](iter(entries)))


@pytest.mark.parametrize("form", ["json", "csv"])
def test_a_backup_of_the_first_release_restores_whole(form):
    export = read(OLD[form])
    assert (export.entries, export.passed_over) == (ENTRIES, [])


@pytest.mark.parametrize("form", ["json", "csv"])
@settings(max_examples=40, derandomize=True)
@given(
    titles=st.lists(
        st.text("a é😀=+-@'\",;\\{", min_size=1).map(str.strip).filter(bool), max_size=3
    ),
    state=st.sampled_from(State),
)
def test_what_is_written_is_restored(form, titles, state):
    entries = [
        ENTRIES[0]._replace(
            reference=Reference(title), anchor=TIDE._replace(title=title), state=state
        )
        for title in titles
    ]
    assert read(written(form, entries)).entries == entries


@pytest.mark.parametrize("form", ["json", "csv"])
def test_a_backup_may_be_larger_than_another_file(form, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 2000)
    assert len(read(written(form, ENTRIES * 20)).entries) == 40
    assert len(read(OLD[form] + "\n" * 4000).entries) == 2


def test_a_spreadsheet_runs_no_title_as_a_formula():
    assert ",'=Tide," in written("csv", ENTRIES)


def test_a_newer_or_altered_backup_is_refused():
    text = written("json", ENTRIES)
    assert "newer" in str(refusal(text.replace('"quietpick":2', '"quietpick":3')))
    assert "newer" in str(refusal('{"quietpick": 3, "rows": {}}'))
    assert "entry 1" in str(refusal(text.replace('"rating":7', '"rating":70')))


def test_the_file_for_letterboxd_has_each_film_once_and_reads_back():
    film = ENTRIES[0]._replace(item_id="t")
    text = written("letterboxd", [film, film._replace(kind=Kind.SEEN, rating=None), ENTRIES[1]])
    assert text.splitlines()[1:] == ["Tide,1999,tt0000071,8,3.5,1970-01-02"]
    assert said(read(text)) == {"Tide (1999)": "3.5/5"}
