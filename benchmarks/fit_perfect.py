"""Fit the evaluation of the search for perfect play, and write solver/perfect/weights.npz.

The positions come from games that the evaluation plays against itself, with some random moves. Those of the
first stage are solved. Each later stage learns the result of looking ahead into the stage before it.
"""

import argparse
import time

import numba
import numpy as np

from discmax.solver.intrinsics import Bits, count, lowest, signed
from discmax.solver.jit import inlined
from discmax.solver.perfect.alpha_beta import run_test
from discmax.solver.perfect.evaluation import (
    EMPTIES_PER_STAGE,
    FIRST_STAGE_FROM,
    INFINITY,
    PER_DISC,
    WEIGHTS_FILE,
    evaluate,
    find_states,
    stage_of,
)
from discmax.solver.perfect.look_ahead import look_ahead
from discmax.solver.perfect.patterns import (
    BY_EMPTIES,
    BY_MOVES,
    FIRST_WEIGHT,
    PATTERNS,
    STAGES,
    WEIGHTS_PER_STAGE,
)
from discmax.solver.perfect.searcher import new_state
from discmax.solver.perfect.state import MAX_SCORE
from discmax.solver.rules.bitboard import bit, flips, moves, without_lowest
from discmax.solver.rules.notation import START, parse_boards

LAST_STAGE_TO = FIRST_STAGE_FROM + STAGES * EMPTIES_PER_STAGE
EPOCHS = (0.004, 0.002, 0.001, 0.0004)  # the learning rate of each epoch
SOLVED_UP_TO = 11  # empty squares


@inlined
def choose(work, mover, other, legal, at_random):
    """Return the position after the chosen move.

    Early in the game the weights are a rough guide, so leaving few replies counts too.
    """
    best, chosen, early = -1e9, (other, mover), max(count(~(mover | other)) - 26, 0)
    while legal:
        square, legal = lowest(legal), without_lowest(legal)
        flipped = flips(mover, other, square)
        theirs, mine = other ^ flipped, mover | flipped | bit(square)
        replies, value = moves(theirs, mine), 12 * np.random.random()
        if not at_random:
            value -= evaluate(work, theirs, mine, replies) + (1 + early / 4) * count(replies)
        if value > best:
            best, chosen = value, (theirs, mine)
    return chosen


@numba.njit
def play_games(state, start, seed, boards):
    """Fill `boards` with the mover's and the other's discs, by game and number of empty squares.

    The boards after the end of a game stay 0.
    """
    np.random.seed(seed)
    for game in range(boards.shape[0]):
        # A search meets sound positions, and ones in which a side has played several moves at random.
        (mover, other), careless_from, careless = start, np.random.randint(8, 40), np.random.randint(3)
        while moves(mover, other) or moves(other, mover):
            empties, legal = count(~(mover | other)), moves(mover, other)
            if empties < FIRST_STAGE_FROM:
                break
            if empties < LAST_STAGE_TO:
                boards[game, empties, 0], boards[game, empties, 1] = mover, other
            is_careless = empties <= careless_from and empties % 2 == careless
            at_random = np.random.random() < (0.6 if is_careless else 0.3 if empties > 52 else 0.08)
            mover, other = choose(state[0], mover, other, legal, at_random)


@inlined
def solved_score(work, mover, other):
    lower, upper = -MAX_SCORE, MAX_SCORE
    score = evaluate(work, mover, other, moves(mover, other)) // PER_DISC
    while lower < upper:
        alpha = min(max(score, lower + 1), upper) - 1
        score = run_test(work, mover, other, alpha)
        lower, upper = (score, upper) if score > alpha else (lower, score)
    return lower


@numba.njit
def label(state, boards, depth):
    work, labels = state[0], np.zeros(len(boards), np.float32)
    for at in range(len(boards)):
        mover, other = boards[at, 0], boards[at, 1]
        if count(~(mover | other)) <= SOLVED_UP_TO:
            labels[at] = PER_DISC * solved_score(work, mover, other)
        else:
            window = signed(-INFINITY), signed(INFINITY)
            labels[at] = look_ahead(work, Bits(0), mover, other, moves(mover, other), depth, *window)
    return labels


@numba.njit
def learn(state, boards, labels, weights, rate):
    """Make one pass of gradient descent, and return the root mean square of the errors before each step."""
    work, squares, used = state[0], 0.0, np.zeros(PATTERNS + 2, np.int64)
    for at in range(len(boards)):
        mover, other = boards[at, 0], boards[at, 1]
        find_states(work, mover, other)
        for pattern in range(PATTERNS):
            used[pattern] = FIRST_WEIGHT[pattern] + work.states[pattern]
        used[-2], used[-1] = BY_MOVES + count(moves(mover, other)), BY_EMPTIES + count(~(mover | other))
        error = labels[at]
        for index in used:
            error -= weights[index]
        squares += error * error
        for index in used:
            weights[index] = min(max(weights[index] + rate * error, -127), 127)
    return np.sqrt(squares / len(boards))


def mirrored(boards, rng):
    """Return each board turned or mirrored at random, since a pattern's weights do not know its symmetry."""
    cells = np.unpackbits(boards.view(np.uint8), bitorder="little").reshape(-1, 2, 8, 8)
    for change in (lambda c: c[..., ::-1], lambda c: c[..., ::-1, :], lambda c: c.swapaxes(2, 3)):
        chosen = rng.random(len(cells)) < 0.5
        cells[chosen] = change(cells[chosen])
    return np.packbits(cells, bitorder="little").view(np.uint64).reshape(-1, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", default="40000,500000", help="in each round")
    state, rng = new_state(weights=np.zeros((STAGES, WEIGHTS_PER_STAGE), np.int8)), np.random.default_rng(1)
    weights, start = (
        np.zeros((STAGES, WEIGHTS_PER_STAGE), np.float32),
        tuple(each[0] for each in parse_boards([START])),
    )
    state["stop"] = 2**62
    stages = np.array([stage_of.py_func(empties) for empties in range(LAST_STAGE_TO)])
    for seed, games in enumerate(map(int, parser.parse_args().games.split(","))):
        boards = np.zeros((games, LAST_STAGE_TO, 2), np.uint64)
        play_games(state, start, seed, boards)
        for stage in range(STAGES):
            started, own = time.process_time(), boards[:, stages == stage].reshape(-1, 2)
            own = own[own.any(axis=1)]
            labels = label(state, own, EMPTIES_PER_STAGE)
            if stage:  # What is rare in this stage keeps the weight that it has in the one before.
                weights[stage, :BY_EMPTIES] = weights[stage - 1, :BY_EMPTIES]
            for rate in EPOCHS:
                order = rng.permutation(len(own))
                error = learn(state, mirrored(own[order], rng), labels[order], weights[stage], rate)
            state["weights"][0, stage] = weights[stage].round()
            seconds = time.process_time() - started
            print(
                f"{games:,} games, stage {stage}: off by {error / PER_DISC:.2f} discs; {seconds:.0f} s",
                flush=True,
            )
    np.savez_compressed(str(WEIGHTS_FILE), weights=state["weights"][0])


if __name__ == "__main__":
    main()
