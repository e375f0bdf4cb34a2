"""Fitting baselines and weights to a corpus."""
