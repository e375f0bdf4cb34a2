"""One use of a library: a release, and a connection to the entries that are matched to it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from quietpick.client.entries import Change, Entry, State, history_of
from quietpick.client.library.installed import Installed
from quietpick.client.library.store import Store
from quietpick.client.results import Doubt, Row
from quietpick.shared.scoring.history import History

if TYPE_CHECKING:
    from quietpick.client.library.rematching import Rematcher


class Session:
    """`changes` collects what is done by hand, so that each can be undone."""

    def __init__(self, installed: Installed, store: Store) -> None:
        self.installed, self.store = installed, store
        self.changes: list[Change] = []

    @cached_property
    def rematcher(self) -> "Rematcher":
        from quietpick.client.library.rematching import Rematcher

        return Rematcher(self.installed.matcher)

    @contextmanager
    def rematched_transaction(self) -> Iterator[int]:
        """Open a transaction in which every item id belongs to our release.

        Yields how many waiting titles that matched. As every use does this, a sync that is killed,
        or that overlaps another use, cannot leave a rating with the wrong item.
        """
        store, digest = self.store, self.installed.release.digest
        with store.transaction():
            gained = 0
            if store.matched_against != digest:
                gained = self.rematch()
                store.matched_against = digest
            yield gained

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Do the same for a block that changes nothing. This writes only if the release is new."""
        with self.store.transaction(write=False):
            if self.store.matched_against == self.installed.release.digest:
                yield
                return
        with self.rematched_transaction():
            yield

    def rematch(self) -> int:
        """Match every entry anew, and return how many waiting titles gained an item."""
        current = self.store.current()
        numbers = {entry.number for entry in current}
        if self.store.count() > len(current):
            self._rematch([entry for entry in self.store.entries() if entry.number not in numbers])
        pairs = self._rematch(current)
        return len({old.reference for old, new in pairs if new.item_id and not old.item_id})

    def rematch_around(self, changed: Iterable[Entry], current: list[Entry] | None = None) -> None:
        """Match anew the entries that the coming or going of `changed` ones may affect.

        A caller that has the `current` entries at hand saves reading them again.
        """
        from quietpick.client.library.rematching import related

        self._rematch(related(self.store.current() if current is None else current, changed))

    def _rematch(self, entries: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
        pairs = list(zip(entries, self.rematcher.rematch(entries), strict=True)) if entries else []
        self.store.save(new for old, new in pairs if new != old)
        return pairs

    def change(self, before: Sequence[Entry], after: Iterable[Entry]) -> list[Entry]:
        """Put entries in the place of others, as one change. Return them with their numbers."""
        self.store.delete(before)
        written = list(map(self.store.add, after))
        self.changes.append(Change(before, written, self.store.erasures))
        return written

    def history(self) -> History:
        store, scale = self.store, self.installed.scale
        with self.reading():
            return history_of(store.facts(), store.doubtful(), store.unmatched(), scale)

    def row(self, entry: Entry) -> Row:
        """Describe an entry for the user."""
        own = entry.reference
        return Row(
            entry.number,
            entry.item_id,
            own.title or str(own),
            own.year,
            _standing(entry),
            own.authors.partition("|")[0],
            entry.kind,
            entry.rating_on(self.installed.scale),
            entry.at,
        )


def now() -> float:
    """Return the time to the microsecond, as a backup writes it."""
    return round(time.time(), 6)


def _standing(entry: Entry) -> str:
    if entry.item_id:
        return Doubt.YEAR_OFF if entry.state is State.REVIEW else entry.state.value
    if entry.candidates:
        return Doubt.AMBIGUOUS if entry.state is State.AMBIGUOUS else Doubt.LIKELY
    return entry.state.value if entry.state is State.IGNORED else Doubt.MISSING
