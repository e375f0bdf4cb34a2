"""Recommends from a release and private ratings, on the user's own device."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quietpick.client.recommend.filters import Filters
    from quietpick.client.recommend.recommender import Pick, Reason, Recommender
    from quietpick.shared.errors import UserError

__all__ = ["Filters", "Pick", "Reason", "Recommender", "UserError"]


def __getattr__(name: str) -> object:
    """Import the API on first use, so that the command can set numpy up before it loads."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("quietpick.client.recommend.recommender"), name)
