"""What describes a service's export."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from quietpick.client.entries import Kind
from quietpick.client.formats.services import quirks
from quietpick.shared.release.model import Scale
from quietpick.shared.text.dates import DateOrder

RATINGS = frozenset({Kind.RATED})
EVERYTHING = frozenset({Kind.RATED, Kind.SEEN, Kind.WATCHLIST})
STARS, HALF_STARS, TEN = Scale(1, 5), Scale(0.5, 5), Scale(1, 10)


class Service(NamedTuple):
    """How to recognise and read one kind of file.

    Columns are named as the service spells them, divided by commas.
    """

    source: str
    """Stored with each row. It tells which rows a later export speaks of."""
    name: str
    marks: tuple[str, ...]
    """A table is this service's if it has all the columns of any one mark."""
    columns: Mapping[str, str]
    """Each role's columns. In each row, the first of them that is filled counts."""
    medium: str = ""
    """What its titles and ids name, unless a row's `type` says."""
    scale: Scale | None = None
    own_scales: bool = False
    """Whether members may rate on a scale of their own in place of `scale`."""
    zero_is_unrated: bool = False
    unrated: Kind | None = None
    """What a row is that has no rating and no status. If None, the file's name must say."""
    own_shelves: bool = False
    """Whether members may invent statuses, which then mean `unrated`."""
    complete: frozenset[Kind] = frozenset()
    """The kinds of which any such file has the account's whole list."""
    complete_if_named: bool = False
    """Whether a file that is named for a list, as watchlist.csv is, has the whole of it."""
    rating_dates: bool = True
    """Whether a rated row's date is that of its rating."""
    is_collection: bool = False
    """Whether it lists what is owned, so that a row with no rating and no status is no history."""
    hand_made: bool = False
    """Whether people write it themselves, and so can mend a row that cannot be read."""
    always_utf8: bool = False
    """Whether bytes that are not UTF-8 are strays, and no sign of another encoding."""
    date_order: DateOrder | None = None
    file_name: re.Pattern[str] | None = None
    """Part of the mark, where the columns alone say too little."""
    quirk: Callable[[quirks.Cells], None] | None = None


def roles(**columns: str) -> dict[str, str]:
    return columns
