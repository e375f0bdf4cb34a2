"""What `build` says of a corpus, and that it leaves the ratings as and where they were."""

import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import polars as pl
import pytest

from tests.support import BIN, ok, server, table, write


def test_the_summary_names_what_was_read_and_passed_over():
    write("c/ratings.csv", "user,item,rating,note\nann,A,4,x\n")
    write("c/items.csv", "id,title,price\nA,Tide,3\n")
    write("c/tags.csv", "user,tag\n")
    summary = ok(server("build", "c", "--out", "x.qpk", "--public-data")).out
    for words in ("ratings.csv", "passed over note", "items.csv", "passed over price", "tags.csv"):
        assert words in summary


def test_a_protected_build_refuses_a_corpus_without_a_header():
    corpus = write("r.csv", "B01,ann,5\nB02,ann,3\n")
    assert server("build", corpus, "--out", "x.qpk").refused("no header", "--person-column")


def test_a_release_cannot_replace_the_corpus():
    before = table("ann A 4", "c/ratings.csv").read_bytes()
    assert server("build", "c", "--out", "c/ratings.csv", "--public-data").refused("own files")
    assert Path("c/ratings.csv").read_bytes() == before


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_build_leaves_no_ratings_behind(stop):
    with zipfile.ZipFile("c.zip", "w") as archive:
        archive.write(table("ann A 4, bob A 5"))
    os.mkfifo("items.csv")  # reading the catalogue holds the build until we have stopped it
    temporary = Path("tmp").absolute()
    temporary.mkdir()
    build = subprocess.Popen(
        [BIN / "quietpick-server", "build", "c.zip", "--items", "items.csv", "--out", "x.qpk"],
        env=os.environ | {"TMPDIR": str(temporary)},
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    )
    with Path("items.csv").open("w"):
        assert any(b"ann,A,4" in it.read_bytes() for it in temporary.glob("quietpick-*/*"))
        build.send_signal(stop)
    assert build.wait(120) == 128 + stop
    assert not list(temporary.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_path_and_a_credit_that_are_not_utf_8():
    name = os.fsdecode(b"caf\xe9")
    options = ["--out", f"{name}.qpk", "--public-data", "--min-raters", 1, "--credit", name]
    ok(server("build", table("ann A 4, ann B 5", f"{name}/ratings.csv"), *options))
    assert server("inspect", f"{name}.qpk", "--json").json["credit"] == "caf?"
    pl.DataFrame({"user": ["ann"], "item": ["A"]}).write_parquet("r.parquet")
    moved = Path("r.parquet").rename(f"{name}/r.parquet")
    assert server("build", moved, *options).refused("not in UTF-8", "Rename")
