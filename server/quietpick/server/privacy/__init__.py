"""Hiding the people whose ratings make a release."""
