"""What an operator can say about how a corpus is read."""

from dataclasses import dataclass

from quietpick.shared.release.model import Scale
from quietpick.shared.text.dates import DateOrder
from quietpick.shared.text.tables import parse_number


@dataclass(frozen=True)
class CorpusOptions:
    """Columns by name or by number from 1, where the usual names do not find them."""

    person: str | None = None
    item: str | None = None
    rating: str | None = None
    rank: str | None = None
    time: str | None = None
    scale: Scale | None = None
    dates: DateOrder | None = None
    unrated: str | None = None
    """The rating that means seen, but not rated."""
    encoding: str | None = None
    catalogue_id: str | None = None
    """The catalogue's column of the ids that the corpus uses."""

    # Reading itself sets these. The last two are what a first reading finds out, for a second.
    protected: bool = False
    """The ratings are private: guess no columns, and let no row change how another is read."""
    counters: bool = False
    refuse_ambiguous: bool = False

    def marks_unrated(self, text: str) -> bool:
        if self.unrated is None:
            return False
        if (number := parse_number(self.unrated)) is not None:
            return parse_number(text) == number
        return text.casefold() == self.unrated.strip().casefold()
