"""Othello on whole columns of a table at once. Like `plain_rules`, it shares no code with the solver."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .plain_rules import SQUARES

Bits = NDArray[np.uint64]  # Bit 0 is a1.
Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]

PASS, NOT_A_MOVE = 64, 65
_MOVE_NAMES = pa.array([*SQUARES, "pass"])
_ALL, _COLUMN_A = 2**64 - 1, 0x0101010101010101
_NOT_A, _NOT_H = _ALL ^ _COLUMN_A, _ALL ^ (_COLUMN_A << 7)
# Each direction is a step in the squares' numbers, with the squares on which it can land without wrapping.
_DIRECTIONS = {1: _NOT_A, 9: _NOT_A, -7: _NOT_A, -1: _NOT_H, -9: _NOT_H, 7: _NOT_H, 8: _ALL, -8: _ALL}
_LONGEST_RUN = 6  # discs that one move can flip in one direction


def discs_of(boards: "pd.Series[str]") -> tuple[Bits, Bits]:
    """Return the black and the white discs. Each board must have 64 characters of ASCII."""
    cells = pa.chunked_array(pa.array(boards, pa.large_string())).combine_chunks().cast(pa.binary(64))
    letters = np.frombuffer(cells.buffers()[1] or b"", np.uint8)[64 * cells.offset :][: 64 * len(cells)]
    black, white = (np.packbits(letters == ord(disc), bitorder="little").view(np.uint64) for disc in "XO")
    return black, white


def discs_by_turn(rows: pd.DataFrame) -> tuple[Bits, Bits]:
    """Return the discs of each row's side to move, and those of the other side."""
    (black, white), is_black = discs_of(rows.board), (rows.to_move == "black").to_numpy(bool)
    return np.where(is_black, black, white), np.where(is_black, white, black)


def move_numbers(names: "pd.Series[str] | pa.Array") -> Numbers:
    """Return each move's square, or PASS. Any other text, or null, is NOT_A_MOVE."""
    numbers = pc.index_in(pa.array(names, pa.string()), _MOVE_NAMES).fill_null(NOT_A_MOVE)
    return np.asarray(numbers.to_numpy(), np.int64)


def bits_of(moves: Numbers) -> Bits:
    """Return the bit of each move's square, or 0 if it has none."""
    return np.asarray((moves < PASS).astype(np.uint64) << (moves % 64).astype(np.uint64))


def _stepped(squares: Bits, step: int) -> Bits:
    return np.asarray((squares << step if step > 0 else squares >> -step) & _DIRECTIONS[step])


def _run_from(squares: Bits, step: int, theirs: Bits) -> Bits:
    """Return the other side's discs that follow these squares without a gap."""
    run = _stepped(squares, step) & theirs
    for _ in range(_LONGEST_RUN - 1):
        run |= _stepped(run, step) & theirs
    return run


def legal_squares(mine: Bits, theirs: Bits) -> Bits:
    legal = np.zeros_like(mine)
    for step in _DIRECTIONS:
        legal |= _stepped(_run_from(mine, step, theirs), step)
    return legal & ~(mine | theirs)


def play(mine: Bits, theirs: Bits, moves: Numbers, passes: Flags) -> tuple[Bits, Bits, Flags]:
    """Return the mover's and the other side's discs after each move, and whether it was legal."""
    placed, flipped = bits_of(moves) & ~(mine | theirs), np.zeros_like(mine)
    for step in _DIRECTIONS:
        run = _run_from(placed, step, theirs)
        flipped |= np.where(_stepped(run, step) & mine, run, 0)
    is_legal, may_pass = flipped != 0, (moves == PASS) & passes
    is_legal[may_pass] = legal_squares(mine[may_pass], theirs[may_pass]) == 0
    return mine | placed | flipped, theirs & ~flipped, is_legal


class Lines(NamedTuple):
    """Each row's `best_line`, replayed. A null line counts as an empty one."""

    lengths: Numbers
    first_moves: Numbers  # NOT_A_MOVE for an empty line
    last_moves: Numbers
    are_legal: Flags
    players_discs: Bits  # at the end of the line
    others_discs: Bits


def replay_lines(rows: pd.DataFrame) -> Lines:
    texts = pa.chunked_array(pa.array(rows.best_line, pa.string())).combine_chunks()
    words = pc.split_pattern(pc.if_else(pc.equal(texts, ""), None, texts), " ")
    lengths = np.asarray(pc.list_value_length(words).fill_null(0).to_numpy(), np.int64)
    starts, moves = np.cumsum(lengths) - lengths, np.append(move_numbers(words.flatten()), NOT_A_MOVE)
    sides, passes = list(discs_by_turn(rows)), (rows.rules == "passes").to_numpy(bool)
    are_legal = np.ones(len(rows), bool)
    for ply in range(lengths.max(initial=0)):
        going_on = np.flatnonzero(are_legal & (lengths > ply))
        if not len(going_on):
            break
        mine, theirs = sides[ply % 2], sides[1 - ply % 2]
        mine[going_on], theirs[going_on], are_legal[going_on] = play(
            mine[going_on], theirs[going_on], moves[starts[going_on] + ply], passes[going_on]
        )
    player_starts = (rows.player == rows.to_move).to_numpy(bool)
    first, last = (np.where(lengths > 0, moves[at], NOT_A_MOVE) for at in (starts, starts + lengths - 1))
    return Lines(
        lengths,
        first,
        last,
        are_legal,
        np.where(player_starts, *sides),
        np.where(player_starts, *sides[::-1]),
    )
