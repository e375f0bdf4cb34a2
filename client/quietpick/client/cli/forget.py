"""The command that erases."""

from typing import Annotated

import typer

from quietpick.client import render
from quietpick.client.cli import common
from quietpick.client.cli.common import Ids, Json, Name, Titles
from quietpick.client.entries import Entry
from quietpick.client.home import DEFAULT_LIBRARY, Home
from quietpick.client.library import lookup
from quietpick.client.library.library import Library
from quietpick.client.library.store import open_store
from quietpick.shared.errors import UserError
from quietpick.shared.terminal.render import print_text
from quietpick.shared.titles import names
from quietpick.shared.titles.reference import Reference


def forget_command(
    titles: Titles = None,
    ids: Ids = None,
    everything: Annotated[bool, typer.Option("--all", help="Erase the whole library.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --all, do not ask first.")] = False,
    as_json: Json = False,
    name: Name = DEFAULT_LIBRARY,
) -> None:
    """Erase all that is stored about some items: ratings, marks and imported rows.

    Examples:
      quietpick forget "the matrix"
      quietpick forget --all
    """
    if everything == bool(titles or ids):
        raise UserError("Name the items to forget, or give --all alone.")
    if everything:
        _forget_all(Home.of(name), ask=common.interactive() and not yes)
        return (
            render.print_json([])
            if as_json
            else print("Erased every rating, mark and imported row.")
        )
    with common.opened(name) as library:
        with library.in_step():
            entries = library.store.entries()
            groups = [_titled(library, entries, title) for title in titles or ()]
            groups += [_with_id(entries, item_id) for item_id in ids or ()]
            library.store.delete(entry for group in groups for entry in group)
        library.store.scrub()
    gone = [(group[-1].item_id, group[-1].anchor or group[-1].reference) for group in groups]
    if as_json:
        return render.print_json(
            [{"item_id": key, "title": it.title, "year": it.year} for key, it in gone]
        )
    for _, reference in gone:
        print_text(f"Forgot {reference}.")


def _forget_all(home: Home, ask: bool) -> None:
    if ask:
        typer.confirm("Erase every rating, mark and imported row in this library?", abort=True)
    if home.store.exists():
        with open_store(home.store) as store:
            store.erase_all()


def _with_id(entries: list[Entry], item_id: str) -> list[Entry]:
    found = [e for e in entries if e.item_id == item_id]
    found = found or [
        e for e in entries if not e.item_id and e.anchor and e.anchor.item_id == item_id
    ]
    if not found:
        raise UserError(f"Nothing is stored for the id {item_id!r}. See `quietpick ratings`.")
    return found


def _titled(library: Library, entries: list[Entry], text: str) -> list[Entry]:
    """Return the entries of the one item, matched or waiting, that the text names."""
    ids = library.catalogue.columns["item_id"]
    meant = {ids[row] for row in lookup.match_typed(library.matcher, text).rows}
    readings = lookup.readings(text)
    wanted = set(
        zip(names.keys(r.title for r in readings), (r.year for r in readings), strict=True)
    )
    groups: dict[str | Reference, list[Entry]] = {}
    for entry, key in zip(entries, names.keys(e.reference.title for e in entries), strict=True):
        own = entry.reference
        titled = (key, None) in wanted or (key, own.year) in wanted or str(own) == text
        if entry.item_id in meant or (titled and not (entry.item_id and meant)):
            groups.setdefault(entry.item_id or Reference(own.title, own.year), []).append(entry)
    if not groups:
        raise UserError(
            f"Nothing is stored for {text!r}. See `quietpick ratings` and `quietpick review`."
        )
    if len(groups) > 1:
        listed = "\n".join(
            f"  {group[0].anchor or key}  "
            + (f"--id {key}" if isinstance(key, str) else "(waiting)")
            for key, group in groups.items()
        )
        raise UserError(
            f"{text!r} fits {len(groups)} things that you have stored. Add the year, use --id, "
            f"or use `quietpick review NUMBER --forget` for a waiting one:\n{listed}"
        )
    (group,) = groups.values()
    return _with_id(entries, group[0].item_id) if group[0].item_id else group
