"""Failures that a user can put right. Each message names the cause and the next step."""


class UserError(Exception):
    """An expected failure, which the commands print without a traceback."""


class ReleaseError(UserError):
    """A release is damaged, invalid or too new."""
