"""Many questions as plain columns, a few dozen bytes each, and their conversion to and from records."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..intrinsics import signed
from ..jit import entry
from ..rules.bitboard import PASS
from ..rules.notation import Boards
from .records import ILLEGAL, MAX_LINES, MAX_PLIES, NO_LINE, NO_MOVE, Goal, Questions, outcomes, pose

Flags = NDArray[np.bool_]
Values = NDArray[np.int8]

Status = Literal["exact", "no_line", "bounded", "outcome"]
STATUSES: tuple[Status, ...] = ("exact", "no_line", "bounded", "outcome")
EXACT, BOUNDED, OUTCOME = map(STATUSES.index, ("exact", "bounded", "outcome"))
MOVE_FIELDS = 3  # a first move is its square, its lower bound and its upper bound


class Keys(NamedTuple):
    """The columns that identify each question. Sides are indices into SIDES."""

    black: Boards
    white: Boards
    to_move: NDArray[np.uint8]
    player: NDArray[np.uint8]
    n: NDArray[np.uint8]
    passes: Flags
    kind: NDArray[np.uint8]  # the caller's number for the search that answers it

    def take(self, rows: Any) -> "Keys":
        return Keys(*(column[rows] for column in self))

    @property
    def plies(self) -> NDArray[np.int64]:
        return np.asarray(2 * self.n.astype(np.int64) - (self.to_move == self.player))

    @property
    def discs(self) -> NDArray[np.int64]:
        """The number of discs that the counted player has at the start."""
        return np.asarray(np.bitwise_count(np.where(self.player, self.white, self.black)), np.int64)


class Ragged(NamedTuple):
    """A list for each question. That of question i is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: NDArray[np.int32]
    values: Values

    @classmethod
    def of(cls, lengths: ArrayLike, values: ArrayLike) -> "Ragged":
        return cls(np.append(0, np.cumsum(lengths)).astype(np.int32), np.asarray(values).astype(np.int8))

    @property
    def lengths(self) -> NDArray[np.int32]:
        return np.diff(self.offsets)

    def resized(self, lengths: NDArray[np.int64], filling: int) -> "Ragged":
        """Return a copy in which each list is cut, or padded with `filling`, to its new length."""
        resized = Ragged.of(lengths, np.full(lengths.sum(), filling))
        owners = np.arange(len(lengths)).repeat(lengths)
        places = np.arange(len(owners)) - resized.offsets[owners]
        is_kept = places < self.lengths[owners]
        resized.values[is_kept] = self.values[(self.offsets[owners] + places)[is_kept]]
        return resized


class Facts(NamedTuple):
    """What is known of each question. A bound is NO_LINE, or a number of discs."""

    lower: Values  # the value of `line`, if there is one
    upper: Values
    line: Ragged
    moves: Ragged  # MOVE_FIELDS for each first move; a move that is left out is bounded only by `upper`
    moves_proved: Flags
    lines: NDArray[np.int64]  # how many lines are known to reach `lower`
    counted: Flags  # `lines` is final
    timed_out: Flags  # some search ran out of time
    nodes: NDArray[np.int64]
    seconds: NDArray[np.float64]

    @classmethod
    def blank(cls, size: int) -> "Facts":
        nothing, no = Ragged.of(np.zeros(size, int), []), np.zeros(size, bool)
        lower, upper, zero = np.full(size, NO_LINE, np.int8), np.full(size, 64, np.int8), np.zeros(size, int)
        return cls(lower, upper, nothing, nothing, no, zero, no, no, zero, np.zeros(size))

    @property
    def first_moves(self) -> "FirstMoves":
        owners = np.arange(len(self.lower)).repeat(self.moves.lengths // MOVE_FIELDS)
        return FirstMoves(owners, *self.moves.values.reshape(-1, MOVE_FIELDS).T)

    @property
    def best_lower_bounds(self) -> Values:
        """The highest lower bound, which a first move may have although no line is known."""
        lower, moves = self.lower.copy(), self.first_moves
        np.maximum.at(lower, moves.owners, moves.lower)
        return lower

    def meet(self, goal: Goal, also_prove: Boards) -> Flags:
        """Say for each question whether all that `goal` wants is known.

        `also_prove` holds the first moves whose own values are wanted too, whatever the goal.
        """
        if goal.outcome:
            return self._settle_outcomes(goal.each_move, also_prove)
        proved: Flags = self.moves_proved if goal.each_move else self.lower == self.upper
        proved = (proved & (self.line.lengths > 0)) | (self.upper <= goal.floor)
        if also_prove.any():
            owners, squares, lower, upper = self.first_moves
            is_wanted = (also_prove[owners] >> squares.astype(np.uint64)) % 2 == 1
            proved[owners[is_wanted & (lower < upper)]] = False
            proved &= (also_prove == 0) | (self.moves.lengths > 0)
        return np.asarray(proved & self.counted if goal.count_lines else proved)

    def _settle_outcomes(self, each_move: bool, also_prove: Boards) -> Flags:
        lower, moves = self.best_lower_bounds, self.first_moves
        settled = (outcomes(lower) == outcomes(self.upper)) & ((lower < self.upper) | (self.line.lengths > 0))
        is_wanted = each_move | ((also_prove[moves.owners] >> moves.squares.astype(np.uint64)) % 2 == 1)
        settled[moves.owners[is_wanted & (outcomes(moves.lower) < outcomes(moves.upper))]] = False
        return np.asarray(settled)


class FirstMoves(NamedTuple):
    """The first moves of many questions, with the bounds on their values."""

    owners: NDArray[np.int64]  # the index of each move's question
    squares: Values
    lower: Values
    upper: Values


_COPIED = ("lines", "counted", "timed_out", "nodes", "seconds")


def new_questions(keys: Keys, time_left: ArrayLike = np.inf) -> Questions:
    """Return records for these questions, with nothing known about them yet."""
    questions = pose(keys.black, keys.white, keys.to_move, keys.player, keys.n, keys.passes)
    questions["kind"], questions["time_left"] = keys.kind, time_left
    return questions


def questions_of(keys: Keys, facts: Facts, time_left: ArrayLike = np.inf) -> Questions:
    """Return records for these questions that hold what `facts` know about them."""
    questions = new_questions(keys, time_left)
    questions["best"] = facts.lower
    for field in _COPIED:
        questions[field] = getattr(facts, field)
    # Numba compiles again for a read-only or strided array, so it is given plain copies.
    _read_lists(questions, *map(np.array, (facts.upper, *facts.line, *facts.moves)))
    return questions


@entry
def _read_lists(questions: Any, uppers: Any, line_at: Any, lines: Any, moves_at: Any, moves: Any) -> None:
    for index, question in enumerate(questions):
        for ply in range(min(line_at[index + 1] - line_at[index], MAX_PLIES)):
            question.line[ply] = lines[line_at[index] + ply]
        for at in range(moves_at[index], moves_at[index + 1], MOVE_FIELDS):
            question.lower[moves[at]], question.upper[moves[at]] = moves[at + 1], moves[at + 2]
        if question.best > NO_LINE and line_at[index + 1] == line_at[index]:
            question.line[0] = NO_MOVE
        elif question.best > NO_LINE:
            first = min(signed(question.line[0]), PASS)
            question.lower[first] = max(question.lower[first], question.best)
        if uppers[index] < 64:
            for move in range(PASS + 1):
                question.upper[move] = min(question.upper[move], uppers[index])


def keys_of(questions: Questions) -> Keys:
    player, plies, mine, theirs = (questions[field] for field in ("player", "plies", "mine", "theirs"))
    black, white = np.where(player, theirs, mine), np.where(player, mine, theirs)
    waiting = plies % 2 == 0
    passes, kind = questions["passes"].copy(), questions["kind"].copy()
    return Keys(black, white, player ^ waiting, player.copy(), (plies + 1) // 2, passes, kind)


def facts_of(questions: Questions) -> Facts:
    size = len(questions)
    upper, moves_proved = np.zeros(size, np.int8), np.zeros(size, bool)
    line, moves = (
        Ragged(np.zeros(size + 1, np.int32), np.empty(size * most, np.int8))
        for most in (MAX_PLIES, MOVE_FIELDS * (PASS + 1))
    )
    _write_lists(np.ascontiguousarray(questions), upper, moves_proved, *line, *moves)
    line, moves = (Ragged(offsets, values[: offsets[-1]].copy()) for offsets, values in (line, moves))
    copied = {field: questions[field].copy() for field in _COPIED}
    return Facts(questions["best"].copy(), upper, line, moves, moves_proved, **copied)


@entry
def _write_lists(
    questions: Any, uppers: Any, proved: Any, line_at: Any, lines: Any, moves_at: Any, moves: Any
) -> None:
    for index, question in enumerate(questions):
        length = signed(question.plies) if question.best > NO_LINE and question.line[0] != NO_MOVE else 0
        for ply in range(length):
            lines[line_at[index] + ply] = question.line[ply]
        line_at[index + 1] = line_at[index] + length
        at, uppers[index], proved[index] = signed(moves_at[index]), NO_LINE, True
        for move in range(PASS + 1):
            lower, upper = question.lower[move], question.upper[move]
            if upper != ILLEGAL:
                moves[at], moves[at + 1], moves[at + 2] = move, lower, upper
                at += MOVE_FIELDS
                uppers[index] = max(uppers[index], upper)
                proved[index] &= upper <= lower
        moves_at[index + 1] = at


def statuses(lower: Values, upper: Values, outcome_will_do: bool = False) -> NDArray[np.int8]:
    """Return the status that each pair of bounds gives, as an index into STATUSES."""
    found = np.where(lower != upper, np.int8(BOUNDED), (upper == NO_LINE).astype(np.int8))
    if outcome_will_do:
        found[(lower != upper) & (outcomes(lower) == outcomes(upper))] = OUTCOME
    return found


def line_counts(facts: Facts) -> tuple[NDArray[np.int64], Flags, Flags]:
    """Return each question's number of best lines, whether it has a count, and whether that is complete."""
    has_count = facts.counted | (facts.lines > 0)
    return np.minimum(facts.lines, MAX_LINES), has_count, facts.counted & (facts.lines <= MAX_LINES)
