"""Compare perfect play with the C program `minimax`, and with the scores in a file."""

import random
import re
from collections import Counter

import numpy as np
import pandas as pd

import discmax
from discmax.solver.perfect.soundness import consistent
from discmax.solver.perfect.state import ALL_SWITCHES, SWITCHES
from discmax.solver.questions.records import ILLEGAL, MAX_N, Goal, pose
from discmax.solver.questions.search import finish
from discmax.solver.rules.bitboard import PASS
from discmax.solver.rules.notation import parse_boards
from tests.support.baselines import baseline
from tests.support.scratch import fresh_folder, write_obf

CONFIGURATIONS = {
    "all": ALL_SWITCHES,
    "none": 0,
    **{f"without {name}": ALL_SWITCHES ^ switch for name, switch in SWITCHES.items()},
    **{f"only {name}": switch for name, switch in SWITCHES.items()},
}


def odd_boards(seed, count):
    """Few games end in a wipe-out, or in a draw with empty squares. These boards often do."""
    rng, boards = random.Random(seed), []
    for at in range(count):
        empties = rng.randrange(2, 11, 2)
        if at % 2:  # one side has a few discs left
            few, many = rng.sample("XO", 2)
            cells = list(("-" * empties + few * rng.randint(1, 3)).ljust(64, many))
            rng.shuffle(cells)
        else:  # each side has one half, with empty squares in the corners and between the halves
            cells = list("X" * 32 + "O" * 32)
            for square in rng.sample([0, 1, 7, 8, 24, 27, 28, 31], empties // 2):
                cells[square] = cells[63 - square] = "-"
        boards.append("".join(cells).encode())
    return boards


def questions_for(boards):
    return pose(*parse_boards([board.decode() for board in boards]), 0, 0, MAX_N, True)


def by_minimax(boards):
    """Return the value of each of Black's first moves, by board and square."""
    values = np.full((len(boards), PASS + 1), ILLEGAL)
    for own, (_, *moves) in zip(values, baseline("minimax", write_obf(boards)), strict=True):
        for square, discs in (move.split(":") for move in moves):
            own[int(square)] = int(discs)
    return values


def solved_by(searcher, boards, goal):
    return np.concatenate([finish(question, goal, searcher) for question in questions_for(boards)[:, None]])


def disagreements(boards, values, searcher):
    """The score and the outcome are each asked for, of the best move alone and of every move."""
    wrong = np.zeros(len(boards), bool)
    # Outcomes go first, or the table would already hold their scores.
    for goal in (Goal(outcome=True), Goal(outcome=True, each_move=True)):
        ours = solved_by(searcher, boards, goal)
        is_outside = (ours["lower"] > values) | (ours["upper"] < values)
        is_open = (np.sign(ours["lower"] - 32) != np.sign(ours["upper"] - 32)) & goal.each_move
        bounds = ours["best"], ours["upper"].max(axis=1)
        wrong |= (is_outside | is_open).any(axis=1) | ~consistent(ours)
        wrong |= np.any([np.sign(each - 32) != np.sign(values.max(axis=1) - 32) for each in bounds], axis=0)
    for goal in (Goal(), Goal(each_move=True)):
        ours = solved_by(searcher, boards, goal)
        is_outside = (ours["lower"] > values) | (ours["upper"] < values)
        is_open = (ours["lower"] != ours["upper"]) & goal.each_move
        wrong |= (is_outside | is_open).any(axis=1) | (ours["best"] != values.max(axis=1)) | ~consistent(ours)
    return [board for board, is_wrong in zip(boards, wrong, strict=True) if is_wrong]


def oddities(boards):
    """Count how often the best line has each of the things that a solver may get wrong."""
    rows = discmax.solve_many([board.decode() for board in boards], "black", perfect=True)
    words = rows.best_line.str.split()
    ends_early = words.map(lambda line: len(line) - line.count("pass")) < rows.empties
    kinds = {
        "forced passes": rows.best_line.str.contains("pass"),
        "early ends": ends_early,
        "wipe-outs": rows.max_discs.isin([0, 64]),
        "draws with empty squares": ends_early & (rows.margin == 0),
    }
    return Counter({name: int(found.sum()) for name, found in kinds.items()})


def perfect_tables(positions, **options):
    out = fresh_folder()
    discmax.run(positions, out, perfect=True, quiet=True, **options)
    return pd.read_parquet(out / "positions"), pd.read_parquet(out / "moves")


def against_obf(path, count=None, each_move=True):
    """Return how many scores were compared, and those that differ."""
    lines = [line for line in path.read_text().splitlines() if ":" in line][:count]
    (chosen := fresh_folder() / path.name).write_text("\n".join(lines))
    (positions, moves), pairs = perfect_tables(chosen, each_move=each_move), []
    ours = moves.set_index(["board", "to_move", "move"]).margin
    for row, line in zip(positions.itertuples(), lines, strict=True):
        known = {move.lower(): int(margin) for move, margin in re.findall(r"(\w\d):([-+]?\d+)", line)}
        pairs.append((row.record, "best", row.margin, max(known.values())))
        for move, margin in known.items() if each_move else ():
            pairs.append((row.record, move, ours[row.board, row.to_move, move], margin))
    return len(pairs), [pair for pair in pairs if pair[2] != pair[3]]
