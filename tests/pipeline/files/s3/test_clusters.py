"""Jobs in S3 on two nodes."""

import os
import re
import subprocess
import tempfile
import time
from datetime import datetime
from pathlib import Path

import pytest

from tests.support.fake_s3 import KEY, SECRET, numbered_tokens
from tests.support.faults import IN_PIECES, JOB_N, GatedRun, harmed_round, in_stage, write_job
from tests.support.local_cluster import local_cluster
from tests.support.running import table, write_boards

pytestmark = pytest.mark.usefixtures("here")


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


def test_a_job_on_two_nodes_whose_driver_is_killed(bucket, cluster, job):
    assert harmed_round("kill the driver", in_stage("search"), cluster, job, bucket)


def test_workers_get_a_profiles_keys_renewed_and_every_setting(bucket, cluster, here):
    """Each call of the credential process gives a new token, and the first expires in the workers' hands."""
    Path("config").write_text(f"[profile club]\n{numbered_tokens(here)}")
    environment = {name: value for name, value in os.environ.items() if "ACCESS_KEY" not in name}
    environment |= {
        "AWS_PROFILE": "club",
        "AWS_CONFIG_FILE": str(here / "config"),
        "AWS_SERVER_SIDE_ENCRYPTION": "AES256",
    }
    write_boards("in/a.obf", count=40)
    command = [*IN_PIECES, "run", bucket.upload("in", "club"), "-n", "1-2", "-o", "s3://boards/club-out"]

    def has_expired(token):
        return token == "token1" and any("-asked-" in each.path for each in requests)

    with bucket.behaving(has_expired=has_expired) as requests:
        subprocess.run([*command, "--address", cluster.address], env=environment, check=True)
    assert {each.headers["X-Amz-Security-Token"] for each in requests} == {"token1", "token2"}
    assert {each.headers["x-amz-server-side-encryption"] for each in requests if each.method == "PUT"} == {
        "AES256"
    }
    assert len(table(bucket.download("s3://boards/club-out", "copy"))) == 80


def test_workers_get_a_profiles_certificates_from_a_folder_that_they_cannot_see(bucket, cluster, job):
    write_boards(count=40)
    files_before = set(Path(tempfile.gettempdir()).iterdir())
    with bucket.over_tls(job[0]) as (endpoint, certificate):
        Path("config").write_text(f"[profile club]\nendpoint_url = {endpoint}\nca_bundle = {certificate}\n")
        environment = {name: value for name, value in os.environ.items() if name != "AWS_ENDPOINT_URL"}
        environment |= {"AWS_PROFILE": "club", "AWS_CONFIG_FILE": "config"}
        command = [
            *IN_PIECES,
            "run",
            "in.obf",
            "-n",
            "1",
            "-o",
            "s3://boards/secure",
            "--address",
            cluster.address,
        ]
        subprocess.run(command, env=environment, check=True)
    assert len(table(bucket.download("s3://boards/secure", "copy"))) == 40
    new_files = set(Path(tempfile.gettempdir()).iterdir()) - files_before
    assert not [file for file in new_files if file.suffix == ".pem"]


def test_the_log_has_an_outage_and_a_lost_node_with_their_times_and_causes(bucket, cluster, job, here):
    """The outage keeps only the workers from storing their answers, so only they can know of it."""
    arguments = [
        "run",
        bucket.upload(job[0] / "in", "followed"),
        "-n",
        JOB_N,
        "-o",
        "s3://boards/followed-out",
    ]
    (here / "gates").mkdir()
    started, lines = time.time(), []
    run = GatedRun([*arguments, "--address", cluster.address], cluster, str(here / "gates"))

    def read_until(words):
        while not any(words in line for line in lines):
            lines.append(run.driver.stderr.readline())
            assert lines[-1], "".join(lines)

    def is_from_a_worker(request):
        return request.method == "PUT" and request.path.endswith(".segment")

    try:
        run.go_as_far_as("lookup")
        with bucket.behaving(
            refusal=lambda request: (500, "InternalError") if is_from_a_worker(request) else None
        ):
            run.open_gates(["lookup"])
            read_until("Waiting for s3://boards")
        read_until("answers again")
        cluster.remove_busiest_node()
        cluster.add_node()
        for words in ("is lost", "has joined", "Lost 1 task"):
            read_until(words)
        run.open_gates()
        lines += run.driver.stderr.readlines()
        assert run.driver.wait() == 0
    finally:
        run.driver.kill()
    times = [datetime.fromisoformat(line.split()[0]).timestamp() for line in lines]
    assert int(started) <= min(times) <= max(times) <= time.time()
    log = "".join(lines)
    assert re.search(
        r"WARNING A worker on \S+: Waiting for s3://boards, .*: the service answers 500 InternalError", log
    )
    assert re.search(r"WARNING The node \S+ \(\w{8}\) is lost. Ray says: \w", log)
    assert "WARNING Lost 1 task of the stage `search`: a worker died, or its node did.\n" in log
    assert not re.search(f"{KEY}|{SECRET}|no free CPU|may be", log)
