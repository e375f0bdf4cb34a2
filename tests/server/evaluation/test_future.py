"""The future protocol, and the verdict that rests on it."""

from pathlib import Path

import numpy as np
import pytest

from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.evaluation.future import CUTS, NEXT, Future
from quietpick.server.execution.pool import local_pool
from tests.server.model.test_momentum import lingering
from tests.support import ok, random_rows, server, table


def test_no_build_and_no_client_sees_anything_after_its_cut():
    rows = lingering(60)
    with local_pool() as pool:
        corpus, _ = load(pool, table(rows), None, CorpusOptions())
        future = Future(pool, corpus, 100, 0)
        assert len(future.cases) == len(CUTS)
        for share, (cut, cases) in zip(CUTS, future.cases.items(), strict=True):
            times = np.concatenate([shard.result().times for shard in future.training(cut).shards])
            assert times.max() == cut
            assert len(times) == pytest.approx(share * len(rows), abs=2)
            for case in cases:
                assert case.times.max() <= case.now == cut
                assert 0 < len(case.hidden) <= NEXT
                assert not np.isin(case.hidden, case.known).any()


def test_on_real_ratings_we_are_ahead_of_trending_with_lists_that_differ(movielens):
    done = server("evaluate", movielens, "--public-data", "--protocol", "future", "--json").json
    rows = {row["method"]: row for row in done["results"]}
    ndcg = {method: row["ndcg"]["value"] for method, row in rows.items()}
    assert list(rows) == ["default", "trending", "popularity", "biases"]
    assert ndcg["default"] > 1.1 * ndcg["trending"]
    assert rows["default"]["overlap"] < 0.5
    assert f"{ndcg['default'] / ndcg['trending']:.2f} times a list of what" in done["verdict"]


def test_the_report_opens_with_the_verdict_and_shows_picks():
    items = Path("titles.csv")
    items.write_text("item_id,title\n" + "".join(f"i{n:02},<b>Film {n}\n" for n in range(60)))
    options = ["--items", items, "--public-data", "--report", "r.html"]
    out = ok(server("evaluate", table(lingering()), *options)).out
    page = Path("r.html").read_text()
    assert out.startswith("This corpus")
    for text in (out, page):
        assert text.index("liked lately") < text.index("rotection") < text.index("For a fan of")
        assert "With the list rules" in text
    assert "&lt;b&gt;Film" in page
    assert "<b>" not in page


def test_a_corpus_without_tastes_is_called_not_enough():
    rng = np.random.default_rng(0)
    odds = 1 / np.arange(1, 81)
    rows = [(p, i, 5) for p in range(300) for i in rng.choice(80, 12, False, odds / odds.sum())]
    options = ["--public-data", "--protocol", "random", "--json"]
    assert "is not enough" in server("evaluate", table(rows), *options).json["verdict"]


def test_without_dates_the_protocol_is_refused():
    assert server("evaluate", table(random_rows(0)), "--protocol", "future").refused("dates")


def test_a_protected_release_of_a_few_famous_titles_is_called_not_enough(movielens):
    verdict = server("evaluate", movielens, "--protocol", "random", "--json").json["verdict"]
    assert "is not enough with protection" in verdict
    assert "--public-catalogue" in verdict
