"""The command that lists every item's most similar items, for pages that run no script."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from quietpick.shared.errors import UserError
from quietpick.shared.files import check_writable, replacing
from quietpick.shared.terminal.render import print_text, progress

_COLUMNS = ("item_id", "neighbour_id", "rank")


def neighbours(
    file: Annotated[Path, typer.Argument(metavar="RELEASE.qpk")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv or a .json file.")],
    count: Annotated[int, typer.Option("-n", "--count", min=1, help="The most for an item.")] = 10,
) -> None:
    """Write what `quietpick similar` gives for every item. This costs no privacy.

    Example:
      quietpick-server neighbours books.qpk --out also-liked.csv -n 5
    """
    import numpy as np

    from quietpick.shared.release.file import read_release
    from quietpick.shared.scoring.facts import ItemFacts
    from quietpick.shared.scoring.likeness import Likeness
    from quietpick.shared.scoring.rules import Rules
    from quietpick.shared.text.guarded_csv import csv_lines

    if out.suffix.lower() not in (".csv", ".json"):
        raise UserError(f"The name of {out} must say its format. End it in .csv or .json.")
    if not file.is_file():
        raise UserError(f"{file} is not a file. Give the path of a .qpk release.")
    if out.exists() and out.samefile(file):
        raise UserError(f"{out} is the release itself. Nothing was written. Name another file.")
    check_writable(out)
    release = read_release(file)
    ids, served = release.catalogue.columns["item_id"].tolist(), 0
    likeness = Likeness(ItemFacts(release.model, release.catalogue))

    def records() -> Iterator[dict[str, object]]:
        nonlocal served
        lists = likeness.lists(np.arange(len(ids)), min(count, len(ids)), Rules(release.catalogue))
        for row, alike in enumerate(lists):
            served += bool(alike)
            if row % 1000 == 0:
                show("Finding neighbours", row / len(ids))
            for rank, other in enumerate(alike, 1):
                yield dict(zip(_COLUMNS, (ids[row], ids[other], rank), strict=True))

    as_csv = out.suffix.lower() == ".csv"
    with progress() as show, replacing(out) as stream:
        lines = csv_lines(_COLUMNS, records()) if as_csv else _json_lines(records())
        stream.writelines(line.encode() for line in lines)
    print_text(f"Wrote {out}: {served:,} of {len(ids):,} items have a neighbour.")
    if release.about.personal:
        print_text("This release holds IMDb's data, whose terms forbid publishing these lists.")


def _json_lines(records: Iterable[dict[str, object]]) -> Iterator[str]:
    """Yield an array with one record on each line."""
    yield "["
    for number, record in enumerate(records):
        yield f"{',' if number else ''}\n{json.dumps(record)}"
    yield "\n]\n"
