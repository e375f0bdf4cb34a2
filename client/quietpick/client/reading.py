"""How a caller names the files to read, and settles what they leave open."""

from collections.abc import Mapping
from os import PathLike
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from quietpick.client.entries import Kind, shelf_named
from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Scale

if TYPE_CHECKING:
    from quietpick.shared.text.dates import DateOrder

File = str | PathLike[str] | tuple[str, bytes]
"""The path of a file, zip or folder, or a file's name and content."""

Reading = dict[str, Any]
"""The fields of `Choices` as keywords, whose values may still be text."""


class Choices(NamedTuple):
    """What the user said of the things that a file may leave open.

    `unrated` is what a row without a rating means. `profile` picks one person's rows. `columns`
    gives a role its column, or none if the name is empty. `statuses` gives a status word its
    meaning.
    """

    scale: Scale | None = None
    dates: "DateOrder | None" = None
    unrated: Kind | None = None
    profile: str | None = None
    columns: Mapping[str, str] = MappingProxyType({})
    statuses: Mapping[str, Kind] = MappingProxyType({})

    @classmethod
    def of(cls, reading: Reading) -> "Choices":
        """Check a caller's keywords, and parse those that are text."""
        from quietpick.shared.text.dates import DateOrder

        given: Any = cls(**reading)
        if given.dates and given.dates not in list(DateOrder):
            raise UserError(f"The order of a date is {' or '.join(DateOrder)}.")
        is_parsed = isinstance(given.scale, Scale) or not given.scale
        return cls(
            (given.scale or None) if is_parsed else Scale.parse(str(given.scale)),
            DateOrder(given.dates) if given.dates else None,
            shelf_named(given.unrated) if given.unrated else None,
            given.profile,
            given.columns,
            {word: shelf_named(name) for word, name in given.statuses.items()},
        )
