"""How long importing 5,000 rows takes beside `status`, as fewer and fewer of them match.

python -m benchmarks.matching_speed RELEASE

RELEASE has many titles, as ml-latest-small does when it is built with MovieLens 32M's movies.csv.
"""

import csv
import os
import random
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import CLIENT, by_turns, run
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import read_release

ROWS = 5000


def write_history(path: Path, items: list[Item], unknown: int) -> None:
    """The unknown titles are spliced from two real ones, so that many nearly match."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["Date", "Name", "Year", "Letterboxd URI", "Rating"])
        for n, (item, other) in enumerate(zip(items, reversed(items), strict=True)):
            spliced = " ".join(item.title.split()[:2] + other.title.split()[-2:])
            day = f"20{n % 25:02}-0{n % 9 + 1}-1{n % 7}"
            writer.writerow([day, spliced if n < unknown else item.title, item.year, "", 4])


if __name__ == "__main__":
    catalogue = read_release(Path(sys.argv[1])).catalogue
    items = [catalogue.item(row) for row in random.Random(0).sample(range(len(catalogue)), ROWS)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["QUIETPICK_HOME"] = folder
        run(CLIENT, "sync", sys.argv[1])
        for unknown in (0, ROWS // 2, ROWS):
            write_history(history := Path(folder, "ratings.csv"), items, unknown)
            commands = {
                "erase": [CLIENT, "forget", "--all"],
                "status": [CLIENT, "status"],
                "import": [CLIENT, "import", history],
            }
            costs = by_turns(commands, 7)
            ratio = costs["import"].seconds / costs["status"].seconds
            print(f"{unknown:,} unknown titles: {costs['import']}, {ratio:.1f} times `status`")
