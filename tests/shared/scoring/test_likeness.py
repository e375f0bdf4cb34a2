"""What `similar` gives, and what may be said to be alike."""

from collections import Counter

import numpy as np
import pytest

from quietpick.client import Recommender
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.model import Layer
from tests.shared.scoring.test_profile import names
from tests.support import made_release


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        ({"series": "Tides"}, {"series": "The Tides"}, "same series"),
        ({"title": "Ebb (Tides, #1)"}, {"title": "Flow (Tides #2)"}, "same series"),
        ({"series": "Sea", "authors": ("Ann",)}, {"authors": ("Bo", "Ann")}, "same author"),
        ({"directors": ("A",), "cast": ("B",)}, {"directors": ("A",)}, "same director"),
        ({"cast": ("A", "B")}, {"cast": ("B", "C")}, "shares cast"),
        ({"directors": ("A",)}, {"cast": ("A",)}, ""),
        ({}, {}, ""),
    ],
)
def test_the_most_telling_thing_in_common_is_named(one, other, words):
    items = [Item("1", **{"title": "One"} | one), Item("2", **{"title": "Two"} | other)]
    assert Recommender(made_release(items)).scoring.likeness.in_common(0, 1) == words


def test_a_sequel_or_a_director_is_a_likeness_and_a_shared_word_or_title_is_none():
    items = [
        Item("wolf", "Wolf Hall", directors=("Ann",), genres=("History",)),
        Item("sequel", "Wolf Hall: The Return", genres=("History",)),
        Item("same hand", "Kiln", directors=("Ann",), genres=("Horror",)),
        Item("word", "Cry Wolf", genres=("History",)),
        Item("namesake", "Wolf Hall", genres=("History",)),
    ]
    release = made_release(items)
    details = Layer.rounded(np.array([0, 4, 4, 4, 4, 4]), np.arange(1, 5), np.ones(4))
    release.model.layers["details"] = details
    model = Recommender(release)
    assert names(model.similar(["wolf"])) == ["sequel", "same hand"]
    assert model.similar(["word"]) == []


def test_a_vote_across_genres_lifts_a_pick_but_is_no_reason():
    genres = {"Clueless": "Comedy", "Zodiac": "Crime", "Seven": "Crime", "Other": "Crime"}
    items = [Item(title, title, genres=(genre,)) for title, genre in genres.items()]
    model = Recommender(made_release(items, {("Clueless", "Seven"): 0.5, ("Zodiac", "Seven"): 0.4}))
    alone = model.recommend({"Clueless": 5})[0]
    assert (alone.title, alone.because) == ("Seven", [])
    both = model.recommend({"Clueless": 5, "Zodiac": 5})[0]
    assert [reason.title for reason in both.because] == ["Zodiac"]


def test_no_famous_title_is_like_everything(films):
    scoring = Recommender.open(films).scoring
    rows = np.flatnonzero(scoring.facts.rated)
    lists = list(scoring.likeness.lists(rows, 5, scoring.rules))
    assert sum(map(bool, lists)) > 0.5 * len(rows)
    assert max(Counter(row for alike in lists for row in alike).values()) < 0.02 * len(rows)
