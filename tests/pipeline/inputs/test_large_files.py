"""Large files are read as arrays and in pieces, and give what small ones do."""

import random
import resource
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import discmax
from discmax.pipeline.inputs import alike, batch, document, portions, small_files
from discmax.pipeline.inputs.tables import rows
from discmax.pipeline.inputs.text import oneline
from discmax.pipeline.options.settings import Settings
from tests.support import boards, large_files, oracle, writers
from tests.support.records import records_in
from tests.support.running import (
    assert_same_answers,
    cli_subprocess,
    in_small_pieces,
    source,
    table,
)

pytestmark = pytest.mark.usefixtures("here")

POSITIONS = [boards.scattered(random.Random(seed), seed % 64) for seed in range(2000)]
GAME_BOARDS = [ply[0] for seed in range(10) for ply in writers.random_game(random.Random(seed), 60)]
TEXTS = (".obf", ".txt", ".csv", ".jsonl")


def read_both_ways(name, settings, monkeypatch):
    """Check that patterns change nothing. Return how many records were parsed singly all the same."""
    singly, batch_of = [], batch.batch_of
    for module in (batch, rows, oneline):
        monkeypatch.setattr(
            module, "batch_of", lambda some: singly.extend(some) or batch_of(some), raising=False
        )
    by_patterns, count = records_in(name, settings), len(singly)
    for module in (alike, rows, oneline):
        monkeypatch.setattr(module, "FEWEST_TEXTS", 10**9)
    assert by_patterns == records_in(name, settings)
    return count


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
    assert read_both_ways(name, settings, monkeypatch) < (200 if seed == 0 else 1100)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", [name for name in large_files.BOARD_FORMATS if name.endswith(TEXTS)])
def test_a_slip_among_boards_that_are_alike_is_read_as_it_would_be_alone(name, seed, monkeypatch):
    rng = random.Random(seed)
    text = list(large_files.write(".", name, GAME_BOARDS).read_text())
    for _ in range(5 * seed):
        text[rng.randrange(len(text) // 5, len(text))] = rng.choice(["", " ", "*", "0", "2", "W", "é", "\n"])
    Path(name).write_text("".join(text), encoding="utf-8")
    read_both_ways(name, Settings((1,), to_move="white"), monkeypatch)


@pytest.mark.parametrize("name", large_files.BOARD_FORMATS)
def test_every_format_gives_its_boards_in_order(name, monkeypatch):
    monkeypatch.setattr(document, "_PIECE_BYTES", 20_000)
    found = records_in(large_files.write(".", name, GAME_BOARDS), Settings((1,), to_move="white"))
    assert [(each.record, each.board, each.to_move) for each in found] == [
        (record, board, "white") for record, board in enumerate(GAME_BOARDS, 1)
    ]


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
    count = 9000
    huge = pa.DictionaryArray.from_arrays(pa.array([0] * count, pa.int32()), ["x" * 2**21])
    pq.write_table(
        pa.table({"board": [f"{boards.START} X"] * count, "note": huge}),
        "a.parquet",
        store_schema=False,
        compression="zstd",
    )
    assert Path("a.parquet").stat().st_size < 3000
    done = cli_subprocess(
        "run",
        "a.parquet",
        "-n",
        1,
        "-o",
        "out",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**32, 2**32)),
    )
    assert (done.returncode, len(table("out"))) == (0, count)


@pytest.mark.parametrize("options", [{}, {"n": None}, {"to_move": "white"}])
def test_small_files_give_the_same_together_as_alone(options, monkeypatch):
    rng = random.Random(1)
    for number in range(120):
        lines = boards.as_obf(rng.sample(POSITIONS, rng.randint(1, 3)))
        text = rng.choice([lines, lines, lines.replace("\n", "\r\n"), f"\n{lines}", lines[1:], lines[:64]])
        path = Path("in", rng.choice(["a", "n=2", "to_move=white"]), f"{number}.obf")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    options = {"n": 1} | options
    discmax.run("in", "together", **options)
    monkeypatch.setattr(small_files, "_LARGEST_FILE", 0)
    discmax.run("in", "alone", **options)
    assert_same_answers("together", "alone")
