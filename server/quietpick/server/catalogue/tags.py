"""Choosing keywords from the tags that people gave to items. Only a public build reads tags."""

from dataclasses import replace

import polars as pl

from quietpick.server.catalogue.items import corpus_id, table_text
from quietpick.server.corpus.columns import ITEM_IDS, PERSON_IDS
from quietpick.server.corpus.files import CorpusFile
from quietpick.server.corpus.source import TableSummary
from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Item
from quietpick.shared.text import tables

MAX_KEYWORDS = 20
_MAX_LETTERS = 40  # a longer tag is a remark
_LEAST_AGREEMENT = 0.1  # of the people who gave the item its commonest tag
_SHELF_ITEMS = 25  # a tag that only one person uses, on more items than this, is their own shelf

_COLUMNS = {"person": PERSON_IDS, "item": ITEM_IDS, "tag": ("tag", "keyword")}
_ABOUT_THE_TAGGER = (
    r"\b(netflix|queue|watch ?list|wish ?list|imdb|movielens|tivo|dvds?|dvd-\w+|vhs|blu-?ray|bd-\w+"
    r"|betamax|clv|kindle|ebook|owned|unwatched|rewatch\w*|favou?rites?|overrated|underrated)\b"
    r"|^(to|must|want to|need to|did not|didn't|do not) (see|watch|read|buy|finish)"
    r"|^(i|my|seen|watched)\b|^(own|read|library)$|^[\W\d]*$"
)
"""Tags that say where or whether someone saw a title, and nothing of the title itself."""


def with_tags(
    items: dict[str, Item], file: CorpusFile
) -> tuple[dict[str, Item], TableSummary | None]:
    """Add keywords to the items. The source is None if the file is not a table of people's tags."""
    try:
        tags, source = _read(file)
    except (UserError, pl.exceptions.PolarsError):
        return items, None
    tagged = {}
    for key, keywords in choose_keywords(tags).iter_rows():
        if item := items.get(corpus_id(key)):
            known = {keyword.lower() for keyword in item.keywords}
            added = (keyword for keyword in keywords if keyword not in known)
            tagged[item.item_id] = replace(item, keywords=(*item.keywords, *added))
    return items | tagged, replace(source, notes=(f"keywords for {len(tagged):,} items",))


def choose_keywords(tags: pl.DataFrame) -> pl.DataFrame:
    """Return each item with its best tags, given rows of `person`, `item` and `tag`.

    Tags are ranked by tf-idf: the people who gave the item that tag, times the tag's rarity.
    """
    tags = tags.drop_nulls().unique()
    usage = tags.group_by("tag").agg(
        users=pl.col("person").n_unique(), items=pl.col("item").n_unique()
    )
    usage = usage.filter(
        pl.col("tag").str.len_chars().is_between(2, _MAX_LETTERS),
        ~pl.col("tag").str.contains(_ABOUT_THE_TAGGER),
        (pl.col("users") > 1) | (pl.col("items") <= _SHELF_ITEMS),
    )
    people = pl.col("people")
    return (
        tags.group_by("item", "tag")
        .len("people")
        .join(usage, "tag")
        .filter(people >= _LEAST_AGREEMENT * people.max().over("item"))
        .with_columns(score=people * (1 + tags["item"].n_unique() / pl.col("items")).log())
        .sort("score", "tag", descending=[True, False])
        .group_by("item")
        .agg(pl.col("tag").head(MAX_KEYWORDS))
    )


def _read(file: CorpusFile) -> tuple[pl.DataFrame, TableSummary]:
    text = table_text(file).replace("\r\n", "\n").replace("\r", "\n")
    layout = tables.find_header(
        text, lambda header: all(set(names) & set(header) for names in _COLUMNS.values())
    )
    if layout is None:
        raise UserError(f"{file.name} has no columns for a person, an item and a tag.")
    columns = {role: layout.find(*names) or 0 for role, names in _COLUMNS.items()}
    colons = layout.separator == "::"
    rows = pl.read_csv(
        (text.replace("::", "\x1f") if colons else text).encode(),
        has_header=False,
        separator="\x1f" if colons else layout.separator,
        skip_lines=layout.skip,
        infer_schema=False,
        truncate_ragged_lines=True,
    )
    tags = rows.select(**{role: pl.nth(at).str.strip_chars() for role, at in columns.items()})
    tags = tags.with_columns(pl.col("tag").str.to_lowercase().str.replace_all(r"[\s\p{Cc}]+", " "))
    return tags, TableSummary.of(file.name, layout, columns)
