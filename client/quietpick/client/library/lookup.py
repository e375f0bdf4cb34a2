"""Finding the item that someone typed."""

import re

import numpy as np

from quietpick.client.errors import AmbiguousTitle, UnknownTitle
from quietpick.client.library.installed import Installed
from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Item
from quietpick.shared.titles.matching import Grade, Match
from quietpick.shared.titles.reference import Reference
from quietpick.shared.titles.spelling import split_year

MAX_TYPED = 1000
_SUGGESTIONS = 5
_VOTES_WORTH = 0.25


def readings(text: str) -> list[Reference]:
    """Return what the text may mean, the most literal first."""
    if not isinstance(text, str) or len(text) > MAX_TYPED:
        raise UserError(f"A title is text of at most {MAX_TYPED:,} characters. Type less of it.")
    text = " ".join(text.encode(errors="replace").decode().split())
    title, year = split_year(text)
    options = [Reference(title, year)]
    if bare := re.fullmatch(r"(.+?),? ((?:18|19|20)\d\d)", text):
        options.append(Reference(bare[1], int(bare[2])))
    name, by, author = title.rpartition(" by ")
    return [*options, Reference(name, authors=author, medium="book")] if by else options


def match_typed(installed: Installed, text: str) -> Match:
    """Return the first reading that fits exactly, or else the first that suggests anything."""
    matches = [match for match in installed.matcher.match(readings(text)) if match.rows]
    fitting = [match for match in matches if match.grade in (Grade.SURE, Grade.AMBIGUOUS)]
    return next(iter(fitting or matches), Match(Grade.NONE))


def find(installed: Installed, text: str) -> Item:
    """A year that is one off is only a suggestion here, since the user can say."""
    match, item = match_typed(installed, text), installed.catalogue.item
    if match.grade is Grade.SURE:
        return item(match.rows[0])
    if match.grade is Grade.AMBIGUOUS and len(match.rows) > 1:
        raise AmbiguousTitle(
            f"{text!r} fits {len(match.rows)} items. Say which.", text, list(map(item, match.rows))
        )
    title = readings(text)[-1].title
    near = [
        *match.rows,
        *_found(installed, title)[:_SUGGESTIONS],
        *installed.matcher.names.resembling(title, _SUGGESTIONS),
    ]
    suggested = list(map(item, list(dict.fromkeys(near))[:_SUGGESTIONS]))
    raise UnknownTitle(f"No item is called {text!r}.", text, suggested, unlisted(text) is not None)


def unlisted(text: str) -> Reference | None:
    """Return a title that is named fully enough to be found in a later release, if it is."""
    options = readings(text)
    # With a year in brackets, "by" is part of the title: Stand by Me (1986).
    return next((option for option in options if option.year or option.authors), None)


def search(installed: Installed, text: str, most: int) -> list[Item]:
    """Return the items that fit the text word by word, or else those that resemble it whole."""
    catalogue = installed.catalogue
    for reading in readings(text):
        rows = _found(installed, f"{reading.title} {reading.authors}")
        if rows := [row for row in rows if reading.year in (None, catalogue.year(row))]:
            return list(map(catalogue.item, rows[:most]))
    rows = installed.matcher.names.resembling(readings(text)[-1].title, most)
    return list(map(catalogue.item, rows))


def _found(installed: Installed, text: str) -> list[int]:
    """A title that nobody in the corpus rated may have votes elsewhere, which count for less."""
    from quietpick.shared.titles.search import search as search_words

    votes = np.log2(1.0 + installed.catalogue.numbers["votes"])
    fame = np.maximum(installed.release.model.popularity / 2, votes * _VOTES_WORTH)
    return search_words(installed.matcher.names, fame, text)
