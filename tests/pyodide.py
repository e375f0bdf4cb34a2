"""Getting the app's runtime for a test, from npm."""

import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

from quietpick.server.app.downloads import PYODIDE_VERSION

_FOLDER = Path(__file__).parents[1] / ".pyodide"


def lacking(reason):
    """Skip a test for want of a program, unless this is CI."""
    if _NEEDS_EVERYTHING:
        pytest.fail(reason)
    pytest.skip(reason)


# This is read at import, since each test runs without quietpick's variables.
_NEEDS_EVERYTHING = bool(os.environ.get("QUIETPICK_NEED_BROWSER"))

in_ci = pytest.mark.skipif(not _NEEDS_EVERYTHING, reason="This is slow, so only .ci/run runs it.")


@cache
def runtime():
    """Return the folder that `make site` also uses, and fill it if need be."""
    folder = _FOLDER / PYODIDE_VERSION
    if not folder.exists():
        if not shutil.which("npm"):
            lacking("npm is not installed, so the app's tests are skipped.")
        _FOLDER.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_FOLDER) as scratch:
            command = ["npm", "pack", "--silent", f"pyodide@{PYODIDE_VERSION}"]
            subprocess.run(command, cwd=scratch, check=True, capture_output=True)
            subprocess.run(
                ["tar", "xzf", f"pyodide-{PYODIDE_VERSION}.tgz"], cwd=scratch, check=True
            )
            try:
                Path(scratch, "package").rename(folder)
            except OSError:  # another process of the tests was sooner
                assert folder.exists()
    return folder
