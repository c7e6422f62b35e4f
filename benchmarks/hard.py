"""Summed seconds of search on one worker, at most 10 s a question, perhaps beside another discmax."""

import argparse
import subprocess

import pandas as pd

from benchmarks.harness import DISCMAX, fresh_folder
from tests.support import assert_lines_replay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to `discmax run`.")
    parser.add_argument("--beside", help="the command of the other discmax; both run at once, on a core each")
    options, arguments = parser.parse_known_args()
    outs = {program: fresh_folder() for program in filter(None, [DISCMAX, options.beside])}
    runs = [
        subprocess.Popen(
            [program, "run", *arguments, "-o", out, "--workers", "1", "--time-limit", "10"],
            stderr=subprocess.DEVNULL,
        )
        for program, out in outs.items()
    ]
    if any([run.wait() for run in runs]):  # noqa: C419 (wait for all)
        raise SystemExit("a run failed")
    tables = [pd.read_parquet(out / "positions") for out in outs.values()]
    for title, rows in zip(("discmax", "the other"), tables, strict=False):
        assert_lines_replay(rows[:1000])
        if (
            rows.lower_bound.fillna(-1)
            > pd.concat([each.upper_bound.fillna(-1) for each in tables], axis=1).min(axis=1)
        ).any():
            raise SystemExit("the answers differ")
        print(
            f"{title}: {rows.seconds.sum():.3g} s, {(rows.status == 'bounded').sum()} of {len(rows):,} open, "
            f"{(rows.seconds > 1).sum()} over a second, the slowest {rows.seconds.max():.2g} s"
        )
    if options.beside:
        print(f"{tables[1].seconds.sum() / tables[0].seconds.sum():.2f} times faster")


if __name__ == "__main__":
    main()
