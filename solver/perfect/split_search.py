"""One hard question, whose tests are trees that any number of workers share."""

import json
import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..jit import SOURCE_DIGEST
from ..questions.records import QUESTION, Goal, Questions, merge
from ..questions.search import SplitSearch, WorkUnit
from .proof_tree import Node, Path, pass_up, worth_sharing
from .root import LINE, NOTES, TEST, conclude_test, list_tests
from .state import MOST_NEWS

_HEADING = SOURCE_DIGEST.encode()
# A subtree is cut up from this many empty squares on. That makes for less search in vain, but more tasks.
_CUT_FROM, _CUT_FOR_IDLE_WORKERS_FROM, _NEVER = 25, 18, 65
_MOST_PLIES_CUT = 3  # unless workers are idle
# A unit for which other workers are waiting gets a shorter slice. Any other that is shared out gets a longer
# one, since a task takes Ray 9 ms, and no worker needs another's result soon.
_SHORTER, _LONGER = 4, 2

Entries = NDArray[np.uint64]  # rows of the transposition table
NO_NEWS = np.zeros((0, 3), np.uint64)


class PerfectTask(NamedTuple):
    """One test for a worker to go on with, for about `seconds`."""

    node: Node
    seconds: float
    news: Entries  # what the latest tasks have found, on any worker


class Result(NamedTuple):
    node: Node
    nodes: int
    seconds: float
    news: Entries


class PerfectSplit(SplitSearch):
    def __init__(self, question: Questions, notes: NDArray[np.void], goal: Goal, trees: list[Node]) -> None:
        """Take over a question, and go on with `trees`, the tests that were begun before."""
        super().__init__(question, goal)
        self._notes, self._trees = notes.copy(), trees
        self._paths: dict[WorkUnit, Path] = {}
        self._news = NO_NEWS
        self._update_tests()

    def _update_tests(self) -> None:
        tests = np.zeros(LINE, TEST)
        self._tests = tests[
            : list_tests(self.question, self._notes, self._goal.each_move, self._goal.outcome, tests)
        ]
        begun = {(tree.mover, tree.other, tree.alpha): tree for tree in self._trees}
        self._trees = [begun.get(test[1:]) or Node(*test[1:]) for test in self._tests.tolist()]

    def _free(self, cut_from: int) -> Iterator[Path]:
        """Yield the subtrees that are worth searching and have no worker, in the order of a single search.

        The sooner a subtree comes in that order, the less likely it is that a cutoff makes it needless.
        One that has been begun is cut up if it has at least `cut_from` empty squares.
        """
        taken = {path[-1] for path in self._paths.values()}
        above = {node for path in self._paths.values() for node in path}

        def within(path: Path) -> Iterator[Path]:
            if (node := path[-1]) in taken:
                return
            if node in above or (node.children and node.empties >= cut_from):
                for child in worth_sharing(path):
                    yield from within(child)
            else:
                yield path

        return (path for tree in self._trees for path in within((tree,)))

    def _free_seconds(self) -> float:
        """Return the time left to hand out. The line has no limit, since a score is shown only with it."""
        return math.inf if LINE in self._tests["move"] else super()._free_seconds()

    def _has_work_to_spare(self) -> bool:
        return any(self._free(_NEVER))

    def _next_subtree(self, uncut: list[Path], workers: int, root_empties: int) -> tuple[Path, bool]:
        """Return the next subtree, cut only as finely as `workers` need, and whether others wait for it."""
        is_alone = workers == 1 and not self._units_out
        # With a value for each move, no test is in vain, so workers start on one each.
        has_a_test_each = self._goal.each_move and sum(len(path) == 1 for path in uncut) >= workers
        if is_alone or has_a_test_each:
            return uncut[0], False
        free = list(islice(self._free(max(_CUT_FROM, root_empties - _MOST_PLIES_CUT)), workers + 1))
        if len(free) < workers:
            free = list(islice(self._free(_CUT_FOR_IDLE_WORKERS_FROM), 2))
        return free[0], len(free) == 1

    def hand_out(self, seconds: float, workers: int = 1) -> WorkUnit:
        uncut = sorted(self._free(_NEVER), key=len)
        root_empties = uncut[0][0].empties + 1
        path, is_awaited = self._next_subtree(uncut, workers, root_empties)
        if is_awaited:
            seconds /= _SHORTER
        elif workers > 1 or self._units_out:
            seconds *= _LONGER
        seconds = min(seconds, self._free_seconds())
        unit = WorkUnit(PerfectTask(path[-1], seconds, self._news), seconds)
        self._units_out.append(unit)
        self._paths[unit] = path
        return unit

    def take_back(self, unit: WorkUnit) -> None:
        self._units_out.remove(unit)
        del self._paths[unit]

    def absorb(self, unit: WorkUnit, result: Result) -> None:
        path = self._paths[unit]
        self.take_back(unit)
        self.question["nodes"] += result.nodes
        self.question["seconds"] += result.seconds
        self.question["time_left"] -= result.seconds
        self._news = np.concatenate([self._news, result.news])[-MOST_NEWS:]
        vars(path[-1]).update(vars(result.node))
        list(pass_up(path))
        if (tree := path[0]).is_done and tree in self._trees:
            test = self._tests[self._trees.index(tree) :][:1]
            conclude_test(self.question, self._notes, test, tree.best, tree.best_move)
            self._trees.remove(tree)
            self._update_tests()

    @property
    def checkpoint(self) -> bytes:
        if self.is_solved:
            return b""
        trees = json.dumps([tree.as_lists() for tree in self._trees if tree.children]).encode()
        return _HEADING + self.question.tobytes() + self._notes.tobytes() + trees


def restored(question: Questions, checkpoint: bytes, goal: Goal) -> PerfectSplit | None:
    """Return the search that the checkpoint holds, or None if another version of the search wrote it.

    What a checkpoint holds is true for any goal.
    """
    if not checkpoint.startswith(_HEADING):
        return None
    question, notes_at = question.copy(), len(_HEADING) + QUESTION.itemsize
    merge(question, np.frombuffer(checkpoint, QUESTION, 1, len(_HEADING)))
    trees = [Node.from_lists(tree) for tree in json.loads(checkpoint[notes_at + NOTES.itemsize :])]
    return PerfectSplit(question, np.frombuffer(checkpoint, NOTES, 1, notes_at), goal, trees)
