"""Builds, commands and calls, with the peers in the same run. Run it on an idle machine.

    python -m benchmarks.speed --large DIR --small DIR --books DIR [--only PARTS]

LARGE holds about 25 million ratings in MovieLens's layout. SMALL is ml-latest-small, and BOOKS is
goodbooks.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks import peers
from benchmarks.timing import CLIENT, SERVER, Cost, by_turns, median_call, run
from quietpick.client import Recommender
from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.execution.pool import local_pool
from quietpick.server.model.classic.similarities import SIMILARITIES
from quietpick.server.model.fit import fit
from quietpick.server.model.method import Method

PEER = [sys.executable, "-m", "benchmarks.peers"]
PLAIN = ["--neighbours", 100, "--min-raters", 1, "--public-data"]
FLOOR = "import numpy, typer; typer.run(lambda: None)"


def row(work: str, ours: object, against: str = "", ratio: str = "") -> None:
    print(f"| {work} | {ours} | {against} | {ratio} |", flush=True)


def times(work: str, ours: Cost, name: str, other: Cost) -> None:
    row(work, ours, f"{name}: {other}", f"{ours.seconds / other.seconds:.2f} times")


def faster(work: str, ours: Cost, name: str, other: Cost) -> None:
    row(work, ours, f"{name}: {other}", f"{other.seconds / ours.seconds:.2f} times as fast")


def build(corpus: Path, out: Path, *options: object) -> list[object]:
    return [SERVER, "build", corpus, "--out", out, *options]


def builds(given: argparse.Namespace, work: Path) -> None:
    out = work / "x.qpk"
    ours = {
        "plain cosine": build(given.large, out, "--similarity", "cosine", *PLAIN),
        "default model, `--public-data`": build(given.large, work / "large.qpk", "--public-data"),
        "default model, protected": build(given.large, out),
    }
    ours["`neighbours` of that public release"] = [
        SERVER,
        "neighbours",
        work / "large.qpk",
        "--out",
        work / "neighbours.csv",
    ]
    commands = {name: [*PEER, name, given.large / "ratings.csv"] for name in given.peers}
    costs = by_turns(ours | commands, given.rounds)
    best = min(commands, key=costs.__getitem__)
    for name in ours:
        faster(f"Large, {name}", costs[name], best, costs[best])


def similarities(given: argparse.Namespace, work: Path) -> None:
    for kind in SIMILARITIES.values():
        if not kind.between_people and str(kind) not in ("default", "cosine"):
            row(
                f"Large, {kind}",
                run(*build(given.large, work / "x.qpk", "--similarity", kind, *PLAIN)),
            )
    row("Large, `evaluate`", run(SERVER, "evaluate", given.large))


def pearson_fit(corpus: Path) -> None:
    with local_pool() as pool:
        loaded, _ = load(pool, corpus / "ratings.csv", None, CorpusOptions())
        fit(pool, loaded, Method.parse("pearson"), None)


def small(given: argparse.Namespace, work: Path) -> None:
    pearson = build(given.books, work / "x.qpk", "--similarity", "pearson", "--public-data")
    costs = by_turns({"ours": pearson, "peer": [*PEER, "surprise", given.books / "ratings.csv"]}, 3)
    faster(
        "goodbooks, Pearson",
        costs["ours"],
        "Surprise",
        costs["peer"],
    )
    began = time.perf_counter()
    peers.surprise(str(given.books / "ratings.csv"))
    theirs, ours = time.perf_counter() - began, median_call(lambda _: pearson_fit(given.books), 3)
    row(
        "The same, CSV to weights within a process",
        f"{ours:.2f} s",
        f"Surprise: {theirs:.2f} s",
        f"{theirs / ours:.0f} times as fast",
    )
    commands = {
        "": build(given.small, work / "x.qpk"),
        ", `--public-data`": build(given.small, work / "x.qpk", "--public-data"),
    }
    costs = by_turns(commands | {"floor": [sys.executable, "-c", "import numba, scipy.sparse"]}, 7)
    for name in commands:
        times(
            f"ml-latest-small{name}",
            costs[name],
            "importing numba and scipy",
            costs["floor"],
        )


def someone(model: Recommender, size: int, seed: int) -> dict[str, float]:
    """Draw a history in which, as in real ones, popular items come up most."""
    rng, release = np.random.default_rng(seed), model.release
    odds = 2 ** (release.model.popularity / 2)
    rows = rng.choice(len(odds), size, replace=False, p=odds / odds.sum())
    return {release.catalogue.columns["item_id"][row]: rng.integers(3, 11) / 2 for row in rows}


def client(given: argparse.Namespace, work: Path) -> None:
    large = work / "large.qpk"
    if not large.exists():
        run(*build(given.large, large, "--public-data"))
    run(SERVER, "publish", large, "--site", work / "site")
    size = max(path.stat().st_size for path in (work / "site/targets").iterdir())
    row("Large, `--public-data`, download", f"{size / 1e6:.1f} MB")
    run(*build(given.books, work / "books.qpk", "--public-data"))
    everyday = ("ratings", "status", "review", "why", "similar", "predict", "search", "rate")
    everyday += ("check", "recommend --fresh", "recommend --like")
    for name, release, count, names in (
        ("large", large, 500, everyday),
        ("large", large, 20_000, everyday),
        ("goodbooks", work / "books.qpk", 500, ()),
    ):
        os.environ["QUIETPICK_HOME"] = str(work / f"home-{name}-{count}")
        commands = _with_history(release, count, work)
        chosen = {
            it: [CLIENT, *commands[it]]
            for it in ("recommend", "recommend --novelty 0.5 --page 2", *names)
        }
        costs = by_turns(chosen | {"floor": [sys.executable, "-c", FLOOR]}, 9)
        for it in chosen:
            times(
                f"`{it}`, {name}, {count:,} ratings", costs[it], "typer and numpy", costs["floor"]
            )


def _with_history(release: Path, count: int, work: Path) -> dict[str, list[object]]:
    """Fill the library with dated ratings and a tenth as many seen items. Return its commands."""
    model = Recommender.open(release)
    history = list(someone(model, count + count // 10, 0).items())
    lines = (
        f"{key},{r if n < count else ''},{10**9 + n * 9999}\n" for n, (key, r) in enumerate(history)
    )
    (work / "mine.csv").write_text("item_id,rating,date\n" + "".join(lines))
    run(CLIENT, "sync", release)
    run(CLIENT, "import", work / "mine.csv", "--scale", "0.5-5")
    catalogue, had = model.release.catalogue, dict(history)
    title = next(
        it.title for it in map(catalogue.item, range(500, len(catalogue))) if it.item_id not in had
    )
    bare = ("recommend", "recommend --novelty 0.5 --page 2", "ratings", "status", "review")
    bare += ("check", "recommend --fresh")
    named = {
        it: [*it.split(), title]
        for it in ("why", "similar", "predict", "search", "recommend --like")
    }
    return {it: it.split() for it in bare} | named | {"rate": ["rate", catalogue.item(0).title, 4]}


def api(given: argparse.Namespace, work: Path) -> None:
    for name, corpus in (("ml-latest-small", given.small), ("large", given.large)):
        run(*build(corpus, work / "api.qpk", "--public-data"))
        model = Recommender.open(work / "api.qpk")
        peer = peers.implicit(str(corpus / "ratings.csv"), 200)
        people = [someone(model, 200, seed) for seed in range(200)]
        shape = (1, peer.similarity.shape[0])
        rows = [
            sparse.csr_matrix((list(p.values()), list(map(int, p)), [0, 200]), shape)
            for p in people
        ]
        ours = median_call(lambda n: model.recommend(people[n % 200]), 1000)  # noqa: B023
        theirs = median_call(lambda n: peer.recommend(0, rows[n % 200]), 1000)  # noqa: B023
        work_name, own = f"`Recommender.recommend`, {name}", f"{ours * 1e3:.2f} ms"
        row(
            work_name,
            own,
            f"implicit: {theirs * 1e3:.2f} ms",
            f"{ours / theirs:.2f} times",
        )
        if corpus is given.small:
            theirs = surprise_top_ten(corpus)
            row(
                work_name,
                own,
                f"Surprise: {theirs * 1e3:.0f} ms",
                f"{theirs / ours:.0f} times as fast",
            )


def surprise_top_ten(corpus: Path) -> float:
    peer = peers.surprise(str(corpus / "ratings.csv"), "cosine")
    known = peer.trainset
    people = sorted(known.ur, key=lambda person: abs(len(known.ur[person]) - 200))
    items = [known.to_raw_iid(item) for item in known.all_items()]

    def top_ten(number: int) -> list[str]:
        person = known.to_raw_uid(people[number])
        return sorted(items, key=lambda item: -peer.predict(person, item).est)[:10]

    return median_call(top_ten, 5)


PARTS = {part.__name__: part for part in (builds, similarities, small, client, api)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--large", "--small", "--books"):
        parser.add_argument(option, type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--rounds", type=int, default=1, help="for the large builds and their peers"
    )
    parser.add_argument("--peers", nargs="+", default=("similaripy", "sparse_dot_topn", "implicit"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["QUIETPICK_KEYS"] = str(Path(folder, "keys"))
        run(*build(arguments.small, Path(folder, "x.qpk")))  # compiles the kernels, if need be
        row("Work", "quietpick", "Beside", "Ratio")
        row(*["---"] * 4)
        for part in arguments.only:
            PARTS[part](arguments, Path(folder))
