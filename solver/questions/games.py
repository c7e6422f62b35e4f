"""Find the games among consecutive questions, so that each can be searched from its end.

A position then finds the value of the move played in the search's table, and much of the rest of its proof.
Which questions count as one game changes only the time that they take.
"""

import numpy as np
from numpy.typing import NDArray

from .columns import Keys

_MOST_MOVES_APART = 4


def game_numbers(keys: Keys) -> NDArray[np.int64]:
    """Number the games. Two neighbours are of one game if a few more squares are filled in either."""
    filled = keys.black | keys.white
    one, other = filled[:-1], filled[1:]
    is_nested = ((one & other) == one) | ((one & other) == other)
    starts_a_game = np.ones(len(filled), bool)
    starts_a_game[1:] = ~is_nested | (np.bitwise_count(one ^ other) > _MOST_MOVES_APART)
    return np.asarray(np.cumsum(starts_a_game) - 1)


def empties(keys: Keys) -> NDArray[np.uint8]:
    return np.asarray(np.bitwise_count(~(keys.black | keys.white)))


def backwards(keys: Keys) -> NDArray[np.int64]:
    """Return the questions' indices with the games in their order, and each game from its last position."""
    return np.lexsort((empties(keys), game_numbers(keys)))
