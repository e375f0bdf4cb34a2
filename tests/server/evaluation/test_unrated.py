from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.evaluation.evaluate import Evaluation
from quietpick.server.evaluation.people import Case
from quietpick.server.evaluation.unrated import UnratedProtocol
from quietpick.server.evaluation.unrated_knn import NEIGHBOURS, content_knn
from quietpick.server.execution.pool import local_pool
from quietpick.server.model.baselines import take_census
from tests.support import ok, server, table, write


@pytest.fixture
def library():
    """Each of 200 people reads most of the books of two of 30 authors."""
    rng = np.random.default_rng(0)
    rows = [
        (f"p{person}", f"b{author * 5 + book}", int(rng.integers(4, 6)))
        for person in range(200)
        for author in rng.choice(30, 2, replace=False)
        for book in rng.choice(5, 4, replace=False)
    ]
    rows += [("critic", "b0", 1), ("critic", "b7", 2), ("critic", "b20", 3)]  # for the scale
    books = [f"b{n},Book{n},Author {n // 5}" for n in range(150)]
    write("library/books.csv", "\n".join(["book_id,title,authors", *books]))
    table(rows, "library/ratings.csv")
    return Path("library")


def test_titles_without_ratings_are_found_by_their_authors(library):
    done = server("evaluate", library, "--public-data", "--protocol", "unrated", "--json")

    ndcg = {(row["protocol"], row["method"]): row["ndcg"]["value"] for row in done.json["results"]}
    for protocol in ("unrated-titles", "unrated-history"):
        assert ndcg[protocol, "default"] > 0.55
        assert ndcg[protocol, "content kNN"] > 0.55
    assert ndcg["unrated-history", "popularity"] < 0.2
    assert ("unrated-titles", "popularity") not in ndcg
    assert "times a content kNN" in done.json["verdict"]


def test_the_tables_have_titles(library):
    done = ok(server("evaluate", library, "--public-data", "--protocol", "unrated"))

    assert "Ranking titles that nobody has rated (" in done.out


def test_a_private_catalogue_is_refused_with_the_way_out(library):
    done = server("evaluate", library, "--protocol", "unrated", "--epsilon", 1000)

    assert done.refused("--public-catalogue")


def test_the_build_sees_no_rating_of_a_fifth_of_the_items(library):
    with local_pool(1) as pool:
        evaluation = Evaluation(pool, load(pool, library, None, CorpusOptions())[0], (), 40, 0)
        unrated = UnratedProtocol(evaluation, 0)
        raters = take_census(pool, unrated.training()).raters

    assert unrated.stripped.sum() == 30
    assert raters.tolist() == (evaluation.census.raters * ~unrated.stripped).tolist()
    for case in unrated.cases["unrated-history"]:
        assert unrated.stripped[case.known].all()
        assert not unrated.stripped[case.hidden].any()


def test_the_knn_agrees_with_a_dense_one():
    rng = np.random.default_rng(0)
    vectors, among = rng.random((60, 8)), np.arange(60) % 3 == 0
    known, ratings = np.flatnonzero(~among)[::2], rng.integers(1, 6, 20).astype(float)
    case = Case(known, ratings, None, known[:0], ratings[:0])

    runs = iter(content_knn(csr_array(vectors), [case], among, like=4))

    cosines = vectors @ vectors.T * ~among
    for most in NEIGHBOURS:
        nearest = cosines * (np.argsort(np.argsort(-cosines)) < most)
        for voters in (known, known[ratings >= 4]):
            scores = np.where(among, nearest[:, voters].sum(1), -1)
            assert scores[next(runs)[0].picks] == pytest.approx(np.sort(scores)[:-11:-1])
