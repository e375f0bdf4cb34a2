"""Which entries are a catalogue's items, and which are new."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietpick.server.catalogue.joining import join
from quietpick.shared.release.catalogue import Catalogue, Item
from quietpick.shared.titles import agreement

FILMS = [
    Item("1", "Heat", 1995, genres=("Crime",), imdb="113277", votes=5),
    Item("2", "Emma", 1996, directors=("Douglas McGrath",)),
    Item("3", "Emma", 1996, directors=("Diarmuid Lawrence",)),
    Item("4", "Stolen", 2010, directors=("Anders Anderson",), cast=("Josh Lucas", "Jon Hamm")),
    Item("5", "Star Wars: Episode VI - Return of the Jedi", 1983),
    Item("6", "Once", 2006),
]


def film(title, year=None, **facts):
    return Item(facts.pop("item_id", ""), title, year, **facts)


def joined(*entries, items=FILMS):
    return join(Catalogue.of(items), entries)


def outcome(*entries, items=FILMS):
    """Return the ids that were enriched, those that were added, and whether each doubt joined."""
    result = joined(*entries, items=items)
    enriched = sorted(item.item_id for item in result.enriched.values())
    return enriched, [it.item_id for it in result.new], [it.joined for it in result.doubts]


def test_an_entry_fills_gaps_and_lengthens_lists_but_renames_nothing():
    entry = film("Fuego", 1996, imdb="113277", genres=("crime", "Drama"), votes=9, runtime=170)
    assert joined(entry).enriched == {
        0: replace(FILMS[0], aliases=("Fuego",), genres=("Crime", "Drama"), votes=9, runtime=170)
    }


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (film("HEAT", 1995), (["1"], [], [])),
        (film("", item_id="6", runtime=86), (["6"], [], [])),
        (film("Heat", 1986), ([], ["heat-1986"], [])),
        (film("Heat", 1995, imdb="99"), ([], ["tt0000099"], [])),
        (film("Once", 2007), (["6"], [], [True])),
        (film("Emma", 1996), ([], [], [False])),
        (film("Emma", 1996, item_id="3"), (["3"], [], [])),
        (film("Emma", 1996, directors=("D. Lawrence",)), (["3"], [], [])),
        (film("Stolen", 2010, directors=("Simon West",)), ([], [], [False])),
        (film("Stolen", 2012, directors=("Anders Anderson",)), ([], [], [False])),
        (film("Return of the Jedi", 1983), (["5"], [], [True])),
        (film("Once", 2008), ([], [], [False])),
        (film("Once", 2008, item_id="6"), (["6"], [], [])),
        (
            film("Stolen", 2011, directors=("Simon West",), cast=("Josh Lucas",)),
            ([], ["stolen-2011"], []),
        ),
    ],
)
def test_one_entry(entry, expected):
    assert outcome(entry) == expected


def test_of_two_works_that_fit_one_item_neither_is_guessed_unless_the_year_tells():
    first, second = (film("Once", 2006, directors=(name,)) for name in ("A. Carney", "B. Other"))
    assert outcome(first, second) == ([], [], [False, False])
    assert outcome(replace(second, year=2007), first) == (["6"], ["once-2007"], [])
    assert joined(replace(second, year=2007), first).enriched[5].directors == ("A. Carney",)


def test_a_row_with_no_year_yields_to_one_with_the_items():
    result = joined(film("Once", runtime=7), film("Once", 2006))
    assert (result.enriched, len(result.doubts), result.new) == ({5: FILMS[5]}, 1, [])


def test_a_doubtful_join_gives_an_item_no_outside_id():
    assert joined(film("Once", 2007, imdb="907657")).enriched[5].imdb == ""


def test_row_numbers_are_not_taken_for_ids():
    rows = [film("Dune", 2021, item_id="1"), film("Heat", 1995, item_id="2")]
    assert outcome(*rows, film("Tár", 2022, item_id="7")) == (["1"], ["dune-2021", "tár-2022"], [])
    rows = [film("Heat", 1995, item_id="70"), film("Dune", 2021, item_id="71")]
    assert outcome(*rows) == (["1"], ["dune-2021"], [])


def test_the_catalogues_own_ids_are_kept_and_a_clash_is_reported():
    rows = [film("Heat", 1995, item_id="1"), film("Once", 2006, item_id="6")]
    rows += [film("Tár", 2022, item_id="7"), film("Dune", 2021, item_id="2")]
    assert outcome(*rows) == (["1", "6"], ["7"], [False])


def test_a_corpus_without_titles_gets_them():
    result = joined(film("Heat", 1995, item_id="6"), items=[Item("6", "6")])
    assert result.enriched == {0: Item("6", "Heat", 1995)}


def test_editions_are_one_book_and_namesakes_are_two():
    books = [
        film("Persuasion", 1817, authors=("Jane Austen",)),
        film("Persuasion", 2003, authors=("Austen, Jane",), language="eng"),
        film("Persuasion", 2003, authors=("Arlene Dickinson",)),
    ]
    assert [(it.item_id, it.language) for it in joined(*books).new] == [
        ("persuasion-arlene-dickinson-2003", ""),
        ("persuasion-jane-austen-1817", "eng"),
    ]


ENTRIES = st.lists(
    st.builds(
        film,
        st.sampled_from(["Heat", "The Heat", "Once", "Tár", "$", "千と千尋"]),
        st.sampled_from([1995, 1996, 1997, 2006]),
        directors=st.sampled_from([(), ("Ann Lee",), ("Bo Ray",)]),
    ),
    max_size=6,
)


@given(ENTRIES, st.randoms(use_true_random=False))
def test_ids_ignore_the_order_of_rows_and_a_second_run_adds_nothing(entries, random):
    first = joined(*entries)
    shuffled = random.sample(entries * 2, 2 * len(entries))
    assert [it.item_id for it in joined(*shuffled).new] == [it.item_id for it in first.new]
    items = [first.enriched.get(row, item) for row, item in enumerate(FILMS)] + first.new
    assert len({item.item_id for item in items}) == len(items)
    assert joined(*entries, items=items).new == []


def test_thousands_of_namesakes_are_not_each_held_against_all(monkeypatch):
    films = [film("Untitled", 1900 + n % 120, directors=(f"Ann Lee{n}x",)) for n in range(1200)]
    items = joined(*films).new
    assert len(items) == len(films)
    compared, may_be = [], agreement.may_be
    monkeypatch.setattr(agreement, "may_be", lambda *pair: compared.append(1) or may_be(*pair))
    again = joined(*films, film("Untitled"), film("Untitled", 2030), items=items)
    assert sorted(again.enriched.values(), key=lambda item: item.item_id) == items
    assert ([item.item_id for item in again.new], len(again.doubts)) == (["untitled-2030"], 1)
    assert len(compared) < len(films)
