"""Finding the items that one person wrote, directed or acted in."""

import re
from collections.abc import Iterable

import numpy as np

from quietpick.shared.release.catalogue import SEPARATOR, Column
from quietpick.shared.titles.names import words


def rows_of_person(columns: Iterable[Column], name: str) -> list[int]:
    """Find a person by their whole name, or failing that by words of it, such as the surname."""
    typed = _words(name)
    whole, partly = [], []
    for column in columns if typed else ():
        for row in _may_hold(column, max(typed, key=len)) if column.filled else ():
            for listed in map(_words, column[row].split(SEPARATOR)):
                if "".join(listed) == "".join(typed):
                    whole.append(row)
                elif set(typed) <= set(listed):
                    partly.append(row)
    return whole or partly


def _words(name: str) -> list[str]:
    # A word in front keeps a name that opens like an article, such as A. A. Milne, whole.
    return words(f"x {name}")[1:]


def _may_hold(column: Column, word: str) -> list[int]:
    """Narrow a column to the rows worth reading: those with the word, or with an accent."""
    text = column.data.tobytes().lower()
    places = [found.start() for found in re.finditer(re.escape(word.encode()), text)]
    accents = np.flatnonzero(column.data > 127)
    return list(
        np.unique(np.flatnonzero(column.data == 0).searchsorted([*places, *accents])).tolist()
    )
