"""`check`: replaying a history."""

from dataclasses import replace

import pytest

from quietpick.client import Recommender
from quietpick.client.recommend.replay import cuts_of, replay
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.model import DAY
from quietpick.shared.scoring.history import History
from tests.support import install, made_release, ok, qp, write

START = 18_000 * DAY  # 14 April 2019
ITEMS = [Item(f"i{n}", f"Title {n}x", 2000) for n in range(60)]
WEIGHTS = {("i0", "i58"): 0.5, ("i0", "i57"): 0.9}
"""Fifteen titles are rated 4 on one day. On the next, i58 gets 5, i20 gets 4 and i57 gets 1."""
RATINGS = {f"i{n}": 4 for n in range(15)} | {"i58": 5, "i20": 4, "i57": 1}
HISTORY = History(RATINGS, {key: START + (at >= 15) * DAY for at, key in enumerate(RATINGS)})


def test_a_cut_knows_nothing_of_its_own_day_or_later():
    later = History(HISTORY.ratings, HISTORY.rated_at, watchlist={"i58": START + DAY, "i1": None})
    (cut,) = cuts_of(later, 0)
    assert (len(cut.before.ratings), dict(cut.before.watchlist)) == (15, {})
    assert (cut.now, cut.liked) == (START + DAY, ["i58", "i20"])


def test_the_counts_and_errors_of_one_cut():
    model = Recommender(made_release(ITEMS, WEIGHTS))
    outcome = replay(model, HISTORY)
    assert outcome[:4] == (1, 2, 2, 1)
    assert outcome.error_of_average == pytest.approx((10 / 3) ** 0.5)
    before = dict(list(RATINGS.items())[:15])
    keys = ["i58", "i20", "i57"]
    guesses = model.predict(before, keys, rated_at=HISTORY.rated_at, now=START + DAY)
    squares = [(guess - RATINGS[key]) ** 2 for key, guess in zip(keys, guesses, strict=True)]
    assert outcome.error == pytest.approx((sum(squares) / 3) ** 0.5)
    assert not outcome.knew_future


def test_it_says_when_the_release_knew_that_future():
    release = made_release(ITEMS, WEIGHTS)
    settings = replace(release.model.settings, momentum_end=START + 99 * DAY)
    model = Recommender(replace(release, model=replace(release.model, settings=settings)))
    assert replay(model, HISTORY).knew_future


def test_the_command_says_when_a_history_is_too_short_and_then_what_it_found():
    install(ITEMS, WEIGHTS)
    assert "too short" in ok(qp("check")).out
    assert qp("check", "--json").json["cuts"] == 0
    rows = [
        f"Title {key[1:]}x,2000,{rating},2019-04-{14 + (at >= 15)}"
        for at, (key, rating) in enumerate(RATINGS.items())
    ]
    ok(qp("import", write("diary.csv", "\n".join(["title,year,rating,date", *rows]))))
    found = qp("check", "--json").json
    assert [found[key] for key in ("cuts", "liked", "found", "found_by_popularity")] == [1, 2, 2, 1]
    assert "2 titles that you went on to like" in " ".join(ok(qp("check")).out.split())
