"""The command that brings a history in."""

from pathlib import Path
from typing import Annotated

import typer

from quietpick.client import Library, UserError, import_wording
from quietpick.client.cli import options, output
from quietpick.client.cli.options import Json, Name
from quietpick.client.results import Doubt, ImportReport, Row
from quietpick.client.wording import counted
from quietpick.shared.terminal.program import say
from quietpick.shared.terminal.render import print_text
from quietpick.shared.titles.reference import dated

_SHOWN = 8
_KEYS = {
    Doubt.YEAR_OFF: "year_off",
    Doubt.AMBIGUOUS: "ambiguous",
    Doubt.LIKELY: "likely",
    Doubt.MISSING: "not_in_catalogue",
}


def import_command(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE...", help="Files, zips or folders.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Remove rows that this later export no longer has.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and store nothing.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the latest import.")] = False,
    scale: options.FileScale = "",
    dates: options.Dates = None,
    unrated: options.Unrated = None,
    profile: options.Profile = None,
    columns: options.Columns = None,
    statuses: options.Statuses = None,
    as_json: Json = False,
    name: Name = None,
) -> None:
    """Import from Letterboxd, IMDb, Goodreads and many more services, or any table.

    Examples:
      quietpick import letterboxd.zip
      quietpick import my-films.csv --scale 1-10 --dry-run
      quietpick import --undo
    """
    if undo == bool(files) or (undo and (dry_run or replace)):
        raise UserError("Name the files to import, or give --undo alone.")
    library = Library.open(name=name)
    if undo:
        undone = library.undo_import()
        if as_json:
            return output.print_json(undone._asdict())
        restored = f", and brought back {undone.restored:,}" if undone.restored else ""
        return print(f"Took back the latest import: {counted(undone.removed, 'row')}{restored}.")

    def confirm(gone: list[Row]) -> bool:
        say(_listed("Gone from this export", gone))
        return typer.confirm("Remove them from your library too?", err=True)

    asking = options.at_a_terminal() and not (replace or dry_run or as_json)
    report = library.import_files(
        files or (),
        replace=confirm if asking else replace,
        dry_run=dry_run,
        **options.reading(scale, dates, unrated, profile, columns, statuses),
    )
    if not report.rows:
        say("That holds no rows, so nothing was imported.")
    return output.print_json(_record(report)) if as_json else _print(report)


def _record(report: ImportReport) -> output.Record:
    groups = {
        "matched": report.matched,
        **{key: report.doubts[doubt] for doubt, key in _KEYS.items()},
        "gone": report.gone,
    }
    return {
        "rows": report.rows,
        "added": report.added,
        "changed": report.changed,
        **{key: list(map(output.record_of, rows)) for key, rows in groups.items()},
        "replaced": report.replaced,
        "files": [
            it._asdict()
            | {"columns": dict(it.columns), "scale": it.scale and [it.scale.low, it.scale.high]}
            for it in report.files
        ],
    }


def _listed(label: str, rows: list[Row]) -> str:
    names = "; ".join(dated(row.title, row.year) for row in rows[:_SHOWN])
    more = f"; and {len(rows) - _SHOWN:,} more" if len(rows) > _SHOWN else ""
    return f"{label}: {len(rows):,} - {names}{more}"


def _print(report: ImportReport) -> None:
    for file in report.files:
        print_text(f"{file.name}: {file.format}, {counted(file.rows, 'row')}")
        for line in import_wording.how_read(file):
            print_text(line, indent=2)
    print(f"\nRead {counted(report.rows, 'row')} about {counted(report.titles, 'title')}.")
    print(f"Matched: {len(report.matched):,}")
    for doubt, rows in report.doubts.items():
        if rows:
            print_text(_listed(doubt.capitalize(), rows))
    if report.gone:
        print_text(_listed("Gone from this export", report.gone))
    print_text(import_wording.changes(report))
    if report.gone and not report.replaced:
        print_text(
            "The rows that are gone stay in your library. To remove them, "
            "import again with --replace."
        )
    elif report.gone and not report.dry_run:
        print_text(
            "The rows that are gone were removed. `quietpick import --undo` brings them back."
        )
    if any(report.doubts.values()) and not report.dry_run:
        print_text(
            "Unmatched rows are kept, and each sync tries them again. To settle "
            "them: quietpick review"
        )
