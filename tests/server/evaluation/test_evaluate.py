"""Evaluation, on real ratings and on cases that can be checked by eye."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.evaluation.contenders import Response
from quietpick.server.evaluation.evaluate import Evaluation, every_method
from quietpick.server.evaluation.metrics import score
from quietpick.server.evaluation.people import PROTOCOLS, Case, everyone
from quietpick.server.execution.pool import local_pool
from quietpick.server.model.classic.similarities import SIMILARITIES
from tests.support import ok, random_rows, server, table, write


def test_the_measures_of_one_person():
    case = Case(
        np.array([0]), np.array([5.0]), None, np.array([1, 2, 3]), np.array([5.0, 4.0, 1.0])
    )
    answer = Response(np.array([3, 1]), np.array([4.0, 4.0, 3.0]))
    scores = score([case], [answer], like=4, raters=np.array([9, 2, 4, 10]))
    assert (scores.rmse.value, scores.mae.value) == pytest.approx(((5 / 3) ** 0.5, 1))
    assert scores.ndcg.value == pytest.approx(0.630930 / 1.630930)
    assert (scores.recall.value, scores.coverage, scores.popularity_bias.value) == (0.5, 0.5, 2)


def test_the_overlap_of_two_lists_from_one_release():
    case = Case(np.array([0]), np.array([5.0]), None, np.array([1]), np.array([5.0]))
    answers = [Response(np.arange(first, first + 10), None) for first in (0, 7, 0)]
    cases = [case, case, replace(case, build=1)]
    assert score(cases, answers, like=4, raters=np.ones(20, int)).overlap == pytest.approx(0.3)


def test_held_out_people_and_hidden_ratings_stay_out_of_sight():
    with local_pool() as pool:
        corpus, _ = load(pool, table(random_rows(0, dated=True)), None, CorpusOptions())
        evaluation = Evaluation(pool, corpus, PROTOCOLS, 100, 0)
        trained = everyone(evaluation.training())[0]
    assert len(trained) + len(evaluation.held) == 60
    assert not np.isin(evaluation.held, trained).any()
    assert all(
        not np.isin(c.hidden, c.known).any() for cases in evaluation.cases.values() for c in cases
    )
    assert {len(case.known) for case in evaluation.cases["new-3"]} == {3}
    assert all(case.times is None for case in evaluation.cases["random"])
    assert all(
        (np.diff(c.times) >= 0).all() and not (c.times % 86400).any()
        for c in evaluation.cases["latest"]
    )


def test_the_default_beats_the_simpler_methods_and_survives_a_small_head(movielens):
    options = [
        "--public-data",
        "--protocol",
        "random",
        "--compare",
        "cosine,default+head=780",
        "--json",
    ]
    done = server("evaluate", movielens, *options).json
    rows = {row["method"]: row for row in done["results"]}
    ndcg = {method: row["ndcg"]["value"] for method, row in rows.items()}
    assert ndcg["default"] > 1.15 * ndcg["cosine"] > 1.5 * ndcg["popularity"]
    # One split moves this ratio by two points either way, so it is taken over three.
    more = (server("evaluate", movielens, *options, "--seed", seed).json for seed in (1, 2))
    results = [row for split in (done, *more) for row in split["results"]]
    small, whole = (
        sum(row["ndcg"]["value"] for row in results if row["method"] == method)
        for method in ("default+head=780", "default")
    )
    assert small > 0.97 * whole
    assert rows["default"]["rmse"]["value"] < rows["biases"]["rmse"]["value"] - 0.02
    _, _, novel, unrated = done["variations"]
    assert novel["canon"] < 0.3 < rows["default"]["canon"]
    assert novel["ndcg"]["value"] > 0.75 * ndcg["default"]
    assert unrated["ndcg"]["value"] > 0.88 * ndcg["default"]


def test_every_method_gets_a_row_and_the_report_stands_alone():
    corpus = table(random_rows(0, people=150, dated=True), "a<b>.csv")
    done = server(
        "evaluate", corpus, "--public-data", "--compare", "all", "--json", "--report", "r.html"
    )
    rows = [row for row in done.json["results"] if row["protocol"] == "random"]
    rmse = {row["method"]: row["rmse"] and row["rmse"]["value"] for row in rows}
    assert (
        set(rmse)
        == {*map(str, every_method("ratings")), "popularity", "biases"}
        >= set(SIMILARITIES)
    )
    assert all(
        rmse[kind] < rmse["biases"]
        for kind in SIMILARITIES
        if kind not in ("cosine", "cooccurrence")
    )
    page = Path("r.html").read_text()
    assert page.count("<svg") == 4
    assert "is exact" in done.json["notice"] in page
    assert not any(text in page for text in ("<script", " src=", "a<b>"))


def test_the_table_names_each_protocol_that_the_corpus_allows():
    out = ok(server("evaluate", table(random_rows(0, people=400)))).out
    assert "New users with 3 known" in out
    assert "latest" not in out
    assert "as private as the corpus" in " ".join(out.split())
    assert server("evaluate", "ratings.csv", "--protocol", "latest").refused("dates")
    assert server("evaluate", table("ann A 4")).refused("too few")


def test_a_method_that_cannot_be_protected_is_compared_as_public_data():
    corpus = table(random_rows(0, people=600))
    options = ["--protocol", "random", "--json"]
    done = server("evaluate", corpus, "--compare", "cosine,pearson", *options).json
    methods = [row["method"] for row in done["results"]]
    assert methods[:3] == ["default", "cosine", "pearson (public data)"]
    assert server("evaluate", corpus, "--similarity", "pearson", *options).refused("--public-data")


def test_the_verdict_counts_the_real_catalogue_and_shows_ordinary_titles():
    listed = [f"i{number:03},Book {number}x" for number in range(500)]
    rows = [*random_rows(0, people=3000), *((f"p{n}", f"unlisted{n}", 5) for n in range(50))]
    catalogue = write("books.csv", "\n".join(["item_id,title", *listed]))
    options = ["--items", catalogue, "--public-catalogue", "--protocol", "random", "--json"]
    done = server("evaluate", table(rows), *options).json
    assert (done["items"], done["items_with_neighbours"]) == (500, 25)
    assert "500 titles, 25 (5%) have a neighbour from ratings" in done["verdict"]
    assert "is enough for personal picks" not in done["verdict"]
    assert {bool(alike) for alike in done["samples"].values()} == {True, False}
