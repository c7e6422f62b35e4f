"""Seeded boards. The generator is spelt out here, so that a seed means the same under any NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..intrinsics import Bits, count, lowest, signed
from ..jit import compiled, entry, inlined
from .bitboard import ALL, NONE, bit, flips, moves, without_lowest
from .notation import START, Boards, parse_boards

_FIRST_MOVER, _SECOND_MOVER = (discs[0] for discs in parse_boards([START]))
# In a lopsided game, this many moves in eight are chosen to make it more lopsided.
_EIGHTHS_AGAINST = 7


def random_boards(
    seed: int, discs: ArrayLike, arbitrary: bool = False, lopsided: bool = False
) -> tuple[Boards, Boards]:
    """Return the mover's and the other side's discs of one board for each entry of `discs`.

    Unless `arbitrary`, they come from legal play, and the mover has a move if there is an empty square.
    If `lopsided`, one colour is scarce, which makes for passes and dead ends.
    """
    sizes = np.array(discs, np.int64)
    if not ((0 if arbitrary else 4) <= sizes.min() and sizes.max() <= 64):
        raise ValueError("a board has at most 64 discs, and legal play starts with 4")
    boards = np.zeros((2, len(sizes)), np.uint64)
    _fill(np.array([seed % 2**64], np.uint64), sizes, arbitrary, lopsided, boards)
    return boards[0], boards[1]


@inlined
def _below(state: Any, limit: int) -> int:
    """Return a random number below `limit`, by one step of SplitMix64."""
    state[0] += Bits(0x9E3779B97F4A7C15)
    mixed = (state[0] ^ (state[0] >> Bits(30))) * Bits(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> Bits(27))) * Bits(0x94D049BB133111EB)
    return signed((mixed ^ (mixed >> Bits(31))) % Bits(limit))


@compiled
def _any_of(state: Any, squares: Bits) -> int:
    for _ in range(_below(state, count(squares))):
        squares = without_lowest(squares)
    return lowest(squares)


@compiled
def _scattered(state: Any, discs: int, lopsided: bool) -> tuple[Bits, Bits]:
    mover, empty = NONE, ALL
    for _ in range(discs):
        square = bit(_any_of(state, empty))
        empty ^= square
        mover |= square if _below(state, 8 if lopsided else 2) else NONE
    return mover, ~empty ^ mover


@compiled
def _widening_the_gap(mover: Bits, other: Bits, legal: Bits) -> Bits:
    """Return the moves that flip most if the mover is ahead, or least if it is behind."""
    sign, best, chosen = 1 if count(mover) + 2 > count(other) else -1, -64, NONE
    while legal:
        square, legal = lowest(legal), without_lowest(legal)
        gap = sign * count(flips(mover, other, square))
        if gap > best:
            best, chosen = gap, NONE
        chosen |= bit(square) if gap == best else NONE
    return chosen


@compiled
def _played(state: Any, discs: int, lopsided: bool) -> tuple[Bits, Bits]:
    mover, other = _FIRST_MOVER, _SECOND_MOVER
    while True:
        if not moves(mover, other):
            mover, other = other, mover
        legal = moves(mover, other)
        if count(mover | other) == discs and (legal or discs == 64):
            return mover, other
        if legal:
            if lopsided and _below(state, 8) < _EIGHTHS_AGAINST:
                legal = _widening_the_gap(mover, other, legal)
            square = _any_of(state, legal)
            flipped = flips(mover, other, square)
            mover, other = other ^ flipped, mover | flipped | bit(square)
        else:  # The game ended too soon, so start another.
            mover, other = _FIRST_MOVER, _SECOND_MOVER


@entry
def _fill(state: Any, sizes: Any, arbitrary: bool, lopsided: bool, boards: Any) -> None:
    for index, discs in enumerate(sizes):
        boards[0, index], boards[1, index] = (
            _scattered(state, discs, lopsided) if arbitrary else _played(state, discs, lopsided)
        )
