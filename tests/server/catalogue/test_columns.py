"""The quick ways into a catalogue, against the plain ones."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietpick.shared.release import catalogue
from quietpick.shared.release.catalogue import Catalogue, Column, Item

TEXTS = st.lists(st.text("ab1é", max_size=7), max_size=30)


@given(TEXTS, st.randoms(use_true_random=False))
def test_rows_can_be_read_in_any_order(monkeypatch, texts, random):
    monkeypatch.setattr(catalogue, "_FIRST_SCAN", 2)
    column, order = Column.of(texts), random.sample(range(len(texts)), len(texts))
    assert [column[row] for row in order] == [texts[row] for row in order]
    with pytest.raises(IndexError):
        column[len(texts)]


@given(TEXTS, TEXTS)
def test_a_few_ids_are_found_as_among_all(monkeypatch, ids, others):
    monkeypatch.setattr(catalogue, "_FEW_ITEMS", -1)
    listed = Catalogue.of([Item(key, "") for key in dict.fromkeys(ids)])
    wanted = [*ids[::2], *others, "\ud800"]
    found = listed.rows_among(wanted)
    assert list(map(found.get, wanted)) == list(map(listed.rows.get, wanted))
