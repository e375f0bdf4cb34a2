"""Reading what a form or a link sent, within limits, and without touching the disk."""

from collections.abc import Sequence
from typing import NamedTuple

from starlette.datastructures import QueryParams, UploadFile
from starlette.requests import Request

from quietpick.shared.errors import UserError

MAX_UPLOAD = 257 * 2**20
"""Room for the largest file that the importer reads. It applies its own limits after this."""
MAX_FIELDS = 2**18
_MAX_DIGITS = 9


class Form(NamedTuple):
    """`refusal` says why the form could not be read, if so."""

    fields: QueryParams
    files: Sequence[tuple[str, bytes]] = ()
    refusal: str = ""

    def text(self, name: str) -> str:
        return self.fields.get(name, "")

    def texts(self, name: str) -> list[str]:
        """Return the lines of every field so named."""
        lines = (line.strip() for text in self.fields.getlist(name) for line in text.splitlines())
        return list(filter(None, lines))

    def whole(self, name: str) -> int | None:
        if not (text := self.text(name).strip()):
            return None
        if not text.removeprefix("-").isdecimal() or len(text) > _MAX_DIGITS:
            raise UserError(f"Give a whole number for {name!r}.")
        return int(text)

    def number(self, name: str) -> float:
        """The error does not quote the text, which may be a rating."""
        try:
            return float(self.text(name))
        except ValueError:
            raise UserError(f"Give a number for the {name}. Nothing was changed.") from None

    @property
    def page(self) -> int:
        return self.whole("page") or 1


async def read_form(request: Request) -> Form:
    headers = request.headers
    if "transfer-encoding" in headers:
        return _refused("That request did not state its size. Send it from the page's own form.")
    size = int(headers.get("content-length", 0))
    if not headers.get("content-type", "").startswith("multipart/form-data"):
        if size > MAX_FIELDS:
            return _refused("That is more text than a form takes. Send less of it.")
        return Form(QueryParams(await request.body()))
    if size > MAX_UPLOAD:
        return _refused(
            f"The page takes up to {MAX_UPLOAD // 2**20 - 1} MiB at once. Check that these are "
            "the right files. For a larger release, type its path in place of an address."
        )
    return await _read_upload(request)


async def _read_upload(request: Request) -> Form:
    from starlette.formparsers import MultiPartException, MultiPartParser

    parser = MultiPartParser(request.headers, request.stream(), max_part_size=MAX_FIELDS)
    parser.spool_max_size = MAX_UPLOAD  # past this, a file would go to the disk
    try:
        parts = await parser.parse()
    except MultiPartException as error:
        return _refused(f"That upload could not be read. {error.message} Choose the files again.")
    fields, files = [], []
    for name, part in parts.multi_items():
        if not isinstance(part, UploadFile):
            fields.append((name, part))
        elif part.filename:
            files.append((part.filename, await part.read()))
    await parts.close()
    return Form(QueryParams(list(fields)), files)


def _refused(reason: str) -> Form:
    return Form(QueryParams(), refusal=reason)
