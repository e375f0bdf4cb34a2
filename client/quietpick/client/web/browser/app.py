"""What the worker calls: a request in, and a screen out."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urljoin

from quietpick.client import Library, UserError
from quietpick.client.library.screens import libraries_beside, share_release
from quietpick.client.platform import Platform
from quietpick.client.results import Synced
from quietpick.client.web import routes
from quietpick.client.web.browser.transport import FetchedFiles, FileWanted
from quietpick.client.web.memory import Job, Memories, Shell
from quietpick.client.web.messages import MAX_UPLOAD, TOO_LARGE, Form
from quietpick.shared.release.site import METADATA

_BASE = "https://page.invalid/"  # only for resolving relative addresses
_TIMESTAMP, _MAX_TIMESTAMP = f"{METADATA}/timestamp.json", 2**16
_QUIET_SECONDS = 0.3  # work that is done sooner shows no progress


class BrowserPage:
    """All of the visitor's libraries share one copy of the site's release.

    So a new library needs no request, and the host cannot tell how many there are.
    """

    max_upload = MAX_UPLOAD

    def __init__(self, folder: str, site: str, name: str) -> None:
        os.environ["QUIETPICK_HOME"] = str(Path(folder, "libraries"))
        self._site, self._transport = site, FetchedFiles()
        # The worker holds a Web Lock during every call, so sync needs no lock of its own.
        platform = Platform(lambda timeout, show: self._transport, lambda path: nullcontext())
        self._catalogue = Path(folder, "site"), platform
        self._memories = Memories(Shell(self._open, self._run, nullcontext(), name, self._sync))
        self._report: Callable[[str, float], object] = lambda step, share: None
        self._undoable_before: dict[str, Any] = {}

    def _site_library(self) -> Library:
        folder, platform = self._catalogue
        return Library.open(folder, platform=platform)

    def _open(self, name: str) -> Library:
        library = Library.open(name=name)
        share_release(self._site_library(), library)
        return library

    def _sync(self, new_publisher: bool) -> Synced:
        synced = self._site_library().sync(self._site, new_publisher=new_publisher)
        self._memories.sync_failure = ""
        return synced

    def _run(self, job: Job) -> None:
        began = time.monotonic()

        def report(step: str, share: float) -> None:
            if time.monotonic() - began > _QUIET_SECONDS:
                self._report(step, share)

        job.on_progress = report
        job.run()

    def call(self, method: str, given: Sequence[Any]) -> dict[str, object]:
        """Run `sync` or `respond`. If that needs a file of the site, name the file instead."""
        self._transport.fetched, self._report, *values = given
        try:
            return self.sync() if method == "sync" else self.respond(*values)
        except FileWanted as wanted:
            return {"wanted": {"name": wanted.name, "limit": wanted.limit}}
        finally:
            self._transport.fetched = {}

    def has_catalogue(self) -> bool:
        return (self._catalogue[0] / "release.qpk").exists()

    def sync(self) -> dict[str, object]:
        """Look for a newer release, unless the site's timestamp is the one that was last accepted.

        A whole sync checks the installed release again, which takes much of a phone's memory.
        """
        accepted = self._catalogue[0] / "accepted-timestamp"
        timestamp = bytes(self._transport.file(_TIMESTAMP, _MAX_TIMESTAMP).get("content", b""))
        if not (self.has_catalogue() and accepted.exists() and accepted.read_bytes() == timestamp):
            try:
                self._sync(False)
            except UserError as error:
                self._memories.sync_failure = str(error)
                return {"synced": False}
            accepted.write_bytes(timestamp)
        return {"synced": True}

    def respond(
        self,
        address: str,
        fields: Sequence[Sequence[str]] | None,
        files: Sequence[tuple[str, memoryview]],
        size: int,
    ) -> dict[str, object]:
        """Answer as a browser would be answered, after all redirects. With `fields`, it posts."""
        self._undoable_before = {
            name: dict(memory.undoable.things) for name, memory in self._memories.by_name.items()
        }
        form = None
        if fields is not None:
            uploads = [(name, bytes(content)) for name, content in files]
            refusal = TOO_LARGE if size > MAX_UPLOAD else ""
            form = Form([(name, value) for name, value in fields], uploads, refusal)
        address = address or self._first_address()
        while True:
            path, _, query = address.partition("#")[0].partition("?")
            asked = form or Form.of_query(query)
            answer = routes.respond(self._memories, unquote(path), form is not None, asked)
            if answer.filename:
                return {"filename": answer.filename, "content": answer.content}
            if answer.media_type != "text/html":  # the address names no library
                address, form = self._first_address(), None
            elif answer.location:
                address, form = urljoin(_BASE + address, answer.location).removeprefix(_BASE), None
            else:
                html = answer.content.decode()
                return {"address": address.partition("#")[0], "html": html}

    def _first_address(self) -> str:
        names = libraries_beside(Library.open(name="default"))
        return f"{quote('default' if 'default' in names or not names else names[0])}/"

    def take_back(self) -> None:
        """Forget the latest form, whose changes could not be saved and are being rolled back."""
        for name, memory in self._memories.by_name.items():
            memory.last_form = None
            memory.undoable.things = self._undoable_before.get(name, {})
