import json
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from quietpick.server.app import front
from quietpick.shared.release.catalogue import Item
from tests import pyodide
from tests.client.web.serving import opened
from tests.client.web.visitors import AppVisitor, LocalVisitor, StaticHost, serving
from tests.support import install, ok, qp, write

QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)
EXPORT = (
    "Date,Name,Year,Letterboxd URI,Rating\n2025-01-02,Bravo,2001,,4\n2025-01-03,Twin,2005,,2\n"
    "2025-01-04,Nowhere,2026,,3\n"
)
MARKUP = '<img src=x onerror="alert(1)">&amp;'
ITEMS = [
    Item("A", "Alpha", 1990, genres=("Drama",), url="https://example.org/alpha"),
    Item("B", "Bravo", 2001, genres=("Comedy",), directors=("Ann Lee",), url="javascript:alert(1)"),
    Item("C", "千と千尋の神隠し", 2001, genres=("Drama",), series="Tales", series_position="1"),
    Item("D", "الرسالة", 1976, series="Tales", series_position="2"),
    Item("a/b?c&d #é", MARKUP, 2010, genres=(MARKUP,), cast=(MARKUP,), description=MARKUP),
    Item("L", "Supercalifragilistic" * 12, 2011),
    Item("T1", "Twin", 2005),
    Item("T2", "Twin", 2005),
]


@pytest.fixture
def small():
    """A library of awkward titles, in which Alpha is rated."""
    install(ITEMS, {("A", item.item_id): 0.5 for item in ITEMS[1:]})
    ok(qp("rate", "Alpha", 5))


@pytest.fixture
def site():
    with opened("--no-browser") as site:
        yield site


@pytest.fixture(scope="package")
def chromium():
    """Yield Playwright's launcher, and the options with which to start it."""
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
        yield playwright.chromium, {"executable_path": path, "args": QUIET}


@pytest.fixture(scope="package")
def browser(chromium):
    launcher, options = chromium
    try:
        browser = launcher.launch(**options)
    except Error as error:
        pyodide.lacking(f"No Chromium is on PATH, or it cannot start: {error.message[:200]}")
    yield browser
    browser.close()


@contextmanager
def watched(context, origin):
    """Open a tab that fails the test on any script error, dialog or request to another origin."""
    faults = []

    def check(request):
        if not request.url.startswith((origin, f"blob:{origin}")) or "rating=" in request.url:
            faults.append(request.url)

    def log(message):
        # Sync asks for a newer root until there is none.
        if message.type == "error" and not message.location["url"].endswith(".root.json"):
            faults.append(message.text)

    with context.new_page() as tab:
        tab.on("request", check)
        tab.on("console", log)
        tab.on("pageerror", lambda error: faults.append(error.message))
        tab.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        yield tab
    assert not faults


@pytest.fixture
def way():
    """How the page is reached: "scripts" or "plain" from `quietpick open`, or as the "app"."""
    return "scripts"


@pytest.fixture
def tab(browser, site, way):
    with (
        browser.new_context(java_script_enabled=way != "plain") as context,
        watched(context, f"{site.origin}/") as tab,
    ):
        yield tab


@pytest.fixture(scope="session")
def app_files(tmp_path_factory):
    """A folder that holds the app, and no release."""
    folder = tmp_path_factory.mktemp("app")
    front.write(folder, front.prepare(folder, app=True, runtime=pyodide.runtime(), name="Picks"))
    return folder


@pytest.fixture(scope="package")
def returning(browser, app_files):
    """A host and a profile that tests share, so that only the first has to compile the app."""
    with serving(StaticHost(app_files)) as host, browser.new_context() as context:
        yield host, context


@pytest.fixture
def app_visitor(returning, home):
    """A visitor whose app has the release and the history of the test's own library."""
    host, context = returning
    release = shutil.copy(home / "default/release.qpk", "published.qpk")
    host.online = True
    host.publish(release)
    with watched(context, host.address.removesuffix(host.PATH) + "/") as tab:
        visitor = AppVisitor(tab, host, release)
        visitor.go()
        if (backup := qp("export")).code == 0 and json.loads(backup.out)["entries"]:
            visitor.restore(write("start.json", backup.out))
        try:
            yield visitor
        finally:
            tab.evaluate(
                "name => new Promise((done) => indexedDB.deleteDatabase(name).onsuccess = done)",
                f"quietpick {host.address}",
            )


@pytest.fixture
def visitor(request, way):
    """Name this after the fixture that fills the library."""
    if way == "app":
        return request.getfixturevalue("app_visitor")
    return LocalVisitor(request.getfixturevalue("tab"), request.getfixturevalue("site"))
