"""Lists for a group, varied lists, and the quiz."""

from dataclasses import replace

import numpy as np

from quietpick.client import Recommender, wording
from quietpick.client.recommend.quiz import next_question
from quietpick.client.recommend.request import Request
from quietpick.shared.release.catalogue import Item
from quietpick.shared.scoring.history import History
from tests.shared.scoring.test_profile import names
from tests.support import made_release


def test_a_group_gets_a_little_for_everyone_before_a_lot_for_one():
    weights = {"AX": 0.9, "BY": 0.9, "AZ": 0.6, "BZ": 0.6}
    model = Recommender(made_release("ABXYZ", weights))
    assert names(model.recommend({"A": 5}))[0] == "X"
    first = model.recommend_together([{"A": 5}, {"B": 5}])[0]
    assert wording.grounds(first, books=False) == "Because you liked A, and person 2 liked B"
    assert first.item_id == "Z"


def test_a_group_gets_nothing_that_one_of_them_has_had_or_would_dislike():
    model = Recommender(made_release("ABCXYZ", {"AX": 0.9, "AY": 0.9, "AZ": 0.5, "BY": 0.9}))
    picks = model.recommend_together([{"A": 5}, {"B": 1, "C": 5}], seen=[[], ["X"]])
    assert names(picks) == ["Z"]
    assert picks[0].predicted == min(
        model.predict(ratings, ["Z"])[0] for ratings in ({"A": 5}, {"B": 1, "C": 5})
    )


def test_a_varied_list_puts_off_a_franchise_and_close_neighbours():
    titles = ["Fan", "Rocky", "Rocky II", "Creed", "Heat", "Alien"]
    weights = {("Fan", title): 0.5 - at / 50 for at, title in enumerate(titles[1:])}
    model = Recommender(
        made_release([Item(title, title) for title in titles], weights | {("Rocky", "Creed"): 0.9})
    )
    assert names(model.recommend({"Fan": 5})) == titles[1:]
    assert names(model.recommend({"Fan": 5}, diverse=True)) == [
        "Rocky",
        "Heat",
        "Alien",
        "Creed",
        "Rocky II",
    ]


def asked(ratings, skipped="", barred=""):
    """A and B are alike, as are C and D. Popularity falls from A to E, which has no neighbour."""
    release = made_release("ABCDE", {"AB": 0.9, "CD": 0.9})
    popularity = np.array([12, 11, 10, 9, 8], np.uint8)
    model = Recommender(replace(release, model=replace(release.model, popularity=popularity)))
    profile = model.profile(History(ratings), Request.of({}))
    row = next_question(profile, list(map(model.row, skipped)), list(map(model.row, barred)))
    return None if row is None else "ABCDE"[row]


def test_the_quiz_asks_what_is_well_known_and_would_tell_it_most():
    assert asked({}) == "A"
    assert asked({}, barred="A") == "B"
    assert asked({"A": 5}) == "C"  # a rating of A has already said most of what one of B would
    assert asked({}, skipped="A") == "C"  # someone who does not know A is unlikely to know B
    assert asked({"A": 5, "B": 1}, skipped="CD", barred="E") is None
