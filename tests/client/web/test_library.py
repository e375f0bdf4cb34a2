"""The parts of `Library` that only the page uses."""

from pathlib import Path

from quietpick.client import Library
from quietpick.client.entries import Kind


def keys(picks):
    return [pick.item_id for pick in picks]


def test_the_overview_repeats_no_title_and_agrees_with_the_longer_lists(fan):
    library = Library.open()
    library.shelve("watchlist", keys(library.recommend(3, page=30)))
    hidden = keys(library.recommend(1))
    library.shelve("hidden", hidden)
    it = library.overview(7, 4)
    lists = (it.for_you, it.alike, it.discoveries, it.new, it.watchlist)
    everything = [key for picks in lists for key in keys(picks)] + hidden
    assert [len(picks) for picks in lists] == [7, 4, 4, 4, 3]
    assert len(set(everything)) == len(everything)
    assert keys(it.for_you) == keys(library.recommend(7))
    assert it.loved.title == "Blade Runner"
    assert all(pick.year >= it.since for pick in it.new)
    longer = keys(library.recommend(30, novelty=it.novelty))
    assert [key for key in longer if key in keys(it.discoveries)] == keys(it.discoveries)


def test_browsing_sorts_filters_and_pages(small):
    library = Library.open()
    library.rate("C", 2)
    library.rate("B", 3)

    def found(n=9, **options):
        return "".join(keys(library.browse(Kind.RATED, n, **options).items))

    orders = [found(order=it) for it in ("latest", "highest", "lowest", "title", "year")]
    assert orders == ["BCA", "ABC", "CBA", "ABC", "BCA"]
    assert (found(text="brav"), found(genre="Drama"), found(2, page=2)) == ("B", "CA", "A")


def test_a_snapshot_holds_still_while_the_library_moves(small):
    library = Library.open()
    snapshot = library.snapshot()
    assert len(snapshot.ratings()) == 1
    library.rate("B", 3)
    assert [len(it.ratings()) for it in (snapshot, library.snapshot())] == [1, 2]


def test_an_uploaded_release_leaves_no_source_that_would_replace_it(small):
    library = Library.open()
    library.install("made.qpk", Path("made.qpk").read_bytes())
    assert library.status().source is None
    assert keys(library.ratings()) == ["A"]
