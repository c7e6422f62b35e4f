"""How much a board looks like one from a real game, which shows what digit a program used for empty."""

import math

EVERY_SQUARE = 2**64 - 1

_CENTRE = 0x0000001818000000
_NOT_COLUMN_A, _NOT_COLUMN_H = 0xFEFEFEFEFEFEFEFE, 0x7F7F7F7F7F7F7F7F
# Each of these is a step along a line, and the squares that such a step up and down the board may reach.
_LINES = (
    (1, _NOT_COLUMN_A, _NOT_COLUMN_H),
    (9, _NOT_COLUMN_A, _NOT_COLUMN_H),
    (7, _NOT_COLUMN_H, _NOT_COLUMN_A),
    (8, EVERY_SQUARE, EVERY_SQUARE),
)
# A square is as likely full as empty when the board has so many discs. The keys are a square's distances from
# the two nearest edges. The values are about those of tournament games.
_FILLED_AT = {
    (0, 0): 57,
    (0, 1): 51,
    (0, 2): 38,
    (0, 3): 36,
    (1, 1): 53,
    (1, 2): 30,
    (1, 3): 25,
    (2, 2): 15,
    (2, 3): 10,
}
_SPREAD = 7  # discs, by which the odds that a square is full grow by a factor of e
_COST_OF_A_COLOUR = 0.6  # Each disc's colour is nearly a coin's toss, whose cost would be 0.69.


def _distances(square: int) -> tuple[int, int]:
    row, column = (min(each, 7 - each) for each in divmod(square, 8))
    return min(row, column), max(row, column)


_SQUARES = {key: sum(1 << square for square in range(64) if _distances(square) == key) for key in _FILLED_AT}


def neighbours(squares: int) -> int:
    """Return these squares and all that touch them."""
    found = squares
    for step, going_up, going_down in _LINES:
        found |= (squares << step & going_up) | (squares >> step & going_down)
    return found


def could_have_grown(discs: int) -> bool:
    """Say whether play could have filled these squares. A move always extends a line of two discs."""
    if discs & _CENTRE != _CENTRE:
        return False
    reached, before = _CENTRE, 0
    while reached != before:
        before = reached
        for step, going_up, going_down in _LINES:
            reached |= ((reached << step & going_up & reached) << step) & going_up & discs
            reached |= ((reached >> step & going_down & reached) >> step) & going_down & discs
    return reached == discs


def log_likelihood(discs: int) -> float:
    """Return the logarithm of the chance that a game with so many discs has them on these squares."""
    count = discs.bit_count()
    total = -_COST_OF_A_COLOUR * count
    for key, squares in _SQUARES.items():
        chance, full = 1 / (1 + math.exp((_FILLED_AT[key] - count) / _SPREAD)), (discs & squares).bit_count()
        total += full * math.log(chance) + (squares.bit_count() - full) * math.log(1 - chance)
    return total
