"""Sum the CPU seconds under each option, and with each rule of the search switched off in turn."""

import argparse
from pathlib import Path

from discmax.pipeline.options.parsers import parse_n
from discmax.pipeline.options.settings import Settings
from discmax.solver.cooperative.searcher import CooperativeSearcher
from discmax.solver.cooperative.state import ALL_SWITCHES, SWITCHES
from discmax.solver.questions.records import Goal, solved
from discmax.solver.questions.search import finish
from discmax.solver.rules.notation import SIDES
from tests.support.questions import ask
from tests.support.records import positions_in

VARIANTS = {
    "default": {},
    "`--passes`": {"passes": True},
    "waiting player": {"waiting": True},
    "`--each-move`": {"goal": Goal(each_move=True)},
    **{f"without {name}": {"switches": ALL_SWITCHES ^ switch} for name, switch in SWITCHES.items()},
}


def measure(positions, n, limit, passes=False, waiting=False, goal=None, switches=ALL_SWITCHES) -> str:
    searcher, goal, seconds, left_open = CooperativeSearcher(switches), goal or Goal(), 0.0, 0
    for position in positions:
        player = SIDES[SIDES.index(position.to_move) ^ waiting]
        question = ask(position.board, position.to_move, n, passes, player)
        question["time_left"] = limit
        question = finish(question, goal, searcher)
        seconds += question["seconds"][0]
        left_open += not solved(question, goal)[0]
    return f"{seconds:.3g}" + (f" ({left_open} open)" if left_open else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path)
    parser.add_argument("-n", default="4,6,7,10")
    parser.add_argument("--time-limit", type=float, default=2)
    arguments = parser.parse_args()
    depths = parse_n(arguments.n)
    positions = positions_in(arguments.positions, Settings(depths))
    for n in depths:  # Without this warm-up, the first row would pay for touching fresh memory.
        measure(positions, n, arguments.time_limit)
    print("| |", " | ".join(f"N={n}" for n in depths), "|\n|---|" + "---|" * len(depths))
    for name, variant in VARIANTS.items():
        cells = [measure(positions, n, arguments.time_limit, **variant) for n in depths]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
