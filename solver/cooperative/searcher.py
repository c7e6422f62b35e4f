"""Search a batch of questions for a slice of time, and hand back what is left."""

import threading
import time
from dataclasses import replace
from typing import Any

import numpy as np

from ..jit import entry, expect_a_call, is_cached
from ..questions.columns import facts_of, keys_of, questions_of
from ..questions.records import Goal, Questions, pose, solved
from ..questions.search import Paused
from . import checkpoint
from .edges import tabulate_edges
from .kernel import advance
from .listing import star_counts
from .shallow import answer_shallow
from .sliced_game import SLICED_GAME
from .split_search import CooperativeSplit, CooperativeTask
from .state import ALL_SWITCHES, BEAM_SEARCH, NO_WAVE, PROOF_SEARCH, SEARCH_STATE, SHALLOW
from .subtrees import SUBTREE, Subtrees, first_subtrees, settle, unwind

NODES_PER_CALL = 200_000  # 5 to 20 ms, after which Python can see the clock and signals
# After this many nodes, the proof goes on in rounds that ask only whether the upper bound can be reached.
# Rounds repeat some work, which would slow a small search down.
NODES_BEFORE_DESCENDING = 2_000_000


class CooperativeSearcher:
    """The memory and the table of visited positions for one thread's searches."""

    def __init__(
        self,
        switches: int = ALL_SWITCHES,
        nodes_per_call: int = NODES_PER_CALL,
        descend_after: int = NODES_BEFORE_DESCENDING,
    ) -> None:
        self._states = np.zeros(2, SEARCH_STATE)  # Only the parts that are used take up memory.
        self._states["switches"], self._states["descend_after"] = switches, descend_after
        self._states["star_counts"] = star_counts()
        self._has_shallow_search = bool(switches & SHALLOW)
        self._nodes_per_call, self._has_kernel = nodes_per_call, False
        # Compiled code is loaded ahead of its use, so that compiling is never charged to a question.
        expect_a_call(answer_shallow)
        questions_of(keys_of(nothing := _no_questions()), facts_of(nothing))
        answer_shallow(self._states, nothing, 0, False, 0)
        _charge(nothing, nothing["nodes"].copy(), 0.0)

    def load_kernel(self) -> None:
        """Load the compiled search and fill the edge tables, which all but shallow questions need."""
        if self._has_kernel:
            return
        expect_a_call(advance)
        SLICED_GAME.load()
        tabulate_edges(self._states)
        for table in ("plan_loss", "least_loss", "edge_effort"):
            self._states[BEAM_SEARCH][table] = self._states[PROOF_SEARCH][table]
        self._states[BEAM_SEARCH]["is_hasty"] = True
        self._rewind(0)
        nothing = _no_questions()
        advance(self._states, nothing, first_subtrees(self._states, nothing, Goal()), False, 0)
        unwind(self._states, np.zeros(0, SUBTREE))
        self._has_kernel = True

    def _rewind(self, last_question: int) -> None:
        work = self._states[PROOF_SEARCH]
        work["subtree"], work["top"], work["plies"], work["wave"] = 0, 0, 1, NO_WAVE
        self._states[BEAM_SEARCH]["beam_plies"] = 0
        work["last_question"] = last_question

    def first_moves(self, questions: Questions) -> Subtrees:
        """Return the positions after the first moves that could still beat each question's best."""
        self.load_kernel()
        return first_subtrees(self._states, questions, Goal())

    def start(self, questions: Questions, goal: Goal, seconds: float) -> Paused:
        result = self.run(CooperativeTask(questions, goal, seconds))
        if result.subtrees is None:
            return Paused(result.questions)
        at = int(result.subtrees["question"][0])
        return Paused(
            result.questions, CooperativeSplit(result.questions[at : at + 1], result.subtrees, goal), at
        )

    def resume(self, question: Questions, saved: bytes, goal: Goal) -> CooperativeSplit:
        question = question.copy()
        return CooperativeSplit(question, checkpoint.restored(question, saved, goal), goal)

    def run(self, task: CooperativeTask) -> CooperativeTask:
        questions, goal = task.questions.copy(), task.goal
        deadline = time.thread_time() + task.seconds
        if task.subtrees is None and self._has_shallow_search:
            is_through = self._answer_shallow(questions, goal, deadline)
            if not is_through or solved(questions, goal).all():
                return CooperativeTask(questions, goal, task.seconds)
        self.load_kernel()
        if task.subtrees is not None:
            return replace(
                task,
                questions=questions,
                subtrees=self._search(questions, task.subtrees.copy(), task, deadline),
            )
        while (begun := ~solved(questions, goal) & (questions["time_left"] > 0)).any():
            left = self._search(questions, first_subtrees(self._states, questions, goal), task, deadline)
            settle(questions, goal, begun, left)
            if len(left):
                # Only the question in hand can have been split below its first moves.
                in_hand = left[left["question"] <= self._states[PROOF_SEARCH]["last_question"]]
                return replace(task, questions=questions, subtrees=in_hand if len(in_hand) else None)
        return replace(task, questions=questions)

    def _answer_shallow(self, questions: Questions, goal: Goal, deadline: float) -> bool:
        """Answer the shallow questions, and say whether all were reached before the deadline."""
        at = 0
        while True:
            nodes_before, started = questions["nodes"].copy(), time.thread_time()
            at = answer_shallow(self._states, questions, at, goal.each_move, self._nodes_per_call)
            _charge(questions, nodes_before, (now := time.thread_time()) - started)
            if at == len(questions) or now >= deadline:
                return at == len(questions)

    def _search(
        self, questions: Questions, subtrees: Subtrees, task: CooperativeTask, deadline: float
    ) -> Subtrees:
        work = self._states[PROOF_SEARCH]
        self._rewind(len(questions))
        seconds_before = questions["seconds"].copy()
        while work["subtree"] < len(subtrees):
            self._advance(questions, subtrees, task.goal)
            if work["subtree"] == len(subtrees):
                break
            index = subtrees["question"][work["subtree"]]
            if index > work["last_question"]:
                break
            out_of_time = questions["time_left"][index] <= 0
            if out_of_time or time.thread_time() >= deadline:
                # Splitting a cheap question would make tiny tasks, so it gets a slice of its own first.
                work["last_question"] = index
                had_a_slice = questions["seconds"][index] - seconds_before[index] >= task.seconds
                if out_of_time or (had_a_slice and not self._states[BEAM_SEARCH]["beam_plies"]):
                    break
        return unwind(self._states, subtrees)

    def _advance(self, questions: Questions, subtrees: Subtrees, goal: Goal) -> None:
        nodes_before, started = questions["nodes"].copy(), time.thread_time()
        advance(self._states, questions, subtrees, goal.each_move, self._nodes_per_call)
        _charge(questions, nodes_before, time.thread_time() - started)


def _no_questions() -> Questions:
    boards = np.zeros(0, np.uint64)
    return pose(boards, boards, 0, 0, 1, False)


@entry
def _charge(questions: Any, nodes_before: Any, seconds: float) -> None:
    """Share the CPU time of one compiled call among the questions, in proportion to their nodes."""
    nodes = 0
    for index, question in enumerate(questions):
        nodes += question.nodes - nodes_before[index]
    for index, question in enumerate(questions):
        share = seconds * (question.nodes - nodes_before[index]) / max(nodes, 1)
        question.seconds += share
        question.time_left -= share


_thread = threading.local()


def own_searcher() -> CooperativeSearcher:
    """Return the calling thread's searcher, which the first call creates."""
    if not hasattr(_thread, "searcher"):
        _thread.searcher = CooperativeSearcher()
    searcher: CooperativeSearcher = _thread.searcher
    return searcher


def prepare(is_shallow: bool, for_others: bool = False) -> None:
    """Load the search. With `for_others`, only see that it is compiled, so that workers need not do that."""
    if for_others and is_cached(answer_shallow if is_shallow else advance):
        return
    searcher = own_searcher()
    if not is_shallow:
        searcher.load_kernel()
