"""The options that say how a corpus is read."""

from pathlib import Path
from typing import Annotated, Any

import typer

from quietpick.server.cli.panels import option
from quietpick.server.corpus import datasets
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Scale
from quietpick.shared.text.dates import DateOrder

OptionalRatings = Annotated[
    Path | None,
    typer.Argument(help="A CSV, TSV, ::, JSON Lines or Parquet file, or a folder or zip."),
]
DatasetName = Annotated[
    str,
    typer.Option(
        "--dataset",
        metavar="NAME",
        help=f"Download a public corpus, in place of RATINGS: {', '.join(datasets.DATASETS)}.",
    ),
]


def credit_for(ratings: Path | None, dataset: str, credit: str) -> str:
    """Check that exactly one corpus is named, and put a dataset's terms before the given credit."""
    if (ratings is None) == (not dataset):
        raise UserError(
            "Name one corpus: either a ratings file, folder or zip, or --dataset with one of "
            f"{', '.join(datasets.DATASETS)}."
        )
    return f"{datasets.find(dataset).credit} {credit}".strip() if dataset else credit


def _column(role: str) -> Any:
    return option("Reading", f"The {role} column's name or number.", metavar="NAME")


def reading(
    person_column: Annotated[
        str | None,
        option(
            "Reading",
            "The person column's name or number.",
            "--person-column",
            "--user-column",
            metavar="NAME",
        ),
    ] = None,
    item_column: Annotated[str | None, _column("item")] = None,
    rating_column: Annotated[str | None, _column("rating")] = None,
    rank_column: Annotated[str | None, _column("rank")] = None,
    time_column: Annotated[str | None, _column("time")] = None,
    scale: Annotated[str, option("Reading", "Such as 0.5-5; else it is inferred.")] = "",
    dates: Annotated[DateOrder | None, option("Reading", "How to read 01/02/2025.")] = None,
    unrated: Annotated[
        str | None,
        option("Reading", "The rating that means seen but not rated, such as -1.", metavar="VALUE"),
    ] = None,
    encoding: Annotated[
        str | None, option("Reading", "Such as cp1252, if the text is not UTF-8.", metavar="NAME")
    ] = None,
    catalogue_id_column: Annotated[
        str | None, option("Reading", "The catalogue's column of item ids.", metavar="NAME")
    ] = None,
) -> CorpusOptions:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise UserError(
            f"{encoding!r} is not an encoding. Give --encoding a name such as cp1252 or shift_jis."
        ) from None
    columns = (person_column, item_column, rating_column, rank_column, time_column)
    return CorpusOptions(
        *columns,
        Scale.parse(scale) if scale else None,
        dates,
        unrated,
        encoding,
        catalogue_id_column,
    )
