"""What the page needs of a library beyond its public methods."""

import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

from quietpick.client.entries import Change, Kind, State
from quietpick.client.library import browsing, undoing
from quietpick.client.library.browsing import ListingQuery, holding_words
from quietpick.client.library.installed import Installed
from quietpick.client.library.library import Library
from quietpick.client.library.store import Import
from quietpick.client.results import Listing
from quietpick.shared.scoring.history import History

__all__ = [
    "ListingQuery",
    "PageLibrary",
    "holding_words",
    "libraries_beside",
    "prepare",
    "share_release",
]

_IN_DOUBT = (State.AMBIGUOUS, State.LIKELY, State.REVIEW)
_CLOCK_TICK = 2
"""The coarsest file systems keep times to this many seconds."""
_HISTORIES = WeakKeyDictionary[Library, tuple[object, Installed, History]]()


def prepare(library: Library) -> None:
    """Build now what the first search, filter and rating would have to wait for."""
    library._installed.prepare()


def libraries_beside(library: Library) -> list[str]:
    return library._home.neighbours()


def share_release(owner: Library, library: Library) -> None:
    """Make a library use whichever release `owner` has, through a symbolic link."""
    if not library._home.release.is_symlink():
        library._home.create()
        library._home.release.symlink_to(owner._home.release)


def _settled_stamp(path: Path) -> object:
    """Return what any later write will change, or None if the file is too fresh to be sure."""
    try:
        facts = path.stat()
    except OSError:
        return None
    settled = time.time() - facts.st_mtime > _CLOCK_TICK
    return (facts.st_ino, facts.st_size, facts.st_mtime_ns) if settled else None


class PageLibrary(Library):
    """A library for one request of the page. `changes` collects what is done by hand through it.

    A `snapshot` caches the release and the history when first read, and is only for showing them.
    """

    def __init__(self, library: Library, snapshot: bool) -> None:
        super().__init__(library._home, library._platform)
        self._shared, self._snapshot = library, snapshot
        self.changes: list[Change] = []

    @cached_property
    def _first_release(self) -> Installed:
        return self._shared._installed

    @cached_property
    def _first_history(self) -> tuple[Installed, History]:
        """Reuse an earlier request's history if neither of the library's files has changed."""
        installed, stamp = self._installed, _settled_stamp(self._home.store)
        earlier = _HISTORIES.pop(self._shared, None)
        if earlier and stamp and earlier[:2] == (stamp, installed):
            history = earlier[2]
        else:
            _, history = super()._history()
        _HISTORIES[self._shared] = (stamp, installed, history)
        return installed, history

    @property
    def _installed(self) -> Installed:
        return self._first_release if self._snapshot else self._shared._installed

    def _history(self) -> tuple[Installed, History]:
        return self._first_history if self._snapshot else super()._history()

    def _record(self, changes: list[Change]) -> None:
        self.changes += changes

    def undo(self, changes: Sequence[Change]) -> None:
        with self._session() as session:
            for change in reversed(changes):
                undoing.undo(session, change)

    @property
    def release_digest(self) -> str:
        return self._installed.release.digest

    def libraries(self) -> list[str]:
        """Name this library and those beside it. This works even if its files are damaged."""
        return sorted({*libraries_beside(self), self.name})

    def count(self, kind: Kind) -> int:
        return len(self._history()[1].marked(kind))

    def count_likes(self) -> int:
        """Count the ratings that are no dislike."""
        installed, history = self._history()
        dislike = installed.scale.dislike
        return sum(rating > dislike for rating in history.ratings.values())

    def count_doubts(self) -> int:
        """Count the stored titles for which `review` has something to offer."""
        with self._session(reading=True) as session, session.reading():
            entries = (
                entry
                for state in _IN_DOUBT
                for entry in session.store.current(state=state, withdrawn=False)
            )
            return len({entry.reference for entry in entries if entry.candidates or entry.item_id})

    def latest_import(self) -> Import | None:
        """Name the import that `undo_import` would take back."""
        with self._session(reading=True) as session:
            return next(reversed(session.store.imports(undone=False)), None)

    def rated_at(self, item_id: str) -> float | None:
        return self._history()[1].rated_at.get(item_id)

    def ratings_if_settled(self, answers: Sequence[tuple[int, str]]) -> list[float | None]:
        """For each title's number and item id, return the rating that would then count."""
        with self._session(reading=True) as session:
            return browsing.ratings_if_settled(session, answers)

    def listing(self, query: ListingQuery) -> Listing:
        with self._session(reading=True) as session:
            return browsing.listing(session, self._history()[1], query)
