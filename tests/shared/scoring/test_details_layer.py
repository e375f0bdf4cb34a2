import pytest

from quietpick.shared.release.catalogue import Item
from quietpick.shared.scoring.details import in_common


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        ({"series": "Tides", "authors": ("A",)}, {"series": "The Tides"}, "same series"),
        ({"series": "Sea", "authors": ("Ann",)}, {"authors": ("Bo", "ANN")}, "same author"),
        (
            {"directors": ("A",), "cast": ("B",)},
            {"directors": ("A",), "cast": ("B",)},
            "same director",
        ),
        ({"cast": ("A", "B")}, {"cast": ("B", "C")}, "shares cast"),
        ({"genres": ("War", "Drama")}, {"genres": ("Drama", "War")}, "same genres"),
        ({"genres": ("War", "Drama")}, {"genres": ("Drama",)}, ""),
        ({"directors": ("A",)}, {"cast": ("A",)}, ""),
        ({}, {}, ""),
    ],
)
def test_the_most_telling_thing_in_common_is_named(one, other, words):
    assert in_common(Item("1", "One", **one), Item("2", "Two", **other)) == words


def test_a_series_is_found_in_titles():
    assert in_common(Item("1", "Ebb (Tides, #1)"), Item("2", "Flow (Tides #2)")) == "same series"
