"""Titles as catalogues write them ("Matrix, The (1999)") and as people do ("The Matrix")."""

import re
import unicodedata

_ARTICLE = re.compile(
    r"(.+?), (The|An?|L[ae]s?|L'|Il|I|Lo|Los|Gli|El|Un[ae]?"
    r"|Der|Die|Das|Ein|Eine|De[nt]?|Het|En|Os?|As)"
    r"((?::| -) .*)?",
    re.I,
)
_YEAR = re.compile(r"\(((?:18|19|20)[0-9]{2})(?:[-\u2013][0-9 ]{0,4})?\)\)?$")
_LAST_BRACKET = re.compile(r"(?<![ :][oO]r) \((?:a\.k\.a\.? )?((?:[^()]|\([^()]*\))+)\)$")


def tidy(text: str) -> str:
    """Give text single plain spaces, and one spelling of each accented letter."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def split_year(text: str) -> tuple[str, int | None]:
    """Take a closing "(1979)" from a title."""
    found = _YEAR.search(text)
    title = text[: found.start()].rstrip() if found else ""
    return (title, int(found[1])) if found and title else (text, None)


def natural(title: str) -> str:
    """Move a trailing article to the front."""
    found = _ARTICLE.fullmatch(title) if ", " in title else None
    if not found or title.lower().startswith(found[2].lower() + ","):
        return title
    return f"{found[2]}{'' if found[2].endswith(chr(39)) else ' '}{found[1]}{found[3] or ''}"


def split_aliases(text: str) -> tuple[str, tuple[str, ...]]:
    """Take the other titles from "Seven (a.k.a. Se7en)", and put each article in its place."""
    aliases: list[str] = []
    while text.endswith(")") and (found := _LAST_BRACKET.search(text)):
        aliases.insert(0, natural(found[1].strip()))
        text = text[: found.start()].rstrip()
    return natural(text), tuple(aliases)
