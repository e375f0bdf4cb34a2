"""Builds of ten times the large corpus, and of awkward shapes.

    python -m benchmarks.shapes LARGE_DIR

It writes about 8 GB of temporary files.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.speed import build
from benchmarks.timing import run


def shapes(large: Path) -> dict[str, pl.LazyFrame]:
    base, rng = pl.scan_csv(large / "ratings.csv"), np.random.default_rng(0)
    person, item, *_ = names = base.collect_schema().names()
    last = base.select(pl.max(person)).collect().item()

    def frame(people: object, items: object, count: int) -> pl.LazyFrame:
        columns = (
            people,
            items,
            rng.integers(1, 11, count) / 2,
            rng.integers(10**9, 2 * 10**9, count),
        )
        return pl.LazyFrame(
            {n: np.broadcast_to(c, count) for n, c in zip(names, columns, strict=True)}
        )

    thin = 4_000_000
    every = [base.select(name).unique().collect().to_series().to_numpy() for name in (person, item)]
    return {
        "500,000 items with 8 ratings each": frame(
            rng.integers(0, 200_000, thin), rng.integers(0, 500_000, thin), thin
        ),
        "large, and a person who rated everything, and an item that everyone rated": pl.concat(
            [base, frame(0, every[1], len(every[1])), frame(every[0], 0, len(every[0]))]
        ),
        "ten copies of large": pl.concat(
            [base.with_columns(pl.col(person) + n * last) for n in range(10)]
        ),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "ratings.csv"), Path(folder, "x.qpk")
        for name, ratings in shapes(Path(sys.argv[1])).items():
            ratings.sink_csv(path)
            print(name)
            if not name.startswith("500,000"):  # no item of so few raters can be named in private
                print("  protected", run(*build(path, out)), flush=True)
            print("  --public-data", run(*build(path, out, "--public-data")), flush=True)
        print("large, --memory 800M")
        for options in ([], ["--public-data"]):
            cost = run(*build(Path(sys.argv[1]), out, "--memory", "800M", *options))
            print(" ", *options or ["protected"], cost, flush=True)
