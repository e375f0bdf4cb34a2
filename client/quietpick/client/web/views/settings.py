"""Backups, erasing, and the user's libraries."""

from datetime import date
from urllib.parse import quote

from quietpick.client import UserError
from quietpick.client.errors import DamagedLibrary
from quietpick.client.web.memory import Note
from quietpick.client.web.messages import Reply, go
from quietpick.client.web.visit import Visit
from quietpick.client.web.words import library_title


def settings(visit: Visit) -> Reply:
    """This screen is the way out of most trouble, so it opens whatever is damaged."""
    status, problem = None, None
    try:
        status = visit.library.status()
    except UserError as error:
        problem = error
    damaged = isinstance(problem, DamagedLibrary)
    return visit.show("setup/settings", status=status, problem=problem, damaged=damaged)


def export(visit: Visit) -> Reply:
    wanted, library = visit.form.text("format"), visit.library
    content = "".join(library.export_text(wanted)).encode()
    ending, media_type = ("json", "application/json") if wanted == "json" else ("csv", "text/csv")
    purpose = "backup" if wanted == ending else wanted
    filename = f"quietpick-{library.name.replace(' ', '-')}-{purpose}-{date.today()}.{ending}"
    return Reply(content, media_type=media_type, filename=filename)


def erase(visit: Visit) -> Reply:
    _check_ticked(visit)
    visit.library.forget_all()
    visit.memory.forget_history()
    return visit.tell("Erased every rating, list and import of this library.", "./")


def _check_ticked(visit: Visit) -> None:
    if not visit.form.text("sure"):
        raise UserError("Tick the box to confirm. Nothing was erased.")


def set_aside(visit: Visit) -> Reply:
    name = visit.library.set_aside().name
    text = f"The damaged file is kept as {name}. Now restore a backup, or import an export."
    return visit.tell(text, "settings")


def switch(visit: Visit) -> Reply:
    """Go to a library by its name, which may be a new one."""
    return go(_address(visit.shell.open_library(visit.form.text("name").strip()).name))


def _address(library_name: str) -> str:
    return f"../{quote(library_name)}/"


def rename(visit: Visit) -> Reply:
    memory, memories, old_name = visit.memory, visit.memories, visit.library.name

    def move(name: str) -> str:
        renamed = memory.library.rename(name)
        memories.by_name.pop(memory.library.name, None)
        memories.by_name[renamed.name], memory.library = memory, renamed
        return f"{_address(renamed.name)}settings"

    place = move(visit.form.text("new_name").strip())
    text = f"Renamed {library_title(old_name)} to {library_title(memory.library.name)}."
    return visit.changed(text, place, lambda: move(old_name))


def delete(visit: Visit) -> Reply:
    _check_ticked(visit)
    library = visit.library
    other = next((name for name in library.libraries() if name != library.name), "default")
    library.delete()
    del visit.memories.by_name[library.name]
    number = visit.memories.of(other).notes.add(Note(f"Deleted {library_title(library.name)}."))
    return go(f"{_address(other)}?note={number}")
