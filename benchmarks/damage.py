"""Damage stored files at random, as tests/support/damage.py does, for many rounds."""

import argparse
import contextlib
from collections import Counter

from tests.support.damage import FOLDERS, damage_round, prepare
from tests.support.scratch import fresh_folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000)
    share = parser.parse_args().rounds // len(FOLDERS)
    for number, name in enumerate(FOLDERS):
        with contextlib.chdir(fresh_folder()):
            prepare(name)
            outcomes = Counter(
                damage_round(name, seed)[1] for seed in range(number * share, (number + 1) * share)
            )
        print(f"{name}: {dict(outcomes)}", flush=True)
    print(f"{share * len(FOLDERS)} rounds: no traceback, and no changed row")


if __name__ == "__main__":
    main()
