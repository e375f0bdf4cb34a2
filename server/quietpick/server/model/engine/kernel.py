"""The one kernel: sums over the co-raters of each pair of items, for a pair of item blocks.

For items i and j, which person p gave the values a and b, lane k of the sums is

    sum over p of  weights[p, k] * left_k(a) * right_k(b)

where left_k and right_k are polynomials of degree 2. The count of co-raters, a dot product and
every sum in a correlation are such lanes. A group of four lanes costs one vector
instruction. A count and a dot product alone make a quicker group of two, which has no squares.

numba's cache names the records below. After renaming one, delete the `.nbi` files in __pycache__.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from quietpick.server.compiling import (
    array_start,
    compiled,
    compiled_bare,
    inlined,
    intrinsic,
    read_only,
)

LANES = 4
"""The most lanes in a group."""
MAX_BLOCK = 2**16 - 1
_ONE, _RUN = np.uintp(1), np.uintp(8)  # unsigned, which spares a test for negative positions
_AHEAD = 256  # values fetched from memory before they are needed
_BATCH = 2**16  # pairs handed over at once: few enough to stay in the processor's cache

Group = tuple[int, ...]
"""A zero for each lane of a group. numba compiles anew for each length of such a tuple."""


class Block(NamedTuple):
    """The values of `width` items from `first` up, by person, with each one's items ascending."""

    first: int
    width: int
    starts: NDArray[np.uint32]
    items: NDArray[np.uint16]
    values: NDArray[np.float32]


class BlockByItem(NamedTuple):
    """A block's values by item, with each one's raters ascending."""

    first: int
    starts: NDArray[np.uint32]
    raters: NDArray[np.uint32]
    values: NDArray[np.float32]


class Coefficients(NamedTuple):
    """Coefficients by group of lanes, power and lane. Lane 0 must count the co-raters."""

    left: NDArray[np.float32]
    right: NDArray[np.float32]

    @property
    def group(self) -> Group:
        return (0,) * int(self.left.shape[2])


class Pairs(NamedTuple):
    """Pairs of items, and a row of sums for each. Pairs that share a first item are adjacent."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    sums: NDArray[np.float32]


def pair_sums(
    left: BlockByItem,
    rows: NDArray[np.intp],
    right: Block,
    terms: Coefficients,
    weights: NDArray[np.float32],
    least: float,
) -> Iterator[Pairs]:
    """Yield the sums of `rows` with each earlier item of `right`, where lane 0 reaches `least`.

    Items are numbered across all blocks. Each batch is overwritten by the next.
    """
    width, lanes = right.width, weights.shape[1]
    scratch = np.zeros((len(terms.left), width, len(terms.group)), np.float32)
    room = _BATCH + width + 1
    out = Pairs(np.empty(room, np.intp), np.empty(room, np.intp), np.empty((room, lanes), "f4"))
    left, rows, right = read_only(left), read_only(rows), read_only(right)
    terms, weights = read_only(terms), read_only(weights)
    floor = np.float32(max(least, 1e-20))
    while len(rows):
        done, count = _fill(left, rows, right, terms, weights, floor, scratch, out, terms.group)
        rows = rows[done:]
        yield Pairs(out.rows[:count], out.columns[:count], out.sums[:count])


def by_item(block: Block) -> BlockByItem:
    count = len(block.items)
    arrays = np.zeros(block.width + 1, "u4"), np.empty(count, "u4"), np.empty(count, "f4")
    listing = BlockByItem(block.first, *arrays)
    _counting_sort(read_only(block), listing)
    return listing


@compiled
def _counting_sort(block: Block, listing: BlockByItem) -> None:
    _, starts, raters, values = listing
    for item in block.items:
        starts[np.uintp(item + 1)] += 1
    starts[:] = np.cumsum(starts)
    free = starts.copy()
    for person in range(len(block.starts) - 1):
        for at in range(block.starts[person], block.starts[person + 1]):
            place = free[block.items[at]]
            raters[place], values[place] = person, block.values[at]
            free[block.items[at]] += 1


def item_sums(
    block: Block, terms: Coefficients, weights: NDArray[np.float32]
) -> NDArray[np.float64]:
    """Return the sums of each item with itself: the same lanes, over all of its raters."""
    planes = np.zeros((len(terms.left), block.width, len(terms.group)), np.float32)
    _sum_items(read_only(block), read_only(terms), read_only(weights), planes, terms.group)
    return np.hstack(list(planes), dtype=float)


@compiled_bare
def _sum_items(
    block: Block,
    terms: Coefficients,
    weights: NDArray[np.float32],
    planes: NDArray[np.float32],
    group: Group,
) -> None:
    size = len(group)
    for number in range(len(planes)):
        plane = planes[number]
        left, right = _powers(terms.left, number, group), _powers(terms.right, number, group)
        for person in range(len(block.starts) - 1):
            weight = _load(weights, person * weights.shape[1] + number * size, group)
            for at in range(block.starts[person], block.starts[person + 1]):
                value = block.values[at]
                _add(plane, block.items[at] * size, _scaled(weight, left, value), right, value)


@compiled_bare
def _fill(
    left: BlockByItem,
    rows: NDArray[np.intp],
    right: Block,
    terms: Coefficients,
    weights: NDArray[np.float32],
    floor: np.float32,
    scratch: NDArray[np.float32],
    out: Pairs,
    group: Group,
) -> tuple[int, int]:
    """Sum rows until the batch is full. Return how many rows and pairs it holds."""
    width, lanes, size = scratch.shape[1], weights.shape[1], len(group)
    items, values, starts = right.items, right.values, right.starts
    count = 0
    for done in range(len(rows)):
        if count >= _BATCH:
            return done, count
        row, work, begun = rows[done], 0, count
        stop = min(width, row - right.first)
        first, last = left.starts[row - left.first], left.starts[row - left.first + 1]
        for number in range(len(scratch)):
            plane = scratch[number]
            of_a, of_b = _powers(terms.left, number, group), _powers(terms.right, number, group)
            for at in range(first, last):
                # Raters are scattered in memory, so later ones are fetched while this one
                # is summed.
                _prefetch(starts, left.raters[min(at + 8, last - 1)])
                _prefetch(weights, lanes * left.raters[min(at + 8, last - 1)])
                soon = left.raters[min(at + 3, last - 1)]
                for offset in range(0, _AHEAD, 16):
                    ahead = min(starts[soon] + offset, starts[soon + 1])
                    _prefetch(values, ahead)
                    if offset % 32 == 0:
                        _prefetch(items, ahead)
                person = left.raters[at]
                weight = _load(weights, person * lanes + number * size, group)
                factor = _scaled(weight, of_a, left.values[at])
                work += starts[person + 1] - starts[person]
                other, end = np.uintp(starts[person]), np.uintp(starts[person + 1])
                while other + _RUN <= end and items[other + _RUN - _ONE] < stop:
                    for step in range(_RUN):
                        _add(plane, items[other + step] * size, factor, of_b, values[other + step])
                    other += _RUN
                    _prefetch(items, other + _AHEAD)
                    _prefetch(values, other + _AHEAD)
                while other < end and items[other] < stop:
                    _add(plane, items[other] * size, factor, of_b, values[other])
                    other += _ONE
        if work < stop:  # few pairs: finding them again is quicker than scanning for them
            for at in range(first, last):
                for met in range(starts[left.raters[at]], starts[left.raters[at] + 1]):
                    count = _collect(scratch, items[met], floor, out, count, right.first, group)
        else:
            for column in range(stop):
                count = _collect(scratch, column, floor, out, count, right.first, group)
        out.rows[begun:count] = row
    return len(rows), count


@inlined
def _collect(
    scratch: NDArray[np.float32],
    column: Any,
    floor: np.float32,
    out: Pairs,
    count: int,
    first: int,
    group: Group,
) -> int:
    """Move a pair to the batch. One under the floor is overwritten next, which saves a branch."""
    lanes, kept = out.sums.shape[1], scratch[0, np.uintp(column), 0] >= floor
    out.columns[np.uintp(count)] = first + column
    size = len(group)
    _move(scratch, column * size, out.sums, count * lanes, group)
    if lanes > size:
        _move(scratch, (scratch.shape[1] + column) * size, out.sums, count * lanes + size, group)
    return count + int(kept)


@inlined
def _powers(coefficients: NDArray[np.float32], number: int, group: Group) -> Any:
    """Return the constant, linear and square coefficients of one group of lanes."""
    size = len(group)
    return (
        _load(coefficients, 3 * number * size, group),
        _load(coefficients, (3 * number + 1) * size, group),
        _load(coefficients, (3 * number + 2) * size, group),
    )


# numba does not turn a group's scalar operations into one vector operation, so the rest says it in
# LLVM's terms. A group's values are a tuple, and positions count from a contiguous array's start.


def _address(context: Any, builder: Any, signature: Any, args: Any, array: int, size: int) -> Any:
    """Point to `size` floats in the argument at `array`, at the position that follows it."""
    data = array_start(context, builder, signature.args[array], args[array])
    position = context.cast(builder, args[array + 1], signature.args[array + 1], types.intp)
    return builder.bitcast(
        builder.gep(data, [position]), ir.VectorType(ir.FloatType(), size).as_pointer()
    )


def _vector(builder: Any, values: list[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(ir.FloatType(), len(values)), ir.Undefined)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
    return vector


def _vectors(builder: Any, factor: Any, powers: Any, x: Any) -> list[Any]:
    """Return a tuple of factors, three of coefficients and a single number, as five vectors."""
    lanes = range(factor.type.count)
    tuples = [factor, *(builder.extract_value(powers, power) for power in range(3))]
    values = [[builder.extract_value(each, lane) for lane in lanes] for each in tuples]
    return [_vector(builder, each) for each in (*values, [x] * len(lanes))]


def _as_tuple(context: Any, builder: Any, signature: Any, vector: Any) -> Any:
    lanes = map(ir.IntType(32), range(vector.type.count))
    values = [builder.extract_element(vector, lane) for lane in lanes]
    return context.make_tuple(builder, signature.return_type, values)


@intrinsic
def _load(typing: Any, array: Any, at: Any, group: Any) -> Any:
    """array[at:at + len(group)]"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source = _address(context, builder, signature, args, 0, len(group))
        return _as_tuple(context, builder, signature, builder.load(source, align=4))

    floats: Any = types.UniTuple
    return floats(types.float32, len(group))(array, at, group), generate


@intrinsic
def _scaled(typing: Any, weight: Any, powers: Any, x: Any) -> Any:
    """weight * (powers[0] + x * (powers[1] + x * powers[2]))"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        factor, c, b, a, value = _vectors(builder, *args)
        inner = builder.fmul(value, builder.fadd(b, builder.fmul(value, a)))
        return _as_tuple(context, builder, signature, builder.fmul(factor, builder.fadd(c, inner)))

    return weight(weight, powers, x), generate


@intrinsic
def _add(typing: Any, sums: Any, at: Any, factor: Any, powers: Any, x: Any) -> Any:
    """sums[at:at + len(factor)] += factor * (powers[0] + x * (powers[1] + x * powers[2]))"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def fused(a: Any, b: Any, c: Any) -> Any:
            return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])

        # Multiplied out, the factor leaves the caller's loop, which saves a tenth of its time.
        weight, *coefficients, value = _vectors(builder, *args[2:])
        c, b, a = (builder.fmul(weight, coefficient) for coefficient in coefficients)
        target = _address(context, builder, signature, args, 0, len(factor))
        constant = builder.fadd(builder.load(target, align=4), c)
        slope = fused(a, value, b) if len(factor) == LANES else b
        builder.store(fused(slope, value, constant), target, align=4)

    return types.void(sums, at, factor, powers, x), generate


@intrinsic
def _move(typing: Any, source: Any, at: Any, target: Any, to: Any, group: Any) -> Any:
    """Copy a group from source[at:] to target[to:], and leave zeros in its place."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        old, new = (_address(context, builder, signature, args, at, len(group)) for at in (0, 2))
        values = builder.load(old, align=4)
        builder.store(values, new, align=4)
        builder.store(ir.Constant(values.type, None), old, align=4)

    return types.void(source, at, target, to, group), generate


@intrinsic
def _prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Hint that array[at] will soon be read. A position past the end is harmless."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, word = _address(context, builder, signature, args, 0, 1), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(hint, [address, word(0), word(3), word(1)])

    return types.void(array, at), generate
