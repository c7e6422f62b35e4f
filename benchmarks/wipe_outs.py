"""Time finding each position's fastest wipe-out directly, and from the maxima for N=1, 2 and so on."""

import argparse
import time
from pathlib import Path

from discmax.pipeline.options.settings import Settings
from discmax.pipeline.options.table import EVERY_N
from discmax.solver.cooperative.searcher import CooperativeSearcher
from discmax.solver.questions.records import MAX_N, NO_LINE, Goal
from discmax.solver.questions.search import finish
from discmax.solver.wipe_out.searcher import WipeOutSearcher
from tests.support.questions import ask, read_answer
from tests.support.records import positions_in


def from_the_maxima(board: str, side: str, searcher: CooperativeSearcher) -> int | None:
    empties = board.count("-")
    for n in EVERY_N[: (empties + 1) // 2]:
        if read_answer(finish(ask(board, side, n), Goal(), searcher)).max_discs == 64 - empties + 2 * n - 1:
            return n
    return None


def directly(board: str, side: str, searcher: CooperativeSearcher) -> int | None:
    best = int(finish(ask(board, side, MAX_N), Goal(largest_n=MAX_N), WipeOutSearcher(searcher))["best"][0])
    return None if best == NO_LINE else MAX_N - best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path)
    positions, found = positions_in(parser.parse_args().positions, Settings((1,))), []
    for method in (from_the_maxima, directly):
        (searcher := CooperativeSearcher()).load_kernel()
        started = time.process_time()
        found.append([method(each.board, each.to_move, searcher) for each in positions])
        print(f"{method.__name__}: {time.process_time() - started:.2f} s; {found[-1].count(None)} have none")
    if found[0] != found[1]:
        raise SystemExit("the answers differ")


if __name__ == "__main__":
    main()
