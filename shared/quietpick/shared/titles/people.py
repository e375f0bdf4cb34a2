"""Comparing people's names, however much of the given names they spell out."""

from collections.abc import Iterable
from functools import lru_cache

from quietpick.shared.titles.names import words

_SUFFIXES = ("jr", "sr", "phd", "md")
_ALIKE = 80  # of 100: one letter in five may differ
_MOST_PEOPLE = 5


def given_name_first(name: str) -> str:
    """Make "Austen, Jane" into "Jane Austen"."""
    surname, _, given = name.partition(",")
    return f"{given.partition(',')[0].strip()} {surname.strip()}".strip()


def share_a_person(first: Iterable[str], second: Iterable[str]) -> bool:
    """J.R.R. Tolkien is John Tolkien, and just Tolkien, but not Christopher Tolkien."""
    initials: dict[str, set[str]] = {}
    for initial, surname in map(_reduced, first):
        initials.setdefault(surname, set()).add(initial)
    return any(
        surname in initials and (not initial or not initials[surname].isdisjoint((initial, "")))
        for initial, surname in map(_reduced, second)
        if surname
    )


@lru_cache(4096)
def _reduced(name: str) -> tuple[str, str]:
    """Return a name's first initial and its surname."""
    # The x keeps an opening "A." from being dropped as an article.
    parts = [word for word in words(f"x {given_name_first(name)}")[1:] if word not in _SUFFIXES]
    return (parts[0][0] if len(parts) > 1 else "", parts[-1] if parts else "")


def nearly_share_a_person(first: Iterable[str], second: Iterable[str]) -> bool:
    """Say whether two surnames may be one, spelt in two ways: Dostoevsky and Dostoyevsky."""
    own, listed = ([_reduced(name)[1] for name in names if name] for names in (first, second))
    if not own or not listed:
        return False
    from rapidfuzz import fuzz

    return any(
        fuzz.ratio(a, b) >= _ALIKE for a in own[:_MOST_PEOPLE] for b in listed[:_MOST_PEOPLE]
    )
