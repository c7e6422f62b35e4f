"""The loose game for up to 128 plans at once, each in a position of its own."""

from itertools import pairwise
from typing import Any

import numba

from solver.cooperative.state import SEARCH_STATE, SearchState
from solver.intrinsics import signed
from solver.jit import Separate, compiled
from solver.lanes import Lanes, Rows, transpose, unrolled

# The rows of `work.trials`. The last two are results.
MINE, THEIRS, MY_SQUARES, MY_FLIPS, THEIR_SQUARES, THEIR_FLIPS, FLIPPED, MINE_AT_THE_END = range(8)

_ROWS = [list(range(first, first + 8)) for first in range(0, 64, 8)]
_COLUMNS = [list(range(first, 64, 8)) for first in range(8)]
# Those that are long enough for a move.
_FALLING = [[square for square in range(64) if square // 8 - square % 8 == gap] for gap in range(-5, 6)]
_RISING = [[square ^ 7 for square in diagonal] for diagonal in _FALLING]


@unrolled
def _all_moves(mover: Rows, other: Rows, may_play: Rows, may_flip: Rows, flipped: Rows) -> None:
    """As in loose_game.py, and the mover gets what it plays and flips."""
    ends: list[Any] = [0] * 64
    flips: list[Any] = [0] * 64

    def play_along(line: list[int]) -> None:
        discs = {square: other[square] & may_flip[square] for square in line[1:-1]}
        for squares in (line, line[::-1]):
            held: dict[int, Lanes] = {}  # an unbroken run leads on from here to one of the mover's
            for behind, square in pairwise(squares[:0:-1]):
                held[square] = discs[square] & (mover[behind] | held.get(behind, 0))
            run: Lanes | int = 0
            for before, square in pairwise(squares[:-1]):
                run = held[square] & (may_play[before] | run)
                ends[before] |= held[square]
                flips[square] |= run

    for line in (*_FALLING, *_RISING, *_COLUMNS):
        play_along(line)
    for row in _ROWS:  # each is finished while it is still in registers
        play_along(row)
        for square in row:
            flipped[square] = flips[square]
            mover[square] |= (may_play[square] & ends[square]) | flips[square]


@compiled
def _move(sliced: Any, mover: int, other: int, may_play: int, may_flip: int) -> None:
    _all_moves((sliced[mover], sliced[other], sliced[may_play], sliced[may_flip], sliced[FLIPPED]))


@compiled
def _transpose(source: Any, target: Any) -> None:
    transpose((source, target))


def _play_trials(work: SearchState, turns: int) -> None:
    for row in range(FLIPPED):
        _transpose(work.trials[row], work.sliced[row])
    mine, theirs = signed(MINE), signed(THEIRS)  # a constant would have a compiled copy of its own
    for _ in range(turns):
        _move(work.sliced, theirs, mine, signed(THEIR_SQUARES), signed(THEIR_FLIPS))
        _move(work.sliced, mine, theirs, signed(MY_SQUARES), signed(MY_FLIPS))
    _transpose(work.sliced[FLIPPED], work.trials[FLIPPED])
    _transpose(work.sliced[MINE], work.trials[MINE_AT_THE_END])


SLICED_GAME = Separate(_play_trials, numba.from_dtype(SEARCH_STATE), numba.int64)
play_trials = SLICED_GAME.call
