import json
import os
import socket
import subprocess

import pandas as pd
import pytest

import pipeline
from tests import boards
from tests.faults import FAULTS, harmed_round, write_job
from tests.local_cluster import local_cluster
from tests.support import ANSWER_COLUMNS, DISCMAX, discmax, table, wait_until, write_boards


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    return folder, write_job(folder)


class TestOnTwoNodes:
    @pytest.fixture(scope="class")
    @staticmethod
    def cluster(job):
        with local_cluster(2) as cluster:
            yield cluster

    def test_only_a_submitted_job_follows_ray_address(self, cluster, here):
        write_boards()
        (here / "pipeline.py").write_text("raise SystemExit('the wrong module was imported')")
        environment = {**os.environ, "RAY_ADDRESS": cluster.address}
        assert discmax("run", "in.obf", "-n", 2, "-o", "out", env=environment).returncode == 0
        environment["RAY_JOB_CONFIG_JSON_ENV_VAR"] = json.dumps({"runtime_env": {}, "metadata": {}})
        assert discmax("run", "in.obf", "-n", "2-3", "-o", "out", env=environment).returncode == 0
        runs = table("out", "runs")
        assert (list(runs.workers), list(runs.address.fillna(""))) == ([0, 2], ["", cluster.address])

    def test_a_worker_that_lacks_a_module(self, cluster, here):
        write_boards()
        (here / "broken").mkdir()
        (here / "broken" / "numba.py").write_text("raise ModuleNotFoundError(\"No module named 'numba'\")")
        config = {"runtime_env": {"env_vars": {"PYTHONPATH": str(here / "broken")}}, "metadata": {}}
        environment = {
            **os.environ,
            "RAY_ADDRESS": cluster.address,
            "RAY_JOB_CONFIG_JSON_ENV_VAR": json.dumps(config),
        }
        done = discmax("run", "in.obf", "-n", 2, "-o", "out", env=environment)
        assert done.returncode == 1
        assert "a worker lacks the module numba" in done.stderr

    def test_a_wrong_token(self, cluster, here):
        write_boards()
        environment = {**os.environ, "RAY_AUTH_TOKEN": "wrong"}
        done = discmax("run", "in.obf", "-n", 2, "-o", "out", "--address", cluster.address, env=environment)
        assert (done.returncode, "token" in done.stderr) == (2, True)

    # Last, because Ray goes on counting a removed node's CPU for a while.
    @pytest.mark.parametrize("seed", range(len(FAULTS)), ids=FAULTS)
    def test_a_harmed_job_ends_with_the_same_answers(self, cluster, job, seed):
        harmed_round(seed, cluster, *job)


def test_an_empty_cluster_is_reported_and_nodes_that_join_are_used(job, tmp_path):
    folder, clean = job
    with local_cluster(0) as cluster:
        command = [
            DISCMAX,
            "run",
            folder / "in.obf",
            "-n",
            "2,4,6",
            "-o",
            tmp_path,
            "--address",
            cluster.address,
        ]
        driver = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        try:
            assert "no free CPU" in driver.stderr.readline()
            cluster.add_node()
            cluster.add_node()
            for node in cluster.nodes:
                wait_until(lambda node=node: cluster.busy_workers(node))
            driver.communicate(timeout=300)
        finally:
            driver.kill()
    pd.testing.assert_frame_equal(table(tmp_path)[ANSWER_COLUMNS], clean[ANSWER_COLUMNS])


@pytest.mark.parametrize("listening", [False, True], ids=["closed port", "not ray"])
def test_an_unreachable_address(here, listening):
    write_boards()
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listening:
            ours.listen()
        done = discmax(
            "run", "in.obf", "-n", 1, "-o", "out", "--address", f"127.0.0.1:{ours.getsockname()[1]}"
        )
    assert (done.returncode, (here / "out").exists()) == (2, False)
    assert "cannot reach a Ray cluster" in done.stderr


def test_two_versions_never_mix(here, monkeypatch):
    write_boards()
    monkeypatch.setattr("pipeline.compute.ray_executor.SOURCE_DIGEST", "another")
    with pytest.raises(pipeline.Failed, match="another version"):
        pipeline.run("in.obf", "out", 1, workers=1)
    assert table("out").empty


def test_a_question_that_kills_its_worker_becomes_an_error(here, monkeypatch):
    positions = boards.mixed(1, 20, range(20, 40))
    (here / "in.obf").write_text(boards.as_obf([*positions[:7], (boards.START, "black"), *positions[7:]]))

    def deadly_work(task, digest):
        from pipeline.compute.worker import work

        if any(int(discs).bit_count() == 4 for discs in task.questions["mine"] | task.questions["theirs"]):
            os._exit(1)
        return work(task, digest)

    with monkeypatch.context() as patch:
        patch.setattr("pipeline.compute.ray_executor.work", deadly_work)
        summary = pipeline.run("in.obf", "out", 2, workers=2)
    assert (summary.finished, len(table("out")), list(table("out", "errors").record)) == (True, 20, [8])
    assert "killed its worker" in summary.first_errors[0].message
    summary = pipeline.run("in.obf", "out", 2)
    assert (summary.searched, summary.errors, len(table("out"))) == (1, 0, 21)
