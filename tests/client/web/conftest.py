import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from quietpick.shared.release.catalogue import Item
from tests.client.web.serving import opened
from tests.support import install, ok, qp

QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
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
    install(ITEMS, {("A", it.item_id): 0.5 for it in ITEMS[1:]})
    ok(qp("rate", "Alpha", 5))


@pytest.fixture
def site():
    with opened("--no-browser") as site:
        yield site


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
        try:
            browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        except Error as error:
            if os.environ.get("QUIETPICK_NEED_BROWSER"):
                raise
            pytest.skip(f"No Chromium is on PATH, or it cannot start: {error.message[:200]}")
        yield browser
        browser.close()


@pytest.fixture
def scripts():
    return True


@pytest.fixture
def tab(browser, site, scripts):
    """A tab that fails the test on any console error, dialog or request to another origin."""
    faults = []

    def check(request):
        if not request.url.startswith(f"{site.origin}/") or "rating=" in request.url:
            faults.append(request.url)

    with browser.new_context(java_script_enabled=scripts) as context:
        context.on("request", check)
        context.on("console", lambda it: it.type == "error" and faults.append(it.text))
        context.on("weberror", lambda it: faults.append(it.error.message))
        context.on("dialog", lambda it: faults.append(it.message) or it.dismiss())
        yield context.new_page()
    assert not faults
