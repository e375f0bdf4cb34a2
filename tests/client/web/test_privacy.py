"""The page's part of docs/threat-model.md, claim by claim."""

import os
import re
import sys
import time
from html import unescape
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from quietpick.client.web import routes
from quietpick.shared.release.catalogue import Item
from tests.client.web.conftest import EXPORT
from tests.client.web.serving import note, opened, shown
from tests.hosts import listening, read_head, reply
from tests.support import install, my_ratings, ok, process, qp, write

RATE = {"id": "B", "rating": 1}


def test_it_listens_on_loopback_alone_with_a_new_secret_each_run(site):
    sockets = psutil.Process(site.process.pid).net_connections("inet")
    assert [tuple(one.laddr) for one in sockets] == [("127.0.0.1", site.port)]
    site.get()
    site.stop()
    with opened("--no-browser", "--port", site.port) as again:
        assert again.secret != site.secret
        assert httpx.get(site.address).status_code == 403


def test_nothing_is_served_without_the_secret(site, small):
    for start in ("", "/", "/default/", f"/{site.secret[:-1]}/default/", "/é/default/"):
        for name in ("", "library", "style.css") if start else ("",):
            answer = httpx.get(site.origin + start + name)
            assert answer.status_code == 403
            assert site.secret not in answer.text + str(answer.headers)
        assert httpx.post(f"{site.origin}{start or '/'}mark", data=RATE).status_code == 403
    assert my_ratings() == {"A": 5}


def test_another_host_or_origin_is_refused_even_with_the_secret(site, small):
    for headers in (
        *({"Host": host} for host in ("example.org", f"localhost:{site.port}", "127.0.0.1:1")),
        *({"Origin": origin} for origin in ("null", "https://example.org", "http://127.0.0.1:1")),
    ):
        assert site.client.get("library", headers=headers).status_code == 403
        assert site.client.post("mark", data=RATE, headers=headers).status_code == 403
    assert my_ratings() == {"A": 5}
    site.client.post("mark", data=RATE, headers={"Origin": site.origin})
    assert my_ratings() == {"A": 5, "B": 1}


def test_no_link_changes_anything_and_every_answer_is_private(site, small, home):
    ok(qp("import", write("ratings.csv", EXPORT)))
    files = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    fields = "id=B&rating=1&sure=yes&source=made.qpk&row=2&forget=yes&name=other"
    waiting = {
        site.address,
        *(f"{site.address}{name}?{fields}" for name in routes.GET | routes.POST),
    }
    done = set()
    while waiting:
        done.add(address := waiting.pop())
        answer = site.client.get(address)
        assert answer.status_code in (200, 405), address
        assert answer.headers["cache-control"] == "no-store"
        assert "set-cookie" not in answer.headers
        policy = answer.headers["content-security-policy"]
        assert set(re.findall(r" ([^ ;]+)(?:;|$)", policy)) == {"'none'", "'self'"}
        links = re.findall(r' (?:href|src)="([^"#]*)', answer.text)
        found = {urljoin(address, unescape(link)) for link in links}
        waiting |= {link for link in found if link.startswith(site.address)} - done
    assert len(done) > 50
    assert files == {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def test_the_browser_gets_a_private_file_and_no_process_shows_the_secret(browser, small):
    stub = write("browser.sh", f'#!/bin/sh\necho "$@" > {Path("given").absolute()}\n')
    stub.chmod(0o700)
    os.environ["BROWSER"] = str(stub.absolute())
    with opened() as site, browser.new_page() as tab:
        for _ in range(600):
            if Path("given").exists() and (given := Path("given").read_text().strip()):
                break
            time.sleep(0.05)
        server = psutil.Process(site.process.pid)
        assert site.secret not in f"{given} {server.cmdline()} {server.environ()}"
        file = Path(url2pathname(urlsplit(given).path))
        assert file.stat().st_mode & 0o077 == 0
        tab.goto(given)
        expect(tab.get_by_role("heading", level=1)).to_have_text("What to watch next")
        site.stop()
    assert not file.exists()


def test_another_server_on_loopback_gets_nothing_and_its_page_can_do_nothing(browser, site):
    received = []

    def handle(connection):
        received.append(read_head(connection))
        form = f'<form method=post action="{site.address}erase"><button name=sure value=1>Go'
        connection.sendall(b"".join(reply(200, form.encode(), Content_Type="text/html")))

    with listening(handle) as port, browser.new_context() as context:
        install([Item("A", "Alpha", url=f"http://127.0.0.1:{port}/alpha")])
        ok(qp("rate", "Alpha", 5))
        tab = context.new_page()
        tab.goto(site.address + "title?id=A")
        assert not received
        with context.expect_page() as opening:
            tab.get_by_role("link", name=f"127.0.0.1:{port}").click()
        other = opening.value
        other.wait_for_load_state()
        assert not re.search(rb"(?i)referer|cookie|" + site.secret.encode(), received[0])
        assert other.evaluate("[opener, document.referrer]") == [None, ""]
        # Even a page that had the secret could neither read nor change anything.
        read = "address => fetch(address).then(answer => answer.text(), () => 'refused')"
        assert other.evaluate(read, site.address + "library") == "refused"
        other.get_by_role("button").click()
        expect(other.locator("body")).to_contain_text("no longer works")
    assert my_ratings() == {"A": 5}


def test_only_web_addresses_become_links(site, small):
    assert 'href="https://example.org/alpha"' in site.get("title", id="A").text
    assert "javascript:" not in site.get("title", id="B").text


WATCH = """
import os, sys
def watch(event, args):
    by_name = event == "open" and not isinstance(args[0], int)
    writes = by_name and args[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        print(event, args[0], file=sys.stderr)
sys.dont_write_bytecode = True
sys.addaudithook(watch)
"""


def test_it_writes_no_log_or_copy_and_never_calls_out(small):
    # By default, starlette would put an upload of over 1 MiB in a file.
    padded = {"ratings.csv": EXPORT.replace(",,", f",{'x' * 2**19},")}
    with opened("--no-browser", patch=WATCH) as site:
        assert "Bravo" in site.post("upload", padded).text
        assert "Added" in note(site.post("confirm-import", upload=1))
        assert "no longer holds" in site.get("preview", upload=1).text
        assert "Friend 1" in site.post("upload-friend", padded).text
        site.post("mark", **RATE)
        for name in routes.GET:
            site.get(name)
        assert [line for line in site.stop().splitlines() if "Ctrl+C" not in line] == []
        assert site.process.returncode == 0


@pytest.mark.parametrize("method", ["rate", "overview", "import_files"])
def test_a_crash_shows_no_rating(small, method):
    patch = f"from quietpick.client import Library\nLibrary.{method} = lambda *_, **k: {{}}[7 / 2]"
    with opened("--no-browser", patch=patch) as site:
        pages = site.post("mark", **RATE).text + site.post("upload", {"a.csv": EXPORT}).text
        written = site.stop()
    assert "a bug in quietpick" in pages
    assert "KeyError" in written
    assert "KeyError" not in pages
    assert "3.5" not in written


def test_commands_run_meanwhile_show_on_the_next_load(site, small):
    assert "B" in shown(site.get())
    ok(process("quietpick", "rate", "Bravo", 2))
    assert "B" not in shown(site.get())
    site.post("answer", id="C", skip="yes")
    assert shown(site.post("upload-friend", {"ratings.csv": EXPORT}))
    install(["X", "Y"])
    assert shown(site.get()) == ["X", "Y"]
    assert shown(site.get("quiz")) == ["X"]
    assert "add this file again" in site.get("group").text


def test_no_other_command_imports_the_page():
    code = (
        "import sys; from quietpick.client.cli import make_app; make_app(); "
        "sys.exit(bool({'starlette', 'uvicorn', 'jinja2'} & set(sys.modules)))"
    )
    assert psutil.Popen([sys.executable, "-c", code]).wait() == 0
