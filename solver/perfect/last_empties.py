"""The last few empty squares, where most nodes are. Each count has its own routine, with no list of moves.

A quadrant with an odd number of empty squares is tried first, since whoever plays there may also play
there last. The same goes for an empty square that touches no other.
"""

from collections.abc import Callable

import numpy as np

from ..intrinsics import Bits, count, lowest, signed
from ..jit import compiled, inlined
from ..rules.bitboard import CORNERS, NONE, NOT_A, NOT_H, ONE, RAY, bit, flips, moves, neighbours
from .scores import ceiling, final_score
from .state import MAX_SCORE, NO_SCORE, PerfectState

LAST = 6  # empty squares
_QUADRANTS = (0x0F0F0F0F, 0xF0F0F0F0, 0x0F0F0F0F << 32, 0xF0F0F0F0 << 32)
QUADRANT = np.array([_QUADRANTS[2 * (square >= 32) + (square % 8 >= 4)] for square in range(64)], np.uint64)
_DIAGONALS = np.ascontiguousarray(RAY[:, [1, 3]] | RAY[:, [5, 7]])
_FILE_A, _GATHER_FILE, _BYTE = Bits(0x0101010101010101), Bits(0x0102040810204080), Bits(0xFF)

Routine = Callable[[PerfectState, Bits, Bits, int, Bits], int]


def _flips_in_a_full_line(place: int, discs: int) -> int:
    """Return how many discs a move at `place` flips in a line that is otherwise full.

    Each way, it flips all up to the nearest of the mover's `discs`, if there is one.
    """
    ways = (range(place + 1, 8), range(place - 1, -1, -1))
    return sum(next((far for far, at in enumerate(way) if (discs >> at) & 1), 0) for way in ways)


_FLIPS = np.array(
    [[_flips_in_a_full_line(place, discs) for discs in range(256)] for place in range(8)], np.uint8
)


@inlined
def odd_quadrants(empty: Bits) -> Bits:
    odd = NONE
    for corner in (0, 7, 56, 63):
        odd |= QUADRANT[corner] if count(empty & QUADRANT[corner]) & 1 else NONE
    return odd


@inlined
def _last_flips(mover: Bits, square: int) -> int:
    """Return how many discs a move on the only empty square flips.

    A multiplication gathers each line into one byte.
    """
    row, column = Bits(square >> 3), Bits(square & 7)
    flipped = signed(_FLIPS[column, (mover >> (row * Bits(8))) & _BYTE])
    flipped += _FLIPS[row, (((mover >> column) & _FILE_A) * _GATHER_FILE) >> Bits(56)]
    for diagonal in range(2):
        flipped += _FLIPS[column, ((mover & _DIAGONALS[square, diagonal]) * _FILE_A) >> Bits(56)]
    return signed(flipped)


@inlined
def _last_one(work: PerfectState, mover: Bits, other: Bits, alpha: int, odd: Bits) -> int:
    square, score = lowest(~(mover | other)), count(mover) - MAX_SCORE
    flipped = _last_flips(mover, square)
    if flipped:
        return score + flipped + 1
    flipped = _last_flips(other, square)
    if flipped:
        return score - flipped
    return score + (score >= 0)  # Adding the comparison gives the empty square to the winner.


@inlined
def _prefer(squares: Bits, better: Bits) -> Bits:
    return squares & better if squares & better else squares


@inlined
def lone_squares(empty: Bits) -> Bits:
    """Return the squares that touch no empty square."""
    beside = ((empty << ONE) & NOT_A) | ((empty >> ONE) & NOT_H)
    return ~(beside | ((beside | empty) << Bits(8)) | ((beside | empty) >> Bits(8)))


def _routine(empties: int, after_a_move: Routine) -> Routine:
    """Compile the test for exactly `empties` empty squares. `after_a_move` is the test for one fewer."""

    @inlined
    def worth_trying(mover: Bits, other: Bits) -> Bits:
        """Return the squares to try. With very few, trying each is quicker than finding the legal moves."""
        if empties > 4:
            return moves(mover, other)
        return ~(mover | other) & neighbours(other) if empties > 2 else ~(mover | other)

    @inlined
    def likeliest(left: Bits, odd: Bits, alone: Bits) -> int:
        left = _prefer(left, odd) if empties > 2 else left
        left = _prefer(left, alone) if empties > 3 else left
        return lowest(_prefer(left, CORNERS) if empties > 4 else left)

    def search(work: PerfectState, mover: Bits, other: Bits, alpha: int, odd: Bits) -> int:
        work.nodes += 1
        at_most = ceiling(work, mover, other, alpha) if empties > 3 else MAX_SCORE
        if at_most <= alpha:
            return at_most
        sign, alone = 1, lone_squares(~(mover | other))
        for _ in range(2):  # The second round is the opponent's, after a pass.
            best, left = NO_SCORE, worth_trying(mover, other)
            while left:
                square = likeliest(left, odd, alone)
                left ^= bit(square)
                flipped = flips(mover, other, square)
                if flipped:
                    mine, odd_then = mover | flipped | bit(square), odd ^ QUADRANT[square]
                    score = -after_a_move(work, other ^ flipped, mine, -alpha - 1, odd_then)
                    if score > alpha:
                        return sign * score
                    best = max(best, score)
            if best > NO_SCORE:
                return sign * best
            mover, other, alpha, sign = other, mover, -alpha - 1, -sign
        return final_score(mover, other)

    # Merging every other routine into its caller halves the calls, and keeps each within the registers.
    return inlined(search) if empties in (2, 4) else compiled(search)


_last_two = _routine(2, _last_one)
_last_three = _routine(3, _last_two)
_last_four = _routine(4, _last_three)
_last_five = _routine(5, _last_four)
last_six = _routine(LAST, _last_five)
