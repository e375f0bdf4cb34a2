"""Printing records for a program, or as a table for a person."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from quietpick.client import Item, UserError, wording
from quietpick.shared.terminal.program import printable, say
from quietpick.shared.terminal.render import print_table
from quietpick.shared.titles.reference import dated

Record = dict[str, Any]
TableColumns = Mapping[str, Callable[[Record], str]]

_CANDIDATES_SHOWN = 10


def record_of(titled: Any, **more: Any) -> Record:
    return {"item_id": titled.item_id, "title": titled.title, "year": titled.year, **more}


def title_of(record: Record) -> str:
    return dated(record["title"], record["year"])


TITLE_AND_ID: TableColumns = {"Title": title_of, "Id": lambda record: record["item_id"]}


def show(
    records: list[Record],
    columns: TableColumns,
    empty: str,
    as_json: bool,
    as_csv: bool,
    notes: Sequence[str] = (),
) -> None:
    if as_json and as_csv:
        raise UserError("Choose one of --json and --csv.")
    if as_json:
        print_json(records)
    elif as_csv:
        print_csv(list(records[0]) if records else ["item_id", "title", "year"], records)
    elif records:
        cells = [map(cell, records) for cell in columns.values()]
        print_table(list(columns), list(zip(*cells, strict=True)), notes)
    else:
        say(empty)


def print_json(content: object) -> None:
    print(json.dumps(content, indent=1 if sys.stdout.isatty() else None))


def print_csv(names: Sequence[str], records: Iterable[Mapping[str, Any]]) -> None:
    from quietpick.shared.text.guarded_csv import csv_lines

    def flat(value: Any) -> Any:
        if isinstance(value, list | tuple):
            value = "; ".join(
                part["title"] if isinstance(part, dict) else str(part) for part in value
            )
        return printable(value) if isinstance(value, str) else value

    print_file(csv_lines(names, ({k: flat(v) for k, v in record.items()} for record in records)))


def print_file(pieces: Iterable[str]) -> None:
    """Print a file's text: as UTF-8 whatever the locale, or on a terminal as harmless text."""
    if sys.stdout.isatty():
        pieces = ("\n".join(map(printable, piece.split("\n"))) for piece in pieces)
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    sys.stdout.writelines(pieces)


def candidate_lines(items: Sequence[Item]) -> list[str]:
    """List items with their ids, and with facts that tell namesakes apart."""
    lines = []
    for item in items[:_CANDIDATES_SHOWN]:
        facts = [*item.aliases[:1], *item.genres[:3], *[f"tt{item.imdb:0>7}"] * bool(item.imdb)]
        line = f"  --id {item.item_id:<8} {wording.full_name(item)}  {', '.join(facts)}"
        lines.append(printable(line).rstrip())
    more = len(items) - _CANDIDATES_SHOWN
    return lines + [f"  and {more} more"] * (more > 0)
