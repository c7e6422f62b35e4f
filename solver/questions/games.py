"""Find the games among consecutive questions, so that each can be searched from its end.

A position then finds the value of the move played in the search's table, and much of the rest of its proof.
Which questions count as one game changes only the time that they take.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .columns import Keys

_MOST_MOVES_APART = 4
NO_TURN = 0  # in place of a question's turn: it belongs with no other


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


def _turns(keys: Keys, hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The games come in a random order, by a hash in the high bits. The lowest byte has the empty squares."""
    games = game_numbers(keys)
    of_games = np.bitwise_xor.reduceat(hashes, np.flatnonzero(np.diff(games, prepend=-1)))
    return np.asarray((of_games[games] >> 8 << 8) | empties(keys), np.uint64)


class Grouping(NamedTuple):
    """Which consecutive questions are searched together, and in what order."""

    # This returns the indices of the questions, in the order in which one process searches them.
    order: Callable[[Keys], NDArray[np.int64]]
    # Given also their hashes, this returns numbers that sort the questions of a whole job.
    turns: Callable[[Keys, NDArray[np.uint64]], NDArray[np.uint64]]


BY_GAME = Grouping(backwards, _turns)
ONE_BY_ONE = Grouping(
    lambda keys: np.arange(len(keys.black)), lambda _, hashes: np.full_like(hashes, NO_TURN)
)
