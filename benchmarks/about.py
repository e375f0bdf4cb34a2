"""The first ten picks for twenty plain requests, for each diary, to be judged by reading them.

python -m benchmarks.about RELEASE DIARY...
"""

import sys
import tempfile

from quietpick.client import Library

# These were written before any constant of the search was set.
REQUESTS = (
    *("heist", "submarine", "time travel", "vampires", "boxing", "courtroom drama", "zombies"),
    *("christmas", "space", "serial killer", "road trip", "prison escape", "spy", "dinosaurs"),
    *("high school", "haunted house", "pirates", "wedding", "vietnam war", "robots"),
)

if __name__ == "__main__":
    for diary in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as folder:
            library = Library.open(folder)
            library.sync(sys.argv[1])
            library.import_files([diary], scale="0.5-5")
            for request in REQUESTS:
                picks = library.recommend(10, about=request)
                print(f"{request}:", "; ".join(f"{pick.title[:34]} {pick.year}" for pick in picks))
