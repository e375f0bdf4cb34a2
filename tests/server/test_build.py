"""The build and inspect commands."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from quietpick.shared.release.file import read_release
from tests.support import BIN, Done, answers, built, ok, process, random_rows, server, table


def test_inspect_shows_what_a_release_holds(films):
    facts = server("inspect", films, "--json").json
    assert (facts["items"], facts["layers"], facts["credit"]) == (9066, 3, "By GroupLens")
    assert facts["scale"] == {"low": 0.5, "high": 5, "step": 0.5}
    assert "9,066" in ok(server("inspect", films)).out


def test_cosine_has_one_layer_and_as_many_neighbours_as_asked():
    model = read_release(
        built(table(random_rows(0)), "--similarity", "cosine", "--neighbours", 3)
    ).model
    assert model.affinity is model.taste
    assert set(np.diff(model.taste.starts)) == {3}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--similarity", "grouplens"], "needs their ratings"),
        (["--similarity", "magic"], "Choose from"),
        (["--neighbours", "0"], "neighbours"),
        (["--default-voting"], "cannot use default-voting"),
        (["--scale", "5-1"], "not a scale"),
        (["--memory", "lots"], "--memory"),
        (["--out", "ratings.csv"], "own files"),
        (["--out", "no/such.qpk"], "Cannot write"),
        ([], "--public-data"),
        (["--similarity", "pearson"], "--public-data"),
        (["--similarity", "cosine", "--extremes"], "--public-data"),
        (["--epsilon", "0"], "Epsilon must be"),
        (["--epsilon", "nan"], "Epsilon must be"),
        (["--epsilon", "1", "--public-data"], "Leave one out"),
        (["--public-catalogue"], "needs a catalogue"),
    ],
)
def test_a_build_that_cannot_work_says_why(options, cause):
    assert server("build", table("ann A 4"), "--out", "x.qpk", *options).refused(cause)


def test_a_missing_extra_is_named():
    code = "import sys; sys.modules['polars'] = None; from quietpick.server.cli import main; main()"
    command = [sys.executable, "-c", code, "build", table("ann A 4"), "--out", "x.qpk"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert Done(done.returncode, done.stdout, done.stderr).refused("pip install", "[server]")


def test_a_memory_limit_leaves_the_release_the_same(movielens):
    options = ["--public-data", "--head", 500]
    ok(server("build", movielens, "--out", "free.qpk", *options))
    ok(
        process(
            "quietpick-server",
            "build",
            movielens,
            "--out",
            "bound.qpk",
            "--memory",
            "700M",
            *options,
        )
    )
    assert answers("bound.qpk") == pytest.approx(answers("free.qpk"), rel=1e-3)


def test_ctrl_c_leaves_no_file(movielens):
    command = [BIN / "quietpick-server", "build", movielens, "--out", "x.qpk", "--threads", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as build:
        build.stderr.readline()
        build.send_signal(signal.SIGINT)
        assert "Traceback" not in build.stderr.read()
    assert build.returncode != 0
    assert not list(Path().glob("*qpk*"))


def test_the_demo_runs_the_whole_loop_in_its_own_folder(home):
    out = ok(process("quietpick-server", "demo")).out
    assert "Aliens (1986)" in out.partition("$ quietpick recommend")[2]
    assert "export QUIETPICK_HOME" in out
    assert not home.exists()
