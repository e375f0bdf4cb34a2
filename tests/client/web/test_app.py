"""What is particular to the app: its host, its storage, and its life without a network."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from quietpick.client import Library
from quietpick.server.app import front
from tests.client.web.conftest import ITEMS
from tests.client.web.visitors import (
    AppVisitor,
    StaticHost,
    follow,
    press,
    says,
    serving,
    titles,
    upload,
)
from tests.pyodide import in_ci
from tests.support import install, ok, qp, write

SECRET = "Xylophagous"
"""A word that is in a visitor's history, and in no file of the app or the release."""


def asked(host):
    """Return a host's log. A browser itself looks for a newer service worker at every load."""
    own = [entry for entry in host.log if not entry[1].endswith("/service-worker.js")]
    return sorted((method, path, sorted(headers.items())) for method, path, headers in own)


def files_holding(folder, word):
    forms = (word.encode(), word.encode("utf-16-le"))
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return [path for path in files if any(form in path.read_bytes() for form in forms)]


def erase(tab):
    follow(tab, "Settings")
    tab.get_by_label("Erase every rating").check()
    press(tab, "Erase everything")
    says(tab, "Erased")


@in_ci
def test_the_host_learns_nothing_and_erasing_leaves_no_trace(chromium, browser, app_files, films):
    ok(qp("sync", films))
    launcher, options = chromium
    item_ids = [pick.item_id for pick in Library.open().recommend(4999)]
    lines = [f"{key},,,{1 + n % 9 / 2},{10**9 + n * 9999}" for n, key in enumerate(item_ids)]
    lines.append(f",{SECRET},2026,3,{10**9}")
    history = write("mine.csv", "\n".join(["item_id,title,year,rating,date", *lines]))
    with serving(StaticHost(app_files)) as host:
        host.publish(films)
        with launcher.launch_persistent_context("idle", **options) as context:
            AppVisitor(context.new_page(), host, films).go()
        idle = asked(host)
        host.log.clear()

        with launcher.launch_persistent_context("busy", **options) as context:
            visitor = AppVisitor(tab := context.new_page(), host, films)
            visitor.go()
            upload(tab, history, "Preview the import")
            press(tab, "Import")
            says(tab, "Added 4,999 ratings")
            tab.get_by_role("searchbox").fill("toy story")
            tab.get_by_role("heading", name="Toy Story", exact=True).click()
            expect(tab.get_by_role("heading", level=1)).to_have_text("Toy Story")
            tab.reload()
            expect(tab.get_by_role("heading", level=1)).to_have_text("Toy Story")
            visitor.go("../other/")
            visitor.go("picks")
            picks = [pick["title"] for pick in visitor.stored("recommend")]
            assert titles(tab).all_inner_texts()[:10] == picks
            assert asked(host) == idle

            # A hard reload goes past the service worker, and asks only for the app's own files.
            visitor.go("title?id=1")
            with tab.expect_navigation():
                context.new_cdp_session(tab).send("Page.reload", {"ignoreCache": True})
            expect(tab.get_by_role("heading", level=1)).to_have_text("Toy Story")
            assert {entry[1] for entry in asked(host)} == {entry[1] for entry in idle}

            assert files_holding("busy", SECRET)
            erase(tab)
            # A browser may store a small file in another way than a large one.
            upload(tab, write("few.csv", f"title,rating\n{SECRET},3\n"), "Preview the import")
            press(tab, "Import")
            says(tab, "Added")
            erase(tab)
    assert not files_holding("busy", SECRET)


def test_it_works_offline_and_takes_a_newer_release_when_online(small, app_visitor):
    tab, host = app_visitor.tab, app_visitor.host
    host.online = False
    with tab.context.new_page() as offline:
        AppVisitor(offline, host, None).go("title?id=B")
        press(offline.locator("#yours"), "Rate 2 of 5")
        says(offline, "Rated Bravo")
        follow(offline, "Settings")
        press(offline, "Look for a newer one")
        says(offline, "cannot be reached")

    install([*ITEMS[::-1], "Newcomer"])
    host.publish("made.qpk")
    host.online = True
    with tab.context.new_page() as later, later.expect_request("**/targets/*"):
        AppVisitor(later, host, None).go()
        later.wait_for_function("() => sessionStorage.length")
    app_visitor.go("search?q=newcomer")
    expect(titles(tab)).to_have_text(["Newcomer"])
    assert app_visitor.ratings() == {"A": 5, "B": 2}


def test_an_address_with_a_pin_or_a_stray_word_opens_the_library(small, app_visitor):
    tab = app_visitor.tab
    for ending in (f"root={'0' * 64}", "stray"):
        app_visitor.go("settings")
        tab.goto(f"{app_visitor.host.address}#{ending}")
        expect(tab.get_by_role("heading", level=1)).to_have_text("What to watch next")
    expect(tab.locator("#switcher a")).to_have_text(["My library", "New, rename or delete…"])


def test_a_release_that_fails_its_checks_is_refused(small, app_visitor):
    install([*ITEMS, "Forged"])
    app_visitor.host.publish("made.qpk")
    for path in Path("site/targets").iterdir():
        path.write_bytes(path.read_bytes()[:-1] + b"?")
    app_visitor.go("settings")
    press(app_visitor.tab, "Look for a newer one")
    says(app_visitor.tab, "does not match its signed checksum")
    expect(app_visitor.tab.locator("main")).to_contain_text("8 titles")


def test_two_tabs_and_a_killed_one_lose_nothing(small, app_visitor):
    tab = app_visitor.tab
    app_visitor.go("title?id=B")
    with tab.context.new_page() as other:
        AppVisitor(other, app_visitor.host, None).go("title?id=C")
        for one in (tab, other):
            one.locator("#yours").get_by_role("button", name="Rate 3").dispatch_event("click")
        for one in (tab, other):
            says(one, "Rated")
        # This tab is closed while its transaction is open, with the new content already put.
        other.workers[0].evaluate("""() => {
            const { put } = IDBObjectStore.prototype;
            IDBObjectStore.prototype.put = function (...given) {
                const keepOpen = () => (this.count().onsuccess = keepOpen);
                if (this.name === "contents") keepOpen(), console.log("writing");
                return put.apply(this, given);
            };
        }""")
        with other.expect_console_message(lambda message: message.text == "writing"):
            press(other.locator("#yours"), "Rate 1 of 5")
        expect(other.locator(".note")).to_contain_text("3 of 5")
    assert app_visitor.ratings() == {"A": 5, "B": 3, "C": 3}


def test_a_full_quota_is_reported_and_changes_nothing(small, app_visitor):
    tab = app_visitor.tab
    app_visitor.go("title?id=B")
    # Chromium remembers for a while that there was room, so its refusal is given here instead.
    tab.workers[0].evaluate("""() => {
        const { put } = IDBObjectStore.prototype;
        IDBObjectStore.prototype.put = function (...given) {
            if (this.name !== "contents") return put.apply(this, given);
            IDBObjectStore.prototype.put = put;
            throw new DOMException("", "QuotaExceededError");
        };
    }""")
    press(tab.locator("#yours"), "Rate 2 of 5")
    says(tab, "That was not saved")
    assert app_visitor.ratings() == {"A": 5}
    press(tab.locator("#yours"), "Rate 2 of 5")
    says(tab, "Rated Bravo")
    assert app_visitor.ratings() == {"A": 5, "B": 2}


def test_a_backup_is_offered_unless_the_browser_agrees_to_keep_the_library(small, app_visitor):
    tab = app_visitor.tab
    for kept in (False, True):
        tab.evaluate("kept => { navigator.storage.persisted = async () => kept }", kept)
        app_visitor.go("library")
        expect(tab.locator(".eviction")).to_be_visible(visible=not kept)


def test_an_update_of_the_app_keeps_the_library(small, app_visitor):
    tab, host = app_visitor.tab, app_visitor.host
    original, updated = host.folders[-1], Path("updated").absolute()

    def update_to(folder, name):
        host.folders[-1] = folder
        tab.evaluate("""async () => {
            const taken = new Promise((done) => navigator.serviceWorker.oncontrollerchange = done);
            await (await navigator.serviceWorker.ready).update();
            await taken;
        }""")
        tab.reload()
        expect(tab.locator("a.brand")).to_have_text(name)

    shutil.copytree(original, updated)
    front.write(updated, front.prepare(updated, app=False, runtime=None, name="Renamed"))
    update_to(updated, "Renamed")
    assert app_visitor.ratings() == {"A": 5}
    update_to(original, "Picks")


@pytest.mark.parametrize(
    ("options", "script", "words"),
    [
        ({"java_script_enabled": False}, "", "needs JavaScript"),
        ({}, "delete window.WebAssembly", "This browser cannot run the app"),
    ],
)
def test_a_browser_that_cannot_run_it_is_told(browser, app_files, options, script, words):
    with serving(StaticHost(app_files)) as host, browser.new_context(**options) as context:
        context.add_init_script(script or ";")
        tab = context.new_page()
        tab.goto(host.address)
        assert words in tab.locator("main").inner_text()


def test_the_app_can_be_added_to_a_home_screen_and_calls_nowhere_else(small, app_visitor):
    tab = app_visitor.tab
    manifest = tab.context.new_cdp_session(tab).send("Page.getAppManifest")
    assert not manifest["errors"]
    assert json.loads(manifest["data"])["display"] == "standalone"
    with serving(StaticHost()) as elsewhere, tab.context.new_page() as other:
        AppVisitor(other, app_visitor.host, None).go()
        attempt = "address => fetch(address, {mode: 'no-cors'}).then(() => 'sent', () => 'refused')"
        assert other.workers[0].evaluate(attempt, elsewhere.address) == "refused"
    assert not elsewhere.log
