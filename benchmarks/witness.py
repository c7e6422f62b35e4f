"""Check the SAT formula against the oracle, and then the search against the formula."""

import argparse

from tests.support.boards import RULE_SETS
from tests.support.scratch import fresh_folder
from tests.support.witnessing import (
    assert_formula_agrees_with_the_oracle,
    check_the_search,
    shallow_questions,
)

# A shape is an N and a range of empty squares. Late questions, whose lines about fill the board, come first,
# and then those of the middle game.
SHAPES = [(n, range(2 * n - 4, 2 * n + 2)) for n in range(5, 10)]
SHAPES += [(5, range(18, 44)), (6, range(18, 36)), (7, range(18, 26))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shallow", type=int, default=2000)
    parser.add_argument("--deep", type=int, default=1100)
    parser.add_argument("--time-limit", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    best = [
        assert_formula_agrees_with_the_oracle(*question)
        for question in shallow_questions(options.seed, options.shallow)
    ]
    no_line, with_pass = best.count([]), sum("pass" in lines[0] for lines in best if lines)
    print(
        f"{len(best):,} shallow questions agree; {no_line} have no line, and {with_pass} a pass", flush=True
    )
    for number, (passes, waiting) in enumerate(RULE_SETS if options.deep else ()):
        count, seed = -(-options.deep // len(RULE_SETS)), len(RULE_SETS) * options.seed + number
        counts = check_the_search(
            fresh_folder(), seed, count, SHAPES, passes, waiting, "--time-limit", options.time_limit
        )
        print(
            f"{passes=} {waiting=}: {{}} confirmed, {{}} undecided, {{}} refuted".format(*counts), flush=True
        )


if __name__ == "__main__":
    main()
