"""Count how often a file that could be read in several ways is read, refused or misread by default."""

import contextlib
import random
from collections import Counter

from tests.support.doubts import digit_rounds, table_round
from tests.support.scratch import fresh_folder


def main() -> None:
    with contextlib.chdir(fresh_folder()):
        print("Tables:", dict(Counter(table_round(random.Random(seed)) for seed in range(1000))))
        print("Digits, by the digit for empty. With 0, half of the files have the colours exchanged:")
        for size, moves in ((1, range(20)), (1, range(20, 40)), (1, range(40, 60)), (3, range(60))):
            outcomes = digit_rounds(random.Random(1), 200, size, moves)
            print(f"  {size} a file, after {moves.start}-{moves.stop - 1} moves: {sorted(outcomes.items())}")


if __name__ == "__main__":
    main()
