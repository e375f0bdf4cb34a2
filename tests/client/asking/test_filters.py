"""Filters narrow together, and a narrower genre counts under its wider one."""

import pytest

from quietpick.client import Filters, UserError
from quietpick.shared.release.catalogue import Item
from tests.support import made_release

GENRES = ("Slasher", "Horror", "Romantic comedy", "Science Fiction", "Live Action", "Action")
RELEASE = made_release([Item(genre, genre, genres=(genre,)) for genre in GENRES])


def kept(filters):
    return [genre for genre, ok in zip(GENRES, filters.allowed(RELEASE), strict=True) if ok]


@pytest.mark.parametrize(
    ("genre", "expected"),
    [
        ("horror", ["Slasher", "Horror"]),
        ("slasher", ["Slasher"]),
        ("Romance", ["Romantic comedy"]),
        ("comedy", ["Romantic comedy"]),
        ("sci-fi", ["Science Fiction"]),
        ("SciFi", ["Science Fiction"]),
        ("action", ["Action"]),
    ],
)
def test_a_genre_covers_its_spellings_and_narrower_genres(genre, expected):
    assert kept(Filters(genres=[genre])) == expected
    assert kept(Filters(without_genres=[genre])) == [g for g in GENRES if g not in expected]


def test_a_genre_that_nothing_counts_under_is_refused_with_the_choices():
    with pytest.raises(UserError, match=r"no genre 'western'.*Slasher"):
        Filters(genres=["western"]).allowed(RELEASE)


def test_two_lists_of_candidates_give_their_intersection():
    both = Filters(only=["Horror", "Action"]).narrowed_to(["Action", "Slasher"])
    assert kept(both) == ["Action"]
    assert kept(both.narrowed_to([])) == []
    assert kept(Filters().narrowed_to(["Horror", "Action"]).without(["Action"])) == ["Horror"]
