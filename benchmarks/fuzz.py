"""Run the property tests of tests/support/forms.py for many rounds."""

import argparse
import contextlib
import random
import time
from collections import Counter

from tests.support.forms import FORMS, edited_round, round_trip
from tests.support.scratch import fresh_folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20_000)
    rounds, errors, slowest = parser.parse_args().rounds, Counter(), 0.0
    with contextlib.chdir(fresh_folder()):
        for seed in range(rounds):
            rng, form = random.Random(seed), FORMS[seed % len(FORMS)]
            try:
                errors.update(f"{form.__name__}: {message}" for message in round_trip(rng, form)[:1])
                started = time.monotonic()
                edited_round(rng, form)
                slowest = max(slowest, time.monotonic() - started)
            except BaseException as error:
                error.add_note(f"in round {seed}")
                raise
    print(f"{rounds:,} files gave their own questions, but for {errors.total()} that gave errors")
    print(*(f"  {count} {message}" for message, count in errors.most_common(10)), sep="\n")
    print(f"{rounds:,} edited files gave no traceback; the slowest took {slowest:.2f} s")


if __name__ == "__main__":
    main()
