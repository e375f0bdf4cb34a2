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
    redo: Annotated[bool, typer.Option("--redo", help="Bring back what --undo took.")] = False,
    start_again: Annotated[
        bool, typer.Option("--start-again", help="First set a damaged ratings file aside.")
    ] = False,
    scale: options.FileScale = "",
    dates: options.Dates = None,
    unrated: options.Unrated = None,
    profile: options.Whose = None,
    columns: options.Columns = None,
    statuses: options.Statuses = None,
    as_json: Json = False,
    name: Name = None,
) -> None:
    """Import from Letterboxd, IMDb, Goodreads and many more services, or any table.

    Examples:
      quietpick import letterboxd.zip
      quietpick import my-films.csv --scale 1-10 --dry-run
      quietpick import ~/Films --as available
      quietpick import --undo
    """
    if undo + redo + bool(files) != 1 or ((replace or start_again) and not files):
        raise UserError("Name the files to import, or give --undo or --redo alone.")
    library = Library.open(name=name)
    if undo or redo:
        return _turn(library, redo, dry_run, as_json)
    if start_again and not dry_run:
        say(f"The damaged file is now {library.set_aside()}.")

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


def _turn(library: Library, redo: bool, dry_run: bool, as_json: bool) -> None:
    """Undo or redo an import. At a terminal, it is named first."""
    turn = library.redo_import if redo else library.undo_import
    if options.at_a_terminal() and not (redo or dry_run or as_json):
        planned = turn(dry_run=True)
        say(f"{import_wording.undone(planned, dry_run=True)}\n{_listed('To go', planned.titles)}")
        typer.confirm("Take it back?", abort=True, err=True)
    done = turn(dry_run=dry_run)
    if as_json:
        titles = list(map(output.record_of, done.titles))
        return output.print_json(done._asdict() | {"titles": titles})
    print_text(import_wording.undone(done, dry_run, redo))
    if done.titles:
        print_text(_listed("To go" if dry_run else "Gone", done.titles))
    if not (dry_run or redo):
        print_text("`quietpick import --redo` brings it back.")


def _record(report: ImportReport) -> output.Record:
    groups = {
        "matched": report.matched,
        **{key: report.doubts[doubt] for doubt, key in _KEYS.items()},
        "gone": report.gone,
        "left": report.left,
    }
    return {
        "rows": report.rows,
        "added": report.added,
        "changed": report.changed,
        **{key: list(map(output.record_of, rows)) for key, rows in groups.items()},
        "changes": [change._asdict() for change in report.changes],
        "replaced": report.replaced,
        "files": [
            file._asdict()
            | {
                "columns": dict(file.columns),
                "scale": file.scale and [file.scale.low, file.scale.high],
            }
            for file in report.files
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
    for change in report.changes[:_SHOWN]:
        print_text(f"Changed: {import_wording.rating_change(change)}")
    print_text(import_wording.changes(report))
    if hint := import_wording.other_medium(report):
        print_text(f"{hint} Sync a release of them with --library {report.other_medium}s.")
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
