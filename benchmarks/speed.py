"""Every speed target, with the peers in the same run. Run it on an idle machine.

    python -m benchmarks.speed --large DIR --small DIR --books DIR --titles FILE [--only PARTS]

LARGE holds about 25 million ratings in MovieLens's layout. SMALL is ml-latest-small, BOOKS is
goodbooks, and TITLES is the movies.csv of MovieLens 32M.
"""

import argparse
import csv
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
from quietpick.server.corpus.reading import Reading
from quietpick.server.execution.pool import local_pool
from quietpick.server.model.fit import fit
from quietpick.server.model.method import Method
from quietpick.server.model.similarities import SIMILARITIES

PEER = [sys.executable, "-m", "benchmarks.peers"]
PLAIN = ["--neighbours", 100, "--min-raters", 1, "--public-data"]
FLOOR = "import numpy, typer; typer.run(lambda: None)"


def row(work: str, ours: object, against: str, ratio: str, target: str) -> None:
    print(f"| {work} | {ours} | {against} | {ratio} | {target} |", flush=True)


def times(work: str, ours: Cost, name: str, other: Cost, target: str) -> None:
    row(work, ours, f"{name}: {other}", f"{ours.seconds / other.seconds:.2f} times", target)


def faster(work: str, ours: Cost, name: str, other: Cost, target: str) -> None:
    row(work, ours, f"{name}: {other}", f"{other.seconds / ours.seconds:.2f} times as fast", target)


def build(corpus: Path, out: Path, *options: object) -> list[object]:
    return [SERVER, "build", corpus, "--out", out, *options]


def builds(given: argparse.Namespace, work: Path) -> None:
    names, out = ("similaripy", "sparse_dot_topn", "implicit"), work / "x.qpk"
    commands = {name: [*PEER, name, given.large / "ratings.csv"] for name in names}
    cosine = build(given.large, out, "--similarity", "cosine", *PLAIN)
    costs = by_turns({"ours": cosine, **commands}, given.rounds)
    best = min(names, key=costs.__getitem__)
    faster(
        "Large, plain cosine", costs["ours"], best, costs[best], "2.5 times as fast; no more memory"
    )
    default = run(*build(given.large, work / "large.qpk"))
    times("Large, default model", default, best, costs[best], "2 times; 4 GiB")
    times(
        "Large, `evaluate`", run(SERVER, "evaluate", given.large), "its build", default, "2 times"
    )
    for kind in SIMILARITIES.values():
        if not kind.between_people and str(kind) not in ("default", "cosine"):
            cost = run(*build(given.large, out, "--similarity", kind, *PLAIN))
            times(f"Large, {kind}", cost, "our cosine", costs["ours"], "3 times")


def pearson_fit(corpus: Path) -> None:
    with local_pool() as pool:
        loaded, _ = load(pool, corpus / "ratings.csv", None, Reading())
        fit(pool, loaded, Method.parse("pearson"), None)


def small(given: argparse.Namespace, work: Path) -> None:
    pearson = build(given.books, work / "x.qpk", "--similarity", "pearson", "--public-data")
    costs = by_turns({"ours": pearson, "peer": [*PEER, "surprise", given.books / "ratings.csv"]}, 3)
    faster(
        "goodbooks, Pearson",
        costs["ours"],
        "Surprise",
        costs["peer"],
        "10 times as fast; a quarter of the memory",
    )
    began = time.perf_counter()
    peers.surprise(str(given.books / "ratings.csv"))
    theirs, ours = time.perf_counter() - began, median_call(lambda _: pearson_fit(given.books), 3)
    row(
        "The same, CSV to weights within a process",
        f"{ours:.2f} s",
        f"Surprise: {theirs:.2f} s",
        f"{theirs / ours:.0f} times as fast",
        "",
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
            "3 times",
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
        run(*build(given.large, large))
    run(SERVER, "publish", large, "--site", work / "site")
    size = max(path.stat().st_size for path in (work / "site/targets").iterdir())
    row("Large, download", f"{size / 1e6:.1f} MB", "", "", "20 MB")
    model = Recommender.open(large)
    title = model.release.catalogue.item(500).title
    for count in (500, 20_000):
        os.environ["QUIETPICK_HOME"] = str(work / f"home{count}")
        lines = (
            f"{key},{r},{10**9 + n * 9999}\n"
            for n, (key, r) in enumerate(someone(model, count, 0).items())
        )
        (work / "mine.csv").write_text("item_id,rating,date\n" + "".join(lines))
        run(CLIENT, "sync", work / "site")
        run(CLIENT, "import", work / "mine.csv")
        words = {name: [name] for name in ("recommend", "ratings", "status")}
        words |= {name: [name, title] for name in ("why", "similar", "predict")} | {
            "rate": ["rate", title, 4]
        }
        commands = {name: [CLIENT, *rest] for name, rest in words.items()}
        costs = by_turns(
            commands | {"floor": [sys.executable, "-c", FLOOR]}, 15 if count == 500 else 5
        )
        for name in commands:
            target = (
                "" if count > 500 else "1.3 times; 120 MB" if name == "recommend" else "1.5 times"
            )
            times(
                f"`{name}`, {count:,} ratings",
                costs[name],
                "typer and numpy",
                costs["floor"],
                target,
            )


def titles(given: argparse.Namespace, work: Path) -> None:
    os.environ["QUIETPICK_HOME"] = str(work / "titles")
    run(
        *build(
            given.small / "ratings.csv",
            work / "titles.qpk",
            "--items",
            given.titles,
            "--public-data",
        )
    )
    run(CLIENT, "sync", work / "titles.qpk")
    catalogue = Recommender.open(work / "titles.qpk").release.catalogue
    with (work / "ratings.csv").open("w", newline="") as file:
        items = map(
            catalogue.item, np.random.default_rng(0).choice(len(catalogue), 5000, replace=False)
        )
        rows = (
            (f"20{n % 25:02}-0{n % 9 + 1}-1{n % 7}", i.title, i.year, "", 4)
            for n, i in enumerate(items)
        )
        csv.writer(file).writerows([("Date", "Name", "Year", "Letterboxd URI", "Rating"), *rows])
    commands = {
        "erase": [CLIENT, "forget", "--all"],
        "status": [CLIENT, "status"],
        "import": [CLIENT, "import", work / "ratings.csv"],
        "search": [CLIENT, "search", "blade runner"],
    }
    costs = by_turns(commands, 7)
    for name, target in (("import", "4 times"), ("search", "2 times")):
        times(
            f"`{name}`, {len(catalogue):,} titles", costs[name], "`status`", costs["status"], target
        )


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
            "3 times",
        )
        if corpus is given.small:
            theirs = surprise_top_ten(corpus)
            row(
                work_name,
                own,
                f"Surprise: {theirs * 1e3:.0f} ms",
                f"{theirs / ours:.0f} times as fast",
                "100 times as fast",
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


PARTS = {part.__name__: part for part in (builds, small, client, titles, api)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--large", "--small", "--books", "--titles"):
        parser.add_argument(option, type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=1, help="for the large cosine and its peers")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["QUIETPICK_KEYS"] = str(Path(folder, "keys"))
        run(*build(arguments.small, Path(folder, "x.qpk")))  # compiles the kernels, if need be
        row("Work", "quietpick", "Beside", "Ratio", "Target")
        row(*["---"] * 5)
        for part in arguments.only:
            PARTS[part](arguments, Path(folder))
