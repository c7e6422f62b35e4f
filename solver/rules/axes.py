"""The four axes along which discs flip. A rule is written for one, and serves one or all four at a time.

With 256-bit vectors the four go at once, each in a word of its own. Narrower vectors are no quicker than
plain registers, so the axes then go one after another.
"""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..processor import VECTOR_BITS
from ..words import WORD, Words

_STEPS = (1, 7, 8, 9)
_ALL, _INNER_FILES = 2**64 - 1, 0x7E7E7E7E7E7E7E7E
_AT_ONCE = len(_STEPS) if VECTOR_BITS >= 256 else 1
_TYPE = ir.VectorType(WORD, _AT_ONCE) if _AT_ONCE > 1 else WORD


@dataclass(frozen=True)
class Axis:
    """One axis, or a vector of all four, in the code being generated."""

    builder: Any
    first: int  # its index among the axes

    def _constant(self, of_step: Callable[[int], int]) -> Words:
        values = [of_step(step) for step in _STEPS[self.first : self.first + _AT_ONCE]]
        return Words(self.builder, ir.Constant(_TYPE, values if _AT_ONCE > 1 else values[0]))

    def steps(self, count: int = 1) -> Words:
        """Return the shift that moves a square so many places along the axis."""
        return self._constant(lambda step: count * step)

    @property
    def inner(self) -> Words:
        """The squares that a run may have without wrapping round the board."""
        return self._constant(lambda step: _ALL if step == 8 else _INNER_FILES)

    def rays(self, of_a_square: Any) -> tuple[Words, Words]:
        """Return a square's rays towards higher bits and towards lower, given its row of RAY."""

        def loaded(index: int) -> Words:
            address = self.builder.bitcast(cgutils.gep(self.builder, of_a_square, index), _TYPE.as_pointer())
            return Words(self.builder, self.builder.load(address, typ=_TYPE, align=8))

        return loaded(self.first), loaded(self.first + len(_STEPS))

    def downwards_from(self, squares: Words) -> Words:
        """Given some squares of a ray, return at least all its squares from the highest of those down.

        It has no square above that one. It is undefined if there are none.
        """
        if _AT_ONCE == 1:
            zeros = self.builder.ctlz(squares.value, ir.IntType(1)(0))
            return Words(self.builder, self.builder.lshr(WORD(_ALL), zeros))
        for count in (1, 2, 4):  # AVX2 cannot count a word's leading zeros.
            squares |= squares >> self.steps(count)
        return squares

    def runs(self, starts: Words, discs: Words) -> tuple[Words, Words]:
        """Return the `discs` in unbroken runs that lead away from `starts`, upwards and downwards."""
        step, two_steps, discs = self.steps(), self.steps(2), discs & self.inner
        up, down = discs & (starts << step), discs & (starts >> step)
        up |= discs & (up << step)
        down |= discs & (down >> step)
        pairs = discs & (discs << step)
        for _ in range(2):
            up |= pairs & (up << two_steps)
            down |= (pairs >> step) & (down >> two_steps)
        return up, down

    def beyond(self, up: Words, down: Words) -> Words:
        """Return the squares that are one step further along such runs."""
        return (up << self.steps()) | (down >> self.steps())


def _for_each_axis(builder: Any, word: Any) -> Words:
    if _AT_ONCE == 1:
        return Words(builder, word)
    index = ir.IntType(32)
    first = builder.insert_element(ir.Constant(_TYPE, None), word, index(0))
    return Words(
        builder, builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(index, _AT_ONCE), None))
    )


def _union(builder: Any, of_each_axis: tuple[Words, ...]) -> Any:
    united = functools.reduce(operator.or_, of_each_axis).value
    if _AT_ONCE == 1:
        return united
    name = f"llvm.vector.reduce.or.v{_AT_ONCE}i64"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, ir.FunctionType(WORD, [_TYPE]), name), [united]
    )


def on_every_axis(results: int) -> Callable[[Callable[..., tuple[Words, ...]]], Callable[[Any], Any]]:
    """Turn a rule for one axis into an intrinsic that gives the union of each result over the axes.

    The rule is run while compiling. The intrinsic takes a tuple, of bitboards and perhaps of a row of RAY.
    """

    def decorate(rule: Callable[..., tuple[Words, ...]]) -> Callable[[Any], Any]:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            given = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else _for_each_axis(builder, value)
                for kind, value in zip(
                    signature.args[0], cgutils.unpack_tuple(builder, arguments[0]), strict=True
                )
            ]
            found = [rule(Axis(builder, first), *given) for first in range(0, len(_STEPS), _AT_ONCE)]
            unions = [_union(builder, each) for each in zip(*found, strict=True)]
            return context.make_tuple(builder, signature.return_type, unions)

        called: Callable[[Any], Any] = intrinsic(
            lambda _context, given: (types.UniTuple(types.uint64, results)(given), emit)
        )
        return called

    return decorate
