"""The command that lists and settles imported titles without a sure match."""

from typing import Annotated

import typer

from quietpick.client.cli import common
from quietpick.client.cli.common import Csv, Json, Name
from quietpick.client.entries import Entry, State
from quietpick.client.home import DEFAULT_LIBRARY
from quietpick.client.library import lookup
from quietpick.client.library.library import Library
from quietpick.client.library.merging import choose
from quietpick.shared.errors import UserError
from quietpick.shared.terminal.program import printable, say
from quietpick.shared.terminal.render import print_text
from quietpick.shared.titles.reference import Reference

STATES = {
    State.AMBIGUOUS: "ambiguous",
    State.REVIEW: "year off by one",
    State.MISSING: "not in catalogue",
}


def review_command(
    number: Annotated[
        int | None, typer.Argument(min=1, help="A title's number in the list.")
    ] = None,
    title: Annotated[str | None, typer.Argument(help="The item that it means.")] = None,
    item_id: Annotated[str | None, typer.Option("--id", help="That item's id.")] = None,
    ignore: Annotated[
        bool, typer.Option("--ignore", help="It is no item here; keep the row.")
    ] = False,
    forget: Annotated[bool, typer.Option("--forget", help="Erase the row.")] = False,
    ask: Annotated[bool, typer.Option("--ask", help="Go through them at a prompt.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="List matched titles too.")] = False,
    as_json: Json = False,
    as_csv: Csv = False,
    name: Name = DEFAULT_LIBRARY,
) -> None:
    """List the imported titles that have no sure match, or say what one of them means.

    Examples:
      quietpick review
      quietpick review --ask
      quietpick review 13 --id 34048
    """
    if (title is not None) + (item_id is not None) + ignore + forget != (number is not None):
        raise UserError(
            "Give a number from the list, and one of: a title, --id, --ignore, --forget."
        )
    if ask and not common.interactive():
        raise UserError("--ask needs a terminal. Use `quietpick review NUMBER --id ID` instead.")
    with common.opened(name) as library:
        with library.in_step():
            entries = sorted(library.store.entries(), key=lambda entry: entry.number or 0)
        if number is None:
            firsts = {entry.reference: entry for entry in reversed(entries)}.values()
            listed = [e for e in reversed(firsts) if everything or state_of(e) in STATES]
            listed.sort(key=lambda e: [*STATES, state_of(e)].index(state_of(e)))
            return _prompt(library, listed) if ask else _list(library, listed, as_json, as_csv)
        reference = next((entry.reference for entry in entries if entry.number == number), None)
        if reference is None:
            raise UserError(f"No title has the number {number}. See `quietpick review --all`.")
        if forget:
            library.erase(lambda entry: entry.reference == reference)
            return print_text(f"Forgot {reference}.")
        named = ([title] if title else None, [item_id] if item_id else None)
        _settle(library, reference, None if ignore else common.named_rows(library, *named)[0])


def state_of(entry: Entry) -> State:
    """An entry whose item has left the catalogue is missing, whatever it once was."""
    return State.MISSING if entry.anchor and not entry.item_id else entry.state


def _settle(library: Library, reference: Reference, row: int | None) -> None:
    choose(library, reference, row)
    meaning = "no item here" if row is None else lookup.describe(library.catalogue, row)
    print_text(f"{reference} now means {meaning}.")


def _list(library: Library, entries: list[Entry], as_json: bool, as_csv: bool) -> None:
    catalogue, records, notes = library.catalogue, [], []
    ids = catalogue.columns["item_id"]
    for entry, match in zip(
        entries, library.matcher.match([e.reference for e in entries]), strict=True
    ):
        rows = [catalogue.rows[entry.item_id]] if entry.item_id else list(match.rows[:10])
        own = entry.reference
        records.append(
            {
                "number": entry.number,
                "item_id": entry.item_id,
                "title": own.title or str(own),
                "year": own.year,
                "state": STATES.get(state_of(entry), entry.state.value),
                "candidates": [common.record_of(catalogue, ids[row]) for row in rows],
            }
        )
        notes.append(lookup.candidates(catalogue, rows))
    columns: common.Columns = {
        ">Number": lambda r: str(r["number"]),
        "Title": common.title_of,
        "State": lambda r: r["state"],
    }
    common.show(records, columns, "Every title is settled.", as_json, as_csv, notes)
    if records and not (as_json or as_csv):
        say("Settle them with `quietpick review --ask` or `quietpick review NUMBER --id ID`.")


def _prompt(library: Library, entries: list[Entry]) -> None:
    asked = False
    for entry, match in zip(
        entries, library.matcher.match([e.reference for e in entries]), strict=True
    ):
        own = entry.reference
        rows = list(match.rows[:9])
        if not rows and own.medium != "episode":
            rows = library.matcher.names.resembling(own.title, 5)
        if not rows:
            continue
        asked = True
        print(f"\n{printable(str(own))}: {STATES.get(state_of(entry), 'matched')}")
        for key, line in enumerate(lookup.candidates(library.catalogue, rows).split("\n"), 1):
            print_text(f"  {key}){line}")
        print("Press its number, i to ignore it, Enter to skip or q to stop.", flush=True)
        answers = [*map(str, range(1, len(rows) + 1)), "i", "q", "\r", "\n", " "]
        while (answer := typer.getchar().lower()) not in answers:
            pass
        if answer == "q":
            return
        if answer.strip():
            _settle(library, own, None if answer == "i" else rows[int(answer) - 1])
    if not asked:
        print("No waiting title resembles an item. Each sync tries them again.")
