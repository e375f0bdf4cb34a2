"""Each service's export. The files are model-written, in the layouts of real ones."""

import csv
import gzip
import io
import json
from datetime import UTC, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quietpick.client.entries import Kind
from quietpick.client.formats import Choices, Upload, read_files
from quietpick.client.formats.services import SERVICES
from quietpick.client.formats.services.collections import COLLECTIONS
from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Scale
from tests.client.formats.reading import read, refusal, said, zipped

LETTERBOXD = "Date,Name,Year,Letterboxd URI"
IMDB = "Const,Your Rating,Date Rated,Title,Title Type,IMDb Rating,Year\n"
TMDB = (
    "TMDb ID,IMDb ID,Type,Name,Release Date,Season Number,Rating,Your Rating,Date Rated\n"
    "71,tt0000071,movie,Tide,1999-12-15T00:00:00Z,,7.9,3.0,2022-04-05T00:00:00Z\n"
    "72,,tv,Quay,2019-01-01T00:00:00Z,,6.2,2.0,2022-04-06T00:00:00Z\n"
    "73,,movie,Ember,2011-01-01T00:00:00Z,,6.6,,\n"
)
SIMKL = (
    "SIMKL_ID,Title,Type,Year,Watchlist,WatchedDate,Rating,TVDB,TMDB,IMDB\n"
    "1,Tide,movie,1999,completed,03-04-2021 10:00:00,8,,71,tt0000071\n"
    "2,Ember,movie,2011,plantowatch,,,,73,\n3,Quay,tv show,2019,hold,,,9,72,\n"
)
CRITICKER = (
    "Score, Film Name, Year, Date Rated, Mini Review, URL, IMDB ID\n"
    '{},"Tide",1999,"Mar 14 2020, 20:15","",https://example.org/film/a/,tt0000071\n'
    '0,"Quay",2019,"Mar 15 2020, 20:15","",https://example.org/tv/b/,tt0000072\n'
)
NETFLIX = "Profile Name,Title Name,Rating Type,Star Value,Thumbs Value,Event Utc Ts\n"
MY_LIST = "Profile Name,Title Name,Country,Utc Title Add Date\n"
GOODREADS = "Book Id,Title,Author,ISBN,My Rating,Date Read,Date Added,Exclusive Shelf\n"
ANIME = """<?xml version="1.0" encoding="UTF-8" ?>
<myanimelist><myinfo><user_id>1</user_id></myinfo>
<anime><series_title><![CDATA[Sky & Sea]]></series_title><series_type>TV</series_type>
<my_finish_date>2023-04-00</my_finish_date><my_score>8</my_score><my_status>Completed</my_status>
</anime><anime><series_title>Kite</series_title><series_type>Movie</series_type>
<my_finish_date>0000-00-00</my_finish_date><my_score>0</my_score>
<my_status>Plan to Watch</my_status></anime></myanimelist>"""
SHOW = {"title": "Quay", "year": 2019, "ids": {"imdb": "tt0000072", "tmdb": 72}}

# For each record's name: the file's name, the file, and what it says.
FILES = {
    "Letterboxd's diary": (
        "diary.csv",
        f"{LETTERBOXD},Rating,Rewatch,Watched Date\n2025-01-02,Tide,1999,u,,Yes,2025-01-01\n",
        {"Tide (1999)": "seen"},
    ),
    "Letterboxd's ratings": (
        "a.csv",
        f"{LETTERBOXD},Rating\n2025-01-02,Tide,1999,u,4.5\n",
        {"Tide (1999)": "4.5/5"},
    ),
    "Letterboxd's films": (
        "watchlist.csv",
        f"{LETTERBOXD}\n2025-01-02,Tide,1999,u\n",
        {"Tide (1999)": "watchlist"},
    ),
    "a Letterboxd list": (
        "seen-in-2025.csv",
        "Letterboxd list export v7\nDate,Name,Tags,URL,Description\n2025-03-01,Wet days,,u,\n\n"
        "Position,Name,Year,URL,Description\n1,Tide,1999,u,\n",
        {"Tide (1999)": "seen"},
    ),
    "Letterboxd's import columns": (
        "a.csv",
        "Title,Year,imdbID,Rating,Rating10,WatchedDate\n"
        "Tide,1999,tt0000071,3.5,,2020-02-03\nEmber,2011,,,9,\n",
        {"Tide (1999)": "3.5/5", "Ember (2011)": "9/10"},
    ),
    "an IMDb list": (
        "a.csv",
        "Position,Const,Created,Title,Year,Your Rating\n1,tt0000071,2026-01-04,Tide,1999,\n",
        {"Tide (1999)": "watchlist"},
    ),
    "IMDb's ratings": (
        "a.csv",
        IMDB + "tt0000071,7,2025-01-05,Tide,Movie,8.8,1999\n",
        {"Tide (1999)": "7/10"},
    ),
    "MovieLens": (
        "a.csv",
        "movie_id,imdb_id,tmdb_id,rating,average_rating,title\n5,0000071,71,3.0,4.1,Tide (1999)\n",
        {"Tide (1999)": "3/5"},
    ),
    "TMDB": (
        "a.csv",
        TMDB,
        {"Tide (1999)": "3/10", "Quay (2019)": "2/10", "Ember (2011)": "watchlist"},
    ),
    "Simkl's CSV": (
        "a.csv",
        SIMKL,
        {"Tide (1999)": "8/10", "Ember (2011)": "watchlist", "Quay (2019)": "seen"},
    ),
    "Simkl's JSON": (
        "a.json",
        json.dumps(
            {
                "shows": [{"status": "plantowatch", "show": SHOW | {"ids": {"simkl": 2}}}],
                "movies": [{"user_rating": 8, "movie": {"title": "Tide", "ids": {"simkl": 1}}}],
            }
        ),
        {"Quay (2019)": "watchlist", "Tide": "8/10"},
    ),
    "Trakt's JSON": (
        "a.json",
        json.dumps(
            [
                {"rating": 9, "movie": {"title": "Tide", "year": 1999, "ids": {"imdb": None}}},
                {"listed_at": "2025-09-01T16:02:05.000Z", "show": SHOW},
                {"rating": 2, "episode": {"season": 1, "title": "Pilot"}, "show": SHOW},
                {"rating": 3, "season": {"number": 2}, "show": SHOW},
            ]
        ),
        {
            "Tide (1999)": "9/10",
            "Quay (2019)": "watchlist",
            "Quay: Pilot": "2/10",
            "Quay: Season 2": "3/10",
        },
    ),
    "Trakt's CSV": (
        "a.csv",
        "rated_at,type,title,year,trakt_rating,trakt_id,imdb_id,tmdb_id,episode_title,rating\n"
        "2018-08-24T13:48:52Z,movie,Tide,1999,8.3,1,tt0000071,71,,9\n"
        "2018-08-24T13:48:52Z,episode,Quay,2019,7.7,2,tt0000072,72,Pilot,2\n",
        {"Tide (1999)": "9/10", "Quay: Pilot": "2/10"},
    ),
    "Criticker": ("a.csv", CRITICKER.format(80), {"Tide (1999)": "80/100", "Quay (2019)": "0/100"}),
    "Netflix's ratings": (
        "a.csv",
        NETFLIX + "Jo,Tide,thumb,,2,2020-01-02 10:00:00\nJo,Ember,thumb,0,1,\nJo,Quay,thumb,,3,\n"
        "Jo,Reef,star,3,,\nJo,Mast,star,-1,,\nJo,Keel,thumb,,0,\n",
        {"Tide": "4/5", "Ember": "1.5/5", "Quay": "5/5", "Reef": "3/5", "Mast": "hidden"},
    ),
    "Netflix's My List": (
        "a.csv",
        MY_LIST + "Jo,The Long Tide,Peru,2020-01-02\n",
        {"The Long Tide": "watchlist"},
    ),
    "Netflix's viewing activity": (
        "a.csv",
        "Profile Name,Start Time,Duration,Title,Supplemental Video Type\n"
        "Jo,2024-03-01 20:00:00,01:50:00,Tide: Part 2,\nJo,2024-03-01 20:00:00,00:00:40,Ember,\n"
        "Jo,2024-03-01 20:00:00,00:50:00,Quay: Season 1: Pilot,\n"
        "Jo,2024-03-01 20:00:00,00:12:00,Reef,TRAILER\n",
        {"Tide: Part 2": "seen"},
    ),
    "Netflix's viewing history": (
        "NetflixViewingHistory.csv",
        "Title,Date\nTide,1/13/24\nQuay: Limited Series: Pilot,1/3/24\n",
        {"Tide": "seen"},
    ),
    "LibraryThing": (
        "a.tsv",
        "Book Id\tTitle\tPrimary Author\tDate\tRating\tDate Read\tCollections\tISBN\n"
        "11\tSand\tLe Moss, Ida K.\t2003\t4.5\t[2019-05-08]\tYour library\t[0306406152]\n"
        "12\tMoon\tOda, Ren\t1997\t\t\tYour library, To read\t[]\n"
        "13\tSalt\tOda, Ren\t1997\t\t\tRead but unowned\t[]\n",
        {"Sand": "4.5/5", "Moon": "watchlist", "Salt": "seen"},
    ),
    "Goodreads": (
        "a.csv",
        GOODREADS + "9,Sand,Ida Moss,,4,,2025/06/11,read\n8,Moon,Ren Oda,,0,,2025/06/11,to-read\n"
        "7,Salt,Ren Oda,,0,,2025/06/11,gave-up-dnf\n6,Ash,Ren Oda,,0,,2025/06/11,maybe\n",
        {"Sand": "4/5", "Moon": "watchlist", "Salt": "seen", "Ash": "watchlist"},
    ),
    "StoryGraph": (
        "a.csv",
        "Title,Authors,Read Status,Last Date Read,Dates Read,Star Rating\n"
        'Sand,Ida Moss,read,2021/06,"2018/02/01-2018/03/01, 2021/06",4.25\n'
        "Moon,Ren Oda,read,2019,2019,3.0\nSalt,Ren Oda,paused,,,\n",
        {"Sand": "4.25/5", "Moon": "3/5", "Salt": "seen"},
    ),
    "BookWyrm": (
        "a.csv",
        "title,author_text,remote_id,isbn_13,finish_date,rating,shelf\n"
        "Sand,I Moss,u,,2023-03-04,4.5,read\nMoon,Ren Oda,u,,,,to-read\nSalt,Ren Oda,u,,,0,read\n",
        {"Sand": "4.5/5", "Moon": "watchlist", "Salt": "seen"},
    ),
    "MyAnimeList's anime": ("a.xml", ANIME, {"Sky & Sea": "8/10", "Kite": "watchlist"}),
    "MyAnimeList's manga": (
        "a.xml",
        "<myanimelist><manga><manga_title>Ink</manga_title><my_score>0</my_score>"
        "<my_status>On-Hold</my_status></manga></myanimelist>",
        {"Ink": "seen"},
    ),
    "BoardGameGeek": (
        "a.csv",
        "objectname,objectid,rating,numplays,own,wishlist,wishlistpriority,yearpublished,year\n"
        "Barter,1,7.5,3,1,0,3,2001,2020\nMoat,2,0,0,0,1,2,,\nDice,3,N/A,2,0,1,3,,\n",
        {"Barter (2001)": "7.5/10", "Moat": "watchlist", "Dice": "seen"},
    ),
    "RateYourMusic": (
        "a.csv",
        "RYM Album, First Name,Last Name,Title,Release_Date,Rating,Ownership\n"
        '"1","Ida","Moss","Salt &amp; Sea","2011","7","n"\n"2","","Oars","Low","2014","0","w"\n',
        {"Salt & Sea (2011)": "7/10", "Low (2014)": "watchlist"},
    ),
}
TABLES = [service for service, (name, _, _) in FILES.items() if name.endswith("sv")]


def references(service):
    name, text, _ = FILES[service]
    return [entry.reference for entry in read(text, name).entries]


@pytest.mark.parametrize("service", [one.name for one in SERVICES if one not in COLLECTIONS])
def test_each_service_is_recognised_and_read(service):
    name, text, expected = FILES[service]
    export = read(text, name)
    assert (export.format, said(export)) == (service, expected)


@pytest.mark.parametrize("service", TABLES)
def test_a_workbook_gives_what_its_csv_gives(service):
    def typed(cell):
        for convert in (float, lambda text: datetime.strptime(text, "%Y-%m-%d")):
            try:
                return convert(cell)
            except ValueError:
                pass
        return cell or None

    name, text, _ = FILES[service]
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in csv.reader(io.StringIO(text), delimiter="\t" if name.endswith("tsv") else ","):
        book.active.append(list(map(typed, row)))
    book.save(data)
    assert read(data.getvalue(), f"{name[:-4]}.xlsx").entries == read(text, name).entries


@pytest.mark.parametrize("service", ["TMDB", "Simkl's CSV", "Trakt's JSON", "Trakt's CSV"])
def test_a_shows_tmdb_number_is_not_taken_for_a_films(service):
    shows = [it for it in references(service) if it.title.startswith("Quay")]
    assert {it.tmdb for it in shows} == {""}
    assert {it.medium for it in shows} <= {"series", "episode"}


def test_an_episode_does_not_take_its_shows_id():
    assert [it.imdb for it in references("Trakt's JSON")] == ["", "72", "", ""]
    assert [it.imdb for it in references("Trakt's CSV")] == ["71", ""]


@pytest.mark.parametrize(
    ("word", "medium"),
    [
        *[(word, "film") for word in ("Movie", "TV Movie", "Short", "Fernsehfilm", "Video")],
        *[(word, "series") for word in ("TV Series", "tvMiniSeries", "Série télévisée")],
        *[(word, "episode") for word in ("TV Episode", "Episodio TV")],
        *[(word, "other") for word in ("Video Game", "Videospiel", "Podcast Series")],
    ],
)
def test_imdbs_kinds_of_title(word, medium):
    assert read(IMDB + f"tt0000071,7,,Tide,{word},8,1999\n").entries[0].reference.medium == medium


def test_librarythings_date_is_neither_the_books_year_nor_the_ratings():
    entry = read(FILES["LibraryThing"][1]).entries[0]
    assert entry.at == datetime(2019, 5, 8, tzinfo=UTC).timestamp()
    own = entry.reference
    assert (own.year, own.authors, own.isbn, own.goodreads, own.item_id) == (
        *(None, "Ida K. Le Moss", "9780306406157"),
        *("", ""),
    )


def test_simkl_writes_the_month_first():
    assert read(SIMKL).entries[0].at == datetime(2021, 3, 4, 10, tzinfo=UTC).timestamp()


def test_a_criticker_member_may_have_a_scale_of_their_own():
    assert refusal(CRITICKER.format(8)).choice == "scale"
    assert said(read(CRITICKER.format(8), scale=Scale(0, 10)))["Tide (1999)"] == "8/10"
    assert not hasattr(refusal(CRITICKER.format(80), scale=Scale(0, 10)), "choice")
    assert said(read(TMDB, scale=Scale(1, 5)))["Tide (1999)"] == "3/10"


def test_several_profiles_need_a_choice_even_across_files():
    files = {
        "a/Ratings.csv": NETFLIX + "Jo,Tide,thumb,,2,\n",
        "a/MyList.csv": MY_LIST + "Al,Reef,,",
    }
    data = zipped(files)
    error = refusal(data)
    assert (error.choice, error.values) == ("profile", ("Al", "Jo"))
    assert "Al, Jo" in str(refusal(data, profile="Bo"))
    listed, rated = read_files([Upload("netflix.zip", data)], Choices(profile="jo"))
    assert (said(listed), said(rated)) == ({}, {"Tide": "4/5"})
    assert listed.notes == ["Rows of other profiles were passed over: 1."]


def test_myanimelist_as_it_is_downloaded():
    export = read(gzip.compress(ANIME.encode()), "animelist.xml.gz")
    assert [entry.reference.medium for entry in export.entries] == ["anime", "film"]
    assert [entry.at for entry in export.entries] == [
        datetime(2023, 4, 1, tzinfo=UTC).timestamp(),
        None,
    ]


def test_the_report_has_the_files_own_spelling():
    export = read(TMDB)
    assert (export.columns["rating"], export.scale) == ("Your Rating", Scale(0.5, 10))
    assert export.passed_over == ["Season Number", "Rating"]


@pytest.mark.parametrize(
    ("service", "name", "complete"),
    [
        ("Letterboxd's ratings", "a.csv", {"rated"}),
        ("Letterboxd's films", "watched.csv", {"seen"}),
        ("Letterboxd's diary", "diary.csv", set()),
        ("a Letterboxd list", "watchlist.csv", set()),
        ("Letterboxd's import columns", "ratings.csv", set()),
        ("an IMDb list", "ls1.csv", set()),
        ("an IMDb list", "WATCHLIST.csv", {"watchlist"}),
        ("Trakt's JSON", "ratings-movies.json", {"rated"}),
        ("Trakt's JSON", "ratings-movies-2.json", set()),
        ("Goodreads", "a.csv", {"rated", "seen", "watchlist"}),
    ],
)
def test_only_an_accounts_whole_list_can_show_that_a_row_is_gone(service, name, complete):
    assert read(FILES[service][1], name).complete == complete


def test_a_list_that_the_user_takes_for_another_is_not_that_whole_list():
    name, text, _ = FILES["Letterboxd's films"]
    export = read(text, name, unrated=Kind.HIDDEN)
    assert (said(export), export.complete) == ({"Tide (1999)": "hidden"}, set())


def test_a_services_table_with_a_strange_rating_column_is_not_read_as_a_watchlist():
    text = "Const,Title,Rating\ntt0000071,Tide,7\n"
    assert refusal(text).values == ("rating=Rating",)
    assert said(read(text, columns={"rating": "rating"})) == {"Tide": "7/10"}


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(FILES)),
    st.lists(
        st.tuples(
            st.integers(0, 600),
            st.binary(max_size=3) | st.sampled_from([*(bytes([c]) for c in b'",\n-{[<'), b"9999"]),
        ),
        max_size=4,
    ),
)
def test_a_damaged_export_is_read_or_refused_but_never_crashes(service, changes):
    name, text, _ = FILES[service]
    data = bytearray(text.encode())
    for at, junk in changes:
        data[at % len(data) : at % len(data) + 1] = junk
    try:
        entries, message = read(bytes(data), name).entries, name
    except UserError as error:
        entries, message = [], str(error)
    assert name in message
    assert all(it.high is None or it.low <= it.rating <= it.high for it in entries)
