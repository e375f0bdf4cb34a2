"""How well each item fits a request in the user's own words, such as "slow-burn heist".

The ranking is Okapi BM25F over Snowball stems. No index is stored: each column of the catalogue is
scanned once for each word, which takes less time than building one would.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import snowballstemmer

from quietpick.client.recommend.relevance import Relevance
from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import SEPARATOR, Column
from quietpick.shared.release.file import Release
from quietpick.shared.release.model import Floats, Rows
from quietpick.shared.titles import names
from quietpick.shared.titles.genres import genre_key, with_wider_genres

MOST_LETTERS = 300
MOST_WORDS = 24

# What a mention in each column is worth, beside one in a description.
_SUBJECTS = {"keywords": 2.0, "genres": 2.0, "description": 1.0, "title": 0.6, "series": 1.0}
_PEOPLE = {"authors": 3.0, "directors": 3.0, "writers": 1.5, "cast": 2.0}
_OTHER_FORM = 0.3  # what "box" is worth as a mention of "boxing"
_SATURATION = 1.2  # BM25's k1
_SHARPNESS = 4  # the fit is the score to this power, so that a passing mention needs a strong taste
_PHRASE_SHARE = 0.15
"""Two words are one term if they stand together in this share of the items that have both."""
_FILLERS = (
    *("a", "about", "an", "and", "any", "are", "at", "be", "book", "books", "by", "film", "films"),
    *("for", "from", "good", "i", "in", "is", "it", "like", "me", "movie", "movies", "my", "of"),
    *("on", "or", "s", "set", "some", "something", "story", "that", "the", "to", "tonight"),
    *("want", "where", "with"),
)

_stem = cache(snowballstemmer.stemmer("english").stemWord)


class _Phrase(NamedTuple):
    """Some words of the request, and their weighted number of mentions in each item."""

    words: str
    mentions: Floats


def relevance_of(release: Release, text: str) -> Relevance:
    """An item fits if it has at least half of the request's terms."""
    if len(text) > MOST_LETTERS:
        raise UserError(f"Say what it should be about in at most {MOST_LETTERS} letters.")
    count = len(release.catalogue)
    terms = list(_terms(_Scanner(release), text))
    scores, held = np.zeros(count), np.zeros(count)
    for term in terms:
        having = np.count_nonzero(term.mentions)
        rarity = np.log1p((count - having + 0.5) / (having + 0.5))
        scores += rarity * term.mentions / (term.mentions + _SATURATION)
        held += term.mentions > 0
    scores *= np.where(2 * held < len(terms), 0, held)
    fit = (scores / max(scores.max(), 1e-12)) ** _SHARPNESS
    return Relevance(fit, lambda row: [term.words for term in terms if term.mentions[row]])


def _terms(scanner: "_Scanner", text: str) -> Iterator[_Phrase]:
    """Divide a request into words, and into phrases such as "time travel" that mean one thing."""
    term, joined = None, False
    for word in re.findall(r"[^\W_]+(?:-[^\W_]+)*", text.lower())[:MOST_WORDS]:
        if word in _FILLERS:
            joined = False
            continue
        alone = _Phrase(word, scanner.mentions(word))
        if term and joined and (both := np.count_nonzero(term.mentions * alone.mentions)):
            words = f"{term.words} {word}"
            together = scanner.mentions(words)
            if np.count_nonzero(together) >= _PHRASE_SHARE * both:
                term = _Phrase(words, together)
                continue
        if term:
            yield term
        term, joined = alone, True
    if term:
        yield term


class _Text(NamedTuple):
    """A column in lower case, and where each of its rows ends."""

    letters: bytes
    ends: Rows

    @classmethod
    def of(cls, column: Column, plain: bool) -> "_Text":
        """Names are typed without their accents, so they are made `plain`."""
        data = column.data.tobytes()
        letters = names.unaccented(data) if plain else data
        return cls(letters.lower(), np.flatnonzero(np.frombuffer(letters, np.uint8) == 0))

    def mentions(self, words: list[str]) -> Floats:
        """Add up, for each row, the worth of each place where the words follow one another."""
        starts = (re.escape(_common_start(word).encode()) for word in words)
        pattern = re.compile(rb"[ -]?".join(b"(%b[a-z]*)" % start for start in starts))
        places, weights = [], []
        for found in pattern.finditer(self.letters):
            if not self.letters[found.start() - 1 : found.start()].isalnum():
                places.append(found.start())
                weights.append(min(map(_worth, words, map(bytes.decode, found.groups()))))
        return np.bincount(self.ends.searchsorted(places), weights, len(self.ends)).astype(float)


def _common_start(word: str) -> str:
    """Return the letters with which every form of a word starts: "sp" for "spy" and "spies"."""
    stem = str(_stem(word))
    return stem[:-1] if len(stem) > 2 and stem[-1] in "eiy" else stem


@cache
def _worth(typed: str, found: str) -> float:
    """A plural is the same word, but other forms may mean something else: boxing, box."""
    if _stem(typed) != _stem(found):
        return 0.0
    singulars = {re.sub("(ie|e)?s$|[ey]$", "", word) for word in (typed, found)}
    return 1.0 if len(singulars) == 1 else _OTHER_FORM


class _Scanner:
    def __init__(self, release: Release) -> None:
        columns = release.catalogue.columns
        self._genres = columns["genres"].tolist()
        self._genre_names = set(SEPARATOR.join(set(self._genres)).split(SEPARATOR))
        self._texts = {
            name: _Text.of(columns[name], plain=name in _PEOPLE)
            for name in _SUBJECTS | _PEOPLE
            if columns[name].filled
        }

    def mentions(self, phrase: str) -> Floats:
        words, plain = (
            re.split("[ -]", phrase),
            re.split("[ -]", names.unaccented(phrase.encode()).decode()),
        )
        counts = {
            name: text.mentions(plain if name in _PEOPLE else words)
            for name, text in self._texts.items()
        }
        counts["genres"] = np.maximum(counts.get("genres", 0), self._in_genre(phrase))
        # A description often opens with the title, and that is no second mention.
        if "description" in counts:
            counts["description"] = np.maximum(counts["description"] - counts["title"], 0)
        subjects, people = (
            sum(
                (worth * counts[name] for name, worth in columns.items() if name in counts),
                start=np.zeros(len(self._genres)),
            )
            for columns in (_SUBJECTS, _PEOPLE)
        )
        # The commoner sense decides whether a word is a subject or a name, as "king" may be.
        as_subject = subjects * (people == 0)
        is_name = np.count_nonzero(people) > np.count_nonzero(as_subject)
        return subjects + people if is_name else as_subject

    def _in_genre(self, phrase: str) -> Floats:
        """A slasher film is horror, and "science fiction" is "Sci-Fi"."""
        key = genre_key(phrase)
        genres = {name for name in self._genre_names if key in with_wider_genres(name)}
        if not genres:
            return np.zeros(len(self._genres))
        fitting = {
            cell for cell in set(self._genres) if not genres.isdisjoint(cell.split(SEPARATOR))
        }
        return np.fromiter(map(fitting.__contains__, self._genres), float, len(self._genres))
