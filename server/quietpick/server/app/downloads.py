"""Getting the app's runtime and wheels, each pinned by its version and its SHA-256."""

import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import pooch

from quietpick.shared.errors import SettingError, UserError

CACHE_VARIABLE = "QUIETPICK_APP_CACHE"
PYODIDE_VERSION = "314.0.8"
PYODIDE_ADDRESS = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full/"
RUNTIME = {
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
}
"""The SHA-256 of each of Pyodide's files that the app uses."""

_WHEELS = Path(__file__).with_name("wheels.txt")
_PIP_OPTIONS = (
    *("--platform", "pyemscripten_2026_0_wasm32", "--platform", "manylinux2014_x86_64"),
    *("--python-version", "3.14", "--implementation", "cp", "--abi", "cp314"),
    *("--only-binary", ":all:", "--no-deps", "--require-hashes", "--quiet"),
)
_WHAT_A_FOLDER_NEEDS = (
    f"Put the files of Pyodide {PYODIDE_VERSION} ({', '.join(RUNTIME)}) in a folder, and name it "
    f"with {{runtime}}. `npm pack pyodide@{PYODIDE_VERSION}` gets an archive that holds them."
)


def runtime(folder: Path | None, published: Iterable[Path] = ()) -> dict[str, bytes]:
    """Return Pyodide's files by name, from `folder` if one is given.

    Otherwise they are taken from among the `published` files of a site, or else downloaded.
    """
    if folder is not None:
        return {name: _checked(folder / name) for name in RUNTIME}
    at_hand = _by_digest(published)
    return {name: at_hand.get(digest) or _download(name) for name, digest in RUNTIME.items()}


def wheels() -> list[bytes]:
    """Return the content of each wheel. Pip is run only if the cache lacks one."""
    folder = _cache("wheels")
    wanted = re.findall(r"--hash=sha256:(\w+)", _WHEELS.read_text())
    if not (at_hand := _by_digest(folder.glob("*.whl"))).keys() >= set(wanted):
        _run_pip(folder)
        at_hand = _by_digest(folder.glob("*.whl"))
    return [at_hand[digest] for digest in wanted]


def _run_pip(folder: Path) -> None:
    command = [sys.executable, "-m", "pip", "download", *_PIP_OPTIONS]
    # Constraints that are set for this machine's own Python do not apply to the browser's.
    environment = os.environ | {"PIP_CONSTRAINT": os.devnull}
    done = subprocess.run(
        [*command, "--requirement", str(_WHEELS), "--dest", str(folder)],
        capture_output=True,
        text=True,
        env=environment,
    )
    if done.returncode:
        cause = "\n".join(done.stderr.strip().splitlines()[-4:])
        raise UserError(
            f"pip could not get the app's wheels, so nothing was published.\n{cause}\n"
            f"Check that pip is installed and online, or put the wheels that {_WHEELS} lists "
            f"in {folder}."
        )


def _download(name: str) -> bytes:
    folder = _cache(f"pyodide-{PYODIDE_VERSION}")
    pooch.get_logger().setLevel("WARNING")
    try:
        path = pooch.retrieve(PYODIDE_ADDRESS + name, f"sha256:{RUNTIME[name]}", name, folder)
    except (OSError, ValueError) as error:  # pooch reports a wrong checksum as a ValueError
        cause = "failed" if isinstance(error, OSError) else "does not match its checksum"
        raise SettingError(
            f"The download of {PYODIDE_ADDRESS}{name} {cause}, so nothing was published.",
            _WHAT_A_FOLDER_NEEDS,
        ) from None
    return Path(path).read_bytes()


def _checked(path: Path) -> bytes:
    if not path.is_file():
        raise SettingError(f"{path} does not exist.", _WHAT_A_FOLDER_NEEDS)
    if (content := _by_digest([path]).get(RUNTIME[path.name])) is None:
        raise SettingError(f"{path} is damaged, or of another version.", _WHAT_A_FOLDER_NEEDS)
    return content


def _by_digest(paths: Iterable[Path]) -> dict[str, bytes]:
    contents = (path.read_bytes() for path in paths if path.is_file())
    return {hashlib.sha256(content).hexdigest(): content for content in contents}


def _cache(name: str) -> Path:
    folder = Path(os.environ.get(CACHE_VARIABLE) or pooch.os_cache("quietpick") / "app") / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        raise UserError(
            f"Cannot write to {folder}. Set {CACHE_VARIABLE} to a folder that you can write to."
        ) from None
    return folder
