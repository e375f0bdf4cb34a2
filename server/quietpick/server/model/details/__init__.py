"""The details layer: weights that come from the catalogue."""
