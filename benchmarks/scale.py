"""Measure large and small jobs on 2 workers: their time, the driver's CPU time, and the largest process."""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import DISCMAX, measure
from tests.support.many_boards import game_boards
from tests.support.scratch import fresh_folder, write_obf


def compare(title: str, programs: Sequence[str], *arguments: object, repeats: int = 1) -> list[Path]:
    outs, best = [], []
    for program in programs:
        runs = [
            (measure(program, "run", *arguments, "-o", out := fresh_folder()), out) for _ in range(repeats)
        ]
        best.append(min(runs)[0])
        outs.append(out)
    print(f"{title}: {best[0]}", flush=True)
    if best[1:]:
        print(f"  the other discmax: {best[1]}; ratio of times {best[0].seconds / best[1].seconds:.2f}")
    return outs


def write_files(boards: list[bytes], images: int) -> Path:
    """Write 16 files for each image of the boards (turned, mirrored or recoloured), and return the folder."""
    folder, cells = fresh_folder(), np.frombuffer(b"".join(boards), np.uint8).reshape(-1, 8, 8)
    for image in range(images):
        turned = np.rot90(cells[:, ::-1] if image & 4 else cells, image % 4, (1, 2)).reshape(-1, 64)
        lines = np.column_stack([turned, np.tile(np.frombuffer(b" X;\n", np.uint8), (len(cells), 1))])
        for number, share in enumerate(np.array_split(lines, 16)):
            text = share.tobytes().translate(bytes.maketrans(b"XO", b"OX") if image & 8 else None)
            (folder / f"{image:02}-{number:02}.obf").write_bytes(text)
    return folder


def print_reruns(job: Sequence[Any], out: Path, boards: list[bytes]) -> None:
    """The added file goes in the middle. Half of its 1,000 questions are new; the rest are in all parts."""
    first_seconds = pd.read_parquet(out / "runs").wall_seconds[0]

    def rerun(title: str, *command: object) -> None:
        before, cost = set(out.glob("[!_]*/*")), measure(DISCMAX, *command)
        changed = len(before ^ set(out.glob("[!_]*/*")))
        print(f"  {title}: {cost}; {cost.seconds / first_seconds:.1%} of the first; {changed} parts changed")

    rerun("the same again", "run", *job, "-o", out)
    sample, files = boards[:: len(boards) // 500], sorted(job[0].iterdir())
    added = files[len(files) // 2].with_suffix(".added.obf")
    added.write_bytes(b"".join(board + side for board in sample for side in (b" X;\n", b" O;\n")))
    rerun("the estimate with a file added", "resume", out, "--estimate")
    rerun("the run with that file", "run", *job, "-o", out)
    print(f"  Ray workers of these runs: {list(pd.read_parquet(out / 'runs').workers)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", help="the command of another discmax, to compare with")
    parser.add_argument("--count", type=int, default=4_000_000)
    parser.add_argument(
        "--times", type=int, default=10, help="how much larger the largest job is; 16 at most"
    )
    options = parser.parse_args()
    programs, boards = [DISCMAX, *filter(None, [options.beside])], game_boards(options.count)
    ten, files = write_obf(boards[:10]), fresh_folder()
    for number, board in enumerate(boards[:50_000]):
        (files / f"{number}.obf").write_bytes(board + b" X;\n")
    compare("10 boards", programs, ten, "-n", 2, repeats=5)
    compare("10 boards on Ray", programs, ten, "-n", 2, "--workers", 2, repeats=5)
    compare("50,000 files", programs, files, "-n", 2, "--workers", 2, repeats=3)

    job = [write_files(boards, 1), "-n", 2, "--workers", 2]
    outs = compare(f"{len(boards):,} boards", programs, *job)
    rows = [
        pd.read_parquet(out / "positions", columns=["source", "record", "board", "status", "max_discs"])
        for out in outs
    ]
    if not rows[0].equals(rows[-1]):
        raise SystemExit("the rows differ")
    del rows
    print_reruns(job, outs[0], boards)
    for folder in (job[0], *outs):
        shutil.rmtree(folder)

    job[0] = write_files(boards, options.times)
    (out,) = compare(f"{options.times} times as many", [DISCMAX], *job)
    size = sum(path.stat().st_size for path in out.rglob("*"))
    print(f"  {pd.read_parquet(out / 'runs').questions[0]:,} distinct questions, {size / 1e9:.1f} GB stored")
    print_reruns(job, out, boards)


if __name__ == "__main__":
    main()
