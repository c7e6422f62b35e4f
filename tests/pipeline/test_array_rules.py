import random

import numpy as np
import pandas as pd

from discmax.pipeline import array_rules, plain_rules
from tests.support import boards


def test_legal_moves_and_lines_agree_with_the_plain_rules():
    rng, rows, expected = random.Random(1), [], []
    for board, side in [*boards.mixed(1, 300, range(60)), (boards.MUST_PASS, "black")]:
        passes, line, now, mover = rng.random() < 0.5, [], board, side
        while len(line) < 6 and (legal := plain_rules.legal_moves(now, mover, passes)):
            line.append(rng.choice(legal))
            now, mover = plain_rules.play(now, mover, line[-1], passes), plain_rules.OTHER[mover]
        if rng.random() < 0.4:
            line.append(rng.choice(["pass", "zz", *rng.sample(sorted(plain_rules.SQUARES), 3)]))
        try:
            final = plain_rules.boards_along(board, side, line, passes)[-1]
            expected.append((final.count("X"), final.count("O")))
        except ValueError:
            expected.append(None)
        rows.append((board, side, "black", "passes" if passes else "strict", " ".join(line)))
    rows = pd.DataFrame(rows, columns=["board", "to_move", "player", "rules", "best_line"])
    lines = array_rules.replay_lines(rows)
    counts = zip(*map(np.bitwise_count, (lines.players_discs, lines.others_discs)), strict=True)
    assert [
        each if is_legal else None for each, is_legal in zip(counts, lines.are_legal, strict=True)
    ] == expected
    assert 50 < expected.count(None) < 200
    legal = array_rules.legal_squares(*array_rules.discs_by_turn(rows))
    assert legal.tolist() == [
        sum(1 << plain_rules.SQUARES[move] for move in plain_rules.legal_moves(board, side, False))
        for board, side in zip(rows.board, rows.to_move, strict=True)
    ]
