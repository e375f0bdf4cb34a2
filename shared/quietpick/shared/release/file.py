"""The release file: writing it, mapping it and checking it. docs/release-format.md describes it."""

import mmap
import os
import struct
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgpack
import numpy as np
from numpy.typing import NDArray

from quietpick.shared.errors import NewerRelease, ReleaseError
from quietpick.shared.files import replacing
from quietpick.shared.release.about import About, Guarantee
from quietpick.shared.release.catalogue import (
    LIST_COLUMNS,
    NUMBER_COLUMNS,
    TEXT_COLUMNS,
    Catalogue,
    Column,
)
from quietpick.shared.release.checks import (
    Invalid,
    check_about,
    check_catalogue,
    check_model,
    require,
)
from quietpick.shared.release.model import (
    LAYERS,
    OPTIONAL_COLUMNS,
    Layer,
    Model,
    Scale,
    Settings,
    knowledge_of,
)

T = TypeVar("T")

MAGIC = b"\x89QPK\r\n\x1a\n"
FORMAT = 2
PRELUDE = struct.Struct("<8sII32s")  # magic, format, header length, SHA-256 of all that follows
ALIGNMENT = 64

MAX_BYTES = 2**31
MAX_HEADER_BYTES = 2**16
MAX_ITEMS = 5_000_000

_LAYER_TYPES = {
    "starts": ("<u4",),
    "columns": ("<u2", "<u4"),
    "weights": ("|i1", "<i2"),
    "units": ("<f4",),
}
_MODEL_COLUMNS = {"bias": "<f4", "popularity": "|u1", "knowledge": "|u1"}
_STORED_AS = {name: "years" if name == "year" else name for name in NUMBER_COLUMNS}
_UNDERSTOOD = {
    *LAYERS,
    *OPTIONAL_COLUMNS,
    *_MODEL_COLUMNS,
    *TEXT_COLUMNS,
    *LIST_COLUMNS,
    *_STORED_AS.values(),
}


@dataclass(frozen=True)
class Release:
    """A catalogue and a model with the same rows. `digest` identifies a file that was read."""

    about: About
    catalogue: Catalogue
    model: Model
    digest: str = ""


def write_release(release: Release, path: Path) -> None:
    """Write `release` to `path`, whole or not at all."""
    import hashlib

    model = release.model
    table, body, offset = {}, [], 0
    for name, array in _arrays(release).items():
        table[name] = [array.dtype.str, offset, len(array)]
        body += [array.tobytes(), bytes(-array.nbytes % ALIGNMENT)]
        offset += _aligned(array.nbytes)
    header = msgpack.packb(
        {
            "about": asdict(release.about),
            "feedback": model.feedback,
            "scale": {name: float(value) for name, value in asdict(model.scale).items()},
            "settings": {name: float(value) for name, value in asdict(model.settings).items()},
            "layers": {
                name: {key: float(value) for key, value in layer.settings.items()}
                for name, layer in model.layers.items()
            },
            "required": ["taste"],
            "arrays": table,
        },
        unicode_errors="replace",  # a credit typed in another encoding
    )
    if offset + MAX_HEADER_BYTES > MAX_BYTES or len(release.catalogue) > MAX_ITEMS:
        raise ReleaseError(
            f"A release holds at most {MAX_ITEMS:,} items and {MAX_BYTES >> 30} GiB. "
            "Keep fewer neighbours, or ask more raters of an item."
        )
    if len(header) > MAX_HEADER_BYTES:
        raise ReleaseError("The credit is over 60,000 bytes. Give a shorter one.")
    rest = b"".join([header, bytes(-(PRELUDE.size + len(header)) % ALIGNMENT), *body])
    with replacing(path) as file:
        file.write(PRELUDE.pack(MAGIC, FORMAT, len(header), hashlib.sha256(rest).digest()))
        file.write(rest)


def _arrays(release: Release) -> dict[str, NDArray[Any]]:
    """Return the arrays to store. An optional column that is blank is left out."""
    model, catalogue = release.model, release.catalogue
    optional = {
        **model.columns,
        **{_STORED_AS[name]: numbers for name, numbers in catalogue.numbers.items()},
        **{name: column.data for name, column in catalogue.columns.items()},
    }
    return {
        **{name: getattr(model, name) for name in _MODEL_COLUMNS},
        **{name: array for name, array in optional.items() if array.any()},
        **{
            f"{name}.{part}": getattr(layer, part)
            for name, layer in model.layers.items()
            for part in _LAYER_TYPES
        },
    }


def read_release(path: Path, *, verify: bool = True, name: str = "") -> Release:
    """Map a release into memory.

    Without `verify`, only its outline is checked, which suits a file that was verified before.
    Errors call it by `name`, if it is a temporary copy.
    """
    name = name or str(path)
    with path.open("rb") as file:
        prelude = file.read(PRELUDE.size)
        if len(prelude) < PRELUDE.size or not prelude.startswith(MAGIC):
            raise ReleaseError(
                f"The file {name} is not a quietpick release. Get a .qpk file from its publisher."
            )
        data = _contents(file)
    _, version, header_length, digest = PRELUDE.unpack(prelude)
    if version > FORMAT:
        raise NewerRelease(f"has format {version}, and this quietpick reads up to {FORMAT}")
    try:
        require(version > 0, "its format is unknown")
        require(len(data) <= MAX_BYTES, f"it is over {MAX_BYTES >> 30} GiB")
        release = _parse(data, header_length, digest.hex())
        if verify:
            import hashlib

            actual = hashlib.sha256(memoryview(data)[PRELUDE.size :]).digest()
            require(actual == digest, "it does not match its checksum")
            check_about(release.about)
            check_catalogue(release.catalogue)
            check_model(release.model)
    except (
        Invalid,
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
        msgpack.UnpackException,
    ) as error:
        cause = error if isinstance(error, Invalid) else "its header or its text is malformed"
        raise ReleaseError(
            f"The release {name} is damaged: {cause}. Sync again, or get a new copy of it."
        ) from None
    return release


def _contents(file: BinaryIO) -> mmap.mmap | bytes:
    """Map a file. Windows cannot replace a mapped one, as a sync must, so there it is read."""
    if sys.platform == "win32":
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        return file.read(min(size, MAX_BYTES + 1))
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _aligned(size: int) -> int:
    return size + -size % ALIGNMENT


def _parse(data: mmap.mmap | bytes, header_length: int, digest: str) -> Release:
    require(header_length <= MAX_HEADER_BYTES, "its header is too long")
    packed = data[PRELUDE.size : PRELUDE.size + header_length]
    header = msgpack.unpackb(packed, max_map_len=1024, max_array_len=1024)
    if unknown := [part for part in header.get("required", ()) if part not in _UNDERSTOOD]:
        raise NewerRelease(f"relies on {str(unknown[0])[:40]!r}, which is new to this quietpick")
    body, stored = _aligned(PRELUDE.size + header_length), header["arrays"]

    def array(name: str, *types: str, length: int | None = None) -> NDArray[Any]:
        kind, offset, count = stored[name]
        require(kind in types and length in (None, count), f"{name} has the wrong shape")
        require(offset >= 0 and count >= 0 and offset % ALIGNMENT == 0, f"{name} is misplaced")
        end = body + _aligned(offset + count * np.dtype(kind).itemsize)
        require(end <= len(data), "it is cut short")
        return np.frombuffer(data, kind, count, body + offset)

    def layer(name: str) -> Layer:
        starts = array(f"{name}.starts", *_LAYER_TYPES["starts"], length=items + 1)
        lengths = {"columns": int(starts[-1]), "weights": int(starts[-1]), "units": items}
        parts = [array(f"{name}.{p}", *_LAYER_TYPES[p], length=n) for p, n in lengths.items()]
        return Layer(starts, parts[0], parts[1], parts[2], header.get("layers", {}).get(name, {}))

    def optional(name: str, kind: str, length: int | None) -> NDArray[Any]:
        return array(name, kind, length=length) if name in stored else np.zeros(items, kind)

    bias = array("bias", _MODEL_COLUMNS["bias"])
    items = len(bias)
    require(0 < items <= MAX_ITEMS, f"it has no items, or over {MAX_ITEMS:,}")
    popularity = array("popularity", _MODEL_COLUMNS["popularity"], length=items)
    model = Model(
        _record(Scale, header["scale"]),
        _record(Settings, header["settings"]),
        bias,
        popularity,
        optional("knowledge", _MODEL_COLUMNS["knowledge"], items)
        if "knowledge" in stored
        else knowledge_of(popularity > 0),
        {name: layer(name) for name in LAYERS if name == "taste" or f"{name}.starts" in stored},
        {
            name: array(name, kind, length=items)
            for name, kind in OPTIONAL_COLUMNS.items()
            if name in stored
        },
        header["feedback"],
    )
    catalogue = Catalogue(
        {name: Column(optional(name, "|u1", None)) for name in TEXT_COLUMNS + LIST_COLUMNS},
        {name: optional(_STORED_AS[name], kind, items) for name, kind in NUMBER_COLUMNS.items()},
    )
    guarantee = header["about"].get("guarantee")
    about = header["about"] | {"guarantee": _record(Guarantee, guarantee) if guarantee else None}
    return Release(_record(About, about), catalogue, model, digest)


def _record(kind: Callable[..., T], stored: dict[str, Any]) -> T:
    """Make a dataclass from a map in the header, passing over the keys of later versions."""
    known: Any = kind
    return kind(
        **{field.name: stored[field.name] for field in fields(known) if field.name in stored}
    )
