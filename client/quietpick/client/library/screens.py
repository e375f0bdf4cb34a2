"""What the page needs of a library beyond its public methods."""

from functools import cache

from quietpick.client.library.installed import Installed
from quietpick.client.library.library import Library
from quietpick.shared.scoring.history import History


def prepare(library: Library) -> None:
    """Build now what the first search, filter and rating would have to wait for."""
    library._installed.prepare()


class Snapshot(Library):
    """A library for one screen. It caches the release and the history when first read."""

    def __init__(self, library: Library) -> None:
        vars(self).update(vars(library))
        self._cached_release = cache(lambda: library._installed)
        self._cached_history = cache(lambda: Library._history(self))

    @property
    def _installed(self) -> Installed:
        return self._cached_release()

    def _history(self) -> tuple[Installed, History]:
        return self._cached_history()
