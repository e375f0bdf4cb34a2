"""The affinity layer: a ridge regression of each item on all the others."""
