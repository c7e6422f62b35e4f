import numba
import numpy as np
import pytest

from discmax.solver.intrinsics import count, lowest
from discmax.solver.rules import bitboard, stability
from discmax.solver.rules.notation import START, format_boards, parse_boards
from tests.support import boards, oracle

# The solver's own are callable from compiled code only.
moves = numba.njit(lambda mover, other: bitboard.moves(mover, other))
flips = numba.njit(lambda mover, other, square: bitboard.flips(mover, other, square))
stable = numba.njit(lambda discs, empty: stability.stable(discs, empty))


def bits(board, side):
    black, white = (discs[0] for discs in parse_boards([board]))
    return (black, white) if side == "black" else (white, black)


def squares(word):
    return [square for square in range(64) if int(word) >> square & 1]


def test_moves_and_flips_match_the_oracle():
    for board, side in boards.mixed(1, 300, range(65)):
        mover, other = bits(board, side)
        turned = {square: oracle.flipped(board, side, square) for square in squares(~(mover | other))}
        assert squares(moves(mover, other)) == [square for square in turned if turned[square]]
        for square, discs in turned.items():
            assert squares(flips(mover, other, square)) == sorted(discs)


def test_stable_discs_never_flip():
    def boards_after(board):
        for side in oracle.DISC:
            for after in oracle.successors(board, side, False).values():
                yield after
                yield from boards_after(after)

    found = 0
    for board, side in boards.mixed(2, 60, range(1, 5)):
        mover, other = bits(board, side)
        safe = squares(stable(mover, ~(mover | other)))
        found += len(safe)
        assert all(after[square] == board[square] for after in boards_after(board) for square in safe)
    assert found > 500


@numba.njit
def perft(mover, other, plies, ended_counts):
    legal = bitboard.moves(mover, other)
    if not legal:
        if not bitboard.moves(other, mover):
            return ended_counts
        return 1 if plies == 1 else perft(other, mover, plies - 1, ended_counts)
    if plies == 1:
        return count(legal)
    lines = 0
    while legal:
        after = bitboard.play(mover, other, 1, lowest(legal))
        lines += perft(after[1], after[0], plies - 1, ended_counts)
        legal = bitboard.without_lowest(legal)
    return lines


@pytest.mark.slow
def test_published_perft_counts():
    """A pass is a ply. OEIS A124004 counts an ended game as 0; Aart Bik counts it as 1."""
    start = bits(START, "black")
    lines = [4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288, 24571056, 212258216]
    assert [perft(*start, plies, 0) for plies in range(1, 12)] == lines
    assert [perft(*start, plies, 1) for plies in (10, 11)] == [24571284, 212258800]


def test_boards_survive_a_round_trip():
    texts = [board for board, _ in boards.mixed(3, 50, range(65))]
    assert np.strings.decode(format_boards(*parse_boards(texts))).tolist() == texts


@pytest.mark.parametrize("texts", [["-" * 63], ["-" * 63, "-" * 65], ["x" * 64], ["é" * 64]])
def test_bad_boards_are_refused(texts):
    with pytest.raises(ValueError, match="64 of X"):
        parse_boards(texts)
