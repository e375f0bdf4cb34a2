"""How often search finds a well-known title that was typed with a slip.

python -m benchmarks.search RELEASE
"""

import random
import sys
import tempfile
from pathlib import Path

from quietpick.client import Library
from quietpick.shared.release.file import read_release

TITLES = 300


def without_a_letter(text, rng):
    at = rng.choice([at for at, letter in enumerate(text) if letter.isalnum()])
    return text[:at] + text[at + 1 :]


if __name__ == "__main__":
    catalogue, rng = read_release(Path(sys.argv[1])).catalogue, random.Random(0)
    items = [catalogue.item(row) for row in range(TITLES)]  # the most rated come first
    slips = {
        "one letter dropped": lambda words: without_a_letter(" ".join(words), rng),
        "one dropped from each word": lambda words: " ".join(
            without_a_letter(word, rng) if sum(map(str.isalnum, word)) > 2 else word
            for word in words
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        library = Library.open(folder)
        library.sync(sys.argv[1])
        for name, slip in slips.items():
            found = sum(item in library.search(slip(item.title.split()[:2]), 5) for item in items)
            print(f"First two words, {name}: {found / TITLES:.1%} in the first five")
