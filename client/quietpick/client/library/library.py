"""`Library`: all that a person can do with a release and their own history.

Each method checks its input and hands the work to a module beside this one. Those that few
commands need are imported when they are first used, so that the others start at once.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from quietpick.client import results
from quietpick.client.entries import Change, Kind, shelf_named
from quietpick.client.errors import DamagedLibrary, NothingStored
from quietpick.client.home import Home
from quietpick.client.library import marking, picking, summaries
from quietpick.client.library.installed import Installed, current
from quietpick.client.library.session import Session
from quietpick.client.library.store import open_store
from quietpick.client.platform import NATIVE, Platform
from quietpick.client.reading import File
from quietpick.client.recommend.filters import Facets
from quietpick.client.recommend.picks import Explanation, Options, Pick, Replay
from quietpick.client.recommend.request import check_count, id_list
from quietpick.client.source import load_source, without_password
from quietpick.shared.errors import ChoiceNeeded, UserError
from quietpick.shared.files import replacing, typed_path
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import Release
from quietpick.shared.release.model import Scale
from quietpick.shared.scoring.history import History

if TYPE_CHECKING:
    from quietpick.client.sync import Installer

Progress = Callable[[str, float], None]
"""Is told the name of a step, and the share of it that is done."""


def _ignore(*_: object) -> None:
    pass


class Library:
    """A folder that holds a release and one person's entries.

    It prints nothing and keeps no file open for writing. Any number of threads and processes may
    use one at once, and each call sees what the others have done, a sync included.
    """

    def __init__(self, home: Home, platform: Platform = NATIVE) -> None:
        self._home, self._platform = home, platform
        self._last: Installed | None = None

    @classmethod
    def open(
        cls,
        folder: str | PathLike[str] | None = None,
        *,
        name: str | None = None,
        platform: Platform = NATIVE,
    ) -> "Library":
        """Open the library in `folder`, or else the user's own of that `name`."""
        if folder is not None and name is not None:
            raise UserError("Give a library's folder or its name, and not both.")
        return cls(Home.of(name) if folder is None else Home(typed_path(folder)), platform)

    @property
    def _installed(self) -> Installed:
        self._last = installed = current(self._home, self._last)
        return installed

    @contextmanager
    def _session(self, reading: bool = False) -> Iterator[Session]:
        installed = self._installed
        with open_store(self._home.store, reading) as store:
            session = Session(installed, store)
            yield session
        self._record(session.changes)

    def _record(self, changes: list[Change]) -> None:
        """Take note of changes by hand. The page keeps them, to offer an undo."""

    def _history(self) -> tuple[Installed, History]:
        with self._session(reading=True) as session:
            return session.installed, session.history()

    # The release

    def sync(
        self,
        source: str | PathLike[str] | None = None,
        *,
        mirrors: Sequence[str] = (),
        new_publisher: bool = False,
        force: bool = False,
        timeout: float = 20,
        progress: Progress = _ignore,
        show_request: Callable[[str], None] = _ignore,
    ) -> results.Synced:
        """Install the latest release of `source`, or of the remembered one.

        Only this method uses the network, and it opens the ratings only after that is over.
        Without `force`, it refuses a release under which most ratings would stop counting.
        """
        from quietpick.client import sync

        if isinstance(mirrors, str) or not (
            isinstance(timeout, int | float) and 0 < timeout <= 3600
        ):
            raise UserError("Give the mirrors as a list, and a timeout of up to 3,600 seconds.")
        request = sync.SyncRequest(None if source is None else str(source), mirrors, new_publisher)
        connect = partial(self._platform.transport, timeout, show_request)
        return self._switch(partial(sync.sync, request=request, connect=connect), force, progress)

    def install(self, name: str, data: bytes, *, force: bool = False) -> results.Synced:
        """Install the content of a .qpk file. The library then has no source to sync from."""
        from quietpick.client import sync

        return self._switch(partial(sync.install_content, name=name, data=data), force, _ignore)

    def _switch(
        self, fetch: "Callable[[Installer], bool]", force: bool, progress: Progress
    ) -> results.Synced:
        from quietpick.client.library.switching import check_switch
        from quietpick.client.sync import Installer

        def approve(release: Release) -> None:
            progress("Checking", 1)
            check_switch(self._home, release, force)

        self._home.create()
        with self._platform.lock(self._home.lock):
            new = fetch(Installer(self._home, progress, approve))
        with self._session() as session, session.rematched_transaction() as gained:
            return results.Synced(new, session.installed.facts(), gained, session.store.waiting())

    def status(self) -> results.Status:
        """Say what the library holds. This works before there is a release."""
        home, source = self._home, load_source(self._home)
        place, *mirrors = map(without_password, (source.place, *source.mirrors))
        status = results.Status(
            home.folder.name,
            home.neighbours(),
            home.folder,
            place or None,
            mirrors,
            None,
            {},
            0,
            {},
        )
        if not home.release.exists():
            return status
        with self._session(reading=True) as session:
            installed, mine = session.installed, session.history()
            return status._replace(
                release=installed.facts(),
                counts={kind: len(mine.marked(kind)) for kind in Kind},
                waiting=session.store.waiting(),
                histogram=summaries.histogram(mine.ratings.values(), installed.scale),
            )

    @property
    def name(self) -> str:
        return self._home.folder.name

    @property
    def release(self) -> results.ReleaseFacts:
        return self._installed.facts()

    @property
    def rating_steps(self) -> list[float]:
        """The ratings to offer as buttons, lowest first."""
        return summaries.steps(self.scale)

    @property
    def scale(self) -> Scale:
        return self._installed.scale

    def facets(self) -> Facets:
        """Say what the picks can be filtered by."""
        return self._installed.facets

    # Items

    def item(self, item_id: str) -> Item:
        return self._installed.item(item_id)

    def find(self, text: str) -> Item:
        """Return the one item so called, or raise `AmbiguousTitle` or `UnknownTitle`."""
        from quietpick.client.library import lookup

        return lookup.find(self._installed, text)

    def search(self, text: str, n: int = 20) -> list[Item]:
        """Return items by words of a title or an author, or else by a near spelling."""
        from quietpick.client.library import lookup

        check_count(n, "The number of results")
        return lookup.search(self._installed, text, n)

    def series(self, item_id: str) -> list[Item]:
        """Return the volumes of an item's series, in order, or nothing if it has none."""
        installed = self._installed
        rows = installed.recommender.rules.series.volumes(installed.recommender.row(item_id))
        return list(map(installed.catalogue.item, rows))

    # Imports

    def import_files(
        self,
        files: Iterable[File],
        *,
        replace: bool | Callable[[list[results.Row]], bool] = False,
        dry_run: bool = False,
        progress: Progress = _ignore,
        **reading: Any,
    ) -> results.ImportReport:
        """Add exports, wholly or not at all. `replace` removes rows that they no longer have.

        It may be a function, which is shown those rows, if there are any, and says whether to.
        """
        from quietpick.client.library.imports import importing, merging

        with self._session() as session:
            progress("Reading", 0)
            exports = importing.read(files, reading)
            if callable(replace):  # asked between two transactions, so that others need not wait
                may_lack = any(export.complete for export in exports) and session.store.count()
                trial = merging.merge(session, exports, False, True, progress) if may_lack else None
                replace = bool(trial and trial.gone and replace(trial.gone))
            return merging.merge(session, exports, replace, dry_run, progress)

    def undo_import(self, *, dry_run: bool = False) -> results.Undone:
        """Take back the latest import that changed anything."""
        from quietpick.client.library import undoing

        with self._session() as session:
            return undoing.turn_import(session, True, dry_run)

    def redo_import(self, *, dry_run: bool = False) -> results.Undone:
        """Bring back the import that was last undone, if nothing has been imported since."""
        from quietpick.client.library import undoing

        with self._session() as session:
            return undoing.turn_import(session, False, dry_run)

    def review(self, everything: bool = False) -> list[results.Question]:
        """List the stored titles that have no sure match, or with `everything` all of them."""
        from quietpick.client.library import review

        with self._session(reading=True) as session:
            return review.questions(session, everything)

    def settle(self, number: int, item_id: str | None) -> results.Row:
        """Say which item a title of `review` means. None says that it is none of those offered."""
        return self.settle_many({number: item_id})[0]

    def settle_many(self, answers: Mapping[int, str | None]) -> list[results.Row]:
        """Do as `settle` does for several numbers, wholly or not at all."""
        from quietpick.client.library import review

        with self._session() as session:
            return review.settle(session, answers)

    def read_guest(self, files: Iterable[File], **reading: Any) -> results.Guest:
        """Read someone else's export, for `recommend`. Nothing of it is stored."""
        from quietpick.client.library.imports import importing

        return importing.guest(self._installed, importing.read(files, reading))

    # Ratings and shelves

    def rate(self, item_id: str, rating: float) -> results.Rating:
        """Rate an item, on the release's scale."""
        with self._session() as session:
            return marking.rate(session, [item_id], [rating])[0]

    def rate_unlisted(self, title: str, rating: float) -> results.Rating:
        """Rate a title that the catalogue lacks, given with a year or an author. It then waits."""
        with self._session() as session:
            return marking.rate_unlisted(session, title, rating)

    def unrate(self, item_ids: Iterable[str]) -> None:
        """Clear ratings. An item that was also marked as seen stays so."""
        with self._session() as session:
            marking.withdraw(session, Kind.RATED, id_list(item_ids))

    def rank(self, item_ids: Iterable[str]) -> list[results.Rating]:
        """Turn an order of preference, best first, into ratings spread over the whole scale."""
        ids = [self.item(key).item_id for key in id_list(item_ids)]
        if len(ids) < 2 or len(set(ids)) < len(ids):
            raise UserError("Name at least two items, each once, best first.")
        with self._session() as session:
            ratings = session.installed.scale.for_rank(np.arange(1.0, len(ids) + 1), len(ids))
            return marking.rate(session, ids, ratings.round(6).tolist())

    def ratings(self) -> list[results.Rating]:
        """Return the ratings that count, newest first."""
        return summaries.ratings(*self._history())

    def taste(self) -> results.Taste:
        """Sum up the ratings by decade and genre, beside the crowd's."""
        return summaries.taste(*self._history())

    def shelf(self, name: str) -> list[Item]:
        """Return the items that are "seen", on the "watchlist", "hidden" or "available"."""
        installed, mine = self._history()
        return list(map(installed.item, mine.marked(shelf_named(name))))

    def browse(
        self,
        kind: Kind,
        n: int = 50,
        *,
        page: int = 1,
        text: str = "",
        genre: str = "",
        order: str = "latest",
    ) -> results.Listing:
        """Return a page of the user's items, in `order`: latest, highest, lowest, title or year."""
        from quietpick.client.library import browsing

        check_count(n, "The number of items")
        check_count(page, "A page", 1)
        query = browsing.ListingQuery(Kind(kind), n, page, order, text, genre)
        with self._session(reading=True) as session:
            return browsing.listing(session, session.history(), query)

    def shelve(self, name: str, item_ids: Iterable[str]) -> None:
        with self._session() as session:
            marking.shelve(session, shelf_named(name), id_list(item_ids))

    def unshelve(self, name: str, item_ids: Iterable[str]) -> None:
        with self._session() as session:
            marking.withdraw(session, shelf_named(name), id_list(item_ids))

    def marks(self, item_ids: Iterable[str]) -> list[results.Marks]:
        """Return what the user has said of each item."""
        _, mine = self._history()
        shelves = (mine.seen, mine.watchlist, mine.hidden, mine.available)
        return [
            results.Marks(mine.ratings.get(key), *(key in shelf for shelf in shelves))
            for key in id_list(item_ids)
        ]

    def save(self, item_id: str) -> results.Saved:
        """Return an item's entries as they are now, so that one change to them can be undone."""
        from quietpick.client.library import undoing

        with self._session(reading=True) as session:
            return undoing.save(session, item_id)

    def restore(self, saved: results.Saved) -> None:
        """Undo the change that followed `save`. If there has been another since, that stands."""
        from quietpick.client.library import undoing

        with self._session() as session:
            undoing.restore(session, saved)

    def next_question(self, skipped: Iterable[str] = ()) -> Item | None:
        """Choose an item for the quiz. `skipped` are those that the user did not know."""
        return picking.next_question(*self._history(), skipped)

    def answer_question(self, item_id: str, stars: int) -> results.Rating:
        """Rate an item from 1 to 5, whatever the release's scale."""
        return self.rate(item_id, self.scale.convert(marking.checked(stars, Scale(1, 5)), 1, 5))

    # Picks

    def recommend(
        self,
        n: int = 10,
        *,
        from_watchlist: bool = False,
        available: bool = False,
        not_on_watchlist: bool = False,
        guests: Sequence[results.Guest] = (),
        me: bool = True,
        **options: Unpack[Options],
    ) -> list[Pick]:
        """Return picks for the user and any `guests`, or without `me` for the guests alone."""
        installed, history = self._history()
        options = picking.from_shelves(
            history, options, from_watchlist, available, not_on_watchlist
        )
        return picking.recommend(installed, history, n, guests, me, options)

    def overview(self, first: int = 10, each: int = 5) -> results.Overview:
        """Return the `first` picks, and so many of `each` other sort, for a home screen."""
        from quietpick.client.library import browsing

        return browsing.overview(*self._history(), first, each)

    def similar(
        self,
        item_ids: Iterable[str],
        n: int = 10,
        *,
        unseen: bool = False,
        **options: Unpack[Options],
    ) -> list[Pick]:
        """Return items like these. With `unseen`, leave out what the user has had or hidden."""
        installed, history = self._history() if unseen else (self._installed, History({}))
        return picking.similar(installed, history, item_ids, n, options)

    def predict(
        self, item_ids: Iterable[str], *, formula: str = "baseline", now: float | None = None
    ) -> list[results.Prediction]:
        return picking.predict(*self._history(), item_ids, formula, now)

    def explain(self, item_id: str, **options: Unpack[Options]) -> Explanation:
        """Return the terms behind an item's predicted rating and its place in the list."""
        return picking.explain(*self._history(), item_id, options)

    def check(self) -> Replay:
        """Replay the user's dated history, to see how well the picks would have foretold it."""
        return picking.check(*self._history())

    # Leaving

    def forget(
        self,
        item_ids: Iterable[str] = (),
        *,
        titles: Iterable[str] = (),
        numbers: Iterable[int] = (),
    ) -> list[results.Row]:
        """Erase all that is stored about items, named by id, by title or by their review number."""
        from quietpick.client.library import forgetting

        with self._session() as session:
            return forgetting.forget(session, id_list(item_ids), id_list(titles), numbers)

    def forget_all(self) -> None:
        """Erase every rating, mark and imported row. The release stays."""
        if self._home.store.exists():
            with open_store(self._home.store) as store:
                store.erase_all()
        self._home.erase_damaged_stores()

    def set_aside(self) -> Path:
        """Rename a damaged ratings file, so that a backup can be imported. Return its new path."""
        try:
            with open_store(self._home.store) as store:
                store.check()
        except DamagedLibrary:
            return self._home.set_aside_store()
        raise UserError("This library is not damaged, so nothing was set aside.")

    def rename(self, name: str) -> "Library":
        """Give the library another name, and return it under that name."""
        return Library(self._home.renamed(name), self._platform)

    def delete(self) -> None:
        """Erase the library, with its release and its source."""
        with suppress(DamagedLibrary):
            self.forget_all()
        self._home.delete()

    def export_text(self, format: str = "json") -> Iterator[str]:
        """Yield a backup as "json" or "csv", or a "letterboxd" file. This needs no release."""
        from quietpick.client.formats.writers import WRITERS

        if format not in list(WRITERS):
            raise UserError(f"An export's format is one of: {', '.join(WRITERS)}.")
        if not self._home.store.exists():
            raise NothingStored("This library is empty, so there is nothing to export.")
        with open_store(self._home.store, reading=True) as store:
            return WRITERS[format](store.current())

    def export(
        self, path: str | PathLike[str], format: str | None = None, *, force: bool = False
    ) -> None:
        """Write a private file, by default in the format that its name suggests."""
        path = Path(path)
        pieces = self.export_text(format or ("csv" if path.suffix.lower() == ".csv" else "json"))
        if path.exists() and not (force and path.is_file()):
            raise ChoiceNeeded(
                f"{path} exists. Choose another name, or say to replace it.", "force"
            )
        with replacing(path, 0o600) as file:
            file.writelines(piece.encode() for piece in pieces)
