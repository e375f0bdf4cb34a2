"""Reading a posted form, within limits, and without touching the disk."""

from starlette.datastructures import UploadFile
from starlette.requests import Request

from quietpick.client.web.messages import MAX_FIELDS, MAX_UPLOAD, TOO_LARGE, TOO_LONG, Form


async def read_form(request: Request) -> Form:
    headers = request.headers
    if "transfer-encoding" in headers:
        return Form(
            refusal="That request did not state its size. Send it from the page's own form."
        )
    size = int(headers.get("content-length", 0))
    if not headers.get("content-type", "").startswith("multipart/form-data"):
        if size > MAX_FIELDS:
            return Form(refusal=TOO_LONG)
        return Form.of_query((await request.body()).decode(errors="replace"))
    if size > MAX_UPLOAD:
        return Form(refusal=f"{TOO_LARGE} For a larger catalogue, type its path as the address.")
    return await _read_upload(request)


async def _read_upload(request: Request) -> Form:
    from starlette.formparsers import MultiPartException, MultiPartParser

    parser = MultiPartParser(request.headers, request.stream(), max_part_size=MAX_FIELDS)
    parser.spool_max_size = MAX_UPLOAD  # past this, a file would go to the disk
    try:
        parts = await parser.parse()
    except MultiPartException as error:
        return Form(refusal=f"That upload could not be read. {error.message} Choose it again.")
    fields, files = [], []
    for name, part in parts.multi_items():
        if not isinstance(part, UploadFile):
            fields.append((name, part))
        elif part.filename:
            files.append((part.filename, await part.read()))
    await parts.close()
    return Form(fields, files)
