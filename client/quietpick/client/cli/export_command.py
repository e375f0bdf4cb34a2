"""The command that takes a history out again."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from quietpick.client import Library
from quietpick.client.cli import output
from quietpick.client.cli.options import Name
from quietpick.shared.terminal.render import print_text


class ExportFormat(StrEnum):
    JSON = "json"
    CSV = "csv"
    LETTERBOXD = "letterboxd"


def export_command(
    file: Annotated[
        Path | None, typer.Argument(help="Where to write; else standard output.")
    ] = None,
    form: Annotated[
        ExportFormat | None, typer.Option("--format", help="By default, as the file is named.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    name: Name = None,
) -> None:
    """Write all of your library to a file that `import` restores, or a CSV for Letterboxd.

    Examples:
      quietpick export backup.json
      quietpick export films.csv --format letterboxd
    """
    library = Library.open(name=name)
    if file is None or str(file) == "-":
        return output.print_file(library.export_text(form or ExportFormat.JSON))
    library.export(file, form, force=force)
    print_text(f"Wrote {file}. It holds your ratings, so keep it private.")
