"""How soon the page is ready, and how soon it answers. Run it on an idle machine.

    python -m benchmarks.page RELEASE

RELEASE has about 100,000 titles. The library gets 5,000 made-up ratings of them.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.speed import someone
from benchmarks.timing import CLIENT, run
from quietpick.client import Library, Recommender

RATINGS = 5000
ROUNDS = 9
FLOOR = "import numpy, starlette, uvicorn, jinja2"
PAGES = (
    *("", "picks", "picks?known=no&page=2", "picks?from=1990&to=1999", "picks?watchlist=yes"),
    *("library", "library?order=title", "library?words=the", "taste", "quiz", "review", "settings"),
)
SEARCHES = ("b", "bl", "blade", "blade ru", "the", "star wars", "blaed runer", "amelie", "love")


def fill(release: Path, work: Path) -> Library:
    library, mine = Library.open(), someone(Recommender.open(release), RATINGS, 0)
    library.sync(release)
    lines = (f"{key},{r},{10**9 + n * 9999}\n" for n, (key, r) in enumerate(mine.items()))
    (work / "mine.csv").write_text("item_id,rating,date\n" + "".join(lines))
    library.import_files([work / "mine.csv"])
    library.shelve("watchlist", [pick.item_id for pick in library.recommend(100, page=2)])
    return library


@contextmanager
def opened(browser: httpx.Client) -> Iterator[float]:
    """Start the page, and yield the seconds until its home has arrived."""
    began = time.perf_counter()
    command = [CLIENT, "open", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            browser.base_url = server.stdout.readline().decode().strip()
            browser.get("").raise_for_status()
            yield time.perf_counter() - began
        finally:
            server.terminate()


def seconds(ask: Callable[[int], httpx.Response], number: int) -> float:
    began = time.perf_counter()
    ask(number).raise_for_status()
    return time.perf_counter() - began


def measure(library: Library, browser: httpx.Client) -> None:
    starts, floors, commands = [], [], []
    for _ in range(ROUNDS):
        with opened(browser) as ready:
            starts.append(ready)
        floors.append(run(sys.executable, "-c", FLOOR).seconds)
        commands.append(run(CLIENT, "recommend").seconds)
    start, floor, command = map(statistics.median, (starts, floors, commands))
    print(f"First page: {start:.3f} s, {start / floor:.2f} times the imports' {floor:.3f} s")
    print(f"`quietpick recommend`: {command:.3f} s\n")

    ids = [pick.item_id for pick in library.recommend(3 * ROUNDS)]
    asks = {f"/{page}": lambda n, page=page: browser.get(page) for page in PAGES}
    asks["A title"] = lambda n: browser.get("title", params={"id": ids[n]})
    asks["A search"] = lambda n: browser.get("search", params={"q": SEARCHES[n]})
    asks["Rate, and the new home"] = lambda n: browser.post(
        "mark", data={"id": ids[ROUNDS + n], "rating": library.scale.high}
    )
    asks["Hide, and the new home"] = lambda n: browser.post(
        "mark", data={"id": ids[2 * ROUNDS + n], "shelve": "hidden"}
    )
    print("| Request | First, ms | Median, ms | Median over `recommend` |\n" + "| --- " * 4 + "|")
    with opened(browser):
        for name, ask in asks.items():
            time.sleep(0.5)  # someone reads a page before they ask for the next
            times = [seconds(ask, number) for number in range(ROUNDS)]
            usual = statistics.median(times)
            print(f"| {name} | {times[0] * 1e3:.0f} | {usual * 1e3:.0f} | {usual / command:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    release = parser.parse_args().release
    with (
        tempfile.TemporaryDirectory() as folder,
        httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as client,
    ):
        # The commands set this themselves, so the imports are timed with it too.
        os.environ |= {"QUIETPICK_HOME": folder, "OPENBLAS_NUM_THREADS": "1"}
        filled = fill(release, Path(folder))
        print(f"{filled.release.items:,} titles and {len(filled.ratings()):,} ratings")
        measure(filled, client)
