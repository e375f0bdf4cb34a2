"""One use of a library: a release, and a connection to the entries that is kept in step with it."""

from collections.abc import Iterator
from contextlib import contextmanager

from quietpick.client.entries import Entry, State, history_of
from quietpick.client.library.installed import Installed
from quietpick.client.library.store import Store
from quietpick.client.results import Doubt, Row
from quietpick.shared.scoring.history import History

_DOUBTS = {
    State.AMBIGUOUS: Doubt.AMBIGUOUS,
    State.LIKELY: Doubt.LIKELY,
    State.REVIEW: Doubt.YEAR_OFF,
}


class Session:
    def __init__(self, installed: Installed, store: Store) -> None:
        self.installed, self.store = installed, store

    @contextmanager
    def in_step(self) -> Iterator[int]:
        """Open a transaction in which every item id belongs to our release.

        Yields how many waiting titles that gained. As every use does this, a sync that is killed,
        or that overlaps another use, cannot leave a rating with the wrong item.
        """
        store, digest = self.store, self.installed.release.digest
        with store.transaction():
            gained = set()
            if store.matched_against != digest:
                if old := list(store.entries()):
                    from quietpick.client.library.settling import settle

                    pairs = list(zip(old, settle(self.installed.matcher, old), strict=True))
                    store.save(new for was, new in pairs if new != was)
                    gained = {
                        was.reference
                        for was, new in pairs
                        if new.item_id and not was.item_id and not was.removed
                    }
                store.matched_against = digest
            yield len(gained)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The same, for a block that changes nothing: it writes only if the release is new."""
        with self.store.transaction(write=False):
            if self.store.matched_against == self.installed.release.digest:
                yield
                return
        with self.in_step():
            yield

    def history(self) -> History:
        with self.reading():
            return history_of(self.store.facts(), self.store.doubtful(), self.installed.scale)

    def row(self, entry: Entry) -> Row:
        """Describe an entry for the user."""
        own, rating = entry.reference, None
        if entry.rating is not None and entry.low is not None and entry.high is not None:
            rating = self.installed.scale.convert(entry.rating, entry.low, entry.high)
        state: str = _DOUBTS.get(entry.state) or entry.state.value
        if not entry.item_id and not entry.candidates and entry.state is not State.IGNORED:
            state = Doubt.MISSING  # whatever it was in an earlier release
        by = own.authors.partition("|")[0]
        return Row(
            entry.number,
            entry.item_id,
            own.title or str(own),
            own.year,
            state,
            by,
            entry.kind,
            rating,
        )
