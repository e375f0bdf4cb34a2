"""Someone at the page, whether `quietpick open` serves it or it is the app of a static site."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect

from tests.support import ok, qp, server


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def follow(within, name):
    within.get_by_role("link", name=name, exact=True).click()


def says(tab, text):
    expect(tab.locator(".note")).to_contain_text(text)


def upload(tab, path, button):
    form = tab.locator("form", has=tab.get_by_role("button", name=button, exact=True))
    form.locator("input[type=file]").set_input_files(path)
    press(form, button)


def titles(tab):
    return tab.locator("main h3")


class LocalVisitor:
    def __init__(self, tab, site):
        self.tab, self.site = tab, site

    def go(self, place=""):
        self.tab.goto(self.site.address + place)

    def stored(self, *command):
        """Return what a command with --json says of the visitor's library."""
        return qp(*command, "--json").json

    def ratings(self):
        return {rating["item_id"]: rating["rating"] for rating in self.stored("ratings")}


class AppVisitor(LocalVisitor):
    """What is stored is read from a backup, which the installed client imports."""

    def __init__(self, tab, host, release):
        self.tab, self.host, self.release, self.copies = tab, host, release, 0

    def go(self, place=""):
        if self.tab.url == "about:blank":
            self.tab.goto(f"{self.host.address}#default/{place}")
            expect(self.tab.locator("#menu")).to_be_attached(timeout=120_000)
        else:
            self._click_link(f"default/{place}")
        expect(self.tab.locator("body.busy")).to_have_count(0)

    def _click_link(self, address):
        self.tab.evaluate(
            """address => {
                const link = document.body.appendChild(document.createElement("a"));
                link.dataset.address = address;
                link.click();
                link.remove();
            }""",
            address,
        )

    def backup(self):
        with self.tab.expect_download() as download:
            self._click_link("default/export?format=json")
        download.value.save_as(path := Path("backup.json"))
        return path

    def restore(self, backup):
        self.go("settings")
        upload(self.tab, backup, "Restore this backup")
        press(self.tab, "Import")
        says(self.tab, "Added")

    def stored(self, *command):
        self.copies += 1
        library = ("--library", f"copy{self.copies}")
        ok(qp("sync", self.release, *library))
        if json.loads((backup := self.backup()).read_text())["entries"]:
            ok(qp("import", backup, *library))
        return qp(*command, "--json", *library).json


class StaticHost:
    """Serves folders under a path, with no media type but that of pages, scripts and styles.

    A file is taken from the first of `folders` that has it. Without `online`, it hangs up.
    """

    PATH = "/shop/our%20picks/"

    def __init__(self, *folders):
        self.folders, self.log, self.online, self.address = list(folders), [], True, ""

    def answer(self, request):
        self.log.append((request.command, request.path, dict(request.headers)))
        if not self.online:
            return
        name = request.path.removeprefix(self.PATH) or "index.html"
        file = next((path for one in self.folders if (path := Path(one, name)).is_file()), None)
        if file is None or not request.path.startswith(self.PATH):
            return request.send_error(404)
        types = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
        request.send_response(200)
        request.send_header("Content-Type", types.get(file.suffix, "application/octet-stream"))
        request.end_headers()
        request.wfile.write(file.read_bytes())

    def publish(self, release, *options):
        """Offer a release from a site of the current folder, beside the app of the last folder."""
        ok(server("publish", release, "--site", "site", "--force", *options))
        Path("site/index.html").unlink()
        self.folders[:-1] = [Path("site").absolute()]


@contextmanager
def serving(host):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host.answer(self)

        do_POST = do_CONNECT = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        listener.handle_error = lambda *_: None  # a browser may hang up at any time
        threading.Thread(target=listener.serve_forever, args=[0.01], daemon=True).start()
        host.address = f"http://127.0.0.1:{listener.server_address[1]}{host.PATH}"
        try:
            yield host
        finally:
            listener.shutdown()
