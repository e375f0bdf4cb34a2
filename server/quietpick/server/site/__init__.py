"""Signing releases into a static site, and serving it."""
