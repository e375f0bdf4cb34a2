"""Reading JSON Lines. polars spells every value, so an id has one spelling in all of a file."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from quietpick.shared.errors import UserError
from quietpick.shared.text.tables import label

_KEY = r'"(?:[^"\\]|\\.)*"\s*:'


def parse_object(line: str, place: str) -> dict[str, Any]:
    """Parse one line. NaN and Infinity, which Python writes but polars refuses, become text."""
    try:
        if isinstance(row := json.loads(line, parse_constant=str), dict):
            return row
    except (ValueError, RecursionError):
        pass
    raise UserError(f"{place} is not a whole JSON object. Write one object on each line.")


def rewritten(lines: Iterable[tuple[int, str]], name: str) -> bytes:
    """Write numbered lines again as JSON that polars accepts, or name the line that is at fault."""
    objects = (parse_object(line, f"{name}, line {number}") for number, line in lines)
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in objects).encode(
        errors="replace"
    )


def read_objects(
    data: bytes, keys: Mapping[str, str], labels: Mapping[str, tuple[str, ...]]
) -> pl.DataFrame:
    """Return a column for each role in `keys`.

    JSON Lines has no header, so `keys` were chosen from the first rows. `labels` gives, best first,
    the names by which a row alone would find each role. If they lead to another key, the column
    `disputed` names that role.
    """
    present = _keys_in(data) if labels else set()
    candidates = {
        role: [key for name in names for key in sorted(present) if label(key) == name]
        for role, names in labels.items()
    }
    disputes = []
    for role, found in candidates.items():
        if found and found != [keys.get(role)]:
            own = pl.coalesce(pl.when(pl.col(key).is_not_null()).then(pl.lit(key)) for key in found)
            disputes.append(pl.when(own != keys.get(role, "")).then(pl.lit(role)))
    wanted = [*keys.values(), *(key for found in candidates.values() for key in found)]
    rows = pl.read_ndjson(data, schema=dict.fromkeys(wanted, pl.String))
    disputed = {"disputed": pl.coalesce(disputes)} if disputes else {}
    return rows.select(**{role: pl.col(key) for role, key in keys.items()}, **disputed)


def _keys_in(data: bytes) -> set[str]:
    """Return the keys of all objects, at any depth."""
    lines = pl.Series(data.decode(errors="replace").split("\n"))
    found = lines.str.extract_all(_KEY).explode().drop_nulls().unique()
    try:
        return {json.loads(key[:-1]) for key in found}
    except ValueError:
        raise pl.exceptions.ComputeError("not JSON") from None
