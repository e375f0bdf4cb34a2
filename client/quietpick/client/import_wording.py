"""What the commands and the page both say about an import. No sentence names an option."""

from quietpick.client.entries import Kind
from quietpick.client.results import FileReport, ImportReport
from quietpick.client.wording import counted


def how_read(file: FileReport) -> list[str]:
    """Say which format, columns and scale a file was read with, and what was passed over."""
    roles = ((name, role.replace("_", " ")) for role, name in file.columns.items())
    columns = ", ".join(name + f" (as {role})" * (role not in name.lower()) for name, role in roles)
    scale = (
        file.scale and f"Scale: {file.scale}{' (assumed, as the file states none)' * file.assumed}"
    )
    lines = [
        columns and f"Columns: {columns}",
        scale,
        file.passed_over and f"Columns passed over: {', '.join(file.passed_over)}",
        file.files_passed_over and f"Files passed over: {', '.join(file.files_passed_over)}",
        *file.notes,
    ]
    return [str(line) for line in lines if line]


def changes(report: ImportReport) -> str:
    """Say what an import did to the library, or would do."""
    if not report.added and not (report.replaced and report.gone):
        return "Nothing is new, so nothing was added."
    gained = report.gained
    return (
        f"{'A dry run. It would add' if report.dry_run else 'Added'} "
        f"{counted(gained[Kind.RATED], 'rating')}, {gained[Kind.SEEN]:,} seen, "
        f"{gained[Kind.WATCHLIST]:,} to the watchlist and {gained[Kind.HIDDEN]:,} hidden; "
        f"{counted(report.changed, 'rating')} changed."
    )
