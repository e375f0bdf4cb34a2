"""Which genres count under which, so that a filter for horror also finds a slasher film."""

import re
from functools import lru_cache

# MovieLens, IMDb, Wikipedia and Wikidata spell these differently.
_SPELLINGS = {
    "science fiction": "sci fi",
    "scifi": "sci fi",
    "animated": "animation",
    "biographical": "biography",
    "children s": "children",
    "historical": "history",
    "romantic": "romance",
    "sports": "sport",
    "film noir": "noir",
    "live action": "liveaction",  # which is no kind of action
}
_NARROWER = {
    "action": ("martial arts", "superhero", "swashbuckler", "wuxia"),
    "adventure": ("swashbuckler", "pirate"),
    "animation": ("anime",),
    "biography": ("autobiography", "biopic", "memoir"),
    "comedy": ("farce", "mockumentary", "parody", "satire", "satirical", "slapstick"),
    "crime": ("gangster", "heist", "mafia", "police procedural"),
    "documentary": ("concert", "rockumentary"),
    "drama": ("docudrama", "melodrama", "tragedy"),
    "family": ("children",),
    "fantasy": ("fairy tale", "sword and sorcery"),
    "history": ("period drama", "sword and sandal"),
    "horror": ("giallo", "slasher", "splatter", "zombie"),
    "musical": (),
    "mystery": ("detective", "whodunit"),
    "noir": (),
    "romance": (),
    "sci fi": ("cyberpunk", "dystopian", "space opera", "steampunk"),
    "sport": ("baseball", "basketball", "boxing", "football"),
    "thriller": ("suspense",),
    "war": (),
    "western": (),
}
"""Each wide genre, with those narrower ones whose names do not contain its own."""

_SPELLING = re.compile(rf"\b(?:{'|'.join(_SPELLINGS)})\b")


def genre_key(genre: str) -> str:
    """Return one form for every spelling of a genre: "Science Fiction" and "Sci-Fi" are equal."""
    return _plain_words(genre).replace(" ", "")


@lru_cache(2**12)
def with_wider_genres(genre: str) -> frozenset[str]:
    """Return the keys of a genre and of those that it counts under.

    "Slasher" counts under horror by the table, and "Romantic comedy" under romance and comedy by
    its name.
    """
    words = f" {_plain_words(genre)} "
    wider = (
        genre_key(wide)
        for wide, narrower in _NARROWER.items()
        if any(f" {name} " in words for name in (wide, *narrower))
    )
    return frozenset([genre_key(genre), *wider])


def _plain_words(genre: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", genre.casefold()))
    return _SPELLING.sub(lambda spelling: _SPELLINGS[spelling[0]], words)
