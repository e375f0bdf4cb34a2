"""What a `Library` returns. Picks and explanations are beside the `Recommender`."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from quietpick.client.entries import Entry, Kind
from quietpick.client.recommend.picks import Pick
from quietpick.shared.release.about import About
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.model import Scale
from quietpick.shared.scoring.history import History


class Rating(NamedTuple):
    """A rating on the release's scale. `item_id` is None while the catalogue lacks the title."""

    item_id: str | None
    title: str
    year: int | None
    rating: float
    at: float | None


class Prediction(NamedTuple):
    item_id: str
    title: str
    year: int | None
    predicted: float


class Marks(NamedTuple):
    """All that the user has said of one item."""

    rating: float | None
    seen: bool
    watchlist: bool
    hidden: bool
    available: bool


class Saved(NamedTuple):
    """One item's entries at some moment, which `Library.restore` brings back."""

    item_id: str
    entries: list[Entry]
    release: str
    erasures: int


class Doubt(StrEnum):
    """Why an imported title needs a look, the most pressing first."""

    AMBIGUOUS = "ambiguous"
    LIKELY = "likely"
    YEAR_OFF = "year off by one"
    MISSING = "not in catalogue"


class Row(NamedTuple):
    """A stored title, as its source named it. `number` is None until it is stored.

    `state` is a `Doubt`, or "matched", "chosen" or "ignored". `rating` is on the release's scale.
    """

    number: int | None
    item_id: str | None
    title: str
    year: int | None
    state: str
    by: str
    kind: Kind
    rating: float | None
    at: float | None


class Question(NamedTuple):
    """A row to review, and the items that it may mean, best first.

    `may_be_series` says that its service does not tell a film from a series of the same title.
    """

    row: Row
    candidates: list[Item]
    may_be_series: bool


class FileReport(NamedTuple):
    """How one file was read. A scale is `assumed` if neither the file nor the user stated it."""

    name: str
    format: str
    rows: int
    columns: Mapping[str, str]
    passed_over: Sequence[str]
    scale: Scale | None
    assumed: bool
    files_passed_over: Sequence[str]
    notes: Sequence[str]


class RatingChange(NamedTuple):
    item_id: str
    title: str
    year: int | None
    old: float
    new: float


class ImportReport(NamedTuple):
    """What an import did, or with `dry_run` would do.

    `added` counts the rows that were new, `gained` the items that each kind gained and `changed`
    the ratings that changed. `gone` are stored rows that a later export of the same account no
    longer has; they stay unless `replaced`.

    `new` and `changes` list what `gained` and `changed` count. `left` are the titles that leave a
    shelf in any case, such as those on the watchlist that have since been seen. `other_medium` is
    "book" for an export of books in a library of films, and "film" for the reverse.
    """

    files: list[FileReport]
    rows: int
    titles: int
    added: int
    matched: list[Row]
    doubts: dict[Doubt, list[Row]]
    gained: dict[Kind, int]
    changed: int
    gone: list[Row]
    new: list[Row]
    changes: list[RatingChange]
    left: list[Row]
    other_medium: str
    replaced: bool = False
    dry_run: bool = False


class Undone(NamedTuple):
    """What undoing or redoing an import does: how many rows it removes, and how many it restores.

    The import is known by the `name` of its files and its time. `titles` are those removed.
    """

    removed: int
    restored: int
    name: str
    at: float | None
    titles: list[Row]


class Guest(NamedTuple):
    """Someone else's history, in memory alone, and how many of their titles had no sure match."""

    history: History
    unmatched: int


class ReleaseFacts(NamedTuple):
    """`old` says that the publisher should have a newer one by now."""

    about: About
    items: int
    scale: Scale
    predicts: bool
    age_days: int
    old: bool
    books: bool


class Synced(NamedTuple):
    """`gained` counts the waiting titles that the release matched."""

    new: bool
    release: ReleaseFacts
    gained: int
    waiting: int


class Status(NamedTuple):
    """`libraries` names those beside this one, and this one. Addresses hold no password."""

    library: str
    libraries: list[str]
    folder: Path
    source: str | None
    mirrors: list[str]
    release: ReleaseFacts | None
    counts: dict[Kind, int]
    waiting: int
    histogram: dict[str, int]


class RatingGroup(NamedTuple):
    """The user's ratings of one decade, genre or person: their number and their mean, `mine`.

    `crowd` is other people's mean for those of the titles that enough of them rated, if any.
    """

    name: str
    ratings: int
    mine: float
    crowd: float | None


class Disagreement(NamedTuple):
    rating: Rating
    crowd: float


class Taste(NamedTuple):
    """A summary of the user's ratings.

    `makers` (authors or directors) and `actors` are favourites, best first, and so is
    `favourite_genres`. `generosity` is how far the user rates above the crowd on average. `above`
    are likes that the crowd rates lower, and `below` are no likes, which the crowd rates higher.
    """

    ratings: int
    mean: float
    histogram: dict[str, int]
    decades: list[RatingGroup]
    genres: list[RatingGroup]
    favourite_genres: list[RatingGroup]
    makers: list[RatingGroup]
    actors: list[RatingGroup]
    generosity: float | None
    above: list[Disagreement]
    below: list[Disagreement]


class Overview(NamedTuple):
    """Several short lists of picks. No title is in two of them.

    Those `alike` go with an item that the user `loved`. The `discoveries` are little known, and
    the `new` ones came out in the year `since` or later.
    """

    for_you: list[Pick]
    available: list[Pick]
    watchlist: list[Pick]
    loved: Item | None
    alike: list[Pick]
    this_week: list[Pick]
    discoveries: list[Pick]
    since: int | None
    new: list[Pick]


class Listing(NamedTuple):
    """A page of the user's titles, each with its time. One that waits for a match is a `Row`.

    `total` counts those on all `pages`, and `counts` all that each kind holds.
    """

    titles: list[tuple[Item | Row, float | None]]
    total: int
    pages: int
    counts: dict[Kind, int]

    @property
    def items(self) -> list[Item]:
        return [title for title, _ in self.titles if isinstance(title, Item)]
