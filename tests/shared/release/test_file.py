"""The release file: what is written is read, and what is damaged is refused."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quietpick.client import Recommender
from quietpick.shared.errors import ReleaseError
from quietpick.shared.release.catalogue import Item
from quietpick.shared.release.file import PRELUDE, read_release, write_release
from quietpick.shared.release.model import Knowledge, Layer
from tests.support import made_release, write

ITEM = Item(
    "007", "Léon\n東京", 1994, ("a", "b"), ("Drama",), ("X Y",), "1", "2", ("3", "4"), ("5",)
)
RELEASE = made_release([ITEM, "B", "C"], {("007", "B"): 0.5, "BC": -0.25})


def saved(release=RELEASE):
    write_release(release, Path("x.qpk"))
    return Path("x.qpk")


def resealed(data):
    """Give altered bytes a right checksum, as a hostile publisher could."""
    return (
        bytes(data[:16])
        + hashlib.sha256(data[PRELUDE.size :]).digest()
        + bytes(data[PRELUDE.size :])
    )


def invalid_releases():
    def with_layer(**parts):
        layer = replace(RELEASE.model.taste, **parts)
        return replace(RELEASE, model=replace(RELEASE.model, layers={"taste": layer}))

    return {
        "offsets": with_layer(starts=np.array([0, 3, 1, 4], np.uint32)),
        "not a number": with_layer(units=np.array([1, np.nan, 1], np.float32)),
        "points to no item": with_layer(columns=np.array([1, 0, 9, 1], np.uint16)),
        "its own neighbour": with_layer(columns=np.array([0, 0, 2, 1], np.uint16)),
        "same id": made_release(["A", "A"]),
    }


def test_a_release_reads_back():
    release = read_release(saved())
    assert release.catalogue.item(0) == ITEM
    assert (release.about, release.model.settings) == (RELEASE.about, RELEASE.model.settings)
    assert (
        release.model.taste.weights[1:3] * release.model.taste.units[1]
    ).tolist() == pytest.approx([0.5, -0.25], abs=1e-4)


@pytest.mark.parametrize("cause", invalid_releases())
def test_an_invalid_release_is_refused(cause):
    with pytest.raises(ReleaseError, match=cause):
        read_release(saved(invalid_releases()[cause]))


def test_every_cut_and_every_flipped_byte_is_noticed():
    data = saved().read_bytes()
    for at in range(0, len(data), 7):
        with pytest.raises(ReleaseError):
            read_release(write("cut.qpk", data[:at]), verify=False)
        with pytest.raises(ReleaseError):
            read_release(write("flip.qpk", data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]))


@settings(max_examples=500)
@given(
    st.lists(
        st.tuples(st.integers(PRELUDE.size, 1700), st.integers(0, 255)), min_size=1, max_size=3
    )
)
def test_altered_bytes_are_refused_or_still_answer(changes):
    data = bytearray(saved().read_bytes())
    for at, byte in changes:
        data[at % len(data)] = byte
    with suppress(ReleaseError):
        model = Recommender.open(write("altered.qpk", resealed(data)))
        first = next(iter(model.release.catalogue.rows))
        assert all(np.isfinite(pick.score) for pick in model.recommend({first: model.scale.high}))


def test_many_weights_take_eight_bits_and_stay_within_half_a_unit():
    exact = np.random.default_rng(0).normal(size=(600, 100))
    layer = Layer.rounded(np.arange(601) * 100, np.tile(np.arange(100), 600), exact.ravel())
    lengths, columns, whole = layer.take(np.arange(600))
    rounded = np.zeros_like(exact)
    rounded[np.repeat(np.arange(600), lengths), columns] = whole
    assert whole.dtype == np.int8
    assert np.abs(rounded - exact / layer.units[:, None]).max() <= 0.501


def with_header(change):
    """Write the release again, as a later quietpick might have, with its header changed."""
    data = saved().read_bytes()
    magic, version, length, digest = PRELUDE.unpack_from(data)
    header = msgpack.unpackb(data[PRELUDE.size : PRELUDE.size + length])
    change(header)
    packed, body = msgpack.packb(header), data[(PRELUDE.size + length + 63) // 64 * 64 :]
    top = PRELUDE.pack(magic, version, len(packed), digest) + packed
    return write("later.qpk", resealed(top + bytes(-len(top) % 64) + body))


def test_optional_parts_of_a_later_release_are_passed_over():
    def grow(header):
        for part in (header, header["about"], header["settings"], header["scale"]):
            part["colour"] = ["any", "shape", "at", "all"]
        header["layers"]["mood"] = {"warmth": 1}
        header["arrays"] |= {"mood.starts": ["<f16", 0, 2**40], "awards": ["|u1", 0, 3]}

    model = Recommender.open(with_header(grow))
    assert model.recommend({"B": 5}) == Recommender(RELEASE).recommend({"B": 5})


def test_a_required_part_of_a_later_release_says_to_upgrade():
    with pytest.raises(ReleaseError, match=r"'mood'.*Upgrade"):
        read_release(with_header(lambda header: header["required"].append("mood")))


def test_what_is_known_of_an_item_stands_apart_from_its_popularity():
    release = made_release("ABC")
    model = replace(
        release.model,
        bias=np.array([0, 1, 1], np.float32),
        popularity=np.zeros(3, np.uint8),
        knowledge=np.array([Knowledge.RATINGS, Knowledge.NOTHING, Knowledge.DETAILS], np.uint8),
    )
    picks = Recommender.open(saved(replace(release, model=model))).recommend({})
    assert [(it.item_id, round(it.predicted, 6)) for it in picks] == [
        ("C", 4.4),
        ("A", 3.4),
        ("B", 3.4),
    ]
