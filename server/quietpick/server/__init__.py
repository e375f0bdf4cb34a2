"""Turns a ratings corpus into a release, and publishes it."""
