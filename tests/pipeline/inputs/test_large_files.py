"""Large files are read as arrays and in pieces, and give what small ones do."""

import random
import resource
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import discmax
from discmax.pipeline.inputs import document, portions
from discmax.pipeline.inputs.reading import CheckedPositions, read_sources
from discmax.pipeline.inputs.tables import delimited
from discmax.pipeline.inputs.text import bulk, oneline
from discmax.pipeline.options.settings import Settings
from tests.support import boards, oracle
from tests.support.running import (
    cli_subprocess,
    in_small_pieces,
    source,
    table,
)

pytestmark = pytest.mark.usefixtures("here")

POSITIONS = [boards.scattered(random.Random(seed), seed % 64) for seed in range(2000)]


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
    done = cli_subprocess(
        "run",
        "a.parquet",
        "-n",
        1,
        "-o",
        "out",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**32, 2**32)),
    )
    assert (done.returncode, len(table("out"))) == (0, rows)
