"""What an operator can say about how a corpus is read."""

from dataclasses import dataclass

from quietpick.shared.release.model import Scale
from quietpick.shared.text.dates import DateOrder


@dataclass(frozen=True)
class Reading:
    """Columns by name or by number from 1, where the usual names do not find them."""

    person: str | None = None
    item: str | None = None
    rating: str | None = None
    rank: str | None = None
    time: str | None = None
    scale: Scale | None = None
    dates: DateOrder | None = None
