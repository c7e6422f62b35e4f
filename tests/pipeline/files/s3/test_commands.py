"""Every command, on stores that differ."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import discmax
from discmax.pipeline.files import StoragePath, s3
from discmax.pipeline.job.search import Search
from discmax.pipeline.verify import verify
from tests.support import boards, writers
from tests.support.fake_s3 import FAULTS as S3_FAULTS
from tests.support.fake_s3 import SECRET
from tests.support.running import ANSWER_COLUMNS, ROOT, cli, in_small_pieces, table, write_boards

pytestmark = pytest.mark.usefixtures("here")


def assert_same_rows(out, clean):
    for name, columns in (("positions", ANSWER_COLUMNS[1:]), ("games", ["record", "black", "moves"])):
        pd.testing.assert_frame_equal(table(out, name)[columns], table(clean, name)[columns])
    assert len(table(out, "moves")) == len(table(clean, "moves"))


def test_every_command_takes_s3(bucket):
    write_boards("in/deep/a b+é.obf")
    pd.DataFrame(boards.mixed(2, 5, [30]), columns=["board", "to_move"]).to_parquet("in/b.parquet")
    Path("in/c.wtb").write_bytes(writers.wthor(writers.random_games(1, 2)))
    Path("in/wthor.jou").write_bytes(bytes(16) + b"Ann".ljust(20, b"\0"))
    Path("in/empty.obf").touch()
    source, out = bucket.upload("in", "all"), "s3://boards/all/out"
    bucket.put("all/deep/", b"")  # as a console marks a folder
    assert "New questions: 13" in cli("run", source, "-n", 2, "--plies", 2, "-o", out, "--estimate").stdout
    assert not bucket.objects(out)
    for searched in (13, 0):
        summary = discmax.run(source + "/", out, 2, plies=2)
        assert (summary.searched, summary.errors, summary.files) == (searched, 1, 4)
    discmax.run("in", "clean", 2, plies=2)
    assert_same_rows(bucket.download(out, "copy"), "clean")
    assert table("copy").source.iloc[-1] == "s3://boards/all/deep/a b+é.obf"
    assert not Path("copy/_work/scratch").exists()
    assert not any(SECRET.encode() in data for data in bucket.objects(out).values())
    for command in (
        ["status"],
        ["verify"],
        ["show", "--svg", f"{out}.svg"],
        ["report", "-o", f"{out}/report.html"],
        *[["export", "-o", f"{out}.pgn"]] * 2,
    ):
        assert cli(command[0], out, *command[1:]).returncode == 0
    assert b"Largest gains" in bucket.objects(out)["report.html"]
    assert len(cli("solve", f"{source}/b.parquet", "-n", 1).stdout.split()) == 5
    assert cli("generate", "-o", "s3://boards/new", "--count", 2, "--seed", 1).returncode == 0
    assert list(bucket.objects("s3://boards/new")) == ["board-0001.txt", "board-0002.txt"]
    with pytest.raises(discmax.Refused, match="not among the inputs"):
        discmax.run(f"{source}/b.parquet", out, 2)
    with pytest.raises(discmax.Refused, match="did not write it"):
        discmax.run("in", source, 2)


def test_the_line_that_reads_the_tables_works_as_printed(bucket):
    write_boards()
    line = re.search(
        "pandas.read_parquet.*", cli("run", "in.obf", "-n", 1, "-o", "s3://boards/a b/é+%20?#").stderr
    )[0]
    read = subprocess.run(
        [sys.executable, "-c", f"import pandas; print(len({line}))"], capture_output=True, text=True
    )
    assert read.stdout == "6\n", read.stderr


def test_a_rerun_goes_by_etags_and_reuses_from_s3(bucket):
    for name in "ac":
        write_boards(f"in/{name}.obf", name)
    source, out = bucket.upload("in", "growing"), "s3://boards/growing-out"
    with in_small_pieces():
        discmax.run(source, out, 1)
        before = bucket.objects(f"{out}/positions")
        write_boards("in/b.obf", "b")
        bucket.put("growing/b.obf", Path("in/b.obf").read_bytes())
        with bucket.behaving() as requests:
            assert discmax.run(source, out, 1).searched == 6
        assert {each.path.rpartition("/")[2] for each in requests if each.path.endswith(".obf")} == {"b.obf"}
        assert before.items() < bucket.objects(f"{out}/positions").items()
        write_boards("in/a.obf", "edited")
        bucket.put("growing/a.obf", Path("in/a.obf").read_bytes())
        assert discmax.run(source, out, 1).searched == 6
        name, data = min(bucket.objects(f"{out}/positions").items())
        bucket.put(f"growing-out/positions/{name}", data[:50] + bytes([data[50] ^ 1]) + data[51:])
        assert f"{name} is damaged" in cli("run", source, "-n", 1, "-o", out).stderr
    stored = bucket.objects(out)
    assert discmax.run("in", "here", 1, reuse=out).searched == 0
    assert bucket.objects(out) == stored
    assert_same_rows(bucket.download(out, "copy"), "here")


def test_perfect_play_in_s3(bucket):
    bucket.put("review/games.txt", (ROOT / "docs/games.txt").read_bytes())
    for out in ("s3://boards/review-out", "clean"):
        discmax.run("s3://boards/review", out, perfect=True, plies="50-52")
    assert verify("s3://boards/review-out").faults == []
    assert table(bucket.download("s3://boards/review-out", "copy")).loss.equals(table("clean").loss)


def test_a_folder_of_format_1_is_migrated_where_it_lies(bucket):
    shutil.copytree(ROOT / "tests/format_1/in", "in")
    out = bucket.upload(ROOT / "tests/format_1/out", "old")
    assert discmax.run("in", out, "1,3", plies="2,last").searched == 0
    assert verify(out).faults == []


def test_a_listing_of_over_1000_objects(bucket):
    for number in range(1050):
        bucket.put(f"many/{number:04}.{'obf' if number % 50 == 49 else 'md'}", f"{boards.START} X".encode())
    summary = discmax.run("s3://boards/many", "out", 1)
    assert (summary.files, summary.skipped_files) == (21, 1029)
    assert table("out").source.iloc[-1] == "s3://boards/many/1049.obf"
    StoragePath("s3://boards/many").delete_tree()
    assert not bucket.objects("s3://boards/many")


def test_throttling_and_dropped_connections_lose_nothing(bucket, monkeypatch):
    monkeypatch.setattr("discmax.pipeline.store.shuffle.MOST_FILES_IN_S3", 2)
    monkeypatch.setattr("discmax.pipeline.store.shuffle.FAN_IN", 2)
    monkeypatch.setattr("discmax.pipeline.tables.commit._MOST_PARTS_MOVED_HERE", 1)
    for seed in range(3):
        write_boards(f"in/{seed}.obf", seed)
    source, out = bucket.upload("in", "shaky"), "s3://boards/shaky-out"
    discmax.run("in", "clean", "1-2")
    bucket.proxy.fault_rate = 0.1
    try:
        with in_small_pieces(12, 16):
            assert [discmax.run(source, out, n).searched for n in (1, "1-2", "1-2")] == [18, 18, 0]
        assert verify(out).faults == []
    finally:
        bucket.proxy.fault_rate = 0
    assert all(bucket.proxy.faults[fault] > 5 for fault in S3_FAULTS)
    assert_same_rows(bucket.download(out, "copy"), "clean")


def test_the_drafts_of_a_publish_go_and_the_log_has_few_versions(bucket, monkeypatch):
    write_boards()
    out, step, drafts = "s3://boards/drafts", Search.step, []

    def step_and_look(search):
        drafts.extend(
            name
            for name in bucket.objects(f"{out}/_work/scratch")
            if name.startswith("run-") and "-tables-" in name
        )
        step(search)

    monkeypatch.setattr(Search, "step", step_and_look)
    monkeypatch.setattr("discmax.pipeline.job.summary.SECONDS_BETWEEN_ROWS_IN_S3", 1e9)
    monkeypatch.setattr("discmax.pipeline.job.summary.ProgressLog.is_due", True)
    monkeypatch.setattr("discmax.pipeline.job.publish.Publisher.is_due", True)
    with bucket.behaving() as requests, in_small_pieces(bucket=2):
        discmax.run("in.obf", out, 1)
    written = Counter(each.path.split("/")[3] for each in requests if each.method == "PUT")
    assert drafts == []
    assert written["positions"] > 3
    assert written["runs"] == 3


def test_odd_keys_are_read_and_an_archived_object_is_named(bucket):
    names = ["/a.obf", "./b.obf", "a.obf", "c\x07.obf", "d//e.obf"]
    for name in names:
        bucket.put(f"odd/{name}", f"{boards.START} X".encode())
    bucket.put("odd/cold.obf", b"x", StorageClass="GLACIER")
    discmax.run("s3://boards/odd", "out", 1)
    assert sorted(table("out").source) == sorted(f"s3://boards/odd/{name}" for name in names)
    ((source, *_, message),) = table("out", "errors").itertuples(index=False)
    assert source == "s3://boards/odd/cold.obf"
    assert "archived" in message
    with pytest.raises(discmax.Refused, match="does not expand"):
        discmax.run("s3://boards/odd/*.obf", "other", 1)


def test_input_in_another_region_or_in_a_bucket_that_allows_only_reading(bucket, clock):
    bucket.put("a.wtb", writers.wthor(writers.random_games(1, 2)), "faraway")
    assert discmax.run("s3://faraway/a.wtb", "s3://boards/near", 1, plies=2).exact == 2
    s3.bucket_of.cache_clear()
    with bucket.behaving(only_gets=True):
        assert discmax.run("s3://faraway/a.wtb", "out", 1, plies=2).exact == 2
        with pytest.raises(discmax.Refused, match="access is denied"):
            discmax.run("s3://faraway/a.wtb", "s3://boards/denied", 1, plies=2)


def test_a_store_without_delete_objects_that_refuses_quoted_versions(bucket, clock):
    write_boards()
    with bucket.behaving(deletes_many=False, takes_quotes=False), in_small_pieces():
        assert [discmax.run("in.obf", "s3://boards/other", n).searched for n in (1, "1-2")] == [6, 6]
    assert (verify("s3://boards/other").faults, bucket.objects("s3://boards/other/_work/scratch")) == ([], {})
