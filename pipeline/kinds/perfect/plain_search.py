"""A plain null-window search, by which `verify` checks perfect play. It shares no code with the solver."""

from ...plain_rules import DISC, OTHER, RAYS

# For each square and direction, these are the bits of the squares that lie that way, nearest first.
_RAYS = [[[1 << square for square in ray] for ray in rays] for rays in RAYS]
_FEWEST_EMPTIES_TO_SORT = 6


def final_score(mine: int, theirs: int) -> int:
    """Return my score from both counts of discs. Empty squares go to the winner, or are shared in a draw."""
    if mine == theirs:
        return 32
    return 64 - theirs if mine > theirs else mine


def reaches(board: str, side: str, discs: int) -> bool:
    """Say whether the side to move ends with a score of at least `discs`, whatever the other does."""
    mine, theirs = _bitboard(board, side), _bitboard(board, OTHER[side])
    return _reaches(mine, theirs, [at for at in range(64) if board[at] == "-"], discs)


def _bitboard(board: str, side: str) -> int:
    return sum(1 << at for at in range(64) if board[at] == DISC[side])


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
    if discs <= 0:
        return True
    if discs > 64:
        return False
    # The other side moves next, so its discs come first in each of these positions.
    after = [
        (theirs ^ flipped, mine | flipped | (1 << square), [each for each in empty if each != square])
        for square, flipped in _moves(mine, theirs, empty)
    ]
    if not after and _moves(theirs, mine, empty):  # The side must pass.
        after = [(theirs, mine, empty)]
    if not after:
        return final_score(mine.bit_count(), theirs.bit_count()) >= discs
    if len(empty) >= _FEWEST_EMPTIES_TO_SORT:
        # Moves that leave few replies go first. The order saves time, and cannot change the answer.
        after.sort(key=lambda position: len(_moves(*position)))
    # The scores add up to 64, so the side reaches `discs` exactly when the other falls short of 65 - discs.
    return any(not _reaches(*position, 65 - discs) for position in after)
