"""Publishing the front page and the app, and serving them."""

import gzip
import io
import os
import subprocess
import tarfile
from pathlib import Path

import httpx
import pytest

from quietpick.server.app import downloads
from tests import pyodide
from tests.faults.conftest import publish, release_file
from tests.hosts import hosting
from tests.support import BIN, ok, qp, server, write


def front_files(site):
    """Return a site's files, but for those of its release and its lock."""
    names = (path.relative_to(site) for path in Path(site).rglob("*") if path.is_file())
    others = ("metadata", "targets", ".lock")
    return {name: Path(site, name).read_bytes() for name in names if name.parts[0] not in others}


def test_a_site_without_the_app_says_how_to_sync_and_keeps_its_name():
    publish("one", "--name", "Tom & <Jerry>")
    publish("two")
    page = Path("site/index.html").read_text()
    assert "<h1>Tom &amp; &lt;Jerry&gt;</h1>" in page
    assert "quietpick sync" in page
    assert list(front_files("site")) == [Path("index.html")]


def test_an_operators_own_page_is_never_replaced():
    write("site/index.html", "Mine")
    publish("one")
    assert server("publish", "one.qpk", "--site", "site", "--app").refused("your own page")
    assert Path("site/index.html").read_text() == "Mine"


def test_the_app_is_small_reproducible_kept_up_to_date_and_served():
    publish("one", "--app", "--runtime", pyodide.runtime(), "--name", "Riverside")
    first = front_files("site")
    assert sum(len(gzip.compress(content, 6)) for content in first.values()) < 12_000_000
    (archive,) = (content for name, content in first.items() if name.suffix == ".bz2")
    packed = tarfile.open(fileobj=io.BytesIO(archive)).getnames()  # noqa: SIM115
    assert not [name for name in packed if name.startswith(("quietpick/server", "httpx"))]

    # As if an older quietpick had written it. Its runtime is used again, with no download.
    (folder,) = Path("site/app").iterdir()
    write(folder.rename("site/app/0123456789abcdef") / "page.js", "old")
    publish("two")
    assert front_files("site") == first

    write("site/app/notes.txt", "private")
    command = [BIN / "quietpick-server", "serve", "site", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as serving:
        try:
            address = serving.stdout.readline().split()[-1]
            for name, content in {"": first[Path("index.html")], **first}.items():
                assert httpx.get(f"{address}{name}").content == content
            for name in ("app/notes.txt", "app/", ".lock", f"app/{folder.name}/%2e%2e/notes.txt"):
                assert httpx.get(address + name).status_code == 404
            ok(qp("sync", address))
        finally:
            serving.terminate()


def test_the_runtime_is_downloaded_once_and_checked(monkeypatch):
    monkeypatch.setenv(downloads.CACHE_VARIABLE, "cache")
    with hosting(pyodide.runtime()) as host:
        monkeypatch.setattr(downloads, "PYODIDE_ADDRESS", f"{host.url}/")
        host.fault = lambda path, start, body: host.honest(0, b"forged")
        options = ("publish", release_file("one"), "--site", "site", "--app")
        assert server(*options).refused("does not match its checksum", "--runtime", "npm pack")
        host.fault = lambda path, start, body: host.honest(0, None)
        assert server(*options).refused("failed", "python_stdlib.zip")
        assert not Path("site/metadata").exists()
        host.fault, host.requests = None, []
        assert downloads.runtime(None) == downloads.runtime(None)
        assert len(host.requests) == len(downloads.RUNTIME)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--app", "--runtime", "nowhere"), "does not exist"),
        (("--app", "--runtime", "other"), "of another version"),
        (("--runtime", "other"), "--app"),
        (("--name", " "), "1 to 60"),
    ],
)
def test_bad_options_are_refused_before_anything_is_published(options, cause):
    write("other/pyodide.mjs", "// another version")
    assert server("publish", release_file("one"), "--site", "site", *options).refused(cause)
    assert not Path("site/metadata").exists()


def test_wheels_that_pip_cannot_get_are_explained(monkeypatch):
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv(downloads.CACHE_VARIABLE, "cache")
    options = ("--site", "site", "--app", "--runtime", pyodide.runtime())
    assert server("publish", release_file("one"), *options).refused("pip could not", "wheels.txt")
