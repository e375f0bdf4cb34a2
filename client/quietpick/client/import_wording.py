"""What the commands and the page both say about an import. No sentence names an option."""

from quietpick.client.entries import Kind
from quietpick.client.results import FileReport, ImportReport, RatingChange, Row, Undone
from quietpick.client.wording import counted, day, full_name
from quietpick.shared.release.catalogue import Item
from quietpick.shared.titles.reference import dated

_DONE = ("Added", "changed", "removed")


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
    removed = len(report.left) + len(report.gone) * report.replaced
    if not report.added and not removed:
        return "Nothing is new, so nothing was added."
    gained = report.gained
    parts = {
        counted(gained[Kind.RATED], "rating"): gained[Kind.RATED],
        f"{gained[Kind.SEEN]:,} seen": gained[Kind.SEEN],
        f"{gained[Kind.WATCHLIST]:,} to the watchlist": gained[Kind.WATCHLIST],
        f"{gained[Kind.HIDDEN]:,} hidden": gained[Kind.HIDDEN],
        f"{gained[Kind.AVAILABLE]:,} available": gained[Kind.AVAILABLE],
    }
    *others, last = [part for part, count in parts.items() if count] or ["no title that counts yet"]
    verbs = ("A dry run. It would add", "change", "remove") if report.dry_run else _DONE
    clauses = [f"{verbs[0]} {', '.join(others)}{' and ' * bool(others)}{last}"]
    clauses += [f"{verbs[1]} {counted(report.changed, 'rating')}"] * bool(report.changed)
    clauses += [f"{verbs[2]} {counted(removed, 'title')}"] * bool(removed)
    if not any(parts.values()) and len(clauses) > 1 and not report.dry_run:
        return f"{'; '.join(clauses[1:]).capitalize()}."
    return f"{'; '.join(clauses)}."


def rating_change(change: RatingChange) -> str:
    return f"{dated(change.title, change.year)} {change.old:.3g} \u2192 {change.new:.3g}"


def other_medium(report: ImportReport) -> str:
    """Say so if an export is of books and the catalogue of films, or the reverse."""
    if not (medium := report.other_medium):
        return ""
    return f"These are {medium}s, and this catalogue has none. Give them another library."


def undone(result: Undone, dry_run: bool = False, redo: bool = False) -> str:
    """Name an import, and say what undoing or redoing it did, or would do."""
    name = f"the import of {result.name}" + (f" on {day(result.at)}" if result.at else "")
    verbs = ("Took back", "Brought back", "This would take back", "This would bring back")
    return (
        f"{verbs[2 * dry_run + redo]} {name}: "
        f"{result.removed:,} removed and {result.restored:,} restored."
    )


def settled(row: Row, item: Item | None, counting: float | None) -> str:
    """Say what a title now means and, if the item has a rating, which one counts."""
    if item is None:
        return f"{full_name(row)} is none of those titles. Any other that fits will be offered."
    meaning = f"{full_name(row)} now means {full_name(item)}."
    if counting is None or row.rating is None:
        return meaning
    newer = f", which is newer than this {row.rating:.3g}," * (counting != row.rating)
    return f"{meaning} Your rating of {counting:.3g}{newer} counts."
