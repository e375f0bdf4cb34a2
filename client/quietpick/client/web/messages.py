"""What a link or a form sent, and what a view answers. Neither depends on a web server."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl

from quietpick.shared.errors import UserError

MAX_UPLOAD = 257 * 2**20
"""Room for the largest file that the importer reads. It applies its own limits after this."""
MAX_FIELDS = 2**18
"""The most bytes of text in one form."""
TOO_LARGE = (
    f"The page takes up to {MAX_UPLOAD // 2**20 - 1} MiB at once. "
    "Check that these are the right files."
)
TOO_LONG = "That is more text than a form takes. Send less of it."
_MAX_DIGITS = 9


class Form(NamedTuple):
    """Fields and files, each with its name. `refusal` says why they could not be read, if so."""

    fields: Sequence[tuple[str, str]] = ()
    files: Sequence[tuple[str, bytes]] = ()
    refusal: str = ""

    @classmethod
    def of_query(cls, query: str) -> "Form":
        return cls(parse_qsl(query, keep_blank_values=True))

    def every(self, name: str) -> list[str]:
        return [value for field, value in self.fields if field == name]

    def text(self, name: str) -> str:
        """Return the last field so named, or an empty string."""
        return "".join(self.every(name)[-1:])

    def lines(self, name: str) -> list[str]:
        """Return the lines of every field so named, without the empty ones."""
        lines = (line.strip() for text in self.every(name) for line in text.splitlines())
        return list(filter(None, lines))

    def whole(self, name: str) -> int | None:
        if not (text := self.text(name).strip()):
            return None
        if not text.removeprefix("-").isdecimal() or len(text) > _MAX_DIGITS:
            raise UserError(f"Give a whole number for “{name}”.")
        return int(text)

    def number(self, name: str) -> float:
        """The error does not quote the text, which may be a rating."""
        try:
            return float(self.text(name))
        except ValueError:
            raise UserError(f"Give a number for the {name}. Nothing was changed.") from None

    @property
    def page(self) -> int:
        return max(self.whole("page") or 1, 1)


class Reply(NamedTuple):
    """A screen, a file to save as `filename`, or the relative address to go to as `location`.

    With `refresh`, the screen shows progress and is to be asked for again.
    """

    content: bytes = b""
    status: int = 200
    media_type: str = "text/html"
    location: str = ""
    filename: str = ""
    refresh: bool = False


def go(place: str) -> Reply:
    return Reply(status=303, location=place)
