"""The loose game for up to LANES plans at once, each in a position of its own."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numba

from ..intrinsics import signed
from ..jit import Separate, compiled
from ..lanes import Rows, transpose, unrolled
from ..rules.bitboard import NONE
from ..words import Words
from .state import SEARCH_STATE, SearchState

# These name the rows of `work.trials`. FLIPPED is the result: all that a plan flips, or nothing if it cannot
# be played.
MINE, THEIRS, MY_SQUARES, MY_FLIPS, THEIR_SQUARES, THEIR_FLIPS, FLIPPED = range(7)
_ENDS = 7  # a further row of `work.sliced`: the squares where a move would flip

_ROWS = [list(range(first, first + 8)) for first in range(0, 64, 8)]
_COLUMNS = [list(range(first, 64, 8)) for first in range(8)]
# Only diagonals of three squares or more are long enough for a move.
_FALLING = [[square for square in range(64) if square // 8 - square % 8 == gap] for gap in range(-5, 6)]
_RISING = [[square ^ 7 for square in diagonal] for diagonal in _FALLING]


@unrolled
def _all_moves(
    mover: Rows, other: Rows, may_play: Rows, may_flip: Rows, flipped: Rows, ends: Rows, playable: Rows
) -> None:
    """Make all the mover's moves at once, as loose_game.py does, and give it what it plays and flips.

    Each line's results go to memory at once. Left to keep them all, the compiler would spill far more.
    `playable` is one plain word: the squares that some plan may play on. A line with none is skipped.
    """

    def along(line: list[int]) -> list[tuple[int, Any, Any]]:
        """Return each square, whether a move there would flip along this line, and whether one flips it."""
        discs = {square: other[square] & may_flip[square] for square in line[1:-1]}
        is_end: dict[int, Any] = dict.fromkeys(line, 0)
        is_flipped = is_end.copy()
        for squares in (line, line[::-1]):
            held: dict[int, Words] = {}  # an unbroken run leads on from here to one of the mover's
            for behind, square in pairwise(squares[:0:-1]):
                held[square] = discs[square] & (mover[behind] | held.get(behind, 0))
            run: Words | int = 0
            for before, square in pairwise(squares[:-1]):
                run = held[square] & (may_play[before] | run)
                is_end[before] |= held[square]
                is_flipped[square] |= run
        return [(square, is_end[square], is_flipped[square]) for square in line]

    def of_each_square(line: list[int]) -> Iterator[tuple[int, Any, Any]]:
        """Yield the squares twice: into the code that searches the line, and into the code that skips it."""
        with playable.if_first_word_has(line) as (then, otherwise):
            with then:
                yield from along(line)
            with otherwise:
                yield from ((square, 0, 0) for square in line)

    for column in _COLUMNS:
        for square, is_end, is_flipped in of_each_square(column):
            ends[square], flipped[square] = is_end, is_flipped
    for diagonal in (*_FALLING, *_RISING):
        for square, is_end, is_flipped in of_each_square(diagonal):
            if is_end:  # It is a plain 0 where no move can flip along this line.
                ends[square] |= is_end
            if is_flipped:
                flipped[square] |= is_flipped
    for row in _ROWS:
        for square, is_end, is_flipped in of_each_square(row):
            flips = flipped[square] | is_flipped
            mover[square] |= (may_play[square] & (ends[square] | is_end)) | flips
            flipped[square] = flips


@unrolled
def _clear_if_unplayed(mine: Rows, my_squares: Rows, flipped: Rows) -> None:
    is_unplayed: Any = 0
    for square in range(64):
        is_unplayed |= my_squares[square] & ~mine[square]
    for square in range(64):
        flipped[square] &= ~is_unplayed


@compiled
def _move(sliced: Any, mover: int, other: int, may_play: int, may_flip: int, playable: Any) -> None:
    flipped, ends = sliced[FLIPPED], sliced[_ENDS]
    _all_moves((sliced[mover], sliced[other], sliced[may_play], sliced[may_flip], flipped, ends, playable))


@compiled
def _transpose(source: Any, target: Any) -> None:
    transpose((source, target))


def _play_trials(work: SearchState, turns: int) -> None:
    their_squares = my_squares = NONE
    for at in range(work.waiting):
        their_squares |= work.trials[THEIR_SQUARES, at]
        my_squares |= work.trials[MY_SQUARES, at]
    work.playable[0, 0], work.playable[1, 0] = their_squares, my_squares
    for row in range(FLIPPED):
        _transpose(work.trials[row], work.sliced[row])
    # Without the casts, Numba would compile a copy of `_move` for each set of constants.
    mine, theirs = signed(MINE), signed(THEIRS)
    for _ in range(turns):
        _move(work.sliced, theirs, mine, signed(THEIR_SQUARES), signed(THEIR_FLIPS), work.playable[0])
        _move(work.sliced, mine, theirs, signed(MY_SQUARES), signed(MY_FLIPS), work.playable[1])
    _clear_if_unplayed((work.sliced[MINE], work.sliced[MY_SQUARES], work.sliced[FLIPPED]))
    _transpose(work.sliced[FLIPPED], work.trials[FLIPPED])


SLICED_GAME = Separate(_play_trials, numba.from_dtype(SEARCH_STATE), numba.int64)
play_trials = SLICED_GAME.call
