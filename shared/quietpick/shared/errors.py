"""Failures that a user can put right.

A message names the cause and the next step, but no option or command: each front end adds those,
from the error's type and data.
"""

from collections.abc import Sequence


class UserError(Exception):
    """An expected failure, which the front ends show without a traceback."""


class ChoiceNeeded(UserError):
    """Only the user can settle this, by giving `choice`, which is named as the Python API has it.

    `values` are the answers that would fit, or examples of them.
    """

    def __init__(self, message: str, choice: str, values: Sequence[str] = ()) -> None:
        super().__init__(message, choice, values)
        self.choice, self.values = choice, tuple(values)

    def __str__(self) -> str:
        return str(self.args[0])


class SettingError(UserError):
    """A failure that other settings would put right, when there is more to say than one choice.

    `advice` is a sentence that names settings in braces, as in "Give a lower {epsilon}." A front
    end writes each one in its own way. Paths and other text of the user's go in `message`.
    """

    def __init__(self, message: str, advice: str) -> None:
        super().__init__(message, advice)
        self.advice = advice

    def __str__(self) -> str:
        return str(self.args[0])


class NoRelease(UserError):
    """The library has no release yet, or no source to get one from."""


class ReleaseError(UserError):
    """A release is damaged, invalid or too new."""


class NewerRelease(ReleaseError):
    """A release has a format, or a required part, that this quietpick does not know."""

    def __str__(self) -> str:
        return f"The release {self.args[0]}. Upgrade quietpick, then try again."
