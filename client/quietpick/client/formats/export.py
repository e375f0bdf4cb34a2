"""What goes into reading a file, and what comes out."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from quietpick.client.entries import Entry, Kind
from quietpick.shared.release.model import Scale


class Upload(NamedTuple):
    """A file that is not on disk."""

    name: str
    data: bytes


class Table(NamedTuple):
    """`header` is as the file spells it. Each row has its number, and a cell for each column.

    A table that is not `whole` is one page of a longer list. `notes` are for the report.
    """

    name: str
    header: Sequence[str]
    rows: Iterable[tuple[int, list[str]]]
    unit: str = "line"
    whole: bool = True
    notes: Sequence[str] = ()


class Export(NamedTuple):
    """One file as it was read. Its entries are not yet matched.

    `columns` has each role's column as the file spells it, and `passed_over` the other columns.
    `scale` is None if nobody stated one, or if the rows state several. `complete` holds the kinds
    of which this file, with any others of the same `source`, is the account's whole list.

    The first file of a zip or folder lists the unread ones in `files_passed_over`. `notes` are
    sentences for the report, such as how many rows were passed over and why. `rating_dates` is
    false where a rated row's date is some other day than that of its rating. `profiles` are the
    people whose rows the file holds. `places` names each entry's place in it, for errors.
    `origin` is the file, zip or folder that the user named.
    """

    name: str
    format: str
    columns: Mapping[str, str]
    passed_over: Sequence[str]
    scale: Scale | None
    entries: list[Entry]
    complete: frozenset[Kind] = frozenset()
    source: str = ""
    files_passed_over: Sequence[str] = ()
    notes: Sequence[str] = ()
    rating_dates: bool = True
    profiles: Sequence[str] = ()
    places: Sequence[str] = ()
    origin: str = ""

    @property
    def needs_scale(self) -> bool:
        """Whether some ratings have no `low` and `high` yet. `with_scale` gives them those."""
        return any(entry.rating is not None and entry.high is None for entry in self.entries)
