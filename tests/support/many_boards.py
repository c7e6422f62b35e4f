"""Make seeded boards by the thousand, with the solver's own rules."""

import numpy as np

from discmax.solver.rules.notation import format_boards
from discmax.solver.rules.random_boards import random_boards


def game_boards(count: int, seed: int = 1, discs: range = range(8, 64)) -> list[bytes]:
    """Return distinct boards from all stages of random games, with Black to move."""
    boards = format_boards(*random_boards(seed, np.resize(discs, 2 * count))).tolist()
    return list(dict.fromkeys(boards))[:count]


def seeded_boards(seed: int, count: int, empties: range) -> list[bytes]:
    """A third are from games, a third are scattered, and a third have one colour scarce, for passes."""
    discs = 64 - np.resize(empties, count // 3 + 1)
    played = random_boards(seed, np.maximum(discs, 4))
    scattered = random_boards(seed, discs, arbitrary=True)
    black, white = random_boards(seed + 1000, discs, arbitrary=True)
    scarce = black & random_boards(seed + 2000, np.full(len(discs), 64), arbitrary=True)[0] & scattered[0]
    plenty = (black | white) ^ scarce
    swap = np.arange(len(discs)) // len(empties) % 2 == 0
    lopsided = np.where(swap, scarce, plenty), np.where(swap, plenty, scarce)
    return [board for discs in (played, scattered, lopsided) for board in format_boards(*discs).tolist()]
