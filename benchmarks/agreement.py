"""Check the maxima and their counts of lines against `exhaustive` on seeded boards, under every rule set."""

import argparse

from tests.support.agreement import DEPTHS, disagreements
from tests.support.many_boards import seeded_boards


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    checked: set[bytes] = set()
    for n, empties, share in DEPTHS:
        boards = seeded_boards(100 * arguments.seed + n, round(share * arguments.count), empties)
        checked.update(boards)
        for passes in (False, True):
            for waiting in (False, True):
                if wrong := disagreements(boards, n, passes, waiting):
                    raise SystemExit("\n".join(wrong))
        print(f"N={n}: {len(boards):,} boards agree under all four rule sets", flush=True)
    print(f"{len(checked):,} distinct boards")


if __name__ == "__main__":
    main()
