"""tests/test_s3.py runs these in a network namespace."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest

import discmax
from pipeline.storage import InUse, StoragePath, lease
from pipeline.verify import verify
from tests import boards, writers
from tests.fake_s3 import FAULTS as S3_FAULTS
from tests.fake_s3 import SECRET, fake_s3
from tests.faults import FAULTS, IN_PIECES, harmed_round, write_job
from tests.local_cluster import local_cluster
from tests.support import ANSWER_COLUMNS, ROOT, cli, in_small_pieces, table, wait_until, write_boards

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture(scope="module")
def bucket():
    with fake_s3() as bucket:
        yield bucket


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


def test_throttling_and_dropped_connections_lose_nothing(bucket):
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


@pytest.mark.parametrize(
    ("out", "variables", "cause"),
    [
        ("s3://nowhere/out", {}, "there is no such bucket"),
        (
            "s3://boards/out",
            {"AWS_ACCESS_KEY_ID": "WRONG", "AWS_SESSION_TOKEN": SECRET},
            "is not known there",
        ),
        ("s3://boards/out", {"AWS_ALLOW_HTTP": "false"}, "AWS_ALLOW_HTTP"),
        (f"s3://key:{SECRET}@boards/out", {}, "keys go in the AWS variables"),
    ],
)
def test_a_wrong_bucket_or_key_is_refused_in_one_line(bucket, out, variables, cause):
    write_boards()
    for command in (
        ["run", "in.obf", "-n", 1, "-o", out],
        ["run", out, "-n", 1, "-o", "out"],
        ["status", out],
    ):
        done = cli(*command, env={**os.environ, **variables})
        assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
        assert (cause in done.stderr, SECRET in done.stderr) == (True, False)


def test_a_lease_keeps_a_second_run_out_until_its_holder_is_dead(bucket, monkeypatch):
    Path("hard.obf").write_text(f"{boards.VERY_HARD} X")
    out = "s3://boards/leased"
    monkeypatch.setattr(lease, "LEASE_SECONDS", 4)
    driver = subprocess.Popen([*IN_PIECES, "run", "hard.obf", "-n", "12", "-o", out, "--workers", "1"])
    try:
        wait_until(StoragePath(f"{out}/runs").entries)
        time.sleep(5)  # longer than a lease that is not renewed
        with pytest.raises(discmax.Refused, match="in use by another"):
            discmax.run("hard.obf", out, 12, time_limit=0.01)
        assert cli("status", out).stdout.startswith("running")
    finally:
        driver.kill()
        driver.wait()
    wait_until(lambda: not StoragePath(f"{out}/_work/discmax.lock").is_locked())
    assert discmax.run("hard.obf", out, 12, time_limit=0.01).bounded == 1


def test_a_run_that_has_lost_its_lease_finds_out_and_leaves_the_new_one(bucket, monkeypatch):
    place = StoragePath("s3://boards/lock")
    with place.lock() as first:
        with pytest.raises(InUse), place.lock():
            pass
        monkeypatch.setattr(lease, "is_held", lambda _: False)  # as by a clock that is far ahead
        with place.lock() as second:
            with pytest.raises(discmax.Failed, match="taken over"):
                first.check()
            second.check()


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    return folder, write_job(folder)


@pytest.fixture(scope="module")
def cluster(bucket, job):
    """Its nodes have no keys of their own."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_") and "METADATA" not in name]:
            patch.delenv(name)
        with local_cluster(2, hidden=job[0]) as cluster:
            patch.undo()
            yield cluster


@pytest.mark.parametrize("fault", ["kill a task of each stage", "kill the driver"])
def test_a_harmed_job_on_two_nodes(bucket, cluster, job, fault):
    assert harmed_round(FAULTS.index(fault), cluster, *job, bucket) == (fault, True)
