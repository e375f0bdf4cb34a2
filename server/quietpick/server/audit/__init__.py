"""Measuring what a release reveals about the people who contributed to it."""
