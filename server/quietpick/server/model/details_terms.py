"""Catalogue entries as tf-idf vectors, one sparse matrix for each kind of detail."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from quietpick.shared.release.catalogue import SEPARATOR, Catalogue, Item
from quietpick.shared.scoring.series import series_of

NAMES = ("series", "authors", "directors", "writers", "cast")
"""The fields that name people or a series."""
TEXTS = ("title", "description")
"""The fields whose terms are their words."""

_LISTS = ("authors", "directors", "writers", "cast", "genres", "keywords", "language")
_PERIODS = ((1, 0), (3, 0), (3, 1), (6, 0), (6, 3), (12, 0), (12, 4), (12, 8), (24, 0), (24, 12))
"""Lengths and offsets in years. The nearer two years are, the more periods they share."""
# Sharing a name counts for less, by this power, the more items bear it: a reader of one book of two
# will read the other, and a reader of one of sixty will not read them all. Chosen on goodbooks.
_DILUTION = 0.7


def terms_of(catalogue: Catalogue) -> dict[str, csr_array]:
    """Return items by terms for each field, without the terms that one item has, or all.

    The product of two rows is the cosine of those items in that field, less for a common name.
    """
    fields = {}
    for name, matrix in tf_idf(catalogue).items():
        matrix, holders = unit_rows(matrix), np.bincount(matrix.indices)
        if name in NAMES:
            matrix.data *= ((holders / 2) ** (-_DILUTION / 2))[matrix.indices]
        fields[name] = matrix[:, (holders > 1) & (holders < len(catalogue))]
    return {name: matrix for name, matrix in fields.items() if matrix.nnz}


def tf_idf(
    catalogue: Catalogue, periods: tuple[tuple[int, int], ...] = _PERIODS
) -> dict[str, csr_array]:
    """Return items by terms for each field that has any. A term counts once in an item."""

    def text(name: str) -> pl.Series:
        return pl.Series(catalogue.columns[name].tolist(), dtype=pl.String).str.to_lowercase()

    filled = {name for name, column in catalogue.columns.items() if column.filled}
    lists = {name: text(name).str.split(SEPARATOR) for name in filled & set(_LISTS)}
    for name in filled & set(TEXTS):
        lists[name] = text(name).str.replace(r"\([^()]*#[^()]*\)", "").str.extract_all(r"\w\w+")
    lists["series"] = _series(catalogue)
    lists["year"] = _periods(catalogue, periods)
    fields = {name: _weighted(lists[name]) for name in sorted(lists)}
    return {name: matrix for name, matrix in fields.items() if matrix.nnz}


def unit_rows(matrix: csr_array) -> csr_array:
    """Scale each row that is not empty to length 1."""
    lengths = np.repeat(np.sqrt(matrix.power(2).sum(1)), np.diff(matrix.indptr))
    return csr_array((matrix.data / lengths, matrix.indices, matrix.indptr), matrix.shape)


def _series(catalogue: Catalogue) -> pl.Series:
    titles, names = (catalogue.columns[name].tolist() for name in ("title", "series"))
    volumes = (
        series_of(Item("", title, series=name)) if name or "#" in title else None
        for title, name in zip(titles, names, strict=True)
    )
    keys = pl.Series([it.key if it else None for it in volumes], dtype=pl.String)
    return keys.reshape((-1, 1))


def _periods(catalogue: Catalogue, periods: tuple[tuple[int, int], ...]) -> pl.Series:
    year = pl.col("year").replace(0, None)
    numbers = [
        (year + offset) // length * len(periods) + number
        for number, (length, offset) in enumerate(periods)
    ]
    years = pl.DataFrame({"year": catalogue.years.astype(np.int32)})
    return years.select(pl.concat_list(numbers)).to_series()


def _weighted(lists: pl.Series) -> csr_array:
    pairs = pl.DataFrame({"term": lists}).with_row_index("row").explode("term").drop_nulls()
    if pairs["term"].dtype == pl.String:
        pairs = pairs.filter(pl.col("term") != "")
    terms = pairs["term"].unique().sort()
    numbers = pairs["term"].replace_strict(terms, np.arange(len(terms)), return_dtype=pl.Int32)
    cells = (pairs["row"].cast(pl.Int32).to_numpy(), numbers.cast(pl.Int32).to_numpy())
    matrix = csr_array((np.ones(len(pairs), np.float32), cells), (len(lists), len(terms)))
    holders = np.bincount(matrix.indices)
    matrix.data[:] = (1 + np.log((1 + len(lists)) / (1 + holders)))[matrix.indices]
    return matrix
