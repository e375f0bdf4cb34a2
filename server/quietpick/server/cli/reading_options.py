"""The options that say how a corpus is read."""

from typing import Annotated, Any

from quietpick.server.cli.panels import option
from quietpick.server.corpus.reading import Reading
from quietpick.shared.release.model import Scale
from quietpick.shared.text.dates import DateOrder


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
) -> Reading:
    columns = (person_column, item_column, rating_column, rank_column, time_column)
    return Reading(*columns, Scale.parse(scale) if scale else None, dates, unrated)
