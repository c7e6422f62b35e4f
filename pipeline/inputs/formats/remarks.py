"""Give boards the side to move from lines such as "Black to move", which may stand above or below them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipeline.inputs.formats.records import Fault, Position, Positions, Record, Unreadable
from solver.notation import Side


class Remark(NamedTuple):
    line: int
    side: Side


def with_sides(items: Iterable[Position | Positions | Fault | Remark]) -> Iterator[Record]:
    """No remark stands next to `Positions`, and the boards at its two ends are like those within."""
    boards: list[Position | Positions | Fault] = []
    gaps: list[list[Remark]] = [[]]  # the remarks before each board, and after the last
    for item in items:
        if isinstance(item, Remark):
            gaps[-1].append(item)
        elif boards or gaps[0] or (isinstance(item, Position) and item.to_move is None):
            boards.append(item)
            gaps.append([])
        else:
            yield item  # the common case: it has its own side, so it need not wait
    lacking = [at for at, board in enumerate(boards) if isinstance(board, Position) and board.to_move is None]
    if not lacking or not any(gaps):
        yield from boards
        return
    # Only the ends of the file show which way its remarks point.
    ends = [at for at, board in enumerate(boards) if isinstance(board, Fault) or board.to_move is None]
    above, below = bool(gaps[ends[0]]), bool(gaps[ends[-1] + 1])
    if above == below and len(boards) > 1:
        raise Unreadable(
            "cannot tell if this side to move is for the board above or below; give one for every board",
            next(gap for gap in gaps if gap)[0].line,
        )
    for at, board in enumerate(boards):
        sides = {remark.side for remark in gaps[at] * above + gaps[at + 1] * below}
        if not isinstance(board, Position) or board.to_move:
            yield board
        elif len(sides) > 1:
            yield Fault(board.line, "both sides are said to be to move")
        else:
            yield board._replace(to_move=next(iter(sides), None))
