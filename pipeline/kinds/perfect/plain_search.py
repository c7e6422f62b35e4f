"""Alpha-beta search with nothing clever in it. It shares no code with the solver."""

from ...plain_rules import DISC, OTHER, RAYS

_RAYS = [[[1 << square for square in ray] for ray in rays] for rays in RAYS]
_SORTED_FROM = 6  # empty squares


def final_score(mine: int, theirs: int) -> int:
    """The empty squares of a finished game go to the winner, and are shared in a draw."""
    if mine == theirs:
        return 32
    return 64 - theirs if mine > theirs else mine


def reaches(board: str, side: str, discs: int) -> bool:
    """Say whether the side to move ends with at least so many discs, whatever the other does."""
    mine, theirs = (
        sum(1 << at for at in range(64) if board[at] == DISC[each]) for each in (side, OTHER[side])
    )
    return _reaches(mine, theirs, [at for at in range(64) if board[at] == "-"], discs)


def _moves(mine: int, theirs: int, empty: list[int]) -> list[tuple[int, int]]:
    """List each legal square, with the discs that it flips."""
    found = []
    for square in empty:
        flipped = 0
        for ray in _RAYS[square]:
            run = 0
            for cell in ray:
                if not cell & theirs:
                    if cell & mine:
                        flipped |= run
                    break
                run |= cell
        if flipped:
            found.append((square, flipped))
    return found


def _reaches(mine: int, theirs: int, empty: list[int], discs: int) -> bool:
    if not 0 < discs <= 64:
        return discs <= 0
    after = [
        (theirs ^ flipped, mine | flipped | (1 << square), [each for each in empty if each != square])
        for square, flipped in _moves(mine, theirs, empty)
    ]
    if not after and _moves(theirs, mine, empty):  # The side must pass.
        after = [(theirs, mine, empty)]
    if not after:
        return final_score(mine.bit_count(), theirs.bit_count()) >= discs
    if len(empty) >= _SORTED_FROM:  # The order only saves time.
        after.sort(key=lambda position: len(_moves(*position)))
    # The side gets so many discs if, after some move, the other cannot get more than the rest.
    return any(not _reaches(*position, 65 - discs) for position in after)
