"""The fault test of tests/faults.py, for many rounds."""

import argparse

from benchmarks.harness import fresh_folder
from tests.faults import harmed_round, write_job
from tests.local_cluster import local_cluster


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50)
    rounds, folder, hits = parser.parse_args().rounds, fresh_folder(), 0
    clean = write_job(folder)
    with local_cluster(2) as cluster:
        for seed in range(rounds):
            fault, hit = harmed_round(seed, cluster, folder, clean)
            hits += hit
            print(f"round {seed}: {fault}{'' if hit else ' (too late)'}: same answers", flush=True)
    print(f"{rounds} of {rounds} rounds ended with the clean run's answers; {hits} faults hit a running job")


if __name__ == "__main__":
    main()
