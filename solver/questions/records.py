"""A question and all that is known about it, as one record, so that thousands travel as one array."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..intrinsics import Bits
from ..jit import entry, inlined
from ..rules.bitboard import PASS, bit, moves_at
from ..rules.notation import Boards

MAX_N = 64
MAX_PLIES = 2 * MAX_N
MAX_LINES = 1_000_000  # Counting stops once it has passed this many.

NO_LINE = -1  # the value of a dead end: below every real value, of which 0 is one
ILLEGAL = -2  # in place of the bounds of a first move that cannot be made
NO_MOVE = 255  # in place of a line's first move, while its value is known but the line is not
DRAW = 32  # Under perfect play, the side that ends with more discs than this wins.
WHOLE = PASS + 1  # in place of a first move: the question as a whole

QUESTION = np.dtype(
    [
        # These fields hold the question and what search has established, which stays true for ever.
        ("mine", "<u8"),  # the counted player's discs
        ("theirs", "<u8"),
        ("plies", "u1"),  # odd if the counted player is to move
        ("passes", "?"),
        ("empties_are_mine", "?"),  # at the end of a line; set only for a wipe-out with passes
        ("player", "u1"),  # the counted player, as an index into SIDES
        ("kind", "u1"),  # the caller's number for the search that answers it
        ("best", "i1"),  # the value of `line`, or NO_LINE
        ("line", "u1", MAX_PLIES),
        ("lower", "i1", PASS + 1),  # bounds on the value of each first move
        ("upper", "i1", PASS + 1),
        ("lines", "<i8"),  # how many lines are known to reach `best`
        ("counted", "?"),  # `lines` is final
        ("timed_out", "?"),  # some search of this question ran out of time, or was stopped
        ("nodes", "<i8"),
        ("seconds", "<f8"),
        # These fields hold the state of the present search.
        ("time_left", "<f8"),
        ("also_prove", "<u8"),  # first moves whose own values are wanted, whatever the goal
        ("counting", "?"),  # the maximum is proved, and its lines are being counted
        ("descending", "?"),  # each round asks only whether the upper bound can be reached
        ("floor", "i1", PASS + 1),  # for each first move: this round looks only for lines above it
        ("beams", "u1", WHOLE + 1),  # beam searches run so far, for each first move and for WHOLE
        ("beam_cost", "u1", WHOLE + 1),  # the nodes that the last one took, as a power of two
        ("credit", "<i8"),  # nodes of proof since the last beam search
    ],
    align=True,
)
Questions = NDArray[np.void]


@dataclass(frozen=True)
class Goal:
    """What is wanted beyond the maximum."""

    each_move: bool = False
    count_lines: bool = False
    largest_n: int = 0  # The search for the fastest wipe-out tries every N up to this.
    outcome: bool = False  # Of perfect play, only who wins is wanted. That is less than the score.

    @property
    def floor(self) -> int:
        """The highest value that is of no interest. A wipe-out at N is worth MAX_N - N."""
        return MAX_N - self.largest_n - 1 if self.largest_n else NO_LINE


def pose(
    black: Boards, white: Boards, to_move: ArrayLike, player: ArrayLike, n: ArrayLike, passes: ArrayLike
) -> Questions:
    """Return records for questions of which nothing is known yet. Sides are indices into SIDES."""
    plies = 2 * np.asarray(n, np.int64) - np.equal(to_move, player)
    questions = pose_discs(np.where(player, white, black), np.where(player, black, white), plies, passes)
    questions["player"] = player
    return questions


def pose_discs(mine: Boards, theirs: Boards, plies: ArrayLike, passes: ArrayLike) -> Questions:
    questions = np.zeros(len(mine), QUESTION)
    questions["mine"], questions["theirs"] = mine, theirs
    questions["plies"], questions["passes"] = plies, passes
    _begin(questions)
    return questions


@inlined
def _is_among(legal: Bits, passes: bool, move: int) -> bool:
    return (passes and not legal) if move == PASS else bool(legal & bit(move))


@inlined
def is_playable(mine: Bits, theirs: Bits, plies: int, passes: bool, move: int) -> bool:
    return _is_among(moves_at(mine, theirs, plies), passes, move)


@entry
def _begin(questions: Any) -> None:
    for question in questions:
        question.best, question.time_left = NO_LINE, np.inf
        legal = moves_at(question.mine, question.theirs, question.plies)
        for move in range(PASS + 1):
            playable = _is_among(legal, question.passes, move)
            question.lower[move] = NO_LINE if playable else ILLEGAL
            question.upper[move] = 64 if playable else ILLEGAL
            question.floor[move] = NO_LINE


def values_to_beat(questions: Questions, goal: Goal) -> NDArray[np.int8]:
    """Return the value that each first move must beat. It needs no search once its upper bound is no more."""
    if goal.each_move:
        return questions["lower"]
    if goal.largest_n:
        return np.asarray(np.maximum(questions["best"][:, None], goal.floor))
    if not questions["also_prove"].any():
        return questions["best"][:, None]
    is_wanted = (questions["also_prove"][:, None] >> np.arange(PASS + 1, dtype=np.uint64)) & 1
    return np.where(is_wanted, questions["lower"], questions["best"][:, None])


def outcomes(discs: NDArray[Any]) -> NDArray[Any]:
    """Return 1 for each score that wins, 0 for a draw, and -1 for a loss."""
    return np.asarray(np.sign(discs - DRAW))


def solved(questions: Questions, goal: Goal) -> NDArray[np.bool_]:
    """Say for each question whether it holds everything that `goal` asks for."""
    upper, to_beat, has_a_line = (
        questions["upper"],
        values_to_beat(questions, goal),
        questions["line"][:, 0] != NO_MOVE,
    )
    if goal.outcome:
        # Bounds that meet are a score, which is shown only with its line.
        needs_no_line = upper.max(axis=1) > questions["best"]
        return np.asarray((outcomes(upper) <= outcomes(to_beat)).all(axis=1) & (has_a_line | needs_no_line))
    proved = np.asarray((upper <= to_beat).all(axis=1) & has_a_line)
    return proved & questions["counted"] if goal.count_lines else proved


def conclude(questions: Questions, goal: Goal) -> NDArray[np.bool_]:
    """Say for each question whether it needs no more search in this run, and mark those that timed out."""
    done = solved(questions, goal)
    out_of_time = ~done & (questions["time_left"] <= 0)
    questions["timed_out"] |= out_of_time
    return np.asarray(done | out_of_time)


def merge(questions: Questions, news: Questions) -> None:
    """Add what another copy of the same questions knows. The order of merges does not matter."""
    lacks_a_line = questions["line"][:, 0] == NO_MOVE
    better = (news["best"] > questions["best"]) | ((news["best"] == questions["best"]) & lacks_a_line)
    questions["line"][better] = news["line"][better]
    np.minimum(questions["upper"], news["upper"], out=questions["upper"])
    for field in ("best", "lower", "lines", "counted", "timed_out", "nodes", "seconds"):
        np.maximum(questions[field], news[field], out=questions[field])


def keep_what_both_know(questions: Questions, others: Questions) -> None:
    """Weaken the bounds and counts of `questions` to what `others` confirm, since one copy may be wrong.

    Both are copies of the same questions. The best line is left as it is.
    """
    np.minimum(questions["lower"], others["lower"], out=questions["lower"])
    np.maximum(questions["upper"], others["upper"], out=questions["upper"])
    differ = (questions["lines"] != others["lines"]) | (questions["counted"] != others["counted"])
    questions["lines"][differ], questions["counted"][differ] = 0, False
