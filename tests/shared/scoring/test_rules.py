"""Series in order, and no one name filling a list."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietpick.shared.release.catalogue import Catalogue, Item
from quietpick.shared.scoring.rules import Rules
from quietpick.shared.titles.volumes import Volume, volume_of

BOOKS = {
    "3": "Flood (Tides, #3)",
    "1-3": "Box (The Tides #1-3)",
    "2.5": "Neap (Tides, #2.5)",
    "2": "Ebb (Tides, #2; Seas #9)",
    "0.5": "Before (Tides, #0.5)",
    "1": "Slack (tides, #1)",
    "4": "Dry (Tides, # 4)",
    "late": "Orphan (Lost, #2)",
    "alone": "Standalone",
}


def listed(items, had=(), n=99, barred=(), limited=True):
    """Return the list for someone whose order of scores is that of `items`."""
    catalogue = Catalogue.of(items)
    rows = np.array(
        [row for row, item in enumerate(items) if item.item_id not in (*had, *barred)], int
    )
    allowed = np.array([item.item_id not in barred for item in items])
    had = {catalogue.rows[key] for key in had}
    places = Rules(catalogue).arrange(lambda k: rows[:k], n, had, allowed, limited)
    return [items[place.row].item_id for place in places]


@pytest.mark.parametrize(
    ("item", "volume"),
    [
        (
            Item("", "A (Memory, Sorrow, and Thorn, #3; Part 2)"),
            ("Memory, Sorrow, and Thorn", 3, 3),
        ),
        (Item("", "A (Maus #1-2)"), ("Maus", 1, 2)),
        (Item("", "A", series="Alien", series_position="2"), ("Alien", 2, 2)),
        (Item("", "A", series="Alien"), ("Alien", None, None)),
    ],
)
def test_a_series_comes_from_the_title_or_the_catalogue(item, volume):
    assert volume_of(item.title, item.series, item.series_position) == Volume(*volume)
    assert volume_of("Riff #2 (Live)") is None


@pytest.mark.parametrize(
    ("had", "expected"),
    [
        ([], ["1", "alone"]),
        (["1"], ["2", "0.5", "alone"]),
        (["1", "2"], ["3", "2.5", "0.5", "alone"]),
        (["1", "2", "3"], ["2.5", "0.5", "4", "alone"]),
        (["1-3", "0.5", "2.5"], ["4", "alone"]),
        (["3"], ["1", "0.5", "alone"]),
    ],
)
def test_a_series_is_offered_from_the_first_volume_not_had(had, expected):
    assert listed([Item(*book) for book in BOOKS.items()], had) == expected


def test_a_filtered_first_volume_gives_way_to_neither_an_omnibus_nor_a_sequel():
    books = [Item(*book) for book in BOOKS.items()]
    assert listed(books, barred=["1"]) == ["alone"]
    assert listed([book for book in books if book.item_id != "1"]) == ["1-3", "alone"]


def test_two_authors_series_of_one_name_stay_apart():
    books = [Item(f"{who}{n}", f"X (Fall, #{n})", authors=(who,)) for who in "ab" for n in (2, 1)]
    assert listed(books, ["a1"]) == ["a2", "b1"]


@given(st.lists(st.sampled_from("aaaabbc"), max_size=30), st.integers(0, 40))
def test_no_name_has_over_three_places_in_any_ten(names, n):
    items = [Item(f"{name}{at}", "", directors=(name,)) for at, name in enumerate(names)]
    items += [Item(f"-{at}", "") for at in range(100)]
    whole = listed(items, n=200)
    assert sorted(whole) == sorted(item.item_id for item in items)
    assert listed(items, n=n) == whole[:n]
    for start in range(len(whole)):
        counts = Counter(key[0] for key in whole[start : start + 10] if key[0] != "-")
        assert max(counts.values(), default=0) <= 3
    assert listed(items, n=200, limited=False) == [item.item_id for item in items]


def test_a_list_is_full_even_if_one_name_is_all_that_is_left():
    assert listed([Item(key, "", authors=("a",)) for key in "vwxyz"]) == list("vwxyz")
