"""Recommends from a release and private ratings, on the user's own device."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quietpick.client.errors import (
        AmbiguousEntry,
        AmbiguousTitle,
        DamagedLibrary,
        DamagedRelease,
        NothingStored,
        UnknownId,
        UnknownTitle,
    )
    from quietpick.client.library.library import Library
    from quietpick.client.recommend.filters import Filters
    from quietpick.client.recommend.picks import (
        Contribution,
        Explanation,
        Options,
        Pick,
        Reason,
        Replay,
        Term,
    )
    from quietpick.client.recommend.recommender import Recommender
    from quietpick.shared.errors import ChoiceNeeded, NoRelease, UserError
    from quietpick.shared.release.catalogue import Item
    from quietpick.shared.scoring.prediction import Formula
    from quietpick.shared.scoring.profile import Order

__all__ = [
    "AmbiguousEntry",
    "AmbiguousTitle",
    "ChoiceNeeded",
    "Contribution",
    "DamagedLibrary",
    "DamagedRelease",
    "Explanation",
    "Filters",
    "Formula",
    "Item",
    "Library",
    "NoRelease",
    "NothingStored",
    "Options",
    "Order",
    "Pick",
    "Reason",
    "Recommender",
    "Replay",
    "Term",
    "UnknownId",
    "UnknownTitle",
    "UserError",
]

_MODULES = (
    "client.errors",
    "shared.errors",
    "client.recommend.picks",
    "client.recommend.recommender",
    "client.library.library",
)


def __getattr__(name: str) -> object:
    """Import the API on first use, so that the command can set numpy up before it loads."""
    for module in _MODULES if name in __all__ else ():
        if found := getattr(import_module(f"quietpick.{module}"), name, None):
            return found
    raise AttributeError(name)
