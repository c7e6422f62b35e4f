"""What is left of a paused test: the line in hand, and at each ply the moves that are not refuted yet.

Any part of such a tree can go to another process, or into a checkpoint, and no work is lost.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..rules.bitboard import PASS
from .state import NO_SCORE


@dataclass(eq=False)
class Node:
    mover: int
    other: int
    alpha: int
    move: int = PASS  # the move that leads here
    best: int = NO_SCORE  # the best score among the moves whose tests are done
    best_move: int = PASS
    refuted: int = 0  # how many moves have failed to score above alpha
    is_done: bool = False  # then `best` is the result of its test
    children: list["Node"] = field(default_factory=list)  # empty until its test has been begun

    @property
    def empties(self) -> int:
        return 64 - (self.mover | self.other).bit_count()

    def take_in(self, child: "Node") -> None:
        """Take in the result of a child whose test is done, and finish this node if that decides it."""
        self.children.remove(child)
        if -child.best <= self.alpha:
            self.refuted += 1
        if -child.best > self.best:
            self.best, self.best_move = -child.best, child.move
        if self.best > self.alpha or not self.children:
            self.is_done, self.children = True, []

    def as_lists(self) -> list[Any]:
        *fields, children = vars(self).values()
        return [*fields, [child.as_lists() for child in children]]

    @classmethod
    def from_lists(cls, lists: list[Any]) -> "Node":
        node = cls(*lists)
        node.children = [cls.from_lists(child) for child in lists[-1]]
        return node


Path = tuple[Node, ...]  # from a root down


def first_leaf(root: Node) -> Path:
    path = [root]
    while path[-1].children:
        path.append(path[-1].children[0])
    return tuple(path)


def pass_up(path: Path) -> Iterator[Node]:
    """Hand the result of the path's last node up as far as it decides, and yield each node it finishes."""
    for parent, child in zip(path[-2::-1], path[::-1], strict=False):
        if not child.is_done or parent.is_done:
            return
        parent.take_in(child)
        if parent.is_done:
            yield parent


def _needs_every_move(path: Path) -> bool:
    """Guess whether no move of the last node is good enough. In a proof, that is so at every other ply."""
    needs = parent_needs = False
    for depth, node in enumerate(path):
        if needs:
            needs, parent_needs = node.refuted > 1, True
        else:
            needs, parent_needs = node.refuted > 0 or (parent_needs and not path[depth - 1].refuted), False
    return needs


def worth_sharing(path: Path) -> list[Path]:
    """Return paths to the last node's children that can be searched side by side with little waste."""
    children = path[-1].children
    return [(*path, child) for child in (children if _needs_every_move(path) else children[:1])]
