"""Check perfect play against `minimax` on seeded boards, with each switch off and alone; or against files.

A file is an OBF with scores, as the FFO problems have them, or a WTHOR database.
"""

import argparse
from pathlib import Path

from discmax.solver.perfect.searcher import PerfectSearcher
from tests.support.many_boards import seeded_boards
from tests.support.perfect_agreement import (
    CONFIGURATIONS,
    against_obf,
    by_minimax,
    disagreements,
    odd_boards,
    oddities,
    perfect_tables,
)
from tests.support.scratch import fresh_folder

_WTHOR_HEADER, _WTHOR_GAME, _DEPTH_AT, _PERFECT_SCORE_AT = 16, 68, 14, 7


def against_wthor(path, count):
    """The database has Black's perfect score for each game, from a depth that its header gives."""
    data = bytearray(path.read_bytes()[: _WTHOR_HEADER + count * _WTHOR_GAME])
    data[4:8] = count.to_bytes(4, "little")
    (chosen := fresh_folder() / path.name).write_bytes(data)
    positions, _ = perfect_tables(chosen, plies=60 - data[_DEPTH_AT], player="black")
    known = data[_WTHOR_HEADER + _PERFECT_SCORE_AT :: _WTHOR_GAME]
    pairs = [(row.record, row.max_discs, known[row.record - 1]) for row in positions.itertuples()]
    return len(pairs), [pair for pair in pairs if pair[1] != pair[2]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--count", type=int, default=20_000, help="boards; of a file, its first records")
    parser.add_argument("--best-only", action="store_true")
    options = parser.parse_args()
    for path in options.files:
        compared, differ = (
            against_obf(path, options.count, not options.best_only)
            if path.suffix == ".obf"
            else against_wthor(path, options.count)
        )
        print(f"{path.name}: {len(differ)} of {compared} scores differ", *differ, sep="\n", flush=True)
    if not options.files:
        boards = [*odd_boards(1, options.count // 10), *seeded_boards(1, options.count, range(11))]
        boards = list(dict.fromkeys(boards))[: options.count]
        values = by_minimax(boards)
        print(f"{len(boards):,} distinct boards: {dict(oddities(boards))}")
        for name, switches in CONFIGURATIONS.items():
            if wrong := disagreements(boards, values, PerfectSearcher(switches)):
                raise SystemExit(f"{name}: {wrong}")
            print(f"{name}: all agree", flush=True)


if __name__ == "__main__":
    main()
