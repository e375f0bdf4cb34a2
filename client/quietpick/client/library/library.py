"""`Library`: all that a person can do with a release and their own history.

Each method checks its input and hands the work to a module beside this one. Those that few
commands need are imported when they are first used, so that the others start at once.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Unpack

import numpy as np

from quietpick.client import results
from quietpick.client.entries import Kind
from quietpick.client.errors import NothingStored
from quietpick.client.home import Home
from quietpick.client.library import marking, picking, summaries
from quietpick.client.library.installed import Installed, current
from quietpick.client.library.session import Session
from quietpick.client.library.store import open_store
from quietpick.client.reading import File, Reading
from quietpick.client.recommend.filters import Facets
from quietpick.client.recommend.picks import Explanation, Options, Pick
from quietpick.client.recommend.request import check_count, id_list
from quietpick.client.source import load_source, without_password
from quietpick.shared.errors import ChoiceNeeded, UserError
from quietpick.shared.files import replacing
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.model import Scale
from quietpick.shared.scoring.history import History

Progress = Callable[[str, float], None]
"""Is told the name of a step, and the share of it that is done."""


def _ignore(*_: object) -> None:
    pass


class Library:
    """A folder that holds a release and one person's entries.

    It prints nothing and keeps no file open for writing. Any number of threads and processes may
    use one at once, and each call sees what the others have done, a sync included.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        self._last: Installed | None = None

    @classmethod
    def open(
        cls, folder: str | PathLike[str] | None = None, *, name: str | None = None
    ) -> "Library":
        """Open the library in `folder`, or else the user's own of that `name`."""
        if folder is not None and name is not None:
            raise UserError("Give a library's folder or its name, and not both.")
        return cls(Home.of(name) if folder is None else Home(Path(folder).expanduser().absolute()))

    @property
    def _installed(self) -> Installed:
        self._last = installed = current(self._home, self._last)
        return installed

    @contextmanager
    def _session(self) -> Iterator[Session]:
        installed = self._installed
        with open_store(self._home.store) as store:
            yield Session(installed, store)

    def _history(self) -> tuple[Installed, History]:
        with self._session() as session:
            return session.installed, session.history()

    # The release

    def sync(
        self,
        source: str | PathLike[str] | None = None,
        *,
        mirrors: Sequence[str] = (),
        new_publisher: bool = False,
        timeout: float = 20,
        progress: Progress = _ignore,
        show_request: Callable[[str], None] = _ignore,
    ) -> results.Synced:
        """Install the latest release of `source`, or of the remembered one.

        Only this method uses the network, and it opens the ratings only after that is over.
        """
        from quietpick.client import sync

        if isinstance(mirrors, str) or not (
            isinstance(timeout, int | float) and 0 < timeout <= 3600
        ):
            raise UserError("Give the mirrors as a list, and a timeout of up to 3,600 seconds.")
        request = sync.Request(
            None if source is None else str(source), mirrors, new_publisher, timeout
        )
        return self._synced(sync.sync(self._home, request, progress, show_request))

    def install(self, name: str, data: bytes) -> results.Synced:
        """Install the content of a .qpk file. The library then has no source to sync from."""
        from quietpick.client import sync

        return self._synced(sync.install_content(self._home, name, data))

    def _synced(self, new: bool) -> results.Synced:
        with self._session() as session, session.in_step() as gained:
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
        with self._session() as session:
            installed, mine = self._history()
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
        **reading: Unpack[Reading],
    ) -> results.ImportReport:
        """Add exports, wholly or not at all. `replace` removes rows that they no longer have.

        It may be a function, which is shown those rows, if there are any, and says whether to.
        """
        from quietpick.client.library import importing, merging

        with self._session() as session:
            progress("Reading", 0)
            exports = importing.read(files, reading)
            if callable(replace):  # asked between two transactions, so that others need not wait
                likely = any(it.complete for it in exports) and session.store.last_batch()
                gone = merging.merge(session, exports, False, True, progress).gone if likely else []
                replace = bool(gone and replace(gone))
            return merging.merge(session, exports, replace, dry_run, progress)

    def undo_import(self) -> results.Undone:
        """Take back the latest import that changed anything."""
        from quietpick.client.library import merging

        with self._session() as session:
            return merging.undo(session)

    def review(self, everything: bool = False) -> list[results.Question]:
        """List the stored titles that have no sure match, or with `everything` all of them."""
        from quietpick.client.library import review

        with self._session() as session:
            return review.questions(session, everything)

    def settle(self, number: int, item_id: str | None) -> results.Row:
        """Say which item a title of `review` means. None says that it is none of them."""
        from quietpick.client.library import review

        with self._session() as session:
            return review.settle(session, number, item_id)

    def read_guest(self, files: Iterable[File], **reading: Unpack[Reading]) -> results.Guest:
        """Read someone else's export, for `recommend`. Nothing of it is stored."""
        from quietpick.client.library import importing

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
        """Return the items that are "seen", on the "watchlist" or "hidden", oldest first."""
        installed, mine = self._history()
        return list(map(installed.item, mine.marked(marking.shelf_named(name))))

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
        part = slice(n * (page - 1), n * page)
        return browsing.listing(*self._history(), kind, text, genre, order, part)

    def shelve(self, name: str, item_ids: Iterable[str]) -> None:
        with self._session() as session:
            marking.shelve(session, marking.shelf_named(name), id_list(item_ids))

    def unshelve(self, name: str, item_ids: Iterable[str]) -> None:
        with self._session() as session:
            marking.unshelve(session, marking.shelf_named(name), id_list(item_ids))

    def marks(self, item_ids: Iterable[str]) -> list[results.Marks]:
        """Return what the user has said of each item."""
        _, it = self._history()
        return [
            results.Marks(
                it.ratings.get(key), key in it.seen, key in it.watchlist, key in it.hidden
            )
            for key in id_list(item_ids)
        ]

    def save(self, item_id: str) -> results.Saved:
        """Return an item's entries as they are now, so that a change to them can be undone."""
        with self._session() as session:
            return marking.save(session, item_id)

    def restore(self, saved: results.Saved) -> None:
        with self._session() as session:
            marking.restore(session, saved)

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
        self, item_ids: Iterable[str], *, formula: str = "baseline"
    ) -> list[results.Prediction]:
        return picking.predict(*self._history(), item_ids, formula)

    def explain(self, item_id: str, **options: Unpack[Options]) -> Explanation:
        """Return the terms behind an item's predicted rating and its place in the list."""
        return picking.explain(*self._history(), item_id, options)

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

    def export_text(self, format: str = "json") -> Iterator[str]:
        """Yield a backup as "json" or "csv", or a "letterboxd" file. This needs no release."""
        from quietpick.client.formats.writers import WRITERS

        if format not in list(WRITERS):
            raise UserError(f"An export's format is one of: {', '.join(WRITERS)}.")
        if not self._home.store.exists():
            raise NothingStored("This library is empty, so there is nothing to export.")
        with open_store(self._home.store) as store:
            return WRITERS[format](store.entries(removed=None))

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
