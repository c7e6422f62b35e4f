"""Bit slicing: a vector holds the same square of 128 or 256 boards, so one instruction serves them all.

A function marked `unrolled` is run once, while compiling. Its loops leave only their instructions behind.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .processor import VECTOR_BITS
from .words import WORD, Words, value_of

LANES = VECTOR_BITS
_VECTOR = ir.VectorType(WORD, LANES // 64)


@dataclass(frozen=True)
class Rows:
    """An array of LANES words, as 64 vectors. Once it is sliced, a vector is a square."""

    builder: Any
    start: Any

    def _address(self, row: int) -> Any:
        return self.builder.gep(self.start, [WORD(row)], source_etype=_VECTOR)

    def __getitem__(self, row: int) -> Words:
        return Words(self.builder, self.builder.load(self._address(row), typ=_VECTOR, align=8))

    def if_first_word_has(self, squares: list[int]) -> Any:
        """Return a context that yields the two branches of a test whether that word has any square."""
        word = self.builder.load(self.builder.bitcast(self.start, WORD.as_pointer()), typ=WORD)
        common = self.builder.and_(word, WORD(sum(1 << square for square in squares)))
        return self.builder.if_else(self.builder.icmp_unsigned("!=", common, WORD(0)))

    def __setitem__(self, row: int, lanes: Words | int) -> None:
        self.builder.store(value_of(lanes, _VECTOR), self._address(row), align=8)


def unrolled(function: Callable[..., None]) -> Callable[[Any], None]:
    """Turn `function` into an intrinsic that takes a tuple of arrays, and hands each to it as `Rows`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        arrays = (
            context.make_array(kind)(context, builder, builder.extract_value(arguments[0], at))
            for at, kind in enumerate(signature.args[0])
        )
        function(*(Rows(builder, builder.bitcast(array.data, _VECTOR.as_pointer())) for array in arrays))

    called: Callable[[Any], None] = intrinsic(lambda _context, arrays: (types.void(arrays), emit))
    return called


def _exchanged(upper: Words, lower: Words, width: int) -> tuple[Words, Words]:
    """Return both vectors, with the odd blocks of `upper` swapped for the even blocks of `lower`.

    A block has `width` bits.
    """
    if width < 8:
        even = sum(1 << bit for bit in range(64) if not bit & width)
        moved_up, moved_down = (lower & even) << width, (upper >> width) & even
        return (upper & even) | moved_up, moved_down | (lower & (even << width))
    # Whole bytes can be shuffled, which takes half the instructions.
    builder, blocks = upper.builder, LANES // width
    both = [builder.bitcast(each.value, ir.VectorType(ir.IntType(width), blocks)) for each in (upper, lower)]

    def interleaved(first: int) -> Words:
        order = [at + side for at in range(first, blocks, 2) for side in (0, blocks)]
        shuffled = builder.shuffle_vector(*both, ir.Constant(ir.VectorType(ir.IntType(32), blocks), order))
        return Words(builder, builder.bitcast(shuffled, _VECTOR))

    return interleaved(0), interleaved(1)


@unrolled
def transpose(source: Rows, target: Rows) -> None:
    """Turn a word for each board into a vector for each square, or the other way round."""
    # Blocks of each width change places. Three widths at a time keep eight rows in registers.
    for widths in ((32, 16, 8), (4, 2, 1)):
        for first in (row for row in range(64) if not row & sum(widths)):
            rows = {first + widths[-1] * at: source[first + widths[-1] * at] for at in range(8)}
            for width in widths:
                for row in [row for row in rows if not row & width]:
                    rows[row], rows[row + width] = _exchanged(rows[row], rows[row + width], width)
            for row, lanes in rows.items():
                target[row] = lanes
        source = target
