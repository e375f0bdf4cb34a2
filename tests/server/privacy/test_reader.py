"""The first step of the proof: under protection, one person cannot change how another is read."""

import csv
import io
import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from quietpick.server.build import load
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.execution.pool import local_pool
from quietpick.shared.errors import UserError

NAMES = ("user", "item", "rating", "time")
BY_NUMBER = {"person": "1", "item": "2"}


@dataclass(frozen=True)
class Form:
    """One way to save a corpus. `quoting` is None for a writer that never quotes."""

    kind: str = "text"
    separator: str = ","
    header: bool = True
    quoting: int | None = csv.QUOTE_MINIMAL
    columns: int = 4
    encoding: str = "utf-8"
    options: dict = field(default_factory=dict)


FORMS = {
    "csv": Form(),
    "csv with notes": Form(columns=5),
    "csv, never quoted": Form(quoting=None, columns=5),
    "semicolons, all quoted": Form(separator=";", quoting=csv.QUOTE_ALL),
    "tsv, never quoted": Form(separator="\t", quoting=None, columns=5),
    "spaces": Form(separator=" ", quoting=None),
    "utf-16": Form(encoding="utf-16"),
    "cp1252": Form(encoding="cp1252"),
    "events": Form(quoting=None, columns=2),
    "colons": Form(separator="::", header=False, quoting=None),
    "no header": Form(header=False, quoting=None, options=BY_NUMBER),
    "no header, no times": Form(header=False, columns=3, options=BY_NUMBER),
    "json lines": Form("json"),
    "json events": Form("json", columns=2, options={"rating": "none"}),
    "parquet": Form("parquet"),
}


def save(form, rows):
    """Write rows of a person, an item, a rating, a time, a note and further keys for JSON."""
    names, path = [*NAMES, "note"][: form.columns], Path("corpus.dat")
    if form.kind == "json":
        objects = (dict(zip(names, row, strict=False)) | row[5] for row in rows)
        path.write_text("".join(json.dumps(row) + "\n" for row in objects))
        return path
    cells = [[str(cell) for cell in row[: form.columns]] for row in rows]
    if form.kind == "parquet":
        pl.DataFrame(cells, names, orient="row").write_parquet(path)
        return path
    cells, text = [names] * form.header + cells, io.StringIO()
    if form.quoting is None:
        text.writelines(form.separator.join(row).replace("\n", " ") + "\n" for row in cells)
    else:
        csv.writer(text, delimiter=form.separator, quoting=form.quoting).writerows(cells)
    path.write_bytes(text.getvalue().encode(form.encoding, "replace"))
    return path


def parsed(form, rows, part_bytes):
    """Return what is taken as public, and each person's rows; or None for a refusal."""
    with local_pool(1) as pool:
        pool.part_bytes = part_bytes
        try:
            corpus, _ = load(
                pool, save(form, rows), None, CorpusOptions(**form.options), protected=True
            )
        except UserError:
            return None
        people = defaultdict(set)
        for shard in (shard.result() for shard in corpus.shards):
            for at, owner in enumerate(shard.people[shard.owners]):
                time = 0 if shard.times is None else shard.times[at]
                people[owner].add((corpus.ids[shard.items[at]], shard.ratings[at], time))
    return (corpus.feedback, corpus.declared), people


def row(person, item="1", rating=4, time=1_400_000_000, note="", **keys):
    return person, item, rating, time, note, keys


CROWD = st.lists(
    st.builds(
        row,
        st.sampled_from(["1", "2", "3", "4"]),
        st.sampled_from(["1", "2", "30", "7.0"]) | st.sampled_from(["Amélie", '12"', ["é", 1]]),
        st.integers(1, 5),
        st.sampled_from([1_400_000_000, 1_500_000_000_000, 43539, "2019-03-15", "", "01/02/2024"]),
        st.sampled_from(["", "fine", "good,\nreally", '7"']),
    ),
    min_size=1,
    max_size=5,
)
ODD_NAMES = ["999", "ÉLÉA", "user", "member", "a;b;3", "a\tb\t3", "a::b", '"', "\ufeff9", "Ã©"]
ODD_ROWS = st.lists(
    st.tuples(
        st.sampled_from(["1", "99", "item", "book", '"x', 'x"', "e\u0301"]),
        st.sampled_from([3, 937, "", "rating", "yes", "4,5", 1_400_000_000]),
        st.sampled_from([1_400_000_000, "", 5, "time", "15/03/2019", "03/15/2019", "9999-12-31"]),
        st.sampled_from(["", '"open', 'shut"', "a\nb"]),
        st.sampled_from(
            [{}, {"x": float("nan")}, {"user_id": "999"}, {"timestamp": 9}, {"rank": 1}]
        ),
    ),
    min_size=1,
    max_size=2,
)


def plain(item="1", rating=3, time=1_400_000_000, note="", **keys):
    return item, rating, time, note, keys


def check(form, crowd, name, own, repeats, first, part_bytes):
    """The odd person's first row comes first if `first`, and their other rows come last."""
    odd = [(name, *cells) for cells in own]
    before = parsed(form, crowd, part_bytes)
    after = before and parsed(form, odd[:first] * repeats + crowd + odd[first:], part_bytes)
    if after:
        assert after[0] == before[0]
        assert {person: after[1].get(person) for person in before[1]} == before[1]
    return bool(after)


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=20)
@given(
    CROWD,
    st.sampled_from(ODD_NAMES),
    ODD_ROWS,
    st.sampled_from([1, 60]),
    st.booleans(),
    st.sampled_from([2**23, 2**9]),
)
@example([row("1", "Amélie")] * 3, "ÉLÉA", [plain()], 60, True, 2**23)
@example([row("1")], "999", [plain(rating="", time="")], 60, True, 2**23)
@example([row("1", ["é", 1])], "999", [plain(x=float("nan"))], 1, True, 2**23)
@example([row("1")], "999", [plain(user_id="999")], 1, True, 2**23)
@example([row("1")], "999", [plain(rank=1)], 1, False, 2**23)
@example([row("1")], "user", [plain("item", "rating")], 1, True, 2**23)
@example([row("1"), row("2")], "999", [plain('"x'), plain('x"')], 1, True, 2**23)
@example([row("1", rating="4,5")], "a;b;3", [plain()], 60, True, 2**23)
def test_one_more_person_changes_nobody_else(form, crowd, name, own, repeats, first, part_bytes):
    check(FORMS[form], crowd, name, own, repeats, first, part_bytes)


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_person_causes_no_refusal(form):
    assert check(FORMS[form], [row("1"), row("2", "30")], "999", [plain()], 1, True, 2**23)
