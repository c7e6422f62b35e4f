"""Boards that catch wrong solutions of the puzzle, picked from seeded ones by solving them. White is to move.

Only proved values and unique lines decide, so that a seed gives the same boards whatever the search does.
"""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...solver.cooperative.searcher import own_searcher
from ...solver.cooperative.split_search import CooperativeTask
from ...solver.questions.columns import Flags
from ...solver.questions.records import ILLEGAL, NO_LINE, Goal, Questions, pose_discs
from ...solver.rules.notation import MOVE_NAMES, Boards, format_boards
from ...solver.rules.random_boards import random_boards
from ..plain_rules import OTHER, SQUARES, flips, play
from ..support.errors import Refused

KINDS = ("no-line", "forced-pass", "many-flips")
# A round has fewer boards at a larger N, since each takes longer.
_BOARDS_IN_A_ROUND = {1: 1000, 2: 1000, 3: 1000, 4: 400, 5: 100, 6: 40}
MAX_TRAP_N = max(_BOARDS_IN_A_ROUND)
_MOST_ROUNDS_IN_VAIN = 30

_Pick = Callable[[Boards, Boards, int, bool], Flags]


def drawn_discs(rng: random.Random, choices: Sequence[int], count: int) -> list[int]:
    """Draw `count` numbers of discs. This uses only `random`, which Python promises to keep the same."""
    return [choices[int(rng.random() * len(choices))] for _ in range(count)]


def _solved(
    white: Boards, black: Boards, n: int, passes: bool = False, count_lines: bool = False
) -> Questions:
    task = CooperativeTask(
        pose_discs(white, black, 2 * n - 1, passes), Goal(count_lines=count_lines), math.inf
    )
    return own_searcher().run(task).questions


def _no_line(white: Boards, black: Boards, n: int, is_choosy: bool) -> Flags:
    """Pick the boards with no line. If `is_choosy`, White must have a move, so the dead ends lie deeper."""
    strict = _solved(white, black, n)
    has_a_move = (strict["upper"] != ILLEGAL).any(axis=1)
    return np.asarray((strict["best"] == NO_LINE) & (has_a_move if is_choosy else white != 0))


def _forced_pass(white: Boards, black: Boards, n: int, is_choosy: bool) -> Flags:
    """Pick the boards where a pass gains discs. If `is_choosy`, there must be a line without it too."""
    strict, with_passes = (_solved(white, black, n, passes)["best"] for passes in (False, True))
    return np.asarray((with_passes > np.maximum(strict, 0)) & ((strict != NO_LINE) | (not is_choosy)))


def _many_flips(white: Boards, black: Boards, n: int, _is_choosy: bool) -> Flags:
    """Of the boards with a single best line, pick the one whose line flips in the most directions."""
    strict, boards = _solved(white, black, n, count_lines=True), format_boards(black, white).astype(str)
    spreads = {
        at: _spread(boards[at], [MOVE_NAMES[move] for move in strict["line"][at, : 2 * n - 1]])
        for at in np.flatnonzero(strict["lines"] == 1).tolist()
    }
    several = [at for at, (_, in_one_move, _) in spreads.items() if in_one_move > 1]
    return np.asarray(np.arange(len(white)) == max(several, key=spreads.__getitem__, default=-1))


def _spread(board: str, line: Sequence[str]) -> tuple[int, int, int]:
    """Return how many directions White's moves flip in, the most in one move, and the discs flipped."""
    side, directions, flipped = "white", list[set[tuple[int, int]]](), 0
    for move in line:
        if side == "white":
            square = SQUARES[move]
            discs = flips(board, side, square)
            directions.append({(_sign(at // 8 - square // 8), _sign(at % 8 - square % 8)) for at in discs})
            flipped += len(discs)
        board, side = play(board, side, move, False), OTHER[side]
    return len(set().union(*directions)), max(map(len, directions)), flipped


def _sign(number: int) -> int:
    return max(-1, min(number, 1))


_PICKS: dict[str, _Pick] = dict(zip(KINDS, (_no_line, _forced_pass, _many_flips), strict=True))


def _boards_with_trap(
    trap: str, seed: int, discs: Sequence[int], arbitrary: bool, n: int, seen: set[bytes]
) -> Iterator[bytes]:
    rng = random.Random(f"{trap} {seed}")
    is_lopsided = trap != "many-flips"
    for is_choosy in (True, False):
        in_vain = 0
        while in_vain < _MOST_ROUNDS_IN_VAIN:
            in_vain += 1
            white, black = random_boards(
                int(rng.random() * 2**53),
                drawn_discs(rng, discs, _BOARDS_IN_A_ROUND[n]),
                arbitrary,
                is_lopsided,
            )
            if is_lopsided:  # Each board is also tried with its colours exchanged.
                pairs = np.column_stack([white, black])
                white, black = pairs.ravel(), pairs[:, ::-1].ravel()
            for board in format_boards(black, white)[_PICKS[trap](white, black, n, is_choosy)].tolist():
                if board not in seen:
                    seen.add(board)
                    in_vain = 0
                    yield board
    advice = "other --discs or another -n" if arbitrary else "--arbitrary, or other --discs"
    raise Refused(f"too few boards of the kind {trap} turn up, so nothing was written. Try {advice}")


def traps(kinds: Sequence[str], seed: int, discs: Sequence[int], arbitrary: bool, n: int) -> Iterator[bytes]:
    """Yield distinct boards, going round the traps that `--kind` names."""
    seen: set[bytes] = set()
    finders = [_boards_with_trap(trap, seed, discs, arbitrary, n, seen) for trap in kinds]
    return map(next, itertools.cycle(finders))
