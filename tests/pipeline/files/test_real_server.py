"""The S3 commands against a real server. The folder s3/ has the faults that a real one will not make."""

import subprocess
from pathlib import Path

import pytest

import discmax
from discmax.pipeline.files import StoragePath, at_once
from tests.pipeline.files.s3 import test_commands
from tests.support import boards
from tests.support.ceph import real_s3
from tests.support.faults import KILL_THE_SERVER, harmed_round, in_stage, write_job
from tests.support.local_cluster import local_cluster
from tests.support.running import DISCMAX, cli, wait_until, write_boards

pytestmark = [pytest.mark.usefixtures("here"), pytest.mark.needs("radosgw")]


@pytest.fixture(scope="module")
def bucket():
    with real_s3() as bucket:
        yield bucket


@pytest.mark.parametrize(
    "test",
    [
        test_commands.test_every_command_takes_s3,
        test_commands.test_perfect_play_in_s3,
        test_commands.test_a_folder_of_format_1_is_migrated_where_it_lies,
        test_commands.test_a_listing_of_over_1000_objects,
        test_commands.test_the_line_that_reads_the_tables_works_as_printed,
    ],
)
def test_as_on_the_mock(bucket, test):
    test(bucket)


def test_a_wrong_secret_is_named(bucket, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another")
    with pytest.raises(discmax.Failed, match="AWS_SECRET_ACCESS_KEY"):
        StoragePath("s3://boards/any").read()


def test_a_bucket_with_object_lock_takes_files(bucket):
    """Ceph 16 breaks conditional writes in such a bucket, since it has versions. So OUT is elsewhere."""
    write_boards()
    bucket.client.create_bucket(Bucket="locked", ObjectLockEnabledForBucket=True)
    rule = {"DefaultRetention": {"Mode": "GOVERNANCE", "Days": 1}}
    configuration = {"ObjectLockEnabled": "Enabled", "Rule": rule}
    bucket.client.put_object_lock_configuration(Bucket="locked", ObjectLockConfiguration=configuration)
    discmax.run("in.obf", "out", 1)
    assert cli("export", "out", "-o", "s3://locked/a.obf").returncode == 0
    assert discmax.run("s3://locked/a.obf", "back", 1).exact == 6


def test_of_runs_that_race_for_a_folder_only_one_gets_it(bucket):
    Path("hard.obf").write_text(f"{boards.VERY_HARD} X")
    command = [DISCMAX, "run", "hard.obf", "-n", "12", "-o", "s3://boards/race", "--workers", "1"]
    runs = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(3)]
    try:
        wait_until(lambda: sum(run.poll() is not None for run in runs) >= 2)
        (winner,) = (run for run in runs if run.poll() is None)
        assert all("in use by another" in run.stderr.read() for run in runs if run is not winner)
        assert wait_until(lambda: discmax.status("s3://boards/race").pid) == winner.pid
    finally:
        for run in runs:
            run.terminate()
            run.communicate()


def test_of_writes_on_one_version_only_one_lands(bucket):
    place = StoragePath("s3://boards/contested")
    version = None
    for attempt in range(10):
        contents = [f"{attempt} {writer}".encode() for writer in range(8)]
        versions = at_once(
            lambda content, old=version: place._backend.write_if(place.path, content, old), contents, place
        )
        ((version, content),) = (each for each in zip(versions, contents, strict=True) if each[0])
        assert place.read() == content


def test_a_server_that_is_killed_in_mid_run(bucket, here):
    job = here, write_job(here)
    with local_cluster(2) as cluster:
        assert harmed_round(KILL_THE_SERVER, in_stage("search"), cluster, job, bucket)
