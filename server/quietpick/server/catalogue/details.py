"""Reading details from wherever they come: a plain table, Wikidata or IMDb's data sets."""

from dataclasses import dataclass, replace
from pathlib import Path

from quietpick.server.catalogue import imdb, wikidata
from quietpick.server.catalogue.items import parse_details, table_text
from quietpick.server.corpus.files import CorpusFile
from quietpick.shared.errors import UserError
from quietpick.shared.release.catalogue import Catalogue, Item

MAX_ROWS = 500_000
_TABLES = (".csv", ".tsv", ".gz", ".parquet")


@dataclass(frozen=True)
class Details:
    """What a source says of some titles, one item a row. `sources` say what was read.

    `public` details cannot have come from anyone's private ratings, as a plain table can.
    The terms of `personal` ones forbid publishing them.
    """

    items: list[Item]
    sources: list[str]
    credit: str = ""
    public: bool = False
    personal: bool = False


def read_details(path: Path, catalogue: Catalogue) -> Details:
    """Read a table, a folder of tables, or of IMDb's data sets what suits `catalogue`."""
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path, then try again.")
    if folder := imdb.folder_of(path):
        items, source = imdb.read_imdb(folder, set(catalogue.columns["imdb"].tolist()))
        return Details(items, [source], imdb.CREDIT, public=True, personal=True)
    items, sources, from_wikidata = [], [], []
    for file in _tables_in(path) if path.is_dir() else [path]:
        text = table_text(CorpusFile(file, str(file)))
        plain = wikidata.as_plain_table(text, str(file))
        listing = parse_details(plain.text if plain else text, str(file))
        if not listing.items:
            raise UserError(f"{file} has no rows under its header. Check that it is whole.")
        items += listing.items
        read = replace(plain.source, notes=listing.source.notes) if plain else listing.source
        sources.append(str(read))
        from_wikidata.append(plain is not None)
        if len(items) > MAX_ROWS:
            raise UserError(f"{path} has over {MAX_ROWS:,} titles. Keep the best known of them.")
    credit = wikidata.CREDIT if any(from_wikidata) else ""
    return Details(items, sources, credit, public=all(from_wikidata))


def _tables_in(folder: Path) -> list[Path]:
    tables = [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in _TABLES and not path.name.startswith(".")
    ]
    if not tables:
        raise UserError(
            f"{folder} holds neither a table nor IMDb's title.basics.tsv.gz. "
            "Name the file of details itself."
        )
    return tables
