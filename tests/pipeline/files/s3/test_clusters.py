"""Jobs in S3 on two nodes."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.fake_s3 import numbered_tokens
from tests.support.faults import IN_PIECES, harmed_round, in_stage, write_job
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
