"""Catalogue entries as tf-idf vectors, one sparse matrix for each kind of detail."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from quietpick.shared.release.catalogue import SEPARATOR, Catalogue
from quietpick.shared.titles.volumes import SEQUEL_ENDING, SERIES_MARK, volume_of

NAMES = ("series", "authors", "directors", "writers", "cast")
"""The fields that name people or a series."""
TEXTS = ("title", "description")
"""The fields whose terms are their words."""

_LISTS = ("authors", "directors", "writers", "cast", "genres", "keywords", "language")
_WORD = r"\w\w+"
_DESCRIPTION_LETTERS = 1000  # so many are read, which bounds the memory
# Lengths and offsets of runs. The nearer two years or two volumes are, the more runs they share.
_YEARS = ((1, 0), (3, 0), (3, 1), (6, 0), (6, 3), (12, 0), (12, 4), (12, 8), (24, 0), (24, 12))
_VOLUMES = ((2, 0), (2, 1), (4, 0), (4, 2))
# Sharing a name counts for less, by this power, the more items bear it: a reader of one book of two
# will read the other, and a reader of one of sixty will not read them all. Chosen on goodbooks.
_DILUTION = 0.7
_DILUTED = ("series", "stem", "authors", "directors", "writers")  # not cast: stars draw more


def terms_of(catalogue: Catalogue) -> dict[str, csr_array]:
    """Return items by terms for each field, without the terms that one item has, or all.

    The product of two rows is the cosine of those items in that field, less for a common name.
    """
    entries, fields = entries_of(catalogue), {}
    volume = pl.col("first").cast(pl.Int32)
    entries = entries.with_columns(
        year=pl.concat_list(_runs(pl.col("year"), _YEARS)),
        stem=pl.col("stem").str.replace(SEQUEL_ENDING, "").str.strip_prefix("the "),
        volume=pl.concat_list(pl.concat_str("series", run) for run in _runs(volume, _VOLUMES)),
        # An omnibus has position 0, and late volumes are all alike.
        position=pl.when(pl.col("last") > volume).then(0).otherwise(volume.clip(1, 6)),
    )
    for column in entries.drop("first", "last"):
        matrix = unit_rows(tf_idf(column))
        holders = np.bincount(matrix.indices)
        if column.name in _DILUTED:
            matrix.data *= ((holders / 2) ** (-_DILUTION / 2))[matrix.indices]
        fields[column.name] = matrix[:, (holders > 1) & (holders < len(catalogue))]
    return {name: matrix for name, matrix in fields.items() if matrix.nnz}


def entries_of(catalogue: Catalogue) -> pl.DataFrame:
    """Return each item's details in lower case: a value or a list of them in each column."""
    filled = {name for name, column in catalogue.columns.items() if column.filled}

    def text(name: str) -> pl.Series:
        return pl.Series(catalogue.columns[name].tolist(), dtype=pl.String).str.to_lowercase()

    titles, names = text("title"), text("series")
    volumes = [
        volume_of(title, name, at)
        for title, name, at in zip(titles, names, text("series_position"), strict=True)
    ]
    titles = titles.str.replace(SERIES_MARK, "")
    words = titles.str.extract_all(_WORD)
    columns = {name: text(name).str.split(SEPARATOR) for name in _LISTS if name in filled}
    if "description" in filled:
        prose = text("description").str.head(_DESCRIPTION_LETTERS).str.extract_all(_WORD)
        columns["description"] = prose.list.set_difference(words)  # it often opens with the title
    columns |= {
        "title": words,
        "stem": titles,
        "year": pl.Series(catalogue.years, dtype=pl.Int32).replace(0, None),
        "series": pl.Series([volume and volume.key for volume in volumes], dtype=pl.String),
        "first": pl.Series([volume and volume.first for volume in volumes], dtype=pl.Float64),
        "last": pl.Series([volume and volume.last for volume in volumes], dtype=pl.Float64),
    }
    return pl.DataFrame(columns)


def tf_idf(column: pl.Series) -> csr_array:
    """Return items by terms, for a column of values or lists. A term counts once in an item."""
    pairs = pl.DataFrame({"term": column}).with_row_index("row")
    if column.dtype == pl.List:
        pairs = pairs.explode("term")
    pairs = pairs.filter(pl.col("term").cast(pl.String) != "")
    terms = pairs["term"].unique().sort()
    numbers = pairs["term"].replace_strict(terms, np.arange(len(terms)), return_dtype=pl.Int32)
    cells = (pairs["row"].cast(pl.Int32).to_numpy(), numbers.cast(pl.Int32).to_numpy())
    matrix = csr_array((np.ones(len(pairs), np.float32), cells), (len(column), len(terms)))
    holders = np.bincount(matrix.indices)
    matrix.data[:] = (1 + np.log((1 + len(column)) / (1 + holders)))[matrix.indices]
    return matrix


def unit_rows(matrix: csr_array) -> csr_array:
    """Scale each row that is not empty to an L2 norm of 1."""
    lengths = np.repeat(np.sqrt(matrix.power(2).sum(1)), np.diff(matrix.indptr))
    return csr_array((matrix.data / lengths, matrix.indices, matrix.indptr), matrix.shape)


def _runs(numbers: pl.Expr, runs: tuple[tuple[int, int], ...]) -> list[pl.Expr]:
    return [
        (numbers + offset) // length * len(runs) + at for at, (length, offset) in enumerate(runs)
    ]
