"""From files and the user's choices to entries: in the library, or for a guest in memory alone."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path, PurePath

from quietpick.client.formats import Choices, Export, Upload, read_files
from quietpick.client.library.imports.merging import merge
from quietpick.client.library.installed import Installed
from quietpick.client.library.marking import shelf_named
from quietpick.client.library.session import Session
from quietpick.client.library.store import open_store
from quietpick.client.reading import File, Reading
from quietpick.client.results import Guest
from quietpick.shared.errors import UserError
from quietpick.shared.release.model import Scale
from quietpick.shared.text.dates import DateOrder


def read(files: Iterable[File], reading: Reading) -> list[Export]:
    if unknown := reading.keys() - Choices._fields:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    listed = list(files) if isinstance(files, Iterable) and not isinstance(files, str) else []
    if not listed or not all(isinstance(file, str | PathLike | tuple) for file in listed):
        raise UserError('Give a list of files, as in ["letterboxd.zip"].')
    scale, dates, unrated = reading.get("scale"), reading.get("dates"), reading.get("unrated")
    if dates and dates not in list(DateOrder):
        raise UserError(f"The order of a date is {' or '.join(DateOrder)}.")
    choices = Choices(
        scale=scale if isinstance(scale, Scale) else Scale.parse(str(scale)) if scale else None,
        dates=DateOrder(dates) if dates else None,
        unrated=shelf_named(unrated) if unrated else None,
        profile=reading.get("profile"),
        columns=reading.get("columns", {}),
        statuses={word: shelf_named(name) for word, name in reading.get("statuses", {}).items()},
    )
    return read_files(
        [Upload(*file) if isinstance(file, tuple) else Path(file) for file in listed], choices
    )


def guest(installed: Installed, exports: list[Export]) -> Guest:
    with open_store(None) as store:
        session = Session(installed, store)
        report = merge(
            session, exports, replace=False, dry_run=False, progress=lambda step, share: None
        )
        name = PurePath(exports[0].origin).stem if exports else ""
        return Guest(session.history()._replace(name=name), report.titles - len(report.matched))
