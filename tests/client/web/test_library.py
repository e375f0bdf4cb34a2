"""The parts of `Library` that only the page uses."""

import os
from pathlib import Path

from quietpick.client import Filters, Library
from quietpick.client.entries import Kind
from quietpick.client.library.screens import PageLibrary


def keys(picks):
    return [pick.item_id for pick in picks]


def test_the_overview_repeats_no_title_and_agrees_with_the_longer_lists(fan):
    library = Library.open()
    library.shelve("watchlist", keys(library.recommend(3, page=30)))
    library.shelve("available", keys(library.recommend(2, page=80)))
    hidden = keys(library.recommend(1))
    library.shelve("hidden", hidden)
    overview = library.overview(7, 4)
    lists = [picks for picks in overview if isinstance(picks, list)]
    everything = [key for picks in lists for key in keys(picks)] + hidden
    assert [len(overview.available), len(overview.watchlist), len(overview.this_week)] == [2, 3, 4]
    assert len(set(everything)) == len(everything)
    assert keys(overview.for_you) == keys(library.recommend(7))
    assert overview.loved.title == "Blade Runner"
    assert all(pick.year >= overview.since for pick in overview.new)
    less_known = keys(library.recommend(30, filters=Filters(well_known=False)))
    assert len(set(less_known) & set(keys(overview.discoveries))) == 4


def test_browsing_sorts_filters_and_pages(small):
    library = Library.open()
    library.rate("C", 2)
    library.rate("B", 3)

    def found(n=9, **options):
        return "".join(keys(library.browse(Kind.RATED, n, **options).items))

    orders = [found(order=order) for order in ("latest", "highest", "lowest", "title", "year")]
    assert orders == ["BCA", "ABC", "CBA", "ABC", "BCA"]
    assert (found(text="brav"), found(genre="Drama"), found(2, page=2)) == ("B", "CA", "A")


def test_a_snapshot_holds_still_while_the_library_moves(small):
    library = Library.open()
    snapshot = PageLibrary(library, snapshot=True)
    assert len(snapshot.ratings()) == 1
    library.rate("B", 3)
    assert [len(one.ratings()) for one in (snapshot, library)] == [1, 2]


def test_a_history_is_reused_only_until_its_file_changes(small, home):
    library = Library.open()
    os.utime(home / "default/ratings.db", (0, 0))
    first, second = (PageLibrary(library, snapshot=True)._history()[1] for _ in range(2))
    assert first is second
    Library.open().rate("A", 1)
    assert PageLibrary(library, snapshot=True).marks(["A"])[0].rating == 1


def test_an_uploaded_release_leaves_no_source_that_would_replace_it(small):
    library = Library.open()
    library.install("made.qpk", Path("made.qpk").read_bytes())
    assert library.status().source is None
    assert keys(library.ratings()) == ["A"]
