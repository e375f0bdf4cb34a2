"""The client's own failures. They carry data, from which each front end makes its own advice."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from quietpick.shared.errors import ChoiceNeeded, ReleaseError, UserError

if TYPE_CHECKING:
    from quietpick.client.results import Row
    from quietpick.shared.release.catalogue import Item


class DamagedRelease(ReleaseError):
    """The installed release cannot be read. A sync repairs it."""


class DamagedLibrary(UserError):
    """The file that holds the ratings cannot be read. `Library.set_aside` makes a new start."""


class WouldStopCounting(ChoiceNeeded):
    """Most ratings would not count under a new release. `library` is a name for one of its own."""

    def __init__(self, message: str, library: str = "other") -> None:
        super().__init__(message, "force")
        self.args, self.library = (message, library), library


class TitleError(UserError):
    """`text` names no one item. `candidates` are those that it may mean, best first."""

    def __init__(self, message: str, text: str, candidates: Sequence["Item"]) -> None:
        super().__init__(message, text, candidates)
        self.text, self.candidates = text, list(candidates)

    def __str__(self) -> str:
        return str(self.args[0])


class AmbiguousTitle(TitleError):
    """Several items fit the text equally."""


class UnknownTitle(TitleError):
    """No item surely fits the text. It `can_wait` for a later release if it is named fully."""

    def __init__(
        self, message: str, text: str, candidates: Sequence["Item"], can_wait: bool = False
    ) -> None:
        super().__init__(message, text, candidates)
        self.can_wait = can_wait


class UnknownId(UserError):
    """The release has no item with that id."""


class NothingStored(UserError):
    """The library holds nothing of what was named."""


class AmbiguousEntry(UserError):
    """The text fits several things that are stored, which are the `candidates`."""

    def __init__(self, text: str, candidates: Sequence["Row"]) -> None:
        super().__init__(text, candidates)
        self.text, self.candidates = text, list(candidates)

    def __str__(self) -> str:
        return f"{self.text!r} fits {len(self.candidates)} things that you have stored. Say which."


class TableQuestion(ChoiceNeeded):
    """A question about a table's columns, with its `header` and its first `rows` to show."""

    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
