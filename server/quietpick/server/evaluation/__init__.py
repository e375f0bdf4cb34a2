"""Measuring a release: its accuracy, and what it reveals."""
