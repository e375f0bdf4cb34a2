"""A library means the same however it got there: a stateful property test."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from quietpick.client import Library, UserError
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import write_release
from tests.support import made_release

# Each work has one or two listings, and each release takes one of them, or none.
WORKS = {
    "dogs": [Item("dogs", "Reservoir Dogs", 1992), Item("9", "Reservoir Dogs", 1992)],
    "onion": [
        Item("onion", "Glass Onion: A Knives Out Mystery", 2022),
        Item("onion-2", "Glass Onion", 2022),
    ],
    "swan": [Item(key, "Swan Song", 2021, directors=("Ada Moss",)) for key in ("s1", "s2")],
    "song": [Item(key, "Swan Song", 2021, directors=("Ben Oda",)) for key in ("s2", "s1")],
    "heat": [Item("heat", "Heat", 1995)],
    "old": [Item("old", "Solaris", 1972)],
    "new": [Item("new", "Solaris", 2002)],
}
TITLES = [
    *("Reservoir Dogs,1992", "Reservoir Dogs,1991", "Glass Onion,2022", "Swan Song,2021"),
    *("Heat,1995", "Heat,1997", "Solaris,", "Solaris,1972"),
]
HAS_NAMESAKES = ("Swan Song", "Solaris")

rows = st.lists(
    st.tuples(st.sampled_from(TITLES), st.integers(1, 5), st.integers(1, 3)), max_size=4
)
picks = st.integers(0, 20)


def work_of(item):
    return next(work for work, listings in WORKS.items() if item in listings)


def meaning(library):
    """All that a library says, but for the numbers of its rows."""
    return (
        {rating.item_id: rating.rating for rating in library.ratings()},
        [sorted(item.item_id for item in library.shelf(name)) for name in ("seen", "watchlist")],
        sorted(
            (row.title, row.year or 0, row.item_id or "", str(row.state), sorted(map(str, offered)))
            for row, offered, *_ in library.review(everything=True)
        ),
    )


class AnyRoad(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.library = Library.open(self.folder / "mine")
        self.install([listings[0] for listings in WORKS.values()][:3])

    def teardown(self):
        shutil.rmtree(self.folder)

    def install(self, items):
        self.items = [*items, Item("filler", "Filler", 1950)]
        write_release(made_release(self.items), self.folder / "made.qpk")
        (self.folder / "mine").mkdir(exist_ok=True)
        (self.folder / "made.qpk").replace(self.folder / "mine/release.qpk")  # as a sync does

    def fresh(self):
        shutil.rmtree(self.folder / "fresh", ignore_errors=True)
        (self.folder / "fresh").mkdir()
        shutil.copy(self.folder / "mine/release.qpk", self.folder / "fresh")
        return Library.open(self.folder / "fresh")

    def item_id(self, pick):
        return self.items[pick % len(self.items)].item_id

    def works(self):
        return {
            row.number: work_of(offered[0])
            for row, offered, *_ in self.library.review(everything=True)
            if row.item_id not in (None, "filler")
        }

    @rule(
        rows=rows,
        form=st.sampled_from(["letterboxd", "undated", "watchlist"]),
        replace=st.booleans(),
        undo=st.booleans(),
    )
    def import_rows(self, rows, form, replace, undo):
        header, line = {
            "letterboxd": ("Name,Year,Rating,Date,Letterboxd URI", "{},{},2020-01-0{},u"),
            "undated": ("title,year,rating", "{},{}"),
            "watchlist": ("Name,Year,Letterboxd URI", "{},u"),
        }[form]
        text = "\n".join([header, *(line.format(*row) for row in rows)])
        files, before = [(f"{form}.csv", text.encode())], meaning(self.library)
        report = self.library.import_files(files, replace=replace)
        after = meaning(self.library)
        assert not self.library.import_files(files, replace=replace).added
        if undo and report.added:
            self.library.undo_import()
            assert meaning(self.library) == before
            self.library.redo_import()
        assert meaning(self.library) == after

    @rule()
    def undo(self):
        typed = [line for line in self.library.export_text() if '"source":"quietpick"' in line]
        with suppress(UserError):
            self.library.undo_import()
        assert sum('"source":"quietpick"' in line for line in self.library.export_text()) == len(
            typed
        )

    @rule(pick=picks, rating=st.integers(1, 5), undo=st.booleans())
    def rate(self, pick, rating, undo):
        item_id, before = self.item_id(pick), meaning(self.library)
        saved = self.library.save(item_id)
        self.library.rate(item_id, rating)
        assert meaning(self.library)[0] == before[0] | {item_id: rating}
        if undo:
            self.library.restore(saved)
            assert meaning(self.library) == before

    @rule(pick=picks)
    def unshelve(self, pick):
        with suppress(UserError):
            self.library.unshelve("watchlist", [self.item_id(pick)])

    @rule(pick=picks, answer=st.none() | picks)
    def settle(self, pick, answer):
        if questions := self.library.review():
            item_id = None if answer is None else self.item_id(answer)
            self.library.settle(questions[pick % len(questions)].row.number, item_id)

    @rule(pick=picks)
    def forget(self, pick):
        item_id, ratings = self.item_id(pick), meaning(self.library)[0]
        with suppress(UserError):
            self.library.forget([item_id])
        ratings.pop(item_id, None)
        assert meaning(self.library)[0] == ratings

    @rule(choices=st.lists(st.integers(0, 2), min_size=len(WORKS), max_size=len(WORKS)))
    def sync(self, choices):
        before = self.works()
        chosen = [
            item
            for own, at in zip(WORKS.values(), choices, strict=True)
            for item in own[at : at + 1]
        ]
        self.install({item.item_id: item for item in chosen}.values())
        assert all(before.get(number, work) == work for number, work in self.works().items())
        # Unless it has namesakes or an answer, a row matches as it would in a fresh import.
        rows = [row for row, *_ in self.library.review(everything=True)]
        backup = [
            line
            for line in self.library.export_text()
            if '"chosen"' in line or '"ignored"' in line or '"ambiguous"' in line
        ]
        plain = [
            row
            for row in rows
            if row.title not in HAS_NAMESAKES and not any(row.title[:4] in line for line in backup)
        ]
        if plain:
            text = "title,year,rating\n" + "".join(f"{row.title},{row.year},3\n" for row in plain)
            matched = self.fresh().import_files([("t.csv", text.encode())]).matched
            found = {(row.title, row.year): row.item_id for row in plain}
            assert all(found[row.title, row.year] == row.item_id for row in matched)

    @invariant()
    def a_restored_backup_equals_its_source(self):
        source = meaning(self.library)
        backup = "".join(self.library.export_text()).encode()
        copy = self.fresh()
        copy.import_files([("backup.json", backup)])
        assert meaning(copy) == source
        assert "".join(copy.export_text()).encode() == backup


TestAnyRoad = AnyRoad.TestCase
TestAnyRoad.settings = settings(max_examples=25, stateful_step_count=14)
