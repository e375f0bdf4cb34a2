"""Packing the app's files. The result depends on nothing but the version of quietpick."""

import io
import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

# The client is read as files and is never imported. In a checkout it lies beside the server.
import quietpick

_UNUSED_IN_WHEELS = re.compile(
    r"/(tests?|test_data|__pyinstaller|_pyinstaller)/"
    r"|^numpy/(random|fft|f2py|testing|_core/(include|lib))/"
    r"|_tests\.[\w-]+\.so$|linux-gnu\.so$|\.(pyi|pxd|pyx|c|h)$"
    r"|\.dist-info/(?!licen|LICEN)"
)
_UNUSED_IN_QUIETPICK = re.compile(
    r"^client/(cli|web/(local|static|browser/static))/|/\.|/__pycache__/|(~|\.pyc|\.orig)$"
)


def client_file(name: str) -> Path:
    return _package("client") / name


def app_folder(runtime: Mapping[str, bytes], wheels: Iterable[bytes]) -> dict[str, bytes]:
    """Return the files of the app's folder, by name."""
    static = [
        *client_file("web/static").glob("*.*"),
        *client_file("web/browser/static").glob("*.*"),
    ]
    return {
        # Many hosts give .mjs a media type that browsers refuse to run.
        **{name.replace(".mjs", ".js"): content for name, content in runtime.items()},
        **{path.name: path.read_bytes() for path in static if not path.name.startswith(".")},
        "python.tar.bz2": _archive(dict([*_unpacked(wheels), *_own_files()])),
    }


def _package(name: str) -> Path:
    return next(Path(root, name) for root in quietpick.__path__ if Path(root, name).is_dir())


def _own_files() -> Iterator[tuple[str, bytes]]:
    for package in map(_package, ("client", "shared")):
        for path in package.rglob("*"):
            name = path.relative_to(package.parent).as_posix()
            if path.is_file() and not _UNUSED_IN_QUIETPICK.search(name):
                yield f"quietpick/{name}", path.read_bytes()


def _unpacked(wheels: Iterable[bytes]) -> Iterator[tuple[str, bytes]]:
    for content in wheels:
        with zipfile.ZipFile(io.BytesIO(content)) as wheel:
            for member in wheel.infolist():
                if not member.is_dir() and not _UNUSED_IN_WHEELS.search(member.filename):
                    yield member.filename, wheel.read(member)


def _archive(files: Mapping[str, bytes]) -> bytes:
    """Use bzip2, because the output of deflate differs between builds of Python."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in sorted(files.items()):
            member = tarfile.TarInfo(name)  # it has no time and no owner
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()
