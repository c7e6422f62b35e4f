"""Sum the seconds of search on one core, at most 10 s a question, perhaps beside another discmax.

The atlas is every ply of some games of each file, at N=1-10. The other works use positions of all stages.
"""

import argparse
import subprocess
from pathlib import Path

import pandas as pd

import discmax
from benchmarks.harness import DISCMAX
from benchmarks.positions import game_positions, middle_questions
from discmax.solver.cooperative.searcher import prepare
from tests.support.running import assert_lines_replay
from tests.support.scratch import fresh_folder

# Each work has its options, and the number of positions that it takes from each file.
WORKS = {
    "atlas": ("--plies all -n 1-10", 0),
    "each-move": ("--each-move -n 7", 60),
    "3": ("-n 3", 500),
    "4": ("-n 4", 500),
    "passes": ("--passes -n 10", 60),
}


def games_from(files: list[Path], count: int, seed: int) -> Path:
    discmax.run(files, out := fresh_folder(), 1, plies=0, quiet=True)
    games = pd.read_parquet(out / "games").groupby("source").sample(count, random_state=seed)
    (path := fresh_folder() / "games.txt").write_text("\n".join(games.played_line))
    return path


def positions_from(files: list[Path], count: int, seed: int) -> Path:
    rows = pd.concat(middle_questions(game_positions(file), count, seed, (1,)) for file in files)
    rows[["board", "to_move"]].to_csv(path := fresh_folder() / "positions.csv", index=False)
    return path


def side_by_side(programs: list[str], *arguments: object) -> list[pd.DataFrame]:
    """Run the programs at once, on a core each, check that they agree, and return their `positions`."""
    outs, limits = [fresh_folder() for _ in programs], ("--workers", 1, "--time-limit", 10)
    runs = [
        subprocess.Popen(
            [program, "run", *map(str, (*arguments, "-o", out, *limits))], stderr=subprocess.DEVNULL
        )
        for program, out in zip(programs, outs, strict=True)
    ]
    if any([run.wait() for run in runs]):  # noqa: C419 (wait for all)
        raise SystemExit("a run failed")
    tables = [pd.read_parquet(out / "positions") for out in outs]
    assert_lines_replay(tables[0].nlargest(1000, "seconds"))
    upper = pd.concat([each.upper_bound.fillna(-1) for each in tables], axis=1).min(axis=1)
    if any((rows.lower_bound.fillna(-1) > upper).any() for rows in tables):
        raise SystemExit("the answers differ")
    return tables


def report(name: str, tables: list[pd.DataFrame]) -> None:
    for title, rows in zip(("discmax", "the other"), tables, strict=False):
        print(
            f"{name}, {title}: {rows.seconds.sum():.3g} s, {(rows.status == 'bounded').sum()} open "
            f"of {len(rows):,}, {(rows.seconds > 1).sum()} over a second, "
            f"99% within {rows.seconds.quantile(0.99):.2g} s, the slowest {rows.seconds.max():.2g} s"
        )
    if tables[1:]:
        print(f"{name}: {tables[1].seconds.sum() / tables[0].seconds.sum():.2f} times faster")
    if tables[0].n.nunique() > 1:
        print(
            pd.DataFrame([rows.groupby("n").seconds.sum() for rows in tables]).round(2).to_string(index=False)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="of games")
    parser.add_argument("--beside", help="the command of the other discmax")
    parser.add_argument("--works", default=",".join(WORKS))
    parser.add_argument("--games", type=int, default=25, help="of each file, for the atlas")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    prepare(is_shallow=False, for_others=True)
    for name in options.works.split(","):
        arguments, count = WORKS[name]
        draw = positions_from if count else games_from
        inputs = draw(options.files, count or options.games, options.seed)
        report(name, side_by_side([DISCMAX, *filter(None, [options.beside])], inputs, *arguments.split()))


if __name__ == "__main__":
    main()
