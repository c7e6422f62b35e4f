"""Make seeded boards for tests, with the oracle's rules."""

import random

from tests.support import oracle

START = "---------------------------OX------XO---------------------------"
MUST_PASS = "-------------------X-------XX--O---XXXOO-----X-O-----X----------"  # with Black to move
# With Black to move, N=9 takes seconds to prove.
HARD = "--OX------OO-O---XOXXXXOXXOXOXOOXXOOXOOOXXOXXX--XOXXXXX-OOX-X---"
HARD_ANSWER = 57  # as `verify --deep` confirms
# With Black to move, N=12 takes over 20 s.
VERY_HARD = "OOO-----OOX--X--OXXOXO--OOXXOO--OOXXOOO-OOOOXXO--OO-XOOO--OX----"
# With White to move, N=8 has over a million best lines, which reach 55 and are soon counted.
MANY_LINES = "-O-XO--OOOOOOOOOXO-OXO---O----OOO-XOXO-XOO-X-OO-O--OOOOO----O-OO"
RULE_SETS = [(passes, waiting) for passes in (False, True) for waiting in (False, True)]


def played(rng, moves):
    board, side = START, "black"
    for _ in range(moves):
        board, side = rng.choice(list(oracle.successors(board, side, True).values())), oracle.OTHER[side]
    return board, side


def scattered(rng, empties):
    """Scatter discs at random. One colour is often scarce, which makes for passes and wipe-outs."""
    black_share = rng.choice([0.05, 0.3, 0.5, 0.7, 0.95])
    cells = ["X" if rng.random() < black_share else "O" for _ in range(64)]
    for square in rng.sample(range(64), empties):
        cells[square] = "-"
    return "".join(cells), rng.choice(["black", "white"])


def mixed(seed, count, empties):
    """Return positions, half from play and half scattered, with numbers of empty squares from `empties`."""
    rng = random.Random(seed)
    return [
        scattered(rng, rng.choice(empties)) if index % 2 else played(rng, max(60 - rng.choice(empties), 0))
        for index in range(count)
    ]


def counted_player(to_move, waiting):
    return oracle.OTHER[to_move] if waiting else to_move


def as_obf(positions):
    return "".join(f"{board} {oracle.DISC[side]};\n" for board, side in positions)


def as_puzzle(board, n):
    digits = board.translate(str.maketrans("-XO", "012"))
    return f"{n}\n" + "".join(" ".join(digits[start : start + 8]) + "\n" for start in range(0, 64, 8))


def symmetric(board):
    rows = [board[start : start + 8] for start in range(0, 64, 8)]
    for _ in range(4):
        rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
        yield "".join(rows)
        yield "".join(reversed(rows))
