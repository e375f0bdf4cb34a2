"""Groups of options that several commands share."""

import functools
import inspect
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from quietpick.server.cli.panels import option
from quietpick.server.cli.protection import ScheduledPrivacy
from quietpick.server.cli.reading_options import reading
from quietpick.server.execution.pool import Pool, Report, local_pool
from quietpick.server.model.classic.similarities import SIMILARITIES
from quietpick.server.model.method import Method
from quietpick.server.privacy.settings import Privacy
from quietpick.server.site.schedule import RELEASES_A_YEAR, epsilon_for_every
from quietpick.shared.errors import UserError

RatingsArgument = Annotated[
    Path, typer.Argument(help="A CSV, TSV, :: or Parquet file, or a folder or zip.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(min=0, help="Another seed chooses other people.")]
_PUBLISHABLE = [name for name, kind in SIMILARITIES.items() if not kind.between_people]


def method(
    similarity: Annotated[
        str,
        option(
            "Method",
            f"One of: {', '.join(_PUBLISHABLE)}.",
            metavar="NAME",
        ),
    ] = "default",
    neighbours: Annotated[
        str | None, option("Method", "How many to keep, or all.", metavar="K")
    ] = None,
    threshold: Annotated[float | None, option("Method", "Drop weights under this.")] = None,
    negative: Annotated[bool, option("Method", "Keep negative weights.", "--negative")] = False,
    shrinkage: Annotated[
        float | None, option("Method", "Significance weighting; 0 is off.")
    ] = None,
    default_voting: Annotated[
        bool, option("Method", "Fill gaps with means.", "--default-voting")
    ] = False,
    extremes: Annotated[
        bool, option("Method", "Extreme ratings count more.", "--extremes")
    ] = False,
    inverse_frequency: Annotated[
        bool, option("Method", "Light raters count more.", "--inverse-frequency")
    ] = False,
    components: Annotated[
        int | None, option("Method", "How many PCA keeps.", min=1, max=1024)
    ] = None,
    penalty: Annotated[float | None, option("Method", "The ridge's penalty.")] = None,
    head: Annotated[
        int | None, option("Method", "Items that the ridge inverts exactly.", min=1)
    ] = None,
    min_raters: Annotated[
        int | None, option("Method", "The floor for items and pairs.", min=1)
    ] = None,
) -> Method:
    switches = {
        "negative": negative,
        "default_voting": default_voting,
        "extremes": extremes,
        "inverse_frequency": inverse_frequency,
    }
    settings = {
        "neighbours": neighbours,
        "threshold": threshold,
        "shrinkage": shrinkage,
        "components": components,
        "penalty": penalty,
        "head": head,
        "min_raters": min_raters,
    }
    words = [name for name, is_on in switches.items() if is_on]
    words += [f"{name}={value}" for name, value in settings.items() if value is not None]
    return Method.parse("+".join([similarity, *words]))


BY_DEFAULT = Privacy()
"""This very object stands for no option about privacy."""


def privacy(
    public_data: Annotated[
        bool, option("Privacy", "The ratings are public: add no noise.", "--public-data")
    ] = False,
    epsilon: Annotated[
        float | None,
        option(
            "Privacy", f"Lower hides people better; by default {Privacy.epsilon:g}.", metavar="E"
        ),
    ] = None,
    public_catalogue: Annotated[
        bool,
        option("Privacy", "The catalogue does not depend on the ratings.", "--public-catalogue"),
    ] = False,
    every: Annotated[
        str | None,
        option(
            "Privacy",
            "Choose the epsilon for a release every week, month or quarter.",
            metavar="PERIOD",
        ),
    ] = None,
) -> Privacy | None:
    if every is not None:
        if every not in RELEASES_A_YEAR:
            raise UserError(f"--every takes one of {', '.join(RELEASES_A_YEAR)}.")
        if public_data or epsilon is not None:
            raise UserError(
                "--every chooses an epsilon, so it goes with neither --epsilon nor --public-data. "
                "Leave one out."
            )
        return ScheduledPrivacy(epsilon_for_every(every), public_catalogue, every)
    if public_data and epsilon is not None:
        raise UserError("--public-data adds no noise, so it has no --epsilon. Leave one out.")
    if public_data:
        return None
    if epsilon is None and not public_catalogue:
        return BY_DEFAULT
    return Privacy(Privacy.epsilon if epsilon is None else epsilon, public_catalogue)


class Machine(NamedTuple):
    threads: int | None
    memory: str

    def pool(self, report: Report) -> AbstractContextManager[Pool]:
        if not self.memory:
            return local_pool(self.threads, report)
        from quietpick.server.execution.spilling import spilling_pool

        return spilling_pool(self.memory, self.threads, report)

    def check_unlimited(self) -> None:
        if self.threads or self.memory:
            raise UserError(
                "A cluster's workers have their own limits. Leave out --threads and --memory."
            )


def machine(
    threads: Annotated[
        int | None, option("Machine", "By default, one for each core.", min=1, max=1024)
    ] = None,
    memory: Annotated[
        str, option("Machine", "Such as 4G; the rest goes to disk.", metavar="SIZE")
    ] = "",
) -> Machine:
    if threads:  # these libraries size their pools when they are first imported
        os.environ |= dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
    return Machine(threads, memory)


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each argument that is named after a maker with the options that make it."""
    signature = inspect.signature(command)
    makers: dict[str, Callable[..., Any]] = {
        "reading": reading,
        "method": method,
        "machine": machine,
        "privacy": privacy,
    }
    groups = {
        name: inspect.signature(make).parameters
        for name, make in makers.items()
        if name in signature.parameters
    }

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
