"""What a title says of its series: a mark such as "(Discworld, #2)", or the shape of a sequel."""

import re
from typing import NamedTuple

SERIES_MARK = r" *\(([^()#\x00]{0,200}?),? *#([^()\x00]{0,200})\)"
"""The series' name and the position in it. Python and polars both read this pattern."""
SEQUEL_ENDING = r"(?i)(:| - | \(|,? (and the|part|vol\.?|[0-9]+|[ivx]+)\b).*"
"""What follows the stem that sequels share: a subtitle, a number or "and the"."""

_MARK = re.compile(SERIES_MARK)
_NUMBER = r"[0-9]{1,4}(?:\.[0-9]{1,3})?"
_POSITION = re.compile(rf"#? *({_NUMBER})(?: *[-\u2013&] *#?({_NUMBER}))?")


class Volume(NamedTuple):
    """An item's place in a series. An omnibus spans `first` to `last`; None is unnumbered."""

    series: str
    first: float | None = None
    last: float | None = None

    @property
    def key(self) -> str:
        """The series' name, however it is capitalised and whether or not it has an article."""
        return self.series.lower().removeprefix("the ")


def volume_of(title: str, series: str = "", position: str = "") -> Volume | None:
    """Take the series from a catalogue's own columns, or else from the mark in the title."""
    mark = _MARK.search(title) if "#" in title else None
    if mark and mark[1] and _POSITION.match(mark[2]):
        series, position = series or mark[1].strip(), position or mark[2]
    if not series:
        return None
    found = _POSITION.match(position)
    return Volume(series, float(found[1]), float(found[2] or found[1])) if found else Volume(series)


def without_series(title: str) -> str:
    return _MARK.sub("", title) if "#" in title else title


def stem_of(title: str) -> str:
    """Return the part of a title that its sequels are likely to share."""
    return re.sub(SEQUEL_ENDING, "", title) or title
