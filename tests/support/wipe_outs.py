"""Make boards that are near a wipe-out, and find wipe-outs with the oracle's rules."""

import random

from tests.support import boards, oracle


def wipes_out(board, side, passes, player, line):
    for move in line:
        board, side = oracle.successors(board, side, passes)[move], oracle.OTHER[side]
    return oracle.DISC[oracle.OTHER[player]] not in board


def nearly_won(seed, count, empties, player):
    """The other side has only some inner discs, or wipe-outs would be too rare to test."""
    rng = random.Random(seed)
    for board, side in boards.mixed(seed, count, empties):
        inner = [at for at in range(8, 56) if at % 8 not in (0, 7) and board[at] != "-"]
        exposed = [at for at in inner if "-" in {board[at + step] for step in (-9, -8, -7, -1, 1, 7, 8, 9)}]
        theirs = rng.choices(exposed or inner, k=rng.randrange(1, 10))
        cells = [oracle.DISC[oracle.OTHER[player] if at in theirs else player] for at in range(64)]
        yield "".join(new if old != "-" else old for old, new in zip(board, cells, strict=True)), side


def by_brute_force(board, side, passes, player, most):
    """Yield every N up to `most` that has a wipe-out."""
    positions = {board}
    for ply in range(oracle.plies_of(side, player, most)):
        positions = {after for each in positions for after in oracle.successors(each, side, passes).values()}
        if side == player and any(oracle.DISC[oracle.OTHER[player]] not in each for each in positions):
            yield ply // 2 + 1
        side = oracle.OTHER[side]
