"""Fit the weights of solver/cooperative/evaluation.py, and print solver/cooperative/weights.py.

It follows beams from positions of real games, with the present weights. At some levels it gives a few of the
beam's positions a short search, and fits what tells the better ones from the others at the same level.
"""

import argparse
import multiprocessing
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.positions import game_positions
from discmax.solver.cooperative.evaluation import WEIGHT_BITS, features, stage_of
from discmax.solver.cooperative.searcher import CooperativeSearcher
from discmax.solver.cooperative.split_search import CooperativeTask
from discmax.solver.cooperative.state import PROOF_SEARCH
from discmax.solver.cooperative.weights import STAGES, WEIGHTS
from discmax.solver.intrinsics import lowest
from discmax.solver.jit import entry
from discmax.solver.questions.records import NO_LINE, Goal, pose_discs
from discmax.solver.rules.bitboard import moves_at, play, without_lowest
from discmax.solver.rules.notation import parse_boards

WIDTH, GROUP, SECONDS_EACH = 200, 8, 0.004
WORST = 4  # A position counts as at most this many discs below the best of its group.
SCALE = 32 << WEIGHT_BITS  # A disc is 32 steps of evaluation.


@entry
def _children(beam, plies, out):
    made = 0
    for index in range(len(beam)):
        legal = moves_at(beam[index, 0], beam[index, 1], plies)
        while legal:
            out[made, 0], out[made, 1] = play(beam[index, 0], beam[index, 1], plies, lowest(legal))
            made += moves_at(out[made, 0], out[made, 1], plies - 1) != 0
            legal = without_lowest(legal)
    return made


@entry
def _describe(states, positions, plies, out):
    states[PROOF_SEARCH].passes = False
    for index in range(len(positions)):
        for column, value in enumerate(
            features(states[PROOF_SEARCH], positions[index, 0], positions[index, 1], plies)
        ):
            out[index, column] = value
    return stage_of(positions[0, 0], positions[0, 1], plies)


def examples(positions, seconds, seed):
    """Return a row for each example: its stage, and its value and features less their means in its group."""
    rng, searcher, found, deadline = (
        np.random.default_rng(seed),
        CooperativeSearcher(nodes_per_call=20_000),
        [],
        time.monotonic() + seconds,
    )
    searcher.load_kernel()  # That fills the tables of edges, which the features use.
    while time.monotonic() < deadline:
        board, side, empties = positions.iloc[rng.integers(len(positions))]
        if empties < 12 or (empties > 26 and rng.random() < 0.6):
            continue
        fills = empties <= 26 and rng.random() < 0.75
        n = (empties + 1) // 2 - rng.integers(2) if fills else rng.integers(4, min(11, empties // 2))
        beam = np.column_stack(parse_boards([board])[:: 1 if side == "black" else -1])
        for plies in range(2 * n - 2, 1, -1):
            children = np.zeros((64 * len(beam), 2), np.uint64)
            children = np.unique(children[: _children(beam, plies + 1, children)], axis=0)
            if len(children) < 2:
                break
            described = np.zeros((len(children), WEIGHTS.shape[1]))
            stage = _describe(searcher._states, children, plies, described)
            order = np.argsort(-described @ WEIGHTS[stage])
            beam = children[order[:WIDTH]]
            if len(children) > WIDTH // 2 and rng.random() < 0.3:
                # Half of the examples or more come from the beam, and the rest from what it left out.
                chosen = order[(min(len(order), 4 * WIDTH) * rng.random(GROUP) ** 2).astype(int)]
                values = [_value(searcher, children[at], plies) for at in chosen]
                values = np.maximum(values, max(values) - WORST)
                rows = np.column_stack([values, described[chosen]])
                found.append(np.column_stack([np.full(GROUP, stage), rows - rows.mean(axis=0)]))
    return np.concatenate(found)


def _value(searcher, position, plies):
    question = pose_discs(position[:1], position[1:], plies, False)
    question["time_left"] = SECONDS_EACH
    return max(int(searcher.run(CooperativeTask(question, Goal(), 1.0)).questions["best"][0]), NO_LINE)


def ridge(rows, prior, strength):
    values, described = rows[:, 1], rows[:, 2:]
    spread = described.T @ described + strength * np.eye(described.shape[1])
    return prior + np.linalg.solve(spread, described.T @ (values - described @ prior))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--keep", type=Path, help="a .npy file that gathers the examples of several rounds")
    options = parser.parse_args()
    positions, earlier = (
        game_positions(options.games),
        [np.load(options.keep)] if options.keep and options.keep.exists() else [],
    )
    with multiprocessing.Pool() as pool:
        seeds = [sum(map(len, earlier)) + core for core in range(multiprocessing.cpu_count())]
        rows = np.concatenate(
            [*earlier, *pool.starmap(examples, [(positions, options.seconds, seed) for seed in seeds])]
        )
    if options.keep:
        np.save(options.keep, rows)
    # A stage with few examples stays near the weights of all stages with the same side to move.
    shared = [ridge(rows[rows[:, 0] % 2 == turn], np.zeros(WEIGHTS.shape[1]), 100) for turn in range(2)]
    weights = np.array([ridge(rows[rows[:, 0] == stage], shared[stage % 2], 300) for stage in range(STAGES)])
    for name, each in (("present", WEIGHTS), ("fitted", weights)):
        guesses = (rows[:, 2:] * each[rows[:, 0].astype(int)]).sum(axis=1)
        fit = np.corrcoef(guesses, rows[:, 1])[0, 1]
        print(
            f"{len(rows):,} examples; correlation with the {name} weights: {fit:.2f}",
            file=sys.stderr,
        )
    print('"""The weights of `evaluate`, by stage and feature, as benchmarks/fit.py prints them."""\n')
    print(f'import numpy as np\n\nSTAGES = {STAGES}\n_TABLE = """')
    for stage in np.round(SCALE * weights).astype(int):
        print(*(" ".join(f"{weight:5}" for weight in half) for half in np.array_split(stage, 2)), sep="\n")
    print('"""\nWEIGHTS = np.array(_TABLE.split(), np.int64).reshape(STAGES, -1)')


if __name__ == "__main__":
    main()
