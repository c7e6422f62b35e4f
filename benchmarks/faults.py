"""The fault test of tests/faults.py, at random moments. With --s3, run it where there is only loopback."""

import argparse
import contextlib

from benchmarks.harness import fresh_folder
from tests.fake_s3 import fake_s3
from tests.faults import harmed_round, write_job
from tests.local_cluster import local_cluster


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=48)
    parser.add_argument(
        "--s3", action="store_true", help="keep all files in an S3 server that fails now and then"
    )
    options, folder, hits = parser.parse_args(), fresh_folder(), 0
    clean = write_job(folder)
    with (
        fake_s3() if options.s3 else contextlib.nullcontext() as bucket,
        local_cluster(2, hidden=folder) as cluster,
    ):
        if bucket:
            bucket.proxy.fault_rate = 0.02
        for seed in range(options.rounds):
            fault, hit = harmed_round(seed, cluster, folder, clean, bucket, at_random=True)
            hits += hit
            print(f"round {seed}: {fault}{'' if hit else ' (too late)'}: same answers", flush=True)
    print(f"All {options.rounds} rounds ended with the clean run's answers; {hits} faults hit a running job")


if __name__ == "__main__":
    main()
