"""Real static hosts."""

import http.client
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

from quietpick.client import sync as syncing
from quietpick.client.home import Home
from quietpick.client.platform import NATIVE
from quietpick.shared.release.file import read_release
from tests.faults.conftest import installed, publish, sync
from tests.support import BIN, ok, write


@contextmanager
def serving(kind, folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    temporary = "".join(
        f"{name}_temp_path tmp;" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    settings = (
        f"daemon off; master_process off; pid nginx.pid; events {{}} http "
        f"{{ access_log off; {temporary} "
        "gzip on; gzip_types *; server "
        f"{{ listen 127.0.0.1:{port}; root {Path(folder).absolute()}; }} }}"
    )
    command = {
        "serve": [BIN / "quietpick-server", "serve", folder, "--port", str(port)],
        "python": [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", folder, str(port)],
        "nginx": [
            "nginx",
            "-p",
            Path.cwd(),
            "-e",
            "stderr",
            "-c",
            write("nginx.conf", settings).absolute(),
        ],
    }[kind]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as host:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.05)
            yield port
        finally:
            host.terminate()


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        ("serve", ""),
        ("python", ""),
        ("python", "my films/v1"),
        ("nginx", ""),
        ("nginx", "my films/v1"),
    ],
)
def test_sync_and_resume_from_a_static_host(kind, path, home):
    if kind == "nginx" and not shutil.which("nginx"):
        pytest.skip("nginx is not installed")
    site = Path("www", path)
    pin = publish("old", site=site)
    with serving(kind, "www") as port:
        ok(sync(f"http://127.0.0.1:{port}/{path}{pin}"))
        publish("new", site=site, padded=True)
        newest = max((site / "targets").iterdir(), key=os.path.getsize)
        write(home / "default" / f"{newest.name[:64]}.partial", newest.read_bytes()[:1_500_000])
        assert ok(sync("--verbose")).err.count("/targets/") == 1
    assert installed() == "new"


def test_serve_gives_out_the_site_and_nothing_else():
    publish("old")
    shutil.copy("keys/1.online.pem", "site/1.online.pem")
    Path("site/metadata/2.root.json").symlink_to(Path("keys/1.root.pem").absolute())
    paths = [
        "/metadata/1.root.json",
        "/1.online.pem",
        "/../keys/1.root.pem",
        "/metadata/%2e%2e/%2e%2e/keys/1.root.pem",
        "/metadata/2.root.json",
        "/metadata/",
        "/",
    ]
    statuses = []
    with serving("serve", "site") as port:
        for path in paths:
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("GET", path)
            statuses.append(connection.getresponse().status)
            connection.close()
    assert statuses == [200, 404, 404, 404, 404, 404, 200]


def test_two_hundred_downloads_while_a_release_is_published():
    publish("old", padded=True)
    together = threading.Barrier(201)

    def client(number):
        home, waited = Home(Path(f"clients/{number}").absolute()), []

        def report(step, share):
            if not waited:  # hold every download open until the new release is out
                waited.append([together.wait(120), together.wait(120)])

        home.create()
        installer = syncing.Installer(home, report, approve=lambda release: None)
        connect = partial(NATIVE.transport, 120, lambda request: None)
        syncing.sync(installer, syncing.SyncRequest(f"http://127.0.0.1:{port}"), connect)
        first = read_release(home.release).about.credit
        syncing.sync(installer, syncing.SyncRequest(), connect)
        return first, read_release(home.release).about.credit

    with serving("serve", "site") as port, ThreadPoolExecutor(200) as threads:
        results = threads.map(client, range(200))
        together.wait(120)
        publish("new")
        together.wait(120)
        assert set(results) == {("old", "new")}
