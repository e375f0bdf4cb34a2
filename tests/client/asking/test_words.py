"""Finding titles by words: `search`, and what `--about` counts as a fit."""

import pytest

from quietpick.client import Library, UserError
from quietpick.client.recommend.about import relevance_of
from quietpick.shared.release.catalogue import Item
from tests.support import install, made_release

ITEMS = [
    Item("potter", "Harry Potter and the Goblet of Fire", cast=("Bill Oda", "Ann Murray")),
    Item("harper", "Harper", directors=("Pedro Almodóvar",), genres=("Slasher",)),
    Item("spider", "Spider-Man", cast=("Bill Murray",), description="Two spies plan a heist."),
    Item("loop", "Loop", keywords=("time travel",), description="Spying on time travellers."),
    Item("trip", "Trip", description="A time travel comedy, and a slow-burn romance."),
    Item("tour", "Tour", description="For a time they travel by spyglass.", votes=9),
    Item("tour-2", "Tour Again", description="A space opera.", votes=90_000),
    Item("tour-3", "Tour Anew", votes=9),
]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("harry poter", ["potter"]),
        ("hary gobelt", ["potter"]),
        ("spiderman", ["spider"]),
        ("almodovar", ["harper"]),
        ("bill murray", ["spider", "potter"]),
        ("tour", ["tour", "tour-2", "tour-3"]),
        ("zzyzx", []),
    ],
)
def test_search_forgives_a_slip_in_each_word_and_knows_people(text, first):
    install(ITEMS)
    assert [item.item_id for item in Library.open().search(text)] == first


def fitting(text):
    relevance = relevance_of(made_release(ITEMS), text)
    rows = sorted(relevance.fit.nonzero()[0], key=lambda row: -relevance.fit[row])
    return {ITEMS[row].item_id: list(relevance.words(row)) for row in rows}


def test_words_that_go_together_are_one_term_and_a_keyword_counts_most():
    assert list(fitting("a film about time travel")) == ["loop", "trip"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SPY", {"spider": ["spy"], "loop": ["spy"]}),
        ("slow-burn heists", {"spider": ["heists"], "trip": ["slow-burn"]}),
        ("horror", {"harper": ["horror"]}),
        ("almodovar", {"harper": ["almodovar"]}),
        ("underwater basket heist", {}),
        ('" OR * (', {}),
    ],
)
def test_what_fits_and_by_which_words(text, expected):
    assert fitting(text) == expected


def test_a_request_has_a_limit():
    with pytest.raises(UserError, match="at most"):
        fitting("heist " * 100)


def test_a_makers_name_in_a_description_is_no_subject():
    items = [
        Item("name", "A", directors=("Rob Zombie",), description="A film by Rob Zombie."),
        *(Item(key, key, description="A zombie film.") for key in "BC"),
    ]
    assert relevance_of(made_release(items), "zombies").fit.nonzero()[0].tolist() == [1, 2]
