"""The command that brings details into a release, and the report that `build` shares with it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from quietpick.server.corpus.files import check_replaceable
from quietpick.shared.errors import UserError
from quietpick.shared.files import check_writable
from quietpick.shared.release.file import read_release, write_release
from quietpick.shared.terminal.render import print_fields, print_text, progress
from quietpick.shared.titles.reference import dated

if TYPE_CHECKING:
    from quietpick.server.catalogue.extend import Extended

_DETAILS = typer.Option(
    metavar="PATH", help="A table of details, a Wikidata query's CSV, or IMDb's data sets."
)
DetailsPath = Annotated[Path | None, _DETAILS]
_DOUBTS_SHOWN = 10


def extend(
    file: Annotated[Path, typer.Argument(metavar="RELEASE")],
    details: Annotated[Path, _DETAILS],
    out: Annotated[Path, typer.Option(metavar="FILE.qpk", help="The release to write.")],
    public_catalogue: Annotated[
        bool,
        typer.Option("--public-catalogue", help="The table owes nothing to the private ratings."),
    ] = False,
    credit: Annotated[
        str, typer.Option(help="The details' source and terms, added to the release's.")
    ] = "",
    all_doubts: Annotated[
        bool, typer.Option("--all-doubts", help="List every doubtful join.")
    ] = False,
) -> None:
    """Add details and unrated titles to a release. This needs no ratings.

    Example:
      quietpick-server extend films.qpk --details wikidata.csv --out newer.qpk
    """
    check_writable(out)
    if out.exists() and details.exists() and _holds(details, out):
        raise UserError(f"--out would replace the details in {out}. Name a .qpk file.")
    check_replaceable(out)
    with progress() as report:
        report("Joining the details", 0)
        from quietpick.server.catalogue import extend as steps

        extended = steps.extend(read_release(file), details, public_catalogue, credit)
        write_release(extended.release, out)
    release = extended.release
    print_fields(
        {
            "Release": str(out),
            "Items": f"{len(release.catalogue):,}",
            "Size": f"{out.stat().st_size / 1e6:,.2f} MB",
            "Privacy": "unchanged, and not charged again" if release.about.guarantee else "",
            "Credit": " ".join(release.about.credit.split()),
        }
    )
    print_join(extended, all_doubts)


def print_join(extended: "Extended", all_doubts: bool = False) -> None:
    """Say what was read, and what became of it."""
    doubts = sorted(extended.doubts, key=lambda doubt: not doubt.joined)
    joined = sum(doubt.joined for doubt in doubts)
    nameless = f"{extended.nameless:,} rows with no title, whose ids the release lacks"
    print_fields(
        {
            "Details": ". ".join(extended.sources),
            "Titles": f"{extended.enriched:,} enriched and {extended.added:,} added",
            "Passed over": nameless if extended.nameless else "",
            "Doubtful": f"{joined:,} joined, {len(doubts) - joined:,} left out" if doubts else "",
        }
    )
    half = _DOUBTS_SHOWN // 2
    for doubt in doubts if all_doubts else [*doubts[:joined][:half], *doubts[joined:][:half]]:
        entry = dated(doubt.entry.title or doubt.entry.item_id, doubt.entry.year)
        items = " or ".join(
            f"{dated(item.title, item.year)} [{item.item_id}]" for item in doubt.items[:3]
        )
        print_text(f"  {'Joined' if doubt.joined else 'Left out'} {entry}: {doubt.reason} {items}")
    if doubts:
        more = not all_doubts and max(joined, len(doubts) - joined) > half
        print_text(
            "To settle one, give its row the id in brackets, in a column item_id."
            + (" `extend --all-doubts` lists them all." if more else "")
        )
    if extended.private:
        print_text(
            "The release is protected, and a table may have been made from its private ratings. "
            f"So its votes and averages were left out, as were {extended.withheld:,} rows that "
            "lack the id of a title that the release shows as rated. Give the rows ids in a "
            "column item_id or, if the table is public, add --public-catalogue."
        )
    if extended.release.about.personal:
        print_text("IMDb's terms make this release personal: sync from the file, and keep it.")


def _holds(details: Path, out: Path) -> bool:
    if details.is_dir():
        return out.suffix != ".qpk" and out.parent.samefile(details)
    return out.samefile(details)
