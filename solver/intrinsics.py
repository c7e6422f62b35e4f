"""Processor instructions that Numba has no name for. LLVM picks the best form for each machine."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

Bits = np.uint64
# Compiled code needs this cast wherever it reads an unsigned field as a plain integer.
signed = cast(Callable[[Any], int], np.int64)


def _instruction(result: Any, emit: Callable[[Any, Any], Any]) -> Callable[[Bits], Any]:
    def typed(_context: Any, _bits: Any) -> Any:
        return result(types.uint64), lambda _context, builder, _signature, args: emit(builder, args[0])

    return cast(Callable[[Bits], Any], intrinsic(typed))


_NEVER_ZERO = ir.Constant(ir.IntType(1), 1)

count: Callable[[Bits], int] = _instruction(types.int64, lambda builder, bits: builder.ctpop(bits))
# The next two are undefined for zero.
lowest: Callable[[Bits], int] = _instruction(
    types.int64, lambda builder, bits: builder.cttz(bits, _NEVER_ZERO)
)
leading_zeros: Callable[[Bits], int] = _instruction(
    types.int64, lambda builder, bits: builder.ctlz(bits, _NEVER_ZERO)
)


# A vector holds one byte for each square.
_VECTOR = ir.VectorType(ir.IntType(8), 64)


def _vectors(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    return builder.bitcast(context.make_array(array_type)(context, builder, array).data, _VECTOR.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def _sum_by_rows(_context: Any, table: Any, _bits: Any, out: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        rows, word = _vectors(context, builder, table, args[0]), args[1].type
        total = ir.Constant(_VECTOR, None)
        for row in range(8):
            byte = builder.and_(builder.lshr(args[1], word(8 * row)), word(0xFF))
            address = builder.gep(rows, [builder.add(byte, word(256 * row))])
            total = builder.add(total, builder.load(address, typ=_VECTOR, align=1))
        builder.store(total, _vectors(context, builder, out, args[2]), align=1)

    return types.void(table, types.uint64, out), emit


@intrinsic  # type: ignore[untyped-decorator]
def _at_least(_context: Any, values: Any, _threshold: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        lane = ir.IntType(32)
        first = builder.insert_element(ir.Constant(_VECTOR, None), args[1], lane(0))
        thresholds = builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(lane, 64), None))
        vector = builder.load(_vectors(context, builder, values, args[0]), typ=_VECTOR, align=1)
        return builder.bitcast(builder.icmp_signed(">=", vector, thresholds), ir.IntType(64))

    return types.uint64(values, types.int8), emit


def _flags_of(builder: Any, squares: Any) -> Any:
    """Return a vector with a flag for each square, which is set for those in `squares`.

    Each square tests its bit in a copy of its row, since a plain cast is far slower on ARM.
    """
    rows = builder.bitcast(squares, ir.VectorType(_VECTOR.element, 8))
    row_of = ir.Constant(ir.VectorType(ir.IntType(32), 64), [square // 8 for square in range(64)])
    bit_of = ir.Constant(_VECTOR, [1 << (square % 8) for square in range(64)])
    bits = builder.and_(builder.shuffle_vector(rows, rows, row_of), bit_of)
    return builder.icmp_unsigned("!=", bits, ir.Constant(_VECTOR, None))


@intrinsic  # type: ignore[untyped-decorator]
def _highest(_context: Any, values: Any, _squares: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        vector = builder.load(_vectors(context, builder, values, args[0]), typ=_VECTOR, align=1)
        chosen = _flags_of(builder, args[1])
        kind = ir.FunctionType(_VECTOR.element, [_VECTOR])
        reduce = cgutils.get_or_insert_function(builder.module, kind, "llvm.vector.reduce.umax.v64i8")
        highest = builder.call(reduce, [builder.select(chosen, vector, ir.Constant(_VECTOR, None))])
        return builder.zext(highest, ir.IntType(64))

    return types.int64(values, types.uint64), emit


@intrinsic  # type: ignore[untyped-decorator]
def _weighted_sum(_context: Any, weights: Any, terms: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, total = context.make_array(weights)(context, builder, args[0]).data, ir.IntType(64)(0)
        for at, term in enumerate(cgutils.unpack_tuple(builder, args[1])):
            weight = builder.load(cgutils.gep(builder, first, at))
            weight = context.cast(builder, weight, weights.dtype, signature.return_type)
            total = builder.add(total, builder.mul(weight, term))
        return total

    return types.int64(weights, terms), emit


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_context: Any, table: Any, _row: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        array, flag = context.make_array(table)(context, builder, args[0]), ir.IntType(32)
        row = cgutils.get_item_pointer(context, builder, table, array, [args[1], args[1].type(0)])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, to_keep, as_data = flag(0), flag(3), flag(1)
        builder.call(call, [builder.bitcast(row, cgutils.voidptr_t), to_read, to_keep, as_data])

    return types.void(table, types.uint64), emit


# sum_by_rows(table, bits, out) sets out[:] to the sum of table[row, that row's byte of bits] over all rows.
sum_by_rows: Callable[[Any, Bits, Any], None] = _sum_by_rows
# at_least(values, limit) returns the squares whose value reaches the limit, which must fit a signed byte.
at_least: Callable[[Any, int], Bits] = _at_least
# highest(values, squares) returns the highest value on those squares, or 0.
highest: Callable[[Any, Bits], int] = _highest
# weighted_sum(weights, terms) returns the sum of each term of a tuple times its weight. It is unrolled
# because in a loop Numba would reach each term by a jump.
weighted_sum: Callable[[Any, tuple[int, ...]], int] = _weighted_sum
# prefetch(table, row) starts bringing that row into the processor's cache.
prefetch: Callable[[Any, Bits], None] = _prefetch
