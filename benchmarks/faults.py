"""Cause the faults of tests/support/faults.py at random moments.

With --s3 or --ceph, run this on a network that has only loopback.
"""

import argparse
import contextlib
import random
import time
from functools import partial

from tests.support.ceph import real_s3
from tests.support.fake_s3 import fake_s3
from tests.support.faults import FAULTS, IN_S3, KILL_THE_SERVER, GatedRun, harmed_round, write_job
from tests.support.local_cluster import local_cluster
from tests.support.scratch import fresh_folder


def wait_at_random(fault: str, rng: random.Random, run: GatedRun) -> None:
    # An early fault hits the driver while it starts, connects, reads or looks up.
    is_early = "driver" in fault and rng.random() < 0.25
    if not is_early:
        run.go_as_far_as("search")
    run.open_gates()
    time.sleep(rng.uniform(0.3, 4) if is_early else rng.uniform(0, 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=48)
    parser.add_argument(
        "--s3", action="store_true", help="keep all files in an S3 server that fails now and then"
    )
    parser.add_argument(
        "--ceph", action="store_true", help="keep them in a real S3 server, which is killed too"
    )
    options, folder, hits = parser.parse_args(), fresh_folder(), 0
    job, faults = (folder, write_job(folder)), FAULTS
    storage = contextlib.nullcontext()
    if options.s3:
        storage, faults = fake_s3(), (*FAULTS, *IN_S3)
    elif options.ceph:
        storage, faults = real_s3(), (KILL_THE_SERVER, *FAULTS)
    with (
        storage as bucket,
        local_cluster(2, hidden=folder) as cluster,
    ):
        if options.s3:
            bucket.proxy.fault_rate = 0.02
        for seed in range(options.rounds):
            lap, at = divmod(seed, len(faults))
            fault = faults[at]
            moment = partial(wait_at_random, fault, random.Random(seed))
            hit = harmed_round(fault, moment, cluster, job, bucket, is_increment=lap % 2 == 1)
            hits += hit
            print(f"round {seed}: {fault}{'' if hit else ' (too late)'}: same answers", flush=True)
    print(f"All {options.rounds} rounds ended with the clean run's answers; {hits} faults hit a running job")


if __name__ == "__main__":
    main()
