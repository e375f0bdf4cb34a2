"""Whether all else that is known of two things, apart from their titles, lets them be one."""

from quietpick.shared.titles.people import share_a_person
from quietpick.shared.titles.reference import Medium, Reference

LATE_RELEASE = 2
"""The years that a film may take from its premiere to its release. Further apart is a remake."""
FAR = 99
"""The distance between works of different authors."""

_FILM, _BOOK, _UNKNOWN = Medium.FILM, Medium.BOOK, ""
_CATALOGUED_AS: dict[str, tuple[set[str], set[str]]] = {
    # For each medium: the items that it may be, and those that only the user can confirm.
    # A catalogue shows no more than that an item is a film or a book, if it shows anything.
    _UNKNOWN: ({_FILM, _BOOK, _UNKNOWN}, set()),
    _FILM: ({_FILM, _UNKNOWN}, set()),
    _BOOK: ({_BOOK, _UNKNOWN}, set()),
    Medium.SERIES: (set(), {_FILM, _UNKNOWN}),
    Medium.FILM_OR_SERIES: (set(), {_FILM, _UNKNOWN}),
    Medium.ANIME: ({_UNKNOWN}, {_FILM}),
    Medium.MANGA: ({_UNKNOWN}, {_BOOK}),
    Medium.GAME: ({_UNKNOWN}, set()),
    Medium.MUSIC: ({_UNKNOWN}, set()),
}


def goes_by_title(reference: Reference) -> bool:
    """An episode's or a video game's title says nothing about a catalogue's items."""
    return reference.medium in _CATALOGUED_AS and not reference.twin


def contradict(reference: Reference, item: Reference) -> bool:
    """Differing IMDb or TMDB ids forbid a match. ISBNs and Goodreads ids only name editions."""
    if reference.imdb and item.imdb and reference.imdb != item.imdb:
        return True
    if reference.tmdb and item.tmdb and reference.tmdb != item.tmdb:
        return True
    return {reference.medium, item.medium} == {_FILM, _BOOK}


def have_other_directors(reference: Reference, item: Reference) -> bool:
    """Two films of one title and year are told apart by their directors, where both have any."""
    if not (reference.directors and item.directors) or reference.directors == item.directors:
        return False
    return not share_a_person(reference.directors.split("|"), item.directors.split("|"))


def is_same_work(earlier: Reference, item: Reference, years_apart: int) -> bool:
    """Say whether an item may be one of an earlier catalogue, which described it otherwise."""
    if earlier.twin or contradict(earlier, item) or have_other_directors(earlier, item):
        return False
    return distance(earlier, item) <= years_apart


def may_be(reference: Reference, item: Reference) -> bool:
    """Say whether a title could make the reference this item."""
    media = _CATALOGUED_AS[reference.medium]
    return not contradict(reference, item) and _medium(reference, item) in media[0] | media[1]


def needs_confirming(reference: Reference, item: Reference) -> bool:
    return _medium(reference, item) in _CATALOGUED_AS[reference.medium][1]


def _medium(reference: Reference, item: Reference) -> str:
    """Albums and games have authors too, and anime has directors, so for those only ids tell."""
    if reference.medium == Medium.ANIME and item.medium == _FILM:
        return _FILM if item.imdb or item.tmdb else _UNKNOWN
    if reference.medium in (Medium.GAME, Medium.MUSIC) and item.medium == _BOOK:
        return _BOOK if item.isbn or item.goodreads else _UNKNOWN
    return item.medium


def by_author(reference: Reference, item: Reference) -> bool:
    """A book goes by its author, since each edition has another year."""
    return bool(reference.authors and item.authors)


def distance(reference: Reference, item: Reference) -> int:
    """Return how many years apart they are, or for books 0 or `FAR`. An unknown year is 0 away."""
    if by_author(reference, item):
        return 0 if share_a_person(reference.authors.split("|"), item.authors.split("|")) else FAR
    return abs(reference.year - item.year) if reference.year and item.year else 0
