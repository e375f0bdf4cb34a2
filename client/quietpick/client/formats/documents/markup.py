"""Parsing XML as services and people really write it."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree

from quietpick.shared.errors import UserError

# The first alternative only keeps the second out of CDATA sections.
_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)", re.S
)


def elements(name: str, text: bytes) -> Iterator[ElementTree.Element]:
    """Yield each element of a document in UTF-8 as it ends, so that the root comes last."""
    text = _mended(name, text)
    try:
        for _, element in ElementTree.iterparse(io.TextIOWrapper(io.BytesIO(text), "utf-8")):
            yield element
    except ElementTree.ParseError as error:
        raise UserError(
            f"{name}, line {error.position[0]}, is not valid XML. "
            "Correct that line, or export the file again."
        ) from None


def root(name: str, data: bytes) -> ElementTree.Element | None:
    """Parse a small document in the encoding that it declares. Return None if it is not valid."""
    with suppress(ElementTree.ParseError, UserError, ValueError, LookupError):
        return ElementTree.fromstring(_mended(name, data))
    return None


def _mended(name: str, data: bytes) -> bytes:
    if b"<!DOCTYPE" in data or b"<html" in data:  # and so no entity can expand without limit
        raise unknown(name)
    data = data.lstrip()
    return _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", data) if b"&" in data else data


def unknown(name: str) -> UserError:
    return UserError(
        f"{name} is a web page, or XML that neither MyAnimeList nor Plex wrote. "
        "Export it again, as CSV if you can."
    )
