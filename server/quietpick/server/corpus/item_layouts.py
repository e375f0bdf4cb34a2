"""Well-known catalogues that have no header, or divide their lists in their own way."""

from collections.abc import Iterator
from pathlib import PurePath

from quietpick.shared.text import tables
from quietpick.shared.text.tables import Layout, NumberedRow

_GENRES_100K = (
    *("", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary"),
    *("Drama", "Fantasy", "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi"),
    *("Thriller", "War", "Western"),
)
"""What each of the last columns of MovieLens 100K's u.item flags. The first is "unknown"."""
_FACTS_100K = ("id", "title", "cinema date", "video date", "IMDb search")


def headless(text: str, name: str) -> tuple[Layout, Iterator[NumberedRow]] | None:
    """Read a catalogue of MovieLens or MovieTweetings, whose columns are known without a header."""
    if PurePath(name).name.lower().startswith("u.item"):
        flagged = Layout("|", (*_FACTS_100K, *_GENRES_100K), 0, quoted=False)
        rows = (_named_genres(*row) for row in tables.read_rows(text, flagged, name))
        return Layout("|", (*_FACTS_100K, "genres"), 0), rows
    if "::" in text[:1000]:
        layout = Layout("::", ("id", "title", "genres"), 0)
        return layout, tables.read_rows(text, layout, name)
    return None


def _named_genres(line: int, cells: list[str]) -> NumberedRow:
    facts, flags = cells[: len(_FACTS_100K)], cells[len(_FACTS_100K) :]
    genres = (genre for genre, flag in zip(_GENRES_100K, flags, strict=True) if flag == "1")
    return line, [*facts, "|".join(genres)]


def divided_by_spaces(layout: Layout, at: int) -> bool:
    """Whether a column is one of RecBole's lists of words."""
    return layout.header[at].strip().endswith(":token_seq")
