"""Corpora as people save them give the same release as a clean one, or a clear error."""

import gzip
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest

from quietpick.client import Recommender
from quietpick.server.execution.pool import Pool
from quietpick.shared.release.file import read_release
from tests.support import answers, built, ok, qp, random_rows, server, table, write

ROWS = [(p, f"é{i}", r - 0.5, t) for p, i, r, t in random_rows(0, 20, 8, dated=True)]


def lines(form, header=""):
    return header + "".join(
        form.format(*row, datetime.fromtimestamp(row[3], UTC), row[3] * 1000) + "\n" for row in ROWS
    )


CLEAN = lines("{},{},{},{}", "userId,movieId,rating,timestamp\n")
SAVED = {
    "no header": lines("{},{},{},{}"),
    "tabs": lines("{}\t{}\t{}\t{}"),
    "colons": lines("{}::{}::{}::{}"),
    "spaces": lines("{}  {} {} {}"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "title and empty rows": "Our ratings, 2026\n\n" + CLEAN.replace("\np1,", "\n,,,\n\np1,"),
    "other names and order": lines("{2}|{3}|x|{1}|{0}", "Score|Time|Note|ITEM_ID|Customer ID\n"),
    "padded": lines(' {} , "{}" , {} , {} ', "user, item, rating, time\n"),
    "quoted line breaks": lines('{},{},{},{},"a\n""b"",\nc"', "user,item,rating,time,review\n"),
    "all quoted": lines('"{}","{}","{}","{}"', '"user","item","rating","time"\n'),
    "inches": lines('{},{},{},{},12"', "user,item,rating,time,size\n"),
    "json lines": lines('{{"user": "{}", "asin": "{}", "overall": {}, "time": {}, "x": [1]}}'),
    "windows": b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
    "old mac": CLEAN.replace("\n", "\r"),
    "cp1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "iso dates": lines("{0},{1},{2},{4:%Y-%m-%dT%H:%M:%SZ}"),
    "american dates": lines("{0},{1},{2},{4:%m/%d/%Y %I:%M:%S %p}"),
    "milliseconds": lines("{0},{1},{2},{5}"),
}


@pytest.fixture
def clean():
    return pytest.approx(answers(built(write("clean.csv", CLEAN))), rel=1e-4)


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("part_bytes", [2**23, 101])
def test_the_same_ratings_saved_another_way(name, part_bytes, clean, monkeypatch):
    monkeypatch.setattr(Pool, "part_bytes", part_bytes)
    monkeypatch.setattr(Pool, "batch_parts", 3)
    assert answers(built(write("saved.csv", SAVED[name]))) == clean


def test_parquet_gzip_zip_and_parts(clean):
    frame = pl.read_csv(CLEAN.encode())
    frame.with_columns(pl.from_epoch("timestamp")).write_parquet("whole.parquet")
    Path("parts").mkdir()
    frame[:30].write_csv("parts/part-0.csv")
    frame[30:].write_csv("parts/part-1.csv")
    with zipfile.ZipFile("corpus.zip", "w") as archive:
        archive.writestr("corpus/ratings.csv", CLEAN)
        archive.writestr("corpus/tags.csv", "user,tag\n")
    for corpus in (
        "whole.parquet",
        "parts",
        "corpus.zip",
        write("r.csv.gz", gzip.compress(CLEAN.encode())),
    ):
        assert answers(built(corpus)) == clean


def test_options_name_unusual_columns(clean):
    corpus = write("odd.csv", lines("{},{},{},{}", "who,what,verdict,when\n"))
    assert server("build", corpus, "--out", "x.qpk").refused("--person-column", "who, what")
    options = [
        "--person-column",
        "who",
        "--item-column",
        2,
        "--rating-column",
        "Verdict",
        "--time-column",
        "when",
    ]
    assert answers(built(corpus, *options)) == clean


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        *((f"bob,B,{rating},1", rating) for rating in ("nan", "inf", "four")),
        ("bob,B,9,1", "off the scale"),
        ("bob,B,4,1,5", "more cells"),
        ("bob,,4,1", "missing"),
        ("bob,B,4,soon", "soon"),
        ("bob,B,4,01/02/2024", "--dates"),
    ],
)
def test_a_bad_row_is_named(row, cause):
    corpus = write("bad.csv", f"A title\nuser,item,rating,time\nann,A,4,1\n\n{row}\ncy,A,3,1\n")
    assert server("build", corpus, "--out", "x.qpk", "--scale", "1-5").refused("line 5", cause)
    assert not Path("x.qpk").exists()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"user,item,rating\n",
        b"\x89PNG\r\n\x1a\n\0\x81\x8d",
        b"Dear all,\nno ratings today.\n",
        b"PAR1 not really",
        b'{"a": 1}',
    ],
)
def test_a_file_that_is_no_corpus(content):
    assert server("build", write("junk.csv", content), "--out", "x.qpk").refused("junk.csv")


def test_an_archive_bomb_is_refused():
    with zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ratings.csv", bytes(2**26 + 1))
    assert server("build", "bomb.zip", "--out", "x.qpk").refused("100 times")


def test_unknown_numbers_are_not_taken_for_no_ratings():
    corpus = write("r.csv", "user,item,grade\nann,A,4\nann,B,2\n")
    assert server("build", corpus, "--out", "x.qpk").refused("--rating-column")
    assert read_release(built(corpus, "--rating-column", "none")).model.feedback == "events"


def test_without_ratings_nothing_is_predicted():
    ok(qp("sync", built(table("ann A, ann B, bob A, bob B, cy C"))))
    ok(qp("rate", "A", 5))
    best = qp("recommend", "--json").json[0]
    assert (best["item_id"], best["predicted"]) == ("B", None)
    assert "Predicted" not in ok(qp("recommend")).out
    assert qp("predict", "B").refused("events")
    assert server(
        "build", "ratings.csv", "--out", "x.qpk", "--public-data", "--similarity", "pearson"
    ).refused("no ratings")


def test_ranks_become_expected_ranks():
    corpus = write("r.csv", "user,item,rank\na,A,1\na,B,2\na,C,3\nb,A,10\n")
    model = read_release(built(corpus)).model
    # Out of three, the places become 4, 3 and 2; a list of one says nothing, and becomes 3.
    assert (model.feedback, model.settings.mean) == ("rankings", 3)
    assert [pick.item_id for pick in Recommender.open("tiny.qpk").recommend({"B": 3})] == ["A", "C"]
