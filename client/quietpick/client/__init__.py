"""Recommends from a release and private ratings, on the user's own device."""
