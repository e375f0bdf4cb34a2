"""Filling the templates. Every value is escaped, so that titles and file names stay text."""

import re
from collections.abc import Mapping
from pathlib import Path
from zlib import crc32

from jinja2 import Environment, FileSystemLoader, ModuleLoader, StrictUndefined

from quietpick.client import Item, import_wording, wording
from quietpick.client.web import words

_COLOURS, _SHAPES = 16, 8  # as many as style.css has
_TITLE_SIZES = (14, 30, 60)  # a title longer than each of these gets smaller type


def title_parts(item: Item) -> tuple[str, str]:
    """Part a title from a closing "(Series, #2)", which is set in smaller type."""
    name, _, series = item.title.rpartition(" (")
    return (name, f"({series}") if name and "#" in series else (item.title, "")


def cover(item: Item) -> str:
    """Return the classes that draw a cover. The volumes of a series share a colour."""
    name = f"{item.title} {item.year}"
    colour = crc32((item.series or name).encode()) // _SHAPES % _COLOURS
    shape = crc32(name.encode()) % _SHAPES
    size = sum(len(title_parts(item)[0]) > length for length in _TITLE_SIZES)
    return f"colour{colour} shape{shape} size{size}"


def outside_links(item: Item) -> dict[str, str]:
    """Return the item's pages on the web, by name. A release may hold any text as an address."""
    links = {}
    if own := re.match(r"https?://(?:[^/?#\\]*@)?([^/?#\\\s]+)", item.url, re.IGNORECASE):
        links[own[1]] = item.url
    if item.imdb.isdecimal():
        links["IMDb"] = f"https://www.imdb.com/title/tt{item.imdb:0>7}/"
    if item.goodreads and item.goodreads[0].isdecimal():
        links["Goodreads"] = f"https://www.goodreads.com/book/show/{item.goodreads[0]}"
    return links


def percent(part: float, whole: float) -> str:
    return f"{100 * min(max(part / whole, 0), 1) if whole else 0:.1f}%"


_SOURCES = Path(__file__).with_name("templates")
COMPILED = _SOURCES.with_name("compiled_templates")
"""Where the app keeps the templates as bytecode, from its first visit on."""

TEMPLATES = Environment(
    loader=ModuleLoader(COMPILED) if COMPILED.is_dir() else FileSystemLoader(_SOURCES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {"wording": wording, "import_wording": import_wording, "percent": percent}
TEMPLATES.filters |= {
    "cover": cover,
    "title_parts": title_parts,
    "outside_links": outside_links,
    "library_title": words.library_title,
    "long_date": words.long_date,
    "whole_sentences": words.whole_sentences,
    "counted": wording.counted,
    "plain": "{:.4g}".format,
    "tenths": "{:.1f}".format,
    "grouped": "{:,}".format,
    "sentence": lambda text: text[:1].upper() + text[1:],
}


def render(template: str, values: Mapping[str, object]) -> bytes:
    return TEMPLATES.get_template(f"{template}.html").render(values).encode(errors="replace")
