"""The installed release, with what is built on it and can be shared between threads."""

import time
from functools import cached_property
from typing import TYPE_CHECKING

from quietpick.client.errors import DamagedRelease
from quietpick.client.home import Home
from quietpick.client.recommend.filters import Facets, holds_books
from quietpick.client.recommend.recommender import Recommender
from quietpick.client.results import ReleaseFacts
from quietpick.shared.errors import NewerRelease, NoRelease, ReleaseError
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import Release, read_release

if TYPE_CHECKING:
    from quietpick.shared.titles.matching import Matcher

_OLD_DAYS = 365


class Installed:
    """`stamp` tells the file that was read from one that a later sync puts in its place."""

    def __init__(self, release: Release, stamp: object = None) -> None:
        self.release, self.stamp = release, stamp
        self.catalogue, self.scale = release.catalogue, release.model.scale
        self.recommender = Recommender(release)
        self._prepared = False

    @cached_property
    def matcher(self) -> "Matcher":
        from quietpick.shared.titles.matching import Matcher

        return Matcher(self.catalogue)

    @cached_property
    def facets(self) -> Facets:
        return Facets.of(self.catalogue)

    def prepare(self) -> None:
        if not self._prepared:
            self._prepared = True
            _ = self.matcher.names.keys, self.matcher.names.containing("x")
            _ = self.facets

    def item(self, item_id: str) -> Item:
        return self.catalogue.item(self.recommender.row(item_id))

    def facts(self) -> ReleaseFacts:
        about, predicts = self.release.about, self.release.model.feedback == "ratings"
        age = max(int(time.time() - about.built) // 86400, 0)
        items, books = len(self.catalogue), holds_books(self.catalogue)
        return ReleaseFacts(about, items, self.scale, predicts, age, age > _OLD_DAYS, books)


def current(home: Home, earlier: Installed | None) -> Installed:
    """Return the release that is installed now, which is `earlier` unless a sync replaced it."""
    try:
        facts = home.release.stat()
        stamp = (facts.st_ino, facts.st_size, facts.st_mtime_ns)
        if earlier and earlier.stamp == stamp:
            return earlier
        return Installed(read_release(home.release, verify=False), stamp)
    except FileNotFoundError:
        raise NoRelease("There is no release here yet.") from None
    except NewerRelease:
        raise
    except ReleaseError as error:
        raise DamagedRelease(f"{error} Your ratings are safe.") from None
