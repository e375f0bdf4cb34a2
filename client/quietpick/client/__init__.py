"""Recommends from a release and private ratings, on the user's own device."""

from quietpick.client.filters import Filters
from quietpick.client.recommender import Pick, Reason, Recommender
from quietpick.shared.errors import UserError

__all__ = ["Filters", "Pick", "Reason", "Recommender", "UserError"]
