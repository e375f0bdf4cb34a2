"""Groups of options that several commands share."""

import functools
import inspect
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from quietpick.server.options import Method, Reading, Similarity
from quietpick.server.pool import Pool, Report, local_pool
from quietpick.shared.dates import DateOrder
from quietpick.shared.errors import UserError
from quietpick.shared.model import Scale

Ratings = Annotated[
    Path, typer.Argument(help="A CSV, TSV, :: or Parquet file, or a folder or zip.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Keys = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="The folder of secrets; by default QUIETPICK_KEYS or your own."
    ),
]
Public = Annotated[
    bool, typer.Option("--public-data", help="The ratings are public: add no noise.")
]


def _option(panel: str, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False, **more)


def _column(role: str) -> Any:
    return _option("Reading", f"The {role} column's name or number.", metavar="NAME")


def reading(
    person_column: Annotated[
        str | None,
        _option(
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
    scale: Annotated[str, _option("Reading", "Such as 0.5-5; else it is inferred.")] = "",
    dates: Annotated[DateOrder | None, _option("Reading", "How to read 01/02/2025.")] = None,
) -> Reading:
    columns = (person_column, item_column, rating_column, rank_column, time_column)
    return Reading(*columns, Scale.parse(scale) if scale else None, dates)


def method(
    similarity: Annotated[
        str,
        _option(
            "Method",
            f"One of: {', '.join(s for s in Similarity if not s.between_people)}.",
            metavar="NAME",
        ),
    ] = "default",
    neighbours: Annotated[
        str | None, _option("Method", "How many to keep, or all.", metavar="K")
    ] = None,
    threshold: Annotated[float | None, _option("Method", "Drop weights under this.")] = None,
    negative: Annotated[bool, _option("Method", "Keep negative weights.", "--negative")] = False,
    shrinkage: Annotated[
        float | None, _option("Method", "Significance weighting; 0 is off.")
    ] = None,
    default_voting: Annotated[
        bool, _option("Method", "Fill gaps with means.", "--default-voting")
    ] = False,
    extremes: Annotated[
        bool, _option("Method", "Extreme ratings count more.", "--extremes")
    ] = False,
    inverse_frequency: Annotated[
        bool, _option("Method", "Light raters count more.", "--inverse-frequency")
    ] = False,
    components: Annotated[
        int | None, _option("Method", "How many PCA keeps.", min=1, max=1024)
    ] = None,
    penalty: Annotated[float | None, _option("Method", "The ridge's penalty.")] = None,
    head: Annotated[
        int | None, _option("Method", "Items that the ridge inverts exactly.", min=1)
    ] = None,
    min_raters: Annotated[
        int | None, _option("Method", "The floor for items and pairs.", min=1)
    ] = None,
) -> Method:
    given = {
        name: value for name, value in locals().items() if value is not None and value is not False
    }
    words = [
        name if value is True else f"{name}={value}"
        for name, value in given.items()
        if name != "similarity"
    ]
    return Method.parse("+".join([similarity, *words]))


class Machine(NamedTuple):
    threads: int | None
    memory: str

    def pool(self, report: Report) -> AbstractContextManager[Pool]:
        if not self.memory:
            return local_pool(self.threads, report)
        from quietpick.server.spilling import spilling_pool

        return spilling_pool(self.memory, self.threads, report)

    def check_unlimited(self) -> None:
        if self.threads or self.memory:
            raise UserError(
                "A cluster's workers have their own limits. Leave out --threads and --memory."
            )


def machine(
    threads: Annotated[
        int | None, _option("Machine", "By default, one for each core.", min=1, max=1024)
    ] = None,
    memory: Annotated[
        str, _option("Machine", "Such as 4G; the rest goes to disk.", metavar="SIZE")
    ] = "",
) -> Machine:
    if threads:  # these libraries size their pools when they are first imported
        os.environ |= dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
    return Machine(threads, memory)


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `reading`, `method` and `machine` with the options that make them."""
    signature = inspect.signature(command)
    makers: dict[str, Callable[..., Any]] = {
        "reading": reading,
        "method": method,
        "machine": machine,
    }
    groups = {name: inspect.signature(make).parameters for name, make in makers.items()}

    @functools.wraps(command)
    def run(**values: Any) -> None:
        made = {
            name: makers[name](**{key: values.pop(key) for key in groups[name]}) for name in groups
        }
        command(**values, **made)

    parameters = [p for name, p in signature.parameters.items() if name not in groups]
    parameters += [p for group in groups.values() for p in group.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    return run
