"""A library: the installed release together with the user's entries, kept in step with it."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from quietpick.client.entries import Entry, History, Kind, State, history_of
from quietpick.client.home import Home
from quietpick.client.library.store import Store, open_store
from quietpick.client.recommend.recommender import Recommender
from quietpick.shared.errors import ReleaseError, UserError
from quietpick.shared.release.file import Release, read_release

if TYPE_CHECKING:
    from quietpick.shared.titles.matching import Matcher


class Library:
    def __init__(self, release: Release, store: Store) -> None:
        self.release, self.store = release, store
        self.catalogue, self.scale = release.catalogue, release.model.scale
        self.recommender = Recommender(release)

    @cached_property
    def matcher(self) -> "Matcher":
        from quietpick.shared.titles.matching import Matcher

        return Matcher(self.catalogue)

    @contextmanager
    def in_step(self) -> Iterator[int]:
        """Open a transaction in which every item id belongs to our release.

        Yields how many waiting entries that gained. As each command does this, a sync that is
        killed or that overlaps another command cannot leave a rating with the wrong item.
        """
        with self.store.transaction():
            gained = 0
            if self.store.matched_against != self.release.digest:
                if old := self.store.entries():
                    from quietpick.client.library.settling import settle

                    changed = [
                        p for p in zip(old, settle(self.matcher, old), strict=True) if p[0] != p[1]
                    ]
                    self.store.save(new for _, new in changed)
                    gained = len(
                        {was.reference for was, new in changed if new.item_id and not was.item_id}
                    )
                self.store.matched_against = self.release.digest
            yield gained

    def history(self) -> History:
        with self.store.transaction(write=False):
            if self.store.matched_against == self.release.digest:
                return history_of(self.store.facts(), self.scale)
        with self.in_step():
            return history_of(self.store.facts(), self.scale)

    def record(self, kind: Kind, ratings: Mapping[int, float | None]) -> None:
        """Store the user's own word on some rows: a rating on the release's scale, or a mark."""
        anchors, now = self.matcher.anchors(ratings), int(time.time())
        with self.in_step():
            for row, rating in ratings.items():
                anchor = anchors[row]
                earlier = self.store.entries(kind=kind, item_id=anchor.item_id)
                self.store.delete(entry for entry in earlier if entry.batch is None)
                # What is said now wins, even over an export whose dates run ahead of our clock.
                at = max([now, *(entry.at or entry.stored for entry in earlier)])
                low, high = (None, None) if rating is None else (self.scale.low, self.scale.high)
                entry = Entry(kind, anchor, rating, low, high, at, "quietpick", State.CHOSEN)
                self.store.save([entry._replace(item_id=anchor.item_id, anchor=anchor, stored=now)])

    def erase(self, chosen: Callable[[Entry], bool]) -> None:
        with self.in_step():
            self.store.delete(filter(chosen, self.store.entries()))
        self.store.scrub()


def installed_release(home: Home) -> Release:
    if not home.release.exists():
        raise UserError("There is no release here yet. Get one with `quietpick sync SOURCE`.")
    try:
        return read_release(home.release, verify=False)
    except ReleaseError as error:
        raise ReleaseError(
            f"{error}\nYour ratings are safe. Run `quietpick sync` to repair it."
        ) from None


@contextmanager
def open_library(home: Home) -> Iterator[Library]:
    release = installed_release(home)
    with open_store(home.store) as store:
        yield Library(release, store)
