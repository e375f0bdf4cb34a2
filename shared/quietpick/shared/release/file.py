"""The release file: writing it, mapping it and checking it. docs/release-format.md describes it."""

import math
import mmap
import struct
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from quietpick.shared.errors import ReleaseError
from quietpick.shared.files import replacing
from quietpick.shared.release.catalogue import LIST_COLUMNS, TEXT_COLUMNS, Catalogue, Column
from quietpick.shared.release.model import Layer, Model, Scale, Settings

MAGIC = b"\x89QPK\r\n\x1a\n"
FORMAT = 1
PRELUDE = struct.Struct("<8sII32s")  # magic, format, header length, SHA-256 of all that follows
ALIGNMENT = 64

MAX_BYTES = 2**31
MAX_HEADER_BYTES = 2**16
MAX_ITEMS = 5_000_000
MAX_CELL_BYTES = 2**16
MAX_NUMBER = 1e10

_LAYER_TYPES = {
    "starts": ("<u4",),
    "columns": ("<u2", "<u4"),
    "weights": ("|i1", "<i2"),
    "units": ("<f4",),
}


@dataclass(frozen=True)
class About:
    """Where a release comes from. `built` is in Unix seconds, at the start of that day."""

    built: int
    method: str = ""
    protected: bool = False
    credit: str = ""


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
    arrays: dict[str, NDArray[Any]] = {
        "bias": model.bias,
        "popularity": model.popularity,
        "trend": model.trend,
        "years": release.catalogue.years,
        **{name: column.data for name, column in release.catalogue.columns.items()},
        **{f"taste.{part}": getattr(model.taste, part) for part in _LAYER_TYPES},
    }
    if model.affinity is not model.taste:
        arrays |= {f"affinity.{part}": getattr(model.affinity, part) for part in _LAYER_TYPES}
    table, body, offset = {}, [], 0
    for name, array in arrays.items():
        table[name] = [array.dtype.str, offset, len(array)]
        body += [array.tobytes(), bytes(-array.nbytes % ALIGNMENT)]
        offset += _aligned(array.nbytes)
    header = msgpack.packb(
        {
            "about": asdict(release.about),
            "feedback": model.feedback,
            "scale": {name: float(value) for name, value in asdict(model.scale).items()},
            "settings": {name: float(value) for name, value in asdict(model.settings).items()},
            "arrays": table,
        }
    )
    if offset + MAX_HEADER_BYTES > MAX_BYTES or len(release.catalogue) > MAX_ITEMS:
        raise ReleaseError(
            f"A release holds at most {MAX_ITEMS:,} items and {MAX_BYTES >> 30} GiB. "
            "Build with fewer --neighbours or a higher --min-raters."
        )
    if len(header) > MAX_HEADER_BYTES:
        raise ReleaseError("The credit is over 60,000 bytes. Give a shorter --credit.")
    rest = b"".join([header, bytes(-(PRELUDE.size + len(header)) % ALIGNMENT), *body])
    with replacing(path) as file:
        file.write(PRELUDE.pack(MAGIC, FORMAT, len(header), hashlib.sha256(rest).digest()))
        file.write(rest)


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
                f"The file {name} is not a quietpick release. Get a .qpk file from `build`."
            )
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    _, version, header_length, digest = PRELUDE.unpack(prelude)
    if version > FORMAT:
        raise ReleaseError(
            f"The release has format {version}, and this quietpick reads format {FORMAT}. "
            "Upgrade quietpick, then try again."
        )
    try:
        _require(version == FORMAT, "its format is unknown")
        _require(len(data) <= MAX_BYTES, f"it is over {MAX_BYTES >> 30} GiB")
        release = _parse(data, header_length, digest.hex())
        if verify:
            import hashlib

            actual = hashlib.sha256(memoryview(data)[PRELUDE.size :]).digest()
            _require(actual == digest, "it does not match its checksum")
            _check_contents(release)
    except (_Invalid, ValueError, TypeError, KeyError, msgpack.UnpackException) as error:
        cause = error if isinstance(error, _Invalid) else "its header or its text is malformed"
        raise ReleaseError(
            f"The release {name} is damaged: {cause}. Sync again, or get a new copy of it."
        ) from None
    return release


class _Invalid(Exception):
    """Says what is wrong with a file."""


def _require(condition: object, cause: str) -> None:
    if not condition:
        raise _Invalid(cause)


def _aligned(size: int) -> int:
    return size + -size % ALIGNMENT


def _parse(data: mmap.mmap, header_length: int, digest: str) -> Release:
    _require(header_length <= MAX_HEADER_BYTES, "its header is too long")
    packed = data[PRELUDE.size : PRELUDE.size + header_length]
    header = msgpack.unpackb(packed, max_map_len=64, max_array_len=3, max_ext_len=0)
    body = _aligned(PRELUDE.size + header_length)

    def array(name: str, *types: str, length: int | None = None) -> NDArray[Any]:
        kind, offset, count = header["arrays"][name]
        _require(kind in types and length in (None, count), f"{name} has the wrong shape")
        _require(offset >= 0 and count >= 0 and offset % ALIGNMENT == 0, f"{name} is misplaced")
        end = body + _aligned(offset + count * np.dtype(kind).itemsize)
        _require(end <= len(data), "it is cut short")
        return np.frombuffer(data, kind, count, body + offset)

    def layer(name: str) -> Layer:
        starts = array(f"{name}.starts", *_LAYER_TYPES["starts"], length=items + 1)
        lengths = {"columns": int(starts[-1]), "weights": int(starts[-1]), "units": items}
        parts = [array(f"{name}.{p}", *_LAYER_TYPES[p], length=n) for p, n in lengths.items()]
        return Layer(starts, *parts)

    years = array("years", "<i2")
    items = len(years)
    _require(0 < items <= MAX_ITEMS, f"it has no items, or over {MAX_ITEMS:,}")
    taste = layer("taste")
    model = Model(
        Scale(**header["scale"]),
        Settings(**header["settings"]),
        array("bias", "<f4", length=items),
        array("popularity", "|u1", length=items),
        array("trend", "|i1", length=items),
        taste,
        layer("affinity") if "affinity.starts" in header["arrays"] else taste,
        header["feedback"],
    )
    columns = {name: Column(array(name, "|u1")) for name in TEXT_COLUMNS + LIST_COLUMNS}
    return Release(About(**header["about"]), Catalogue(columns, years), model, digest)


def _check_contents(release: Release) -> None:
    about, catalogue, model = release.about, release.catalogue, release.model
    kinds = [type(value) for value in asdict(about).values()]
    _require(kinds == [int, str, bool, str] and 0 <= about.built < 2**37, "its origin is invalid")
    _require(model.feedback in ("ratings", "rankings", "events"), "its feedback is unknown")
    settings = asdict(model.settings)
    numbers = [*asdict(model.scale).values(), *settings.values()]
    _require(all(math.fabs(n) <= MAX_NUMBER for n in numbers), "a setting is not a usable number")
    _require(
        all(n >= 0 for name, n in settings.items() if name not in ("mean", "rare_bias")),
        "a setting is negative",
    )
    _require(model.scale.low < model.scale.high and model.scale.step > 0, "its scale is empty")
    _require((np.abs(model.bias) <= MAX_NUMBER).all(), "a bias is not a usable number")
    for name, column in catalogue.columns.items():
        ends = np.flatnonzero(column.data == 0)
        whole = len(ends) == len(catalogue) and ends[-1] == len(column.data) - 1
        _require(whole, f"{name} does not have one entry for each item")
        _require(
            np.diff(ends, prepend=0).max() <= MAX_CELL_BYTES, f"an entry of {name} is too long"
        )
        column.data.tobytes().decode()
    _require(len(catalogue.rows) == len(catalogue), "two items have the same id")
    _check_layer(model.taste)
    if model.affinity is not model.taste:
        _check_layer(model.affinity)


def _check_layer(layer: Layer) -> None:
    starts, columns, items = layer.starts, layer.columns, len(layer.units)
    _require(starts[0] == 0 and (starts[:-1] <= starts[1:]).all(), "its offsets are out of order")
    _require(((layer.units >= 0) & (layer.units <= MAX_NUMBER)).all(), "a weight is not a number")
    _require(columns.max(initial=0) < items, "a weight points to no item")
    owners = np.repeat(np.arange(items, dtype=columns.dtype), np.diff(starts))
    _require((owners != columns).all(), "an item is its own neighbour")
    ascending = (columns[:-1] < columns[1:]) | (owners[:-1] != owners[1:])
    _require(ascending.all(), "a row's neighbours are out of order")
