"""Running the real programs, and making small corpora and releases."""

import gc
import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
from scipy.sparse import csr_array

from quietpick.client import Recommender
from quietpick.client import cli as client_cli
from quietpick.server import cli as server_cli
from quietpick.shared.release.about import About
from quietpick.shared.release.catalogue import Catalogue, Item
from quietpick.shared.release.file import Release, write_release
from quietpick.shared.release.model import Knowledge, Layer, Model, Scale, Settings

BIN = Path(sys.executable).parent


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    def refused(self, *words):
        """Check for a clean failure that says each of `words`."""
        assert self.code in (1, 2), self
        assert "Traceback" not in self.err
        assert all(word in self.err for word in words), self.err
        return True


def _call(main, args):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    code, interval = 0, sys.getswitchinterval()
    with (
        mock.patch("sys.argv", ["program", *map(str, args)]),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
    sys.setswitchinterval(interval)  # the server shortens it, which slows tests with many threads
    gc.collect(0)  # a process would end here, and so close its release
    return Done(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def qp(*args):
    """Run the client's entry point in this process."""
    return _call(client_cli.main, args)


def server(*args):
    return _call(server_cli.main, args)


def process(program, *args, **options):
    """Run an installed program as a process of its own."""
    command = [BIN / program, *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=180, **options)
    return Done(done.returncode, done.stdout, done.stderr)


def ok(done):
    assert done.code == 0, done.err
    return done


def ids(done):
    return [record["item_id"] for record in done.json]


def my_ratings(*options):
    return {r["item_id"]: r["rating"] for r in qp("ratings", "--json", *options).json}


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode() if isinstance(text, str) else text)
    return Path(path)


def table(rows, path="ratings.csv"):
    """Write "ann A 4, bob B 5", or a list of tuples, as a corpus."""
    rows = [row.split() for row in rows.split(", ")] if isinstance(rows, str) else rows
    header = ",".join(["user", "item", "rating", "timestamp"][: len(rows[0])])
    return write(path, "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")


def built(corpus, *options, out="tiny.qpk"):
    ok(server("build", corpus, "--out", out, "--public-data", "--min-raters", 1, *options))
    return Path(out)


def answers(path):
    """Return the scores and predictions that a release gives to a fan of its first items."""
    model = Recommender.open(path)
    picks = model.recommend(
        dict.fromkeys(sorted(model.release.catalogue.rows)[:3], model.scale.high), 50
    )
    return {(p.item_id, name): getattr(p, name) for p in picks for name in ("score", "predicted")}


def random_rows(seed, people=60, items=25, density=0.4, dated=False):
    """Ratings with two kinds of taste, so that there is something to learn."""
    rng = np.random.default_rng(seed)
    liking = np.outer(rng.choice([-1, 1], people), rng.choice([-1, 1], items))
    stars = np.clip(np.rint(3.2 + liking + rng.normal(0, 0.8, liking.shape)), 1, 5)
    chance = density * (1 + 0.5 * liking) * np.linspace(1.3, 0.7, items)
    return [
        (f"p{p}", f"i{i:03}", int(stars[p, i]), *([int(rng.integers(1e9, 1.1e9))] if dated else []))
        for p, i in zip(*np.nonzero(rng.random(liking.shape) < chance), strict=True)
    ]


def made_release(items, similar=None, scale=Scale(1, 5)):  # noqa: B008
    """A release with the given items, or ids, and symmetric weights such as {"AB": 0.5}."""
    items = [Item(item, item) if isinstance(item, str) else item for item in items]
    rows, count = {item.item_id: row for row, item in enumerate(items)}, len(items)
    dense = np.zeros((count, count))
    for (a, b), weight in (similar or {}).items():
        dense[rows[a], rows[b]] = dense[rows[b], rows[a]] = weight
    matrix = csr_array(dense)
    layer = Layer.rounded(matrix.indptr, matrix.indices, matrix.data)
    flat = (
        np.zeros(count, np.float32),
        np.ones(count, np.uint8),
        np.full(count, Knowledge.RATINGS, np.uint8),
    )
    model = Model(scale, Settings(scale.at(0.6), 1.0, usual_popularity=4), *flat, {"taste": layer})
    return Release(About(1_700_000_000), Catalogue.of(items), model)


def install(items, similar=None, **options):
    """Sync the client to a release made for the test."""
    write_release(made_release(items, similar, **options), Path("made.qpk"))
    return ok(qp("sync", "made.qpk", "--force"))
