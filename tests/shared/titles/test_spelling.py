"""Titles and names as catalogues and people write them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietpick.shared.titles import names, spelling
from quietpick.shared.titles.people import share_a_person


@pytest.mark.parametrize(
    ("listed", "shown"),
    [
        ("Matrix, The", "The Matrix"),
        ("Avventura, L' (Adventure, The)", "L'Avventura"),
        ("Good, the Bad and the Ugly, The", "The Good, the Bad and the Ugly"),
        ("(500) Days of Summer", "(500) Days of Summer"),
        ("I, Robot", "I, Robot"),
        ("Die, Mommie, Die", "Die, Mommie, Die"),
    ],
)
def test_titles_are_shown_as_people_write_them(listed, shown):
    assert spelling.split_aliases(listed)[0] == shown


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("The Grande Marée & Ash", "grande maree and ash!", True),
        ("Tide: Part II", "Tide 2", True),
        ("Tide, Volume I", "Tide: Vol. 1", True),
        ("The Seventh Wave", "7th Wave", True),
        ("Sand (Sand Cycle, #1)", "Sand", True),
        ("Nine", "9", False),
        ("Tide I", "Tide II", False),
    ],
)
def test_keys(first, second, same):
    assert (len(set(names.keys([first, second]))) == 1) is same


@given(st.lists(st.text(st.sampled_from("a T\0(#)é½&") | st.just("x"), max_size=9), max_size=5))
def test_a_key_does_not_depend_on_its_neighbours(titles):
    assert names.keys(titles) == [names.keys([title])[0] for title in titles]


@pytest.mark.parametrize(
    ("name", "same"),
    [("I.K. Moss", True), ("Moss, Ida", True), ("Moss", True), ("Ole Moss", False), ("", False)],
)
def test_people(name, same):
    assert share_a_person(["Ren Oda", "Ida K. Moss Jr."], [name]) is same
