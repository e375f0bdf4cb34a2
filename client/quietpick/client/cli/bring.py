"""Commands that bring a history in, and take it out again."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from quietpick.client import render
from quietpick.client.cli import common
from quietpick.client.cli.common import Json, Name, counted
from quietpick.client.cli.review import STATES, state_of
from quietpick.client.entries import Entry, Kind, State
from quietpick.client.formats import Choices, backup, read_exports
from quietpick.client.home import DEFAULT_LIBRARY, Home
from quietpick.client.library import merging
from quietpick.client.library.store import open_store
from quietpick.shared.errors import UserError
from quietpick.shared.files import replacing
from quietpick.shared.release.model import Scale
from quietpick.shared.terminal.program import printable, say
from quietpick.shared.terminal.render import print_text
from quietpick.shared.text.dates import DateOrder

_SHOWN = 8


class Unrated(StrEnum):
    SEEN = "seen"
    WATCHLIST = "watchlist"
    HIDDEN = "hidden"


class Format(StrEnum):
    JSON = "json"
    CSV = "csv"
    LETTERBOXD = "letterboxd"


def import_command(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE...", help="Files, zips or folders.")
    ] = None,
    scale: Annotated[str, typer.Option(help="A plain table's scale, such as 1-10.")] = "",
    dates: Annotated[
        DateOrder | None, typer.Option(help="How to read a date like 01/02/2025.")
    ] = None,
    unrated: Annotated[
        Unrated | None, typer.Option("--as", help="What rows without a rating are.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and store nothing.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the latest import.")] = False,
    as_json: Json = False,
    name: Name = DEFAULT_LIBRARY,
) -> None:
    """Import from Letterboxd, IMDb, MovieLens, Trakt, Goodreads, StoryGraph or any table.

    Examples:
      quietpick import letterboxd.zip
      quietpick import my-films.csv --scale 1-10 --dry-run
      quietpick import --undo
    """
    if undo == bool(files) or (undo and dry_run):
        raise UserError("Name the files to import, or give --undo alone.")
    with common.opened(name) as library:
        if undo:
            rows = merging.undo(library)
            if as_json:
                return render.print_json({"removed": rows})
            return print(f"Took back the latest import: {counted(rows, 'row')}.")
        choices = Choices(
            Scale.parse(scale) if scale else library.scale,
            dates,
            Kind(unrated) if unrated else None,
        )
        entries = read_exports(files or (), choices)
        if not entries:
            say("That holds no rows, so nothing was imported.")
        outcome = merging.merge(library, entries, dry_run)
        titles = list({entry.reference: entry for entry in outcome.entries}.values())
        matched = [entry for entry in titles if entry.item_id]
        doubts = {state: [e for e in titles if state_of(e) is state] for state in STATES}
        if as_json:
            groups = {
                "matched": matched,
                "year_off": doubts[State.REVIEW],
                "ambiguous": doubts[State.AMBIGUOUS],
                "not_in_catalogue": doubts[State.MISSING],
            }
            report = {key: list(map(_record, group)) for key, group in groups.items()}
            return render.print_json({"rows": len(entries), "added": outcome.added, **report})
    print(f"Read {counted(len(entries), 'row')} about {counted(len(titles), 'title')}.")
    print(f"Matched: {len(matched):,}")
    for state, group in doubts.items():
        if group:
            names = "; ".join(str(entry.reference) for entry in group[:_SHOWN])
            more = f"; and {len(group) - _SHOWN:,} more" if len(group) > _SHOWN else ""
            print_text(f"{STATES[state].capitalize()}: {len(group):,} - {names}{more}")
    _print_changes(outcome, dry_run)
    if any(doubts.values()) and not dry_run:
        print_text(
            "Unmatched rows are kept, and each sync tries them again. To settle "
            "them: quietpick review"
        )


def _record(entry: Entry) -> common.Record:
    own = entry.reference
    return {"item_id": entry.item_id, "title": own.title or str(own), "year": own.year}


def _print_changes(outcome: merging.Outcome, dry_run: bool) -> None:
    before, after = outcome.before, outcome.after
    if not outcome.added:
        return print("Nothing is new, so nothing was changed.")
    changed = sum(after.ratings[key] != rating for key, rating in before.ratings.items())
    gains = [len(set(after.marked(kind)) - set(before.marked(kind))) for kind in Kind]
    verb = "A dry run. It would add" if dry_run else "Added"
    print_text(
        f"{verb} {counted(gains[0], 'rating')}, {gains[1]:,} seen, "
        f"{gains[2]:,} to the watchlist and {gains[3]:,} hidden; "
        f"{counted(changed, 'rating')} changed."
    )


def export_command(
    file: Annotated[
        Path | None, typer.Argument(help="Where to write; else standard output.")
    ] = None,
    form: Annotated[
        Format | None, typer.Option("--format", help="By default, as the file is named.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    name: Name = DEFAULT_LIBRARY,
) -> None:
    """Write all of your library to a file that `import` restores, or a CSV for Letterboxd.

    Examples:
      quietpick export backup.json
      quietpick export films.csv --format letterboxd
    """
    home = Home.of(name)
    if not home.store.exists():
        raise UserError("This library is empty, so there is nothing to export. Check --library.")
    with open_store(home.store) as store:
        entries = store.entries()
    form = form or (Format.CSV if file and file.suffix.lower() == ".csv" else Format.JSON)
    writers = {
        Format.JSON: backup.as_json,
        Format.CSV: backup.as_csv,
        Format.LETTERBOXD: backup.as_letterboxd,
    }
    text = writers[form](entries)
    if file is None or str(file) == "-":
        shown = "\n".join(map(printable, text.split("\n"))) if sys.stdout.isatty() else text
        sys.stdout.buffer.write(shown.encode())
        return
    if file.exists() and not (force and file.is_file()):
        raise UserError(f"{file} exists. Choose another name, or add --force to replace a file.")
    with replacing(file, 0o600) as out:
        out.write(text.encode())
    print_text(f"Wrote {file}. It holds your ratings, so keep it private.")
