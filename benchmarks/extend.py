"""What `extend` costs at 100,000 titles, and which matches it keeps and gains.

    python -m benchmarks.extend size RELEASE FILMS [--large DIR]
    python -m benchmarks.extend imdb RELEASE
    python -m benchmarks.extend matches RELEASE FILMS MOVIETWEETINGS_DIR TITLES

RELEASE is built from ml-latest-small. FILMS is a table of Wikipedia's films, with cast and
descriptions. TITLES is the movies.csv of MovieLens 32M, and DIR holds 25 million ratings.
"""

import argparse
import csv
import gzip
import os
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import polars as pl

from benchmarks.speed import FLOOR
from benchmarks.timing import CLIENT, SERVER, by_turns, run
from quietpick.shared.release.file import read_release
from quietpick.shared.titles.matching import Matcher
from quietpick.shared.titles.reference import Reference
from quietpick.shared.titles.spelling import split_year

TITLES = 100_000
IMDB_TITLES = 12_000_000


def extended(release: Path, details: Path, out: Path) -> None:
    cost = run(SERVER, "extend", release, "--details", details, "--out", out)
    print(f"Extending to {len(read_release(out).catalogue):,} titles: {cost}")


def size(given: argparse.Namespace, work: Path) -> None:
    """The real films, and made-up ones whose words and people are drawn from theirs."""
    films, rng = pl.read_csv(given.films, infer_schema=False).fill_null(""), random.Random(0)
    extended(given.release, given.films, work / "real.qpk")
    rows, words = films.rows(named=True), " ".join(films["title"]).split()
    prose = [text.split() for text in films["description"]]
    with (work / "details.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, films.columns)
        writer.writeheader()
        writer.writerows(rows)
        for _ in range(TITLES - len(read_release(work / "real.qpk").catalogue)):
            made = {name: rng.choice(rows)[name] for name in films.columns}
            made["title"] = " ".join(rng.choices(words, k=4))
            made["cast"] = "|".join(rng.choice(rows)["cast"].split("|")[0] for _ in range(4))
            # Runs of five words from other descriptions compress about as real ones do.
            runs = (rng.choice(prose)[at : at + 5] for at in range(0, 65, 5))
            writer.writerow(made | {"description": " ".join(w for run in runs for w in run)})
    extended(given.release, work / "details.csv", work / "all.qpk")
    if given.large:
        cost = run(SERVER, "build", given.large, "--out", work / "large.qpk", "--public-data")
        print(f"Building the large corpus: {cost}")
    run(SERVER, "publish", work / "all.qpk", "--site", work / "site", "--keys", work / "keys")
    print(f"Download: {next((work / 'site/targets').iterdir()).stat().st_size / 1e6:.1f} MB")
    os.environ["QUIETPICK_HOME"] = str(work / "home")
    run(CLIENT, "sync", work / "all.qpk")
    ids = rng.sample(sorted(read_release(given.release).catalogue.rows), 300)
    (work / "mine.csv").write_text(
        "item_id,rating\n" + "".join(f"{key},{rng.randint(1, 5)}\n" for key in ids)
    )
    run(CLIENT, "import", work / "mine.csv")
    commands = {
        "recommend": [CLIENT, "recommend"],
        "floor": [sys.executable, "-c", FLOOR],
    }
    ours, floor = by_turns(commands, 15).values()
    print(f"recommend: {ours}, or {ours.seconds / floor.seconds:.2f} times its import floor")


def imdb(given: argparse.Namespace, work: Path) -> None:
    """Made-up data sets of 12 million titles, a fifth of them films, and 100 million rows."""

    def write(name: str, rows: int, columns: Callable[[pl.Expr], dict[str, object]]) -> None:
        with gzip.open(work / f"{name}.tsv.gz", "wb", compresslevel=1) as file:
            for start in range(0, rows, 500_000):
                block = pl.select(n=pl.int_range(start, start + 500_000))
                block = block.select(**columns(pl.col("n")))
                text = block.write_csv(
                    separator="\t", quote_style="never", include_header=not start
                )
                file.write(text.encode())

    def key(prefix: str, number: pl.Expr) -> pl.Expr:
        return prefix + (number + 1).cast(pl.String).str.zfill(7)

    def person(n: pl.Expr) -> pl.Expr:
        return key("nm", n.hash(1) % 300_000 * 47)

    def title(n: pl.Expr) -> pl.Expr:
        return pl.format("The story of {}", n.hash(2) % 10**9)

    def one_of(n: pl.Expr, *values: str) -> pl.Expr:
        return (n % len(values)).replace_strict(dict(enumerate(values)))

    tables: dict[str, tuple[int, Callable[[pl.Expr], dict[str, object]]]] = {
        "title.basics": (IMDB_TITLES, lambda n: {
            "tconst": key("tt", n), "titleType": one_of(n, "movie", *["tvEpisode"] * 4),
            "primaryTitle": title(n), "originalTitle": title(n), "isAdult": 0,
            "startYear": 1930 + n % 97, "endYear": pl.lit("\\N"), "runtimeMinutes": 80 + n % 60,
            "genres": one_of(n, "Drama", "Comedy,Romance", "Action,Sci-Fi"),
        }),
        "title.ratings": (1_500_000, lambda n: {
            "tconst": key("tt", n * 2), "averageRating": n % 90 / 10 + 1,
            "numVotes": n.hash(3) % 100_000,
        }),
        "title.crew": (IMDB_TITLES, lambda n: {
            "tconst": key("tt", n), "directors": person(n),
            "writers": person(n + 1) + "," + person(n + 2),
        }),
        "title.principals": (45_000_000, lambda n: {
            "tconst": key("tt", n // 15), "ordering": n % 15 + 1, "nconst": person(n),
            "category": one_of(n, "actor", "actress", "producer"), "job": pl.lit("\\N"),
            "characters": pl.lit('["Someone"]'),
        }),
        "title.akas": (15_000_000, lambda n: {
            "titleId": key("tt", n // 5), "ordering": n % 5 + 1, "title": title(n + 7),
            "region": one_of(n, "US", "DE", "FR", "JP", "BR"), "types": pl.lit("imdbDisplay"),
        }),
        "name.basics": (15_000_000, lambda n: {
            "nconst": key("nm", n), "primaryName": pl.format("Person {}", n),
        }),
    }  # fmt: skip
    for name, (rows, columns) in tables.items():
        write(name, rows, columns)
    extended(given.release, work, work / "imdb.qpk")


def matches(given: argparse.Namespace, work: Path) -> None:
    """Histories name films by title and year alone, as Letterboxd's do."""
    extended(given.release, given.films, work / "more.qpk")
    lines = (given.tweets / "movies.dat").read_text().splitlines()
    tweeted = dict(line.split("::")[:2] for line in lines)
    lines = (given.tweets / "ratings.dat").read_text().splitlines()
    histories = {
        "MovieTweetings' ratings": [tweeted[line.split("::")[1]] for line in lines],
        "MovieTweetings' titles": list(tweeted.values()),
        "MovieLens 32M's titles": pl.read_csv(given.titles)["title"].to_list(),
    }
    histories["MovieTweetings' titles, with no years"] = [
        split_year(title)[0] for title in tweeted.values()
    ]
    matchers = [Matcher(read_release(it).catalogue) for it in (given.release, work / "more.qpk")]
    for name, history in histories.items():
        titles = sorted(set(history))
        references = [Reference(*split_year(title.strip())) for title in titles]
        before, after = (
            {title: match.row for title, match in zip(titles, it.match(references), strict=True)}
            for it in matchers
        )
        had, has = ([it for it in history if rows[it] is not None] for rows in (before, after))
        lost = sum(before[title] != after[title] for title in had)
        print(
            f"{name}: {len(had) / len(history):.1%} matched, then {len(has) / len(history):.1%}."
            f" {lost / len(had):.2%} of the matches were lost or moved."
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True)
    for part, names in {
        size: ("release", "films", "--large"),
        imdb: ("release",),
        matches: ("release", "films", "tweets", "titles"),
    }.items():
        command = parts.add_parser(part.__name__)
        command.set_defaults(part=part)
        for name in names:
            command.add_argument(name, type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        arguments.part(arguments, Path(folder))
