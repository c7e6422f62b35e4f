"""Find boards on which a wrong program for the contest gives a wrong answer. White is to move.

A *trap* is one such difficulty, and `--kind` names the traps. Each round draws seeded boards, solves them,
and keeps those that have the trap. The choice rests only on proved values and unique best lines, so a change
to the search does not change the boards that a seed gives.
"""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...solver.cooperative.searcher import own_searcher
from ...solver.cooperative.split_search import CooperativeTask
from ...solver.questions.columns import Flags
from ...solver.questions.records import ILLEGAL, NO_LINE, Goal, Questions, pose_discs
from ...solver.rules.notation import MOVE_NAMES, Boards, format_boards
from ...solver.rules.random_boards import random_boards
from ..plain_rules import OTHER, SQUARES, flips, play
from ..support.errors import Refused

# A round has fewer boards at a larger N, since each takes longer.
_BOARDS_IN_A_ROUND = {1: 1000, 2: 1000, 3: 1000, 4: 400, 5: 100, 6: 40}
MAX_TRAP_N = max(_BOARDS_IN_A_ROUND)
_MOST_ROUNDS_IN_VAIN = 30  # rounds in a row that find no new board

# A picker takes White's discs, Black's, N and `is_choosy`, and says which boards have its trap.
_Picker = Callable[[Boards, Boards, int, bool], Flags]


def drawn_discs(rng: random.Random, choices: Sequence[int], count: int) -> list[int]:
    """Draw `count` numbers of discs. Unlike `choice`, `random` is the same in every version of Python."""
    return [choices[int(rng.random() * len(choices))] for _ in range(count)]


def _solved(
    white: Boards, black: Boards, n: int, passes: bool = False, count_lines: bool = False
) -> Questions:
    plies = 2 * n - 1  # A line ends with White's Nth move.
    task = CooperativeTask(pose_discs(white, black, plies, passes), Goal(count_lines=count_lines), math.inf)
    return own_searcher().run(task).questions


def _no_line(white: Boards, black: Boards, n: int, is_choosy: bool) -> Flags:
    """Pick the boards with no line. If `is_choosy`, White must have a move, so the dead ends lie deeper."""
    strict = _solved(white, black, n)
    has_no_line = strict["best"] == NO_LINE
    if is_choosy:
        has_a_move = (strict["upper"] != ILLEGAL).any(axis=1)
        return np.asarray(has_no_line & has_a_move)
    return np.asarray(has_no_line & (white != 0))


def _forced_pass(white: Boards, black: Boards, n: int, is_choosy: bool) -> Flags:
    """Pick the boards where a pass gains discs. If `is_choosy`, there must be a line without it too."""
    strict = _solved(white, black, n)["best"]
    with_passes = _solved(white, black, n, passes=True)["best"]
    gains = with_passes > np.maximum(strict, 0)  # The contest counts no line as 0 discs.
    if is_choosy:
        gains &= strict != NO_LINE
    return np.asarray(gains)


def _many_flips(white: Boards, black: Boards, n: int, _is_choosy: bool) -> Flags:
    """Pick at most one board: that whose only best line flips in the most directions.

    One of White's moves must flip in several directions at once.
    """
    strict = _solved(white, black, n, count_lines=True)
    boards = format_boards(black, white).astype(str)
    candidates: dict[int, _FlipCounts] = {}
    for at in np.flatnonzero(strict["lines"] == 1).tolist():
        line = [MOVE_NAMES[move] for move in strict["line"][at, : 2 * n - 1]]
        counts = _count_flips(boards[at], line)
        if counts.most_directions_in_a_move > 1:
            candidates[at] = counts
    picked = np.zeros(len(white), bool)
    if candidates:
        picked[max(candidates, key=lambda at: candidates[at])] = True
    return picked


class _FlipCounts(NamedTuple):
    """What White's moves in a line flip. Lines are ranked by these fields, in this order."""

    directions: int
    most_directions_in_a_move: int
    discs: int


def _count_flips(board: str, line: Sequence[str]) -> _FlipCounts:
    side, flipped = "white", 0
    directions: list[set[tuple[int, int]]] = []  # for each of White's moves
    for move in line:
        if side == "white":
            square = SQUARES[move]
            discs = flips(board, side, square)
            directions.append({(_sign(at // 8 - square // 8), _sign(at % 8 - square % 8)) for at in discs})
            flipped += len(discs)
        board, side = play(board, side, move, passes=False), OTHER[side]
    return _FlipCounts(len(set().union(*directions)), max(map(len, directions)), flipped)


def _sign(number: int) -> int:
    return max(-1, min(number, 1))


_PICKERS: dict[str, _Picker] = {"no-line": _no_line, "forced-pass": _forced_pass, "many-flips": _many_flips}
TRAPS = tuple(_PICKERS)


def _boards_with_trap(
    trap: str, seed: int, discs: Sequence[int], arbitrary: bool, n: int, seen: set[bytes]
) -> Iterator[bytes]:
    """Yield boards that have the trap and are not in `seen`, and add them to it.

    The picker is choosy at first, and takes easier boards only once the harder ones stop turning up.
    """
    rng = random.Random(f"{trap} {seed}")
    is_lopsided = trap != "many-flips"  # Passes and dead ends are commoner where one colour is scarce.
    for is_choosy in (True, False):
        in_vain = 0
        while in_vain < _MOST_ROUNDS_IN_VAIN:
            in_vain += 1
            round_seed = int(rng.random() * 2**53)  # `random` gives 53 bits.
            disc_counts = drawn_discs(rng, discs, _BOARDS_IN_A_ROUND[n])
            white, black = random_boards(round_seed, disc_counts, arbitrary, is_lopsided)
            if is_lopsided:  # Each board is also tried with its colours exchanged.
                pairs = np.column_stack([white, black])
                white, black = pairs.ravel(), pairs[:, ::-1].ravel()
            picked = _PICKERS[trap](white, black, n, is_choosy)
            for board in format_boards(black, white)[picked].tolist():
                if board not in seen:
                    seen.add(board)
                    in_vain = 0
                    yield board
    advice = "other --discs or another -n" if arbitrary else "--arbitrary, or other --discs"
    raise Refused(f"too few boards of the kind {trap} turn up, so nothing was written. Try {advice}")


def boards_with_traps(
    traps: Sequence[str], seed: int, discs: Sequence[int], arbitrary: bool, n: int
) -> Iterator[bytes]:
    """Yield distinct boards, one for each of the traps and then round again."""
    seen: set[bytes] = set()
    finders = [_boards_with_trap(trap, seed, discs, arbitrary, n, seen) for trap in traps]
    for finder in itertools.cycle(finders):
        yield next(finder)
