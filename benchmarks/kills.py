"""Kill a run with SIGKILL before each of its steps in turn, in every scenario of tests/support/steps.py."""

import contextlib
import itertools

from tests.support.scratch import fresh_folder
from tests.support.steps import SCENARIOS, check_what_is_left, killed_at, start


def main() -> None:
    kills = 0
    for name, scenario in SCENARIOS.items():
        with contextlib.chdir(fresh_folder()):
            old = start(scenario)
            for step in itertools.count():
                if not killed_at(name, step):
                    break
                check_what_is_left(scenario, old, "clean")
        kills += step
        print(f"{name}: {step} steps", flush=True)
    print(f"{kills} kills: each was followed by a clean run's rows")


if __name__ == "__main__":
    main()
