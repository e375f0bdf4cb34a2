"""What must hold of a release's contents before they are trusted."""

import math
from dataclasses import asdict

import numpy as np

from quietpick.shared.release.about import About
from quietpick.shared.release.catalogue import Catalogue
from quietpick.shared.release.model import Knowledge, Layer, Model

MAX_CELL_BYTES = 2**16
MAX_NUMBER = 1e10
_SIGNED_SETTINGS = ("mean", "rare_bias")


class Invalid(Exception):
    """Says what is wrong with a file."""


def require(condition: object, cause: str) -> None:
    if not condition:
        raise Invalid(cause)


def check_about(about: About) -> None:
    origin = (about.built, about.method, about.protected, about.credit, about.personal)
    well_typed = list(map(type, origin)) == [int, str, bool, str, bool]
    require(well_typed and 0 <= about.built < 2**37, "its origin is invalid")
    if guarantee := about.guarantee:
        require(
            about.protected
            and all(0 < number <= MAX_NUMBER for number in (guarantee.epsilon, guarantee.mu))
            and 0 <= guarantee.threshold_delta < guarantee.delta < 1
            and isinstance(guarantee.measurement, str)
            and 0 < len(guarantee.measurement) <= 64,
            "its guarantee is invalid",
        )


def check_catalogue(catalogue: Catalogue) -> None:
    for name, column in catalogue.columns.items():
        ends = np.flatnonzero(column.data == 0)
        whole = len(ends) == len(catalogue) and ends[-1] == len(column.data) - 1
        require(whole, f"{name} does not have one entry for each item")
        require(np.diff(ends, prepend=0).max() <= MAX_CELL_BYTES, f"an entry of {name} is too long")
        column.data.tobytes().decode()
    for name, numbers in catalogue.numbers.items():
        require(np.isfinite(numbers).all(), f"an entry of {name} is not a usable number")
    require(len(catalogue.rows) == len(catalogue), "two items have the same id")


def check_model(model: Model) -> None:
    require(model.feedback in ("ratings", "rankings", "events"), "its feedback is unknown")
    settings = asdict(model.settings)
    numbers = [*asdict(model.scale).values(), *settings.values()]
    numbers += [number for layer in model.layers.values() for number in layer.settings.values()]
    require(all(math.fabs(n) <= MAX_NUMBER for n in numbers), "a setting is not a usable number")
    require(
        all(n >= 0 for name, n in settings.items() if name not in _SIGNED_SETTINGS),
        "a setting is negative",
    )
    require(model.scale.low < model.scale.high and model.scale.step > 0, "its scale is empty")
    for name, column in {"bias": model.bias, **model.columns}.items():
        require(
            (np.abs(column.astype(float)) <= MAX_NUMBER).all(), f"a {name} is not a usable number"
        )
    require(model.knowledge.max() <= max(Knowledge), "an item's knowledge is unknown")
    for layer in model.layers.values():
        _check_layer(layer)


def _check_layer(layer: Layer) -> None:
    starts, columns, items = layer.starts, layer.columns, len(layer.units)
    require(starts[0] == 0 and (starts[:-1] <= starts[1:]).all(), "its offsets are out of order")
    require(((layer.units >= 0) & (layer.units <= MAX_NUMBER)).all(), "a weight is not a number")
    require(columns.max(initial=0) < items, "a weight points to no item")
    owners = np.repeat(np.arange(items, dtype=columns.dtype), np.diff(starts))
    require((owners != columns).all(), "an item is its own neighbour")
    ascending = (columns[:-1] < columns[1:]) | (owners[:-1] != owners[1:])
    require(ascending.all(), "a row's neighbours are out of order")
