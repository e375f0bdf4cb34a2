"""How well each item fits what was asked for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from quietpick.shared.release.model import Floats


class Relevance(NamedTuple):
    """`fit` has an entry for each item, from 0 to 1. An item whose fit is 0 is never offered.

    `log(fit)` is added to the person's score, which is itself the log of a relative chance. So an
    item that fits half as well as another must suit the person twice as well to draw level.

    For a row, `words` gives the words of the request that it matched.
    """

    fit: Floats
    words: Callable[[int], Sequence[str]] = lambda row: ()
