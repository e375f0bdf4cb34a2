"""Searching a catalogue by the words of titles and people. A result is never taken for a match."""

import numpy as np

from quietpick.shared.release.model import Floats, Rows
from quietpick.shared.titles import names
from quietpick.shared.titles.index import Names
from quietpick.shared.titles.words import BEGUN, SLIPPED, Words

MOST_WORDS = 12
"""Further words of a search are passed over."""

# How a result's place is worked out, in doublings of its fame. These were set by eye.
_WORDS_WEIGHT = 10.0  # on the log of how well the words fit
_SHARE_WEIGHT = 3.0  # on the share of the title's words that were typed
_WHOLE_TITLE = 8.0
_BY_A_PERSON = 0.9  # the fit of a person's name, beside that of a title
_NAME_STRICTNESS = 3  # so that "heat" does not bring the films of every Heather
_MIXED = 0.6  # the fit of words that are spread over a title and its people


def search(index: Names, fame: Floats, text: str) -> list[int]:
    """Return the rows that fit the text, best first. `fame` is in doublings, for each row."""
    words = [word.encode() for word in dict.fromkeys(names.words(text))][:MOST_WORDS]
    if not words:
        return []
    (key,) = names.keys([text])
    titles = index.titles.rows
    literal, tolerant = _fits(index, words, len(fame))
    # "spiderman" and "spider man" are one title.
    joined = _by_row(np.where(index.keys_starting(key), BEGUN, 0.0), titles, len(fame))
    literal, tolerant = np.maximum(literal, joined), np.maximum(tolerant, joined)
    # A slip is worth showing only if it leads to something better known than what was typed.
    surely_typed = literal >= SLIPPED
    fit = np.where(fame > fame[surely_typed].max(initial=-1), tolerant, literal)

    rows = np.flatnonzero(fit)
    counts = index.title_words.counts()[rows]
    whole = np.isin(rows, titles[index.with_keys([key]).get(key, [])], kind="table")
    merit = fame[rows] + _WORDS_WEIGHT * np.log(fit[rows]) + _WHOLE_TITLE * whole
    merit += _SHARE_WEIGHT * len(words) / np.maximum(counts, len(words))
    return list(rows[np.argsort(-merit, kind="stable")].tolist())


def _fits(index: Names, words: list[bytes], count: int) -> list[Floats]:
    """Return each row's fit as the words were typed, and its fit with slips forgiven."""
    sources = [(index.title_words, index.titles.rows), index.people]
    each = [[_word_fits(texts, word) for word in words] for texts, _ in sources]
    fits = []
    for tolerance in range(2):
        titles, people = (
            [_by_row(fit, rows, count) for fit in _with_mean([own[tolerance] for own in found])]
            for found, (_, rows) in zip(each, sources, strict=True)
        )
        people = [fit**_NAME_STRICTNESS for fit in people]
        *_, mixed = _with_mean(list(np.maximum(titles[:-1], people[:-1])))
        fits.append(np.max([titles[-1], _BY_A_PERSON * people[-1], _MIXED * mixed], axis=0))
    return fits


def _word_fits(texts: Words, word: bytes) -> tuple[Floats, Floats]:
    literal = texts.literal_fit(word)
    return literal, literal if word.isdigit() else np.maximum(literal, texts.slipped_fit(word))


def _with_mean(fits: list[Floats]) -> list[Floats]:
    """Add the geometric mean, which is 0 wherever any word is missing."""
    product = np.prod(fits, axis=0)
    product[product > 0] **= 1 / len(fits)
    return [*fits, product]


def _by_row(fits: Floats, rows: Rows, count: int) -> Floats:
    best, found = np.zeros(count), np.flatnonzero(fits)
    np.maximum.at(best, rows[found], fits[found])
    return best
