"""The path of a large job: arrays, many chunks, buckets and parts, and the estimate."""

import random
import re
import resource
import subprocess
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import discmax
from discmax.pipeline.inputs import document, portions
from discmax.pipeline.inputs.reading import CheckedPositions, read_sources
from discmax.pipeline.inputs.tables import delimited
from discmax.pipeline.inputs.text import bulk, oneline
from discmax.pipeline.job import estimate
from discmax.pipeline.options.settings import Settings
from discmax.pipeline.store.shuffle import ScratchFiles
from discmax.pipeline.support import progress
from discmax.pipeline.verify import verify
from tests.support import boards, oracle, writers
from tests.support.faults import IN_PIECES
from tests.support.running import (
    assert_same_answers,
    cli,
    in_small_pieces,
    source,
    table,
    values,
    write_boards,
)

pytestmark = pytest.mark.usefixtures("here")

POSITIONS = [boards.scattered(random.Random(seed), seed % 64) for seed in range(2000)]


def write_mixed_job():
    for seed in (1, 2, 1, 3):
        write_boards(f"in/{len(list(Path().glob('in/*')))}.obf", seed, count=9)
    Path("in/games.txt").write_text(
        writers.GAME_FORMATS["compact.txt"](writers.random_games(1, 4)) + "f5a1\n"
    )
    discmax.run("in", "whole", "1-2", plies="0-3")


def assert_as_in_one_piece(out):
    assert len(list(Path(out, "positions").iterdir())) > 1 < len(list(Path(out, "_work/answers").iterdir()))
    assert_same_answers(out, "whole")
    assert list(table(out).nodes > 0) == list(table("whole").nodes > 0)
    assert table(out).dtypes.equals(table("whole").dtypes)
    assert verify(out).faults == []


def test_many_parts_hold_the_rows_of_one():
    write_mixed_job()
    with in_small_pieces():
        summary = discmax.run("in", "out", "1-2", plies="0-3")
    assert_as_in_one_piece("out")
    assert (
        summary.searched == len(table("out").drop_duplicates(["board", "to_move", "n"])) < summary.positions
    )
    assert duckdb.sql("SELECT count(*) FROM 'out/positions/*.parquet'").fetchall() == [(summary.positions,)]
    for chunk, bucket in ((100, 3), (3, 1000), (7, 20)):
        with in_small_pieces(chunk, bucket):
            assert discmax.run("in", "out", "1-2", plies="0-3").searched == 0
        assert_same_answers("out", "whole")


def test_every_stage_runs_on_ray():
    write_mixed_job()
    assert (
        subprocess.run([*IN_PIECES, "run", "in", "-n", "1-2", "--plies", "0-3", "-o", "out"]).returncode == 1
    )
    assert_as_in_one_piece("out")
    assert table("out", "runs").workers[0] > 0


@pytest.mark.parametrize("passes", [False, True])
def test_the_new_columns(passes):
    write_boards(count=40, empties=[*range(9), 59, 62])
    with Path("in.obf").open("a") as file:
        file.write(f"XO{'-' * 62} X\nXO-O{'-' * 60} X\n")
    discmax.run("in.obf", "out", "1-2", passes=passes)
    rows = table("out")
    assert list(rows.loc[:, "seconds":"wipe_out"]) == ["seconds", "empties", "gain", "wipe_out"]
    assert list(rows.empties) == [board.count("-") for board in rows.board]
    assert values(rows.gain) == values(rows.max_discs - rows.discs)
    assert set(rows.wipe_out.dropna()) == {False, True}
    assert passes or rows.wipe_out.notna().all()
    for row in rows.dropna(subset="wipe_out").itertuples():
        lines = oracle.all_lines(row.board, row.to_move, row.n, passes)
        discs = [
            64 - row.empties + len(line) - line.count("pass")
            for line in lines
            if lines[line] == row.max_discs
        ]
        assert row.wipe_out == (row.max_discs in discs if lines else False)
    assert set(table("out", "moves").rules) == {"passes" if passes else "strict"}
    assert re.fullmatch("[0-9a-f]{16}", table("out", "runs").search[0])


def records(name, settings):
    """What a file gives record by record, and how many of those came as arrays."""
    found, in_arrays = [], 0
    for item in read_sources([source(name)], settings):
        if isinstance(item, CheckedPositions):
            in_arrays += len(item.content.black)
            for record, each in enumerate(item.content.singly(), item.record):
                found.append((record, *each[:3], None if settings.n else int(each.n), *each[4:]))
        elif hasattr(item, "content"):
            found.append((item.record, *item.content[:3], item.n, *item.content[4:]))
        else:
            found.append(item)
    return found, in_arrays


def line_of(style, at, board, side):
    small = board.translate(str.maketrans("XO-", "bw."))
    return {
        "a.obf": f"{board} {oracle.DISC[side]}; A1:+{at % 9}; B2:-4;",
        "a.scr": f"  {small} {side[0]} +{at % 60}\r",
        "a.txt": f"{board} {at % 7 - 3:+}",
        "a.csv": f'"r {at}",{board},{side.title()},{1 + at % 3},strict',
        "a.tsv": f"{at}\t{small} {side[0]}\t\t2.0\t",
    }[style]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["a.obf", "a.scr", "a.txt", "a.csv", "a.tsv", "a.parquet"])
def test_arrays_give_what_single_records_do(name, seed, monkeypatch):
    rng, style = random.Random(seed), name.replace("parquet", "csv")
    lines = [line_of(style, at, *position) for at, position in enumerate(POSITIONS)]
    for at in rng.sample(range(60, len(lines)), 3 * seed):
        cut = rng.randrange(len(lines[at]))
        mangled = lines[at][:cut] + rng.choice(["", " ", "*", "0", "W", "é"]) + lines[at][cut + 1 :]
        lines[at] = rng.choice([mangled, mangled, "", "% a comment"])
    header = {"a.csv": "id,board,to_move,n,rules\n", "a.tsv": "id\tboard\tside\tn\tplayer\n"}.get(style, "")
    if name == "a.csv" and seed == 3:
        lines[500], lines[900] = '"' + lines[500].replace('"', ""), lines[900].replace('"', "") + '"'
    Path(style).write_text(header + "\n".join(lines), encoding="utf-8")
    if name != style:
        pd.read_csv(style, dtype=str, on_bad_lines="skip", quoting=3).to_parquet(name, row_group_size=700)
    settings = Settings(None if header else (1,), to_move="white")
    monkeypatch.setattr(document, "_PIECE_BYTES", 50_000)
    fast, in_arrays = records(name, settings)
    monkeypatch.setattr(bulk, "_SHORTEST_RUN", 10**9)
    for reader in (oneline, delimited):
        monkeypatch.setattr(reader, "WORTH_ARRAYS", 10**9)
    assert (fast, 0) == records(name, settings)
    assert in_arrays > (1800 if seed == 0 else 900)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_text_is_the_same_wherever_its_pieces_are_cut(newline, monkeypatch):
    lines = ["é", "", "two words", "", "", "end"]
    Path("a.txt").write_bytes(newline.join(lines).encode("utf-16"))
    for size in range(1, 12):
        monkeypatch.setattr(document, "_PIECE_BYTES", size)
        assert list(document.Document("a.txt", source("a.txt").open).raw_lines()) == list(enumerate(lines, 1))


def test_a_large_parquet_file_is_read_by_row_groups(monkeypatch):
    frame = pd.DataFrame(POSITIONS, columns=["board", "to_move"])
    frame.loc[1234, "board"] = "junk"
    frame.to_parquet("a.parquet", row_group_size=300)
    monkeypatch.setattr(portions, "_WORTH_SPLITTING", 0)
    monkeypatch.setattr(document, "MAX_FILE_BYTES", 10)
    assert len(portions.portions_of([source("a.parquet")._replace(size=1)], Settings((1,)), 700)) == 4
    with in_small_pieces(700, 700):
        discmax.run("a.parquet", "out", 1)
    assert list(table("out", "errors").record) == [1235]
    assert list(zip(table("out").record - 1, table("out").board, strict=True)) == list(
        frame.board.drop(1234).items()
    )


def test_an_unused_parquet_column_is_never_unpacked():
    rows = 9000
    huge = pa.DictionaryArray.from_arrays(pa.array([0] * rows, pa.int32()), ["x" * 2**21])
    pq.write_table(
        pa.table({"board": [f"{boards.START} X"] * rows, "note": huge}),
        "a.parquet",
        store_schema=False,
        compression="zstd",
    )
    assert Path("a.parquet").stat().st_size < 3000
    done = cli(
        "run",
        "a.parquet",
        "-n",
        1,
        "-o",
        "out",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**32, 2**32)),
    )
    assert (done.returncode, len(table("out"))) == (0, rows)


def test_progress_names_the_stage_and_counts_as_the_summary_does(monkeypatch, capsys):
    write_boards()
    discmax.run("in.obf", "out", 1, quiet=True)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    discmax.run(["in.obf"], "out", "1-2")
    said = capsys.readouterr().err
    assert all(
        stage in said for stage in ("Reading the input: ", "Looking up answers: ", "Writing the tables: ")
    )
    assert "Searching: 12 of 12 questions" in said
    assert "of 12 distinct questions" in said


def test_an_estimate_counts_the_new_questions_and_writes_nothing(here):
    write_boards("in/a.obf")
    write_boards("in/b.obf")

    def estimated():
        before = {path: path.is_file() and path.read_bytes() for path in here.rglob("*")}
        done = cli("run", "in", "-n", "1-3", "-o", "out", "--estimate")
        assert {path: path.is_file() and path.read_bytes() for path in here.rglob("*")} == before
        found = re.search(
            r"^New questions: ([0-9]+)\nCPU seconds: ([0-9.]+) to ([0-9.]+)$", done.stdout, re.MULTILINE
        )
        assert (done.returncode, "floor" in done.stdout) == (0, False)
        return int(found[1]), float(found[2]) < float(found[3])

    assert estimated() == (18, True)
    discmax.run("in", "out", 2)
    assert estimated() == (12, True)
    discmax.run("in", "out", "1-3")
    assert estimated() == (0, False)


def test_an_estimate_weighs_each_stratum_by_its_size():
    sample = estimate.Sample(None, {1: 1000, 2: 10, 3: 5})
    timings = pd.DataFrame({"stratum": [1, 1, 2, 2], "seconds": [0.1, 0.1, 20.0, 20.0]})
    low, high = estimate._range_of_seconds(estimate._costs_by_stratum(timings, sample))
    assert low < 1000 * 0.1 + 15 * 20 < high
    timings.loc[:1, "seconds"] = [0.01, 0.19]
    wider = estimate._range_of_seconds(estimate._costs_by_stratum(timings, sample))
    assert wider[0] < low < high < wider[1]


def test_an_estimate_says_when_it_is_a_floor(monkeypatch):
    Path("hard.obf").write_text(f"{boards.VERY_HARD} X")
    monkeypatch.setattr(estimate, "_SECONDS_PER_QUESTION", (0.01, 0.01))
    assert "The range is a floor" in "".join(discmax.estimate("hard.obf", "out", 12).lines())
    assert not discmax.estimate("hard.obf", "out", 12, time_limit=0.001).is_floor


def test_many_scratch_files_are_merged_so_that_no_task_reads_many(monkeypatch):
    for seed in range(12):
        write_boards(f"in/{seed:02}.obf", seed % 10, count=9)
    discmax.run("in", "clean", "1-2")
    read_each, most = ScratchFiles.read_each, []
    monkeypatch.setattr("discmax.pipeline.store.shuffle.MOST_FILES", 3)
    monkeypatch.setattr("discmax.pipeline.store.shuffle.FAN_IN", 3)
    monkeypatch.setattr(
        ScratchFiles,
        "read_each",
        lambda files, scratch, names, *rest: (
            most.append(len(names)) or read_each(files, scratch, names, *rest)
        ),
    )
    with in_small_pieces(chunk=18, bucket=8):
        assert [discmax.run("in", "out", "1-2").searched for _ in range(2)] == [180, 0]
    assert_same_answers("out", "clean")
    assert (max(most), list(table("out").nodes > 0)) == (3, list(table("clean").nodes > 0))
