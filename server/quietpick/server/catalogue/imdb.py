"""Reading IMDb's data sets, which are far larger than memory, a block at a time.

They are unquoted TSV with `\\N` for null. Only `title.basics` must be there.
"""

import gzip
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Item
from quietpick.shared.text import identifiers, tables

CREDIT = (
    "Information courtesy of IMDb (https://www.imdb.com). Used with permission, "
    "for personal and non-commercial use only: do not pass this release on."
)
MAX_TITLES = 100_000
"""So many of the films with most votes are read, besides those that the catalogue has."""

_COLUMNS = {
    "title.basics": (
        *("tconst", "titleType", "primaryTitle", "originalTitle"),
        *("isAdult", "startYear", "runtimeMinutes", "genres"),
    ),
    "title.ratings": ("tconst", "averageRating", "numVotes"),
    "title.crew": ("tconst", "directors", "writers"),
    "title.principals": ("tconst", "ordering", "nconst", "category"),
    "title.akas": ("titleId", "title", "region", "types"),
    "name.basics": ("nconst", "primaryName"),
}
_FILMS = ("movie", "tvMovie", "tvMiniSeries", "tvSpecial", "short", "video")
_ENGLISH = ("US", "GB", "XWW")  # the regions whose titles an export is likely to use
_PEOPLE = ("directors", "writers", "cast")
_BLOCK = 2**24


def folder_of(path: Path) -> Path | None:
    """Return the folder of IMDb's data sets that `path` is, or is one of."""
    folder = path if path.is_dir() else path.parent
    files = [file for name in _COLUMNS if (file := _file(folder, name))]
    return folder if (files if path.is_dir() else path in files) else None


def read_imdb(folder: Path, known: set[str]) -> tuple[list[Item], str]:
    """Return the films, and a line on what was read.

    A title that is there only because its number is `known` has no id of its own: it can enrich
    an item, but never be added, which would reveal a private catalogue.
    """
    if not _file(folder, "title.basics"):
        raise UserError(f"{folder} lacks title.basics.tsv.gz. Download it beside the others.")
    listed = [f"tt{number:0>7}" for number in known if number]
    ratings = _read(folder, "title.ratings", lambda block: block).with_columns(
        pl.col("averageRating").cast(pl.Float64, strict=False),
        pl.col("numVotes").cast(pl.UInt32, strict=False),
    )
    chosen = pl.col("tconst").is_in(_best_known(folder, ratings).implode())
    wanted = chosen | pl.col("tconst").is_in(listed)
    titles = _read(folder, "title.basics", lambda block: block.filter(wanted))
    if titles.is_empty():
        raise UserError(f"title.basics in {folder} lists no films. Download it again.")
    titles = titles.with_columns(chosen=chosen).join(ratings, "tconst", "left").sort("tconst")
    for part in (_aliases(folder, titles["tconst"]), *_people(folder, titles["tconst"])):
        titles = titles.join(part, "tconst", "left", maintain_order="left")
    read = ", ".join(name for name in _COLUMNS if _file(folder, name))
    missing = ", ".join(name for name in _COLUMNS if not _file(folder, name))
    source = f"{folder}: IMDb's {read}" + (f"; it lacks {missing}" if missing else "")
    return [_item(row) for row in titles.iter_rows(named=True)], source


def _best_known(folder: Path, ratings: pl.DataFrame) -> pl.Series:
    """Return the ids of the films with most votes. Of those with none, the newest come first."""
    film = pl.col("titleType").is_in(_FILMS) & (pl.col("isAdult") != "1")
    films = _read(
        folder, "title.basics", lambda block: block.filter(film).select("tconst", "startYear")
    )
    voted = films.join(ratings.select("tconst", "numVotes"), "tconst", "left")
    return voted.top_k(MAX_TITLES, by=["numVotes", "startYear", "tconst"])["tconst"]


def _aliases(folder: Path, keys: pl.Series) -> pl.DataFrame:
    shown = pl.col("region").is_in(_ENGLISH) & pl.col("types").str.contains("imdbDisplay")
    wanted = pl.col("titleId").is_in(keys.implode())
    rows = _read(folder, "title.akas", lambda block: block.filter(shown).filter(wanted))
    return rows.group_by(tconst="titleId").agg(aliases="title")


def _people(folder: Path, keys: pl.Series) -> list[pl.DataFrame]:
    """Return, for each of _PEOPLE, each title's names in their order of billing."""
    wanted = pl.col("tconst").is_in(keys.implode())
    acting = pl.col("category").is_in(["actor", "actress", "self"])
    crew = _read(folder, "title.crew", lambda block: block.filter(wanted))
    cast = _read(folder, "title.principals", lambda block: block.filter(wanted & acting))
    credits = [
        *(
            crew.select("tconst", nconst=pl.col(role).str.split(",")).explode("nconst")
            for role in ("directors", "writers")
        ),
        cast.sort(pl.col("ordering").cast(pl.Int32, strict=False)).select("tconst", "nconst"),
    ]
    credited = pl.col("nconst").is_in(pl.concat(credits)["nconst"].unique().implode())
    names = _read(folder, "name.basics", lambda block: block.filter(credited)).drop_nulls()
    return [
        rows.join(names, "nconst", maintain_order="left")
        .group_by("tconst")
        .agg(pl.col("primaryName").alias(role))
        for role, rows in zip(_PEOPLE, credits, strict=True)
    ]


def _item(row: dict[str, Any]) -> Item:
    title = row["primaryTitle"] or ""
    others = dict.fromkeys([row["originalTitle"], *(row["aliases"] or ())])
    directors, writers, cast = (tuple(dict.fromkeys(row[role] or ())) for role in _PEOPLE)
    runtime = tables.parse_number(row["runtimeMinutes"] or "") or 0
    return Item(
        item_id=row["tconst"] if row["chosen"] else "",
        title=title if row["chosen"] else "",
        year=identifiers.year(row["startYear"] or ""),
        aliases=tuple(other for other in others if other and other != title),
        genres=tuple(filter(None, (row["genres"] or "").split(","))),
        imdb=identifiers.number_id(row["tconst"] or ""),
        directors=directors,
        writers=writers,
        cast=cast,
        runtime=int(runtime) if 0 < runtime < 2**16 else None,
        votes=row["numVotes"],
        average_rating=row["averageRating"],
    )


def _file(folder: Path, name: str) -> Path | None:
    paths = (folder / f"{name}.tsv.gz", folder / f"{name}.tsv")
    return next((path for path in paths if path.is_file()), None)


def _read(folder: Path, name: str, keep: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """Return what `keep` leaves of each block of a data set. A missing one has no rows."""
    path, columns = _file(folder, name), list(_COLUMNS[name])
    kept = [keep(pl.DataFrame(schema=dict.fromkeys(columns, pl.String)))]
    if path is None:
        return kept[0]
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            header = file.readline(tables.MAX_CELL)
            if not set(columns) <= set(header.decode("utf-8-sig", "replace").split()):
                raise UserError(
                    f"{path} lacks IMDb's header, with {', '.join(columns)} between tabs. "
                    "Download it again, and leave it as it comes."
                )
            while block := file.read(_BLOCK):
                rows = pl.read_csv(
                    header + block + file.readline(tables.MAX_CELL),
                    columns=columns,
                    separator="\t",
                    quote_char=None,
                    null_values="\\N",
                    infer_schema=False,
                ).select(columns)
                # A filtered frame still holds its whole block's text, until it is copied.
                kept.append(pl.read_ipc(keep(rows).write_ipc(None).getvalue()))
    except (gzip.BadGzipFile, zlib.error, EOFError, pl.exceptions.PolarsError):
        raise UserError(f"{path} is damaged or cut short. Download it again.") from None
    return pl.concat(kept)
