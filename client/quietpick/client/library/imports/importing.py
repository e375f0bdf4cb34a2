"""From files and the user's choices to entries: in the library, or for a guest in memory alone."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path, PurePath

from quietpick.client.formats import Export, Upload, read_files
from quietpick.client.library.imports.merging import merge
from quietpick.client.library.installed import Installed
from quietpick.client.library.session import Session
from quietpick.client.library.store import open_store
from quietpick.client.reading import Choices, File, Reading
from quietpick.client.results import Guest
from quietpick.shared.errors import UserError


def read(files: Iterable[File], reading: Reading) -> list[Export]:
    choices = Choices.of(reading)
    listed = list(files) if isinstance(files, Iterable) and not isinstance(files, str) else []
    if not listed or not all(isinstance(file, str | PathLike | tuple) for file in listed):
        raise UserError('Give a list of files, as in ["letterboxd.zip"].')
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
