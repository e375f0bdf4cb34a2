"""`neighbours` writes what `similar` gives."""

import csv
import json
from pathlib import Path

import pytest

from quietpick.client import Recommender
from quietpick.shared.release.file import write_release
from tests.client.cli.test_picks import SHELF, WEIGHTS
from tests.support import made_release, ok, server


@pytest.mark.parametrize("books", [False, True])
def test_each_list_is_that_of_similar_in_either_format(films, books):
    path = Path("books.qpk") if books else films
    if books:
        write_release(made_release(SHELF, WEIGHTS), path)
    for name in ("out.csv", "out.json"):
        ok(server("neighbours", path, "--out", name, "-n", 4))
    records = json.loads(Path("out.json").read_text())
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert rows == [record | {"rank": str(record["rank"])} for record in records]
    model = Recommender.open(path)
    for key in list(model.release.catalogue.rows)[:: 1 if books else 97]:
        own = [(row["rank"], row["neighbour_id"]) for row in records if row["item_id"] == key]
        assert own == list(enumerate((pick.item_id for pick in model.similar([key], 4)), 1))
    assert len(records) > 20


def test_an_id_stays_text_and_bad_paths_are_refused():
    write_release(made_release(["=1", "B"], {("=1", "B"): 1}), Path("made.qpk"))
    ok(server("neighbours", "made.qpk", "--out", "out.csv"))
    assert Path("out.csv").read_text() == "item_id,neighbour_id,rank\n'=1,B,1\nB,'=1,1\n"
    assert server("neighbours", "made.qpk", "--out", "made.qpk").refused(".csv")
    assert server("neighbours", "gone.qpk", "--out", "out.csv").refused("gone.qpk")
