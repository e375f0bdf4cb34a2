"""Which item a reference means, and how sure that is."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quietpick.shared.release.catalogue import Catalogue, Item
from quietpick.shared.titles.matching import Matcher
from quietpick.shared.titles.reference import Reference, reference_at, reference_to
from quietpick.shared.titles.search import search

FILMS = [
    Item("hope", "Sky Wars: Episode IV - A Faint Hope", 1977, imdb="1"),
    Item("fleet", "Sky Wars: Episode V - The Fleet Strikes Back", 1980, imdb="2"),
    Item("rangers", "The Rangers", 2012, imdb="3"),
    Item("endless", "Rangers: Endless War - Part I", 2018, imdb="4"),
    Item("thaw", "Cold Age 2: The Thaw", 2006, imdb="5"),
    Item("otto", "Otto: The Movie", 2004, imdb="6"),
    Item("helm", "Helm and Master: The Far Side of the Sea", 2003, imdb="7"),
    Item("noises", "Unusual Noises", 2009, imdb="8"),
    Item("tide", "Tide", 1995, ("La Marée",), imdb="9", tmdb="862"),
    Item("storm", "Long Storm: The Making of a Classic", 1990, imdb="10"),
    Item("wood", "Ned Wood: Look Back in Wool", 1994, imdb="11"),
    Item("fury1", "Night Fury: Vol. 1", 2013, imdb="12"),
    Item("fury2", "Night Fury: Vol. 2", 2013, imdb="13"),
    Item("lyra1", "Lyraxis", 1972, imdb="14"),
    Item("lyra2", "Lyraxis", 2002, imdb="15"),
    Item("glove", "Dr. Glove or: How I Learned to Knit", 1964, imdb="16"),
    Item("eraser", "Eraser 2: Marking Day", 1991, imdb="17"),
    Item("wrath", "Aguila: The Wrath of Cod", 1972, ("Aguila, der Zorn",), imdb="18"),
]
MOSS = ("Ida K. Moss",)
BOOKS = [
    Item("order", "The Order (Wren, #5)", 2003, authors=MOSS),
    Item("half", "The Order (Wren, #5, Part 1)", 2003, authors=MOSS),
    Item("cora", "Cora", 2002, authors=MOSS),
    Item("comic", "Cora (Graphic Novel Edition)", 2008, ("Cora",), authors=MOSS),
    Item("maker", "The Maker", 1818, authors=MOSS),
    Item("ills", "The King of Ills: A Biography of Fever", 2010, authors=MOSS),
    Item("diary", "Diary of a Gull (Diary of a Gull, #1)", 2007, authors=MOSS),
    Item("saga", "Reef Saga, Vol. 1", 2012, authors=MOSS),
    Item("idiot", "The Simpleton", 1869, authors=("Fyodor Petrovsky",)),
]


def outcomes(items, *references, exact=False):
    return [
        " ".join([match.grade, *(items[row].item_id for row in match.rows)])
        for match in (
            Matcher(Catalogue.of(items)).match_each(references, True)
            if exact
            else Matcher(Catalogue.of(items)).match(references)
        )
    ]


@pytest.mark.parametrize(
    ("title", "year", "expected"),
    [
        ("Sky Wars", 1977, "sure hope"),
        ("Sky Wars: A Faint Hope", 1977, "sure hope"),
        ("Sky Wars Episode 4: A Faint Hope", None, "sure hope"),
        ("Cold Age: Thaw", None, "sure thaw"),
        ("The Fleet Strikes Back", 1980, "sure fleet"),
        ("Rangers: Endless War", 2018, "sure endless"),
        ("Cold Age: The Thaw", 2006, "sure thaw"),
        ("Cold Age 2", 2006, "sure thaw"),
        ("Dr. Glove", 1964, "sure glove"),
        ("Eraser 2", 1991, "sure eraser"),
        ("Otto", 2004, "sure otto"),
        ("Helm and Master", 2003, "sure helm"),
        ("la maree", None, "sure tide"),
        ("Tide", 1996, "year off tide"),
        ("Lyraxis", None, "ambiguous lyra1 lyra2"),
        ("Unusual Noises", 2007, "likely noises"),
        ("Unusual Niosses", 2009, "likely noises"),
        ("Lyarxis", 1972, "likely lyra1"),
        ("Lyarxis", None, "likely lyra1 lyra2"),
        ("Otto", None, "likely otto"),
        ("Sky Wars", 1978, "likely hope"),
        ("Sky Wars", None, "likely hope fleet"),
        ("Night Fury", 2013, "likely fury1 fury2"),
        ("The Tide", None, "likely tide"),
        # Other films, with like titles and the same year.
        ("Long Storm", 1990, "likely storm"),
        ("The Wrath of Cod", 1972, "likely wrath"),
        ("Ned Wood", 1994, "likely wood"),
        ("Tide: Secrets of the Five", 1995, "likely tide"),
        ("Night Fury: Vol. 3", 2013, "none"),
        ("Unusual Noises 2", 2010, "none"),
        ("Tide", 2019, "none"),
        ("Tidy", 1995, "none"),
        ("Sky Wars", 2015, "none"),
        ("!!!", None, "none"),
    ],
)
def test_films(title, year, expected):
    assert outcomes(FILMS, Reference(title, year, medium="film")) == [expected]


@pytest.mark.parametrize(
    ("title", "author", "expected"),
    [
        ("The Order (Wren, #5)", "I. Moss", "sure order"),
        ("The Order", "I. Moss", "sure order"),
        ("The Order (Wren, #5, Part 1)", "I. Moss", "sure half"),
        ("Cora", "Ida Moss", "sure cora"),
        ("The Maker: The 1818 Text", "Ida Moss", "sure maker"),
        ("The Maker; or, The Modern Potter", "Moss", "sure maker"),
        ("The King of Ills", "Ida Moss", "sure ills"),
        ("The Maker: The Graphic Novel", "Ida Moss", "likely maker"),
        ("Diary of a Gull: Hot Mess", "Ida Moss", "likely diary"),
        ("Reef Saga", "Ida Moss", "likely saga"),
        ("The Simpleton", "Fyodor Petrovski", "likely idiot"),
        ("Reef Saga, Vol. 2", "Ida Moss", "none"),
        ("The Maker", "Ada Quill", "none"),
    ],
)
def test_books_go_by_their_author_in_any_year(title, author, expected):
    assert outcomes(BOOKS, Reference(title, 2020, authors=author, medium="book")) == [expected]


def test_a_title_that_a_history_has_in_two_years_is_two_films():
    pair = Reference("Tide", 1995), Reference("Tide", 1996)
    assert outcomes(FILMS, *pair) == ["sure tide", "likely tide"]


def test_an_earlier_catalogues_names_must_fit_exactly():
    references = Reference("Sky Wars", 1977), Reference("Tide", 1996), Reference("Tide", 1995)
    assert outcomes(FILMS, *references, exact=True) == ["none", "none", "sure tide"]


@pytest.mark.parametrize(
    ("medium", "among_films", "among_titles"),
    [
        ("series", "likely tide", "likely t"),
        ("anime", "likely tide", "sure t"),
        ("game", "none", "sure t"),
        ("book", "none", "sure t"),
        ("episode", "none", "none"),
        ("other", "none", "none"),
    ],
)
def test_a_title_counts_only_among_things_of_its_kind(medium, among_films, among_titles):
    reference = Reference("Tide", 1995, medium=medium)
    assert outcomes(FILMS, reference) == [among_films]
    assert outcomes([Item("t", "Tide", 1995)], reference) == [among_titles]


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        (Reference("Gezeiten", imdb="9"), "sure tide"),
        (Reference("Tide", 1995, imdb="99"), "none"),
        (Reference("Gezeiten", 1995, tmdb="862"), "sure tide"),
        (Reference("Quay", 2019, tmdb="862"), "none"),  # a show's number
        (Reference(item_id="tide"), "sure tide"),
        (Reference(item_id="tide", medium="book"), "none"),
        (Reference("Otto", 2004, item_id="tide"), "sure otto"),
    ],
)
def test_ids(reference, expected):
    assert outcomes(FILMS, reference) == [expected]


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        (Reference("Dune", 2021), "sure dune-2021"),
        (Reference("Parasite", 2019), "sure parasite-2019"),
        (Reference("The Long Tide", 1999), "sure the-long-tide"),
        (Reference("Runner 2049", 2017), "sure runner-2049"),
        (Reference("Dune", 1984), "likely dune"),
        (Reference("Dune"), "ambiguous dune dune-2021"),
        (Reference("8½"), "none"),
        (Reference("812"), "none"),
        (Reference(imdb="1", item_id="tt0000001"), "none"),
    ],
)
def test_a_release_without_titles(reference, expected):
    ids = "dune dune-2021 parasite-2019 the-long-tide runner-2049 812 00000001"
    assert outcomes([Item(key, key) for key in ids.split()], reference) == [expected]


def test_an_anchor_finds_its_item_and_never_its_twin():
    twins = [Item("a", "Twin", 2005), Item("b", "Twin", 2005)]
    (anchor,) = Matcher(Catalogue.of(twins)).anchors([0]).values()
    assert outcomes(twins[::-1], anchor, exact=True) == ["sure a"]
    assert outcomes(twins[1:], anchor, exact=True) == ["none"]


def test_an_item_and_its_row_have_one_description():
    catalogue = Catalogue.of(FILMS + BOOKS)
    rows = range(len(catalogue))
    assert [reference_at(catalogue, False, row) for row in rows] == list(
        map(reference_to, FILMS + BOOKS)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rangers", ["rangers", "endless"]),
        ("war", ["endless", "hope", "fleet"]),  # the whole word comes first
        ("MARÉE", ["tide"]),
        ("moss king", ["ills"]),
        ("?", []),
    ],
)
def test_search_by_words(text, expected):
    items = FILMS + BOOKS
    rows = search(Matcher(Catalogue.of(items)).names, np.zeros(len(items)), text)
    assert [items[row].item_id for row in rows] == expected


def test_suggestions_forgive_a_slip():
    assert Matcher(Catalogue.of(FILMS)).names.resembling("unusaul noises", 3) == [7]


def test_a_slip_is_found_among_thousands_that_begin_alike():
    items = [Item(str(n), f"Collected Stories {n}", 2000) for n in range(3000)]
    items.append(Item("tide", "Collected Stories of the Tide", 2000))
    (outcome,) = outcomes(items, Reference("Collected Storys of the Tide", 2000))
    assert outcome.startswith("likely tide")


def test_threads_may_share_a_matcher():
    references = [Reference(item.title[1:], item.year) for item in FILMS]
    expected = Matcher(Catalogue.of(FILMS)).match(references)
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(Matcher(Catalogue.of(FILMS)).match, [references] * 8)) == [expected] * 8
        )


WORDS = ["Tide", "The", ": ", " - ", " ", "Part ", "2", "II", "(", ")", "#", "é", "3D", "'s ", ", "]
TITLES = st.lists(st.sampled_from(WORDS), max_size=7).map("".join)
YEARS = st.sampled_from([None, -700, 1999, 2000])
AUTHORS = st.sampled_from(["", "Moss"])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(TITLES, YEARS, AUTHORS), max_size=4), TITLES, YEARS, AUTHORS)
def test_a_match_that_counts_is_never_two_years_off(listed, title, year, author):
    items = [
        Item(str(n), text, made, authors=(by,) if by else ())
        for n, (text, made, by) in enumerate(listed)
    ]
    (match,) = Matcher(Catalogue.of(items)).match([Reference(title, year, authors=author)])
    assert set(match.rows) <= set(range(len(items)))
    if match.row is not None and year and not author:
        assert abs((items[match.row].year or year) - year) <= (match.grade == "year off")


def test_a_short_title_is_sure_beside_namesakes_of_no_year_or_of_another():
    items = [
        Item("iv", "Star Wars: Episode IV - A New Hope", 1977),
        Item("v", "Star Wars: Episode V - The Empire Strikes Back", 1980),
        Item("fan", "Star Wars: Revelations"),
        Item("spoof", "Crayon: The Adult Empire Strikes Back", 2001),
    ]
    short = Reference("Star Wars", 1977), Reference("The Empire Strikes Back", 1980)
    assert outcomes(items, *short) == ["sure iv", "sure v"]


def test_a_books_place_in_its_series_outranks_a_shorter_title():
    titles = {"part": "Wool (Wool, #1)", "whole": "Wool Omnibus (Silo, #1)"}
    items = [Item(key, title, authors=("Hugh Howey",)) for key, title in titles.items()]
    assert outcomes(items, Reference("Wool (Silo #1)", authors="Hugh Howey")) == ["sure whole"]
