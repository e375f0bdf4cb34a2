"""Tables that no service wrote: only what is certain is taken."""

from datetime import UTC, datetime

import pytest

from quietpick.client.entries import Kind
from quietpick.client.formats import with_scale
from quietpick.shared.errors import ChoiceNeeded
from quietpick.shared.release.model import Scale
from tests.client.formats.reading import read, refusal, said


def reference(text, **choices):
    return read(text, **choices).entries[0].reference


@pytest.mark.parametrize(
    "text",
    [
        "id,Film name,Rating\n1,Tide,5\n",
        "ID,Titel,Jahr,Rating\n1,Tide,1999,5\n",
        "id,Movie Title,Rating\n1,Tide,5\n",
        "Item,Rating\nTide,5\n",
    ],
)
def test_a_row_number_is_no_item_id(text):
    assert (read(text).format, reference(text).title) == ("a plain table", "Tide")
    assert reference(text).item_id != "1"


@pytest.mark.parametrize("key", ["id", "movie_id"])
def test_with_no_known_column_of_titles_the_columns_are_named(key):
    text = f"{key},Elokuva,Rating\n1,Tide,5\n"
    error = refusal(text)
    assert f"{key}, Elokuva, Rating" in str(error)
    assert (error.choice, error.values) == ("columns", ("title=Elokuva",))
    assert said(read(text, columns={"title": "elokuva"})) == {"Tide": 5}


def test_an_id_counts_where_it_is_known_whose_it_is():
    assert reference("item_id,rating,note\n7,5,x\n").item_id == "7"
    assert reference("id,rating\ntt0000071,5\n").imdb == "71"
    assert refusal("id,rating\n7,5\n").choice == "columns"
    assert reference("id,rating\n7,5\n", columns={"item_id": "id"}).item_id == "7"
    assert reference("title,type,tmdb_id,rating\nQuay,TV,72,5\n").tmdb == ""


def test_a_chosen_column_must_exist_and_have_a_role():
    text = "title,rating\nTide,5\n"
    assert "title, rating" in str(refusal(text, columns={"year": "when"}))
    assert "no role" in str(refusal(text, columns={"colour": "title"}))


def test_the_users_own_rating_comes_first_and_two_of_anybodys_need_a_choice():
    export = read("Title,Rating,My Rating\nTide,7.9,3\n")
    assert (said(export), export.passed_over) == ({"Tide": 3}, ["Rating"])
    text = "Title,Rating,Score\nTide,7.9,3\n"
    assert refusal(text).values == ("rating=Rating", "rating=Score")
    assert said(read(text, columns={"rating": "Score"})) == {"Tide": 3}


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        *[(it, "4", "4/10") for it in ("Rating /10", "Score (1-10)", "rating_out_of_10")],
        *[("Rating", it, "4.5/5") for it in ("★★★★½", "4.5/5", "4.5 out of 5")],
        ("Rating", "85%", "85/100"),
        ("Rating", "4.5 stars", 4.5),
        ("Rating", "n/a", "seen"),
    ],
)
def test_a_scale_in_the_header_or_the_cell(heading, cell, expected):
    assert said(read(f"Title,{heading}\nTide,{cell}\n")) == {"Tide": expected}


@pytest.mark.parametrize("date", ["1999-05-25", "5/25/1999", "25 May 1999", "36305", "1999"])
def test_a_release_date_gives_the_year_and_is_not_the_ratings_date(date):
    (entry,) = read(f"title,release date,rating\nTide,{date},4\n").entries
    assert (entry.reference.year, entry.at) == (1999, None)


def test_a_time_zone_counts():
    (entry,) = read("title,rating,date\nTide,4,15 March 2019 23:30 -0800\n").entries
    assert entry.at == datetime(2019, 3, 16, 7, 30, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *[(it, "watchlist") for it in ("unwatched", "not_seen", "NeverWatched", "My Watch List")],
        *[(it, "seen") for it in ("watched", "films seen in june", "unsorted/fun-watched")],
    ],
)
def test_a_files_name_says_which_list_it_is(name, kind):
    assert said(read("title\nTide\n", f"{name}.csv")) == {"Tide": kind}


def test_a_list_with_no_telling_name_needs_a_choice():
    error = refusal("title,Arvio\nTide,4\n")
    assert (error.choice, "Arvio" in str(error)) == ("unrated", True)
    assert said(read("title\nTide, Low\n", unrated=Kind.HIDDEN)) == {"Tide, Low": "hidden"}


def test_a_status_word_counts_only_if_it_is_known():
    text = "title,status,rating\nTide,Watched,\nReef,Plan to watch,0\nQuay,bald,\nMast,nie,\n"
    error = refusal(text)
    assert (error.choice, "bald, nie." in str(error)) == ("statuses", True)
    export = read(text, statuses={"Bald": Kind.WATCHLIST, "nie": Kind.HIDDEN})
    assert list(said(export).values()) == ["seen", "watchlist", "watchlist", "hidden"]
    assert list(said(read(text, unrated=Kind.SEEN)).values())[1:] == ["watchlist", "seen", "seen"]
    assert "1, 2." in str(refusal("title,status\nTide,1\nReef,2\n"))


def test_a_column_named_watched_holds_ticks_or_dates():
    ticks = read("title,watched\nTide,yes\nReef,no\nQuay,\n")
    assert list(said(ticks).values()) == ["seen", "watchlist", "watchlist"]
    assert read("title,watched,rating\nTide,1970-01-02,4\n").entries[0].at == 86400


def test_an_author_may_have_the_surname_first():
    assert reference('title,author,rating\nSand,"Moss, Ida",4\n').authors == "Ida Moss"
    assert reference('title,author,rating\nSand,"Ida Moss, Oda",4\n').authors == "Ida Moss|Oda"


def test_a_closing_total_is_no_title():
    export = read("title,rating\nTide,4\nReef,3\nTotal,7\n")
    assert (said(export), len(export.notes)) == ({"Tide": 4, "Reef": 3}, 1)
    assert said(read("title,year,rating\nMean,2020,3\n")) == {"Mean (2020)": 3}


def rated(*ratings):
    return read("title,rating\n" + "".join(f"T{n},{it}\n" for n, it in enumerate(ratings)))


def test_an_unstated_scale_is_the_releases():
    export = rated(4, "9/10")
    assert (export.scale, export.needs_scale) == (None, True)
    assert said(with_scale(export, Scale(0.5, 5))) == {"T0": "4/5", "T1": "9/10"}


@pytest.mark.parametrize(
    ("ratings", "scale", "words"),
    [
        ((4, 7), Scale(1, 5), "line 3"),
        ((4, 5), Scale(0, 10), "over 5"),
        ((4, 9), Scale(0, 100), "over 10"),
        ((0, 0, 0, 9), Scale(0, 10), "commonest"),
    ],
)
def test_values_that_cast_doubt_on_the_scale(ratings, scale, words):
    with pytest.raises(ChoiceNeeded, match=words) as caught:
        with_scale(rated(*ratings), scale)
    assert caught.value.choice == "scale"


def test_a_scale_that_is_sure_is_not_doubted():
    assert said(with_scale(rated(4), Scale(0, 10), sure=True)) == {"T0": "4/10"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title,rating\nTide,four\n", "line 2: the rating is not a number"),
        ("title,rating\nTide,4\n,3\n", "line 3: the row has no title"),
        ("title,year,rating\nTide,19x9,4\n", "the year cannot be read"),
        (f"title,rating\n{'x' * 1001},4\n", "1,000 characters"),
        ("userId,movieId,rating\n1,a,4\n2,a,4\n", "several people"),
    ],
    ids=range(5),
)
def test_a_bad_row_is_named(text, cause):
    assert cause in str(refusal(text))
