"""The app's size, start, answers and memory, in Chromium. Run it on an idle machine.

    python -m benchmarks.app RELEASE --runtime DIR

RELEASE has about 100,000 titles. The library gets 5,000 made-up ratings of them. Chromium's own
throttling does not reach a worker, so to be slowed four times the tab is suspended for 15 ms in 20.
"""

import argparse
import gzip
import os
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks import page
from benchmarks.timing import SERVER
from quietpick.server.app import downloads

ROUNDS = 3
SLOWED = 4
PLACES = ("", "picks?from=1990&to=1999", "library", "taste", "quiz", "search?q=star+wars")
PERIOD = 0.02

# Each floor runs in a new worker, from the files that the app's service worker holds.
FLOORS = {
    "as Pyodide comes": """
        const { loadPyodide } = await import(FOLDER + "pyodide.js");
        const createPyodideModule = (await import(FOLDER + "pyodide.asm.js")).default;
        const lockFileContents = { info: { abi_version: "2026_0" }, packages: {} };
        const options = { indexURL: FOLDER, createPyodideModule, lockFileContents };
        const python = await loadPyodide(options);
        python.unpackArchive(await (await fetch(FOLDER + "numpy.whl")).arrayBuffer(), "wheel");""",
    "from the app's bytecode": """
        const python = await (await import(FOLDER + "python.js")).startPython(SITE);""",
}
IN_A_WORKER = """async ([code, site, folder]) => {
    const began = performance.now();
    const source = `const [SITE, FOLDER] = ${JSON.stringify([site, folder])}; ${code}
        python.pyimport("numpy"); postMessage(0);`;
    const blob = new Blob([source], { type: "text/javascript" });
    const worker = new Worker(URL.createObjectURL(blob), { type: "module" });
    await new Promise((done, fail) => Object.assign(worker, { onmessage: done, onerror: fail }));
    worker.terminate();
    return (performance.now() - began) / 1000;
}"""
WHEN_PICKS_SHOW = """new MutationObserver(() => {
    if (document.querySelector(".led")) window.shownAt ??= performance.now() / 1000;
}).observe(document, { childList: true, subtree: true });"""
CLICK = """async (target) => {
    let element = target.selector && document.querySelector(target.selector);
    if (!element) {
        element = document.body.appendChild(document.createElement("a"));
        element.dataset.address = `default/${target.place}`;
    }
    const began = performance.now();
    element.click();
    await new Promise((done) => new MutationObserver(() => document.body.matches(".busy") || done())
        .observe(document.body, { attributes: true }));
    return (performance.now() - began) / 1000;
}"""


def renderers() -> list[psutil.Process]:
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            found += [process] * ("--type=renderer" in " ".join(process.cmdline()))
    return found


def megabytes() -> float:
    """Return the private memory of the tab's process, which holds the page and its workers."""
    return max(process.memory_full_info().uss for process in renderers()) / 1e6


@contextmanager
def slowed(times: float) -> Iterator[None]:
    done, processes = threading.Event(), renderers()

    def throttle() -> None:
        while not done.is_set():
            for act, share in (("suspend", 1 - 1 / times), ("resume", 1 / times)):
                for process in processes:
                    with suppress(psutil.Error):
                        getattr(process, act)()
                time.sleep(PERIOD * share)

    thread = threading.Thread(target=throttle if times > 1 else None)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def until_picks_show(tab: Page) -> float:
    tab.locator(".led").wait_for()
    return tab.evaluate("shownAt")


def report_memory(tab: Page, when: str) -> None:
    heap = tab.workers[-1].evaluate("pyodide._module.HEAP8.length") / 1e6
    print(f"{when}: Python's heap is {heap:.0f} MB, and the tab's process {megabytes():.0f} MB")


def measure(tab: Page, address: str, folder: str, history: Path, home: float) -> None:
    tab.goto(address)
    print(f"First visit, on loopback and not slowed: {until_picks_show(tab):.1f} s")
    tab.locator("input[type=file]").set_input_files(history)
    tab.get_by_role("button", name="Preview the import").click()
    tab.get_by_role("button", name="Import", exact=True).click()
    tab.locator(".note").wait_for()
    report_memory(tab, "After the visit that synced and imported")
    context = tab.context
    tab.close()
    tab = context.new_page()
    tab.goto(address)
    until_picks_show(tab)
    tab.wait_for_function("() => sessionStorage.length")  # the look for a newer release is over

    clicks = {f"/{place}": {"place": place} for place in PLACES}
    clicks |= {"A title": {"selector": "a.cover", "place": "picks"}, "Home again": {"place": ""}}
    clicks["Rate, and the home"] = {"selector": ".card:not(.done) .rating :last-child[value]"}
    print(f"\nThe home page under `quietpick open`, not slowed: {home * 1e3:.0f} ms")
    print("| Click | First, ms | Median, ms | Over that | Slowed, ms |\n" + "| --- " * 5 + "|")
    for name, target in clicks.items():
        seconds = [tab.evaluate(CLICK, target) for _ in range(ROUNDS)]
        with slowed(SLOWED):
            slow = tab.evaluate(CLICK, target)
        usual = statistics.median(seconds)
        cells = [f"{1e3 * seconds[0]:.0f}", f"{1e3 * usual:.0f}", f"{usual / home:.1f}"]
        print(f"| {name} | {' | '.join(cells)} | {1e3 * slow:.0f} |")
    report_memory(tab, "\nAfter a return visit and these clicks")

    for times, rounds in ((1, ROUNDS), (SLOWED, 1)):
        returns, floors = [], {name: [] for name in FLOORS}
        with slowed(times):
            for _ in range(rounds):
                tab.reload()
                returns.append(until_picks_show(tab))
                for name, code in FLOORS.items():
                    floors[name] += [tab.evaluate(IN_A_WORKER, [code, address, address + folder])]
        usual = statistics.median(returns)
        print(f"\nSlowed {times} times, a return visit shows picks in {usual:.2f} s.")
        for name, seconds in floors.items():
            floor = statistics.median(seconds)
            print(f"Starting and importing numpy {name}: {floor:.2f} s; ratio {usual / floor:.2f}")


def unwatched(work: Path, address: str) -> float:
    """Playwright attaches DevTools, which keep copies of their own in the tab's process."""
    options = ["--headless", "--no-sandbox", "--disable-background-networking"]
    options += ["--disable-component-update", "--remote-debugging-port=0"]
    command = ["chromium", *options, f"--user-data-dir={work / 'profile'}", address]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
        time.sleep(10)
        used = megabytes()
        browser.terminate()
    return used


def main(release: Path, runtime: Path, work: Path) -> None:
    os.environ |= {"QUIETPICK_HOME": str(work / "home"), "OPENBLAS_NUM_THREADS": "1"}
    library, site = page.fill(release, work), work / "site"
    print(f"{library.release.items:,} titles and {len(library.ratings()):,} ratings")
    with httpx.Client(follow_redirects=True, trust_env=False) as client, page.opened(client):
        home = statistics.median(page.seconds(lambda _: client.get(""), 0) for _ in range(15))

    options = ["--site", site, "--keys", work / "keys", "--app", "--runtime", runtime]
    subprocess.run([SERVER, "publish", release, *options], check=True, capture_output=True)
    (folder,) = (site / "app").iterdir()
    files = [*folder.iterdir(), *site.glob("[!.]*.*")]
    size = sum(len(gzip.compress(path.read_bytes(), 6)) for path in files)
    print(f"A first visit, gzipped and besides the release: {size / 1e6:.1f} MB")
    (folder / "numpy.whl").write_bytes(max(downloads.wheels(), key=len))

    serve = [SERVER, "serve", site, "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            with sync_playwright() as playwright:
                context = playwright.chromium.launch_persistent_context(
                    work / "profile", executable_path=shutil.which("chromium")
                )
                context.set_default_timeout(300_000)
                context.add_init_script(WHEN_PICKS_SHOW)
                history = work / "mine.csv"
                measure(context.new_page(), address, f"app/{folder.name}/", history, home)
                context.close()
            print(f"Memory of a return visit without DevTools: {unwatched(work, address):.0f} MB")
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("--runtime", type=Path, required=True)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(given.release, given.runtime, Path(scratch))
