"""Search for perfect play for a slice of time, and hand back what is left."""

import copy
import threading
import time

import numpy as np
from numpy.typing import NDArray

from ..intrinsics import Bits
from ..jit import expect_a_call, is_cached
from ..questions.columns import facts_of, keys_of, questions_of
from ..questions.records import Goal, Questions, pose, solved
from ..questions.search import Paused
from . import root
from .evaluation import fitted_weights
from .move_lists import SQUARE_MASK
from .patterns import digits
from .proof_tree import Node, first_leaf, pass_up
from .split_search import NO_NEWS, PerfectSplit, PerfectTask, Result, restored
from .state import ALL_SWITCHES, PAUSED, PERFECT_STATE

NODES_PER_CALL = 8_000_000  # 0.2 s or so, after which Python can see the clock and signals
_NODES_PER_SECOND = 40_000_000  # to turn a time limit into nodes
_PAUSE_FROM = 12  # empty squares; a smaller position takes under a millisecond


def new_state(switches: int = ALL_SWITCHES, weights: NDArray[np.int8] | None = None) -> NDArray[np.void]:
    state = np.zeros(1, PERFECT_STATE)  # Only the parts that are used take up memory.
    state["switches"], state["digits"] = switches, digits()
    state["weights"] = fitted_weights() if weights is None else weights
    return state


class PerfectSearcher:
    """The memory and the table of tested positions for one thread's searches."""

    def __init__(
        self,
        switches: int = ALL_SWITCHES,
        nodes_per_call: int = NODES_PER_CALL,
        pause_from: int = _PAUSE_FROM,
    ) -> None:
        self._state, self._nodes_per_call = new_state(switches), nodes_per_call
        self._state["pause_from"] = pause_from
        self._notes, self._test = np.zeros(1, root.NOTES), np.zeros(1, root.TEST)
        self._load_compiled_code()

    def _load_compiled_code(self) -> None:
        """Call every entry once, so that compiling is never charged to a question."""
        expect_a_call(root.solve_easy)
        nothing = np.zeros(1, np.uint64)
        question = pose(nothing, nothing, 0, 0, 1, True)
        questions_of(keys_of(question), facts_of(question))
        self.resume(question, b"", Goal())
        root.conclude_test(question.copy(), self._notes, self._test, 0, 0)
        root.remember_node(self._state, Bits(0), Bits(0), 0, 0, 0)
        self.run(PerfectTask(Node(0, 0, 0), 0, NO_NEWS))
        self.start(question, Goal(), 0)

    def _budget(self, seconds: NDArray[np.float64] | float) -> NDArray[np.int64]:
        return np.asarray(np.clip(seconds * _NODES_PER_SECOND, 1, self._nodes_per_call), np.int64)

    def start(self, questions: Questions, goal: Goal, seconds: float) -> Paused:
        questions, at, deadline = questions.copy(), 0, time.thread_time() + seconds
        is_wanted = ~solved(questions, goal) & (questions["time_left"] > 0)
        budgets = np.where(is_wanted, self._budget(questions["time_left"]), 0)
        while at < len(questions):
            left = questions[at:]
            nodes_before, started = left["nodes"].copy(), time.thread_time()
            done, is_hard = root.solve_easy(
                self._state,
                left,
                budgets[at:],
                self._notes,
                self._test,
                goal.each_move,
                goal.outcome,
                self._nodes_per_call,
            )
            nodes = left["nodes"] - nodes_before
            shares = (time.thread_time() - started) * nodes / max(nodes.sum(), 1)
            left["seconds"] += shares
            left["time_left"] -= shares
            at += done
            if is_hard:
                return Paused(questions, PerfectSplit(questions[at : at + 1], self._notes, goal, []), at)
            if time.thread_time() >= deadline:
                break
        return Paused(questions)

    def resume(self, question: Questions, saved: bytes, goal: Goal) -> PerfectSplit:
        if split := restored(question, saved, goal):
            return split
        if not solved(question := question.copy(), goal)[0]:
            root.begin(
                self._state,
                question,
                self._notes,
                goal.each_move,
                goal.outcome,
                int(self._budget(question["time_left"][0])),
            )
        return PerfectSplit(question, self._notes, goal, [])

    def run(self, task: PerfectTask) -> Result:
        started, tree, nodes, work = time.thread_time(), copy.deepcopy(task.node), 0, self._state[0]
        root.take_news(self._state, task.news.copy())
        while True:
            path = first_leaf(tree)
            leaf, budget = path[-1], int(self._budget(task.seconds - (time.thread_time() - started)))
            score = root.test_node(self._state, Bits(leaf.mover), Bits(leaf.other), leaf.alpha, budget)
            nodes += int(work["nodes"]) + 1
            if score == PAUSED:
                self._graft(leaf)
            else:
                leaf.best, leaf.best_move, leaf.is_done = score, int(work["best_move"][0]), True
                for node in pass_up(path):
                    root.remember_node(
                        self._state, Bits(node.mover), Bits(node.other), node.alpha, node.best, node.best_move
                    )
            if tree.is_done or time.thread_time() - started >= task.seconds:
                news = work["table"][np.unique(work["news"][: work["news_count"]])]
                return Result(tree, nodes, time.thread_time() - started, news)

    def _graft(self, node: Node) -> None:
        """Put below `node` all the moves that its paused test has left to try."""
        work = self._state[0]
        for ply in range(work["paused_at"]):
            node.best, node.refuted = int(work["best"][ply]), int(work["tried"][ply])
            entries = work["order"][ply, node.refuted : work["moves"][ply]].tolist()
            squares = [entry & SQUARE_MASK for entry in sorted(entries, reverse=True)]
            boards = zip(
                work["mover"][ply, squares].tolist(),
                work["other"][ply, squares].tolist(),
                squares,
                strict=True,
            )
            node.children = [Node(mover, other, -node.alpha - 1, square) for mover, other, square in boards]
            node = node.children[0]


_thread = threading.local()


def own_searcher() -> PerfectSearcher:
    """Return the calling thread's searcher. The first call in a new installation compiles the search."""
    if not hasattr(_thread, "searcher"):
        _thread.searcher = PerfectSearcher()
    searcher: PerfectSearcher = _thread.searcher
    return searcher


def prepare(for_others: bool = False) -> None:
    """Load the search. With `for_others`, only see that it is compiled, so that workers need not do that."""
    if not (for_others and is_cached(root.solve_easy)):
        own_searcher()
