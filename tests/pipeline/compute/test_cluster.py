import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest
import ray
import ray.util.client
from ray.autoscaler.v2.instance_manager.config import NodeTypeConfig
from ray.autoscaler.v2.scheduler import ResourceDemandScheduler, SchedulingRequest
from ray.autoscaler.v2.sdk import get_cluster_resource_state

import discmax
from tests.support import boards
from tests.support.faults import FAULTS, JOB_N, harmed_round, in_stage, write_job
from tests.support.local_cluster import local_cluster
from tests.support.running import (
    ANSWER_COLUMNS,
    DISCMAX,
    cli,
    cli_subprocess,
    copy_package,
    needs_namespaces,
    table,
    wait_until,
    write_boards,
)


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    return folder, write_job(folder)


@needs_namespaces
class TestOnTwoNodes:
    """Neither of which can see the job's files."""

    @pytest.fixture(scope="class")
    @staticmethod
    def cluster(job):
        with local_cluster(2, hidden=job[0]) as cluster:
            yield cluster

    def test_the_nodes_cannot_see_the_files(self, cluster, job):
        assert (job[0] / "in").exists()
        for process in cluster.processes():
            assert not Path(f"/proc/{process.pid}/root{job[0]}/in").exists()

    @pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
    def test_a_cluster_grows_as_far_as_it_may_and_no_demand_is_left(self, cluster, here, ending):
        (here / "hard.obf").write_text(f"{boards.VERY_HARD} X")
        command = [DISCMAX, "run", "hard.obf", "-n", "12", "-o", "out", "--address", cluster.address]
        driver = subprocess.Popen([*command, "--workers", "200"], stderr=subprocess.DEVNULL)
        try:
            wait_until(lambda: nodes_to_launch(cluster, most=30) == 13)
            assert nodes_to_launch(cluster, most=10) == 10
        finally:
            for process in psutil.Process(driver.pid).children(recursive=True) * (ending == signal.SIGKILL):
                process.kill()  # as `ray job stop` does
            driver.send_signal(ending)
            driver.wait()
        wait_until(lambda: nodes_to_launch(cluster, most=30) == 0)

    def test_no_demand_is_left_in_a_program_that_stays_on_the_cluster(self, cluster):
        code = f"""
from discmax.pipeline.compute.monitor import ClusterMonitor
from discmax.pipeline.compute.session import our_ray
with our_ray(None, {cluster.address!r}):
    with (monitor := ClusterMonitor()).looking():
        monitor.wanted_cpus = 200
        input()
    input()
"""
        with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, bufsize=0) as program:
            for wanted in (13, 0):
                wait_until(lambda wanted=wanted: nodes_to_launch(cluster, most=30) == wanted)
                assert program.poll() is None
                program.stdin.write(b"\n")

    def test_deep_verification_writes_its_certificates_here(self, cluster, job):
        out, proofs = job[0] / "to-verify", job[0] / "proofs"
        write_boards(job[0] / "to-verify.obf", count=3)
        discmax.run(job[0] / "to-verify.obf", out, 2)
        done = cli_subprocess("verify", out, "--deep", "--certificates", proofs, "--address", cluster.address)
        assert "Deep: 3 confirmed, 0 undecided, 0 refuted" in done.stdout
        assert sorted(path.suffix for path in proofs.iterdir()) == [".cnf"] * 3 + [".drat"] * 3 + [".txt"] * 3

    def test_a_script_beside_its_own_modules_sends_the_nodes_its_code(self, cluster, here):
        """The copy differs from what the nodes have installed, so they would refuse to work with that."""
        copy_package(here / "installed")
        with (here / "installed/discmax/pipeline/plain_rules.py").open("a") as file:
            file.write("# This makes it another version.\n")
        (here / "pipeline").mkdir()
        (here / "pipeline/__init__.py").write_text("NAME = 'my pipeline'")
        (here / "solver.py").write_text("NAME = 'my solver'")
        write_boards()
        (here / "script.py").write_text(f"""
import discmax, pipeline, solver
summary = discmax.run("in.obf", "out", 2, address={cluster.address!r})
print(pipeline.NAME, solver.NAME, summary.workers, summary.searched, "installed" in discmax.__file__)
""")
        environment = os.environ | {"PYTHONPATH": str(here / "installed")}
        done = subprocess.run([sys.executable, "script.py"], env=environment, capture_output=True, text=True)
        assert done.stdout == "my pipeline my solver 2 6 True\n", done.stderr

    def test_a_run_refused_for_its_version_leaves_no_row(self, cluster, here):
        write_boards()
        discmax.run("in.obf", "out", 1)
        code = "import ray; ray.__version__ = '2.0.0'; from discmax.pipeline.process import main; main()"
        command = [
            sys.executable,
            "-c",
            code,
            "run",
            "in.obf",
            "-n",
            "1-2",
            "-o",
            "out",
            "--address",
            cluster.address,
        ]
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode, "Version mismatch" in done.stderr) == (2, True)
        assert len(table("out", "runs")) == 1
        assert cli("status", "out").returncode == 0

    def test_only_a_submitted_job_follows_ray_address(self, cluster, here):
        write_boards()
        (here / "pipeline.py").write_text("raise SystemExit('the wrong module was imported')")
        environment = {**os.environ, "RAY_ADDRESS": cluster.address}
        assert cli_subprocess("run", "in.obf", "-n", 2, "-o", "out", env=environment).returncode == 0
        environment["RAY_JOB_CONFIG_JSON_ENV_VAR"] = json.dumps({"runtime_env": {}, "metadata": {}})
        assert cli_subprocess("run", "in.obf", "-n", "2-3", "-o", "out", env=environment).returncode == 0
        runs = table("out", "runs")
        assert (list(runs.workers), list(runs.address.fillna(""))) == ([0, 2], ["", cluster.address])
        assert "The last run" not in cli_subprocess("resume", "out", env=environment).stderr
        assert f"was on the cluster at {cluster.address}" in cli("resume", "out").stderr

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
        done = cli_subprocess("run", "in.obf", "-n", 2, "-o", "out", env=environment)
        assert done.returncode == 1
        assert "a worker lacks the module numba" in done.stderr

    def test_a_wrong_token(self, cluster, here):
        write_boards()
        environment = {**os.environ, "RAY_AUTH_TOKEN": "wrong"}
        done = cli_subprocess(
            "run", "in.obf", "-n", 2, "-o", "out", "--address", cluster.address, env=environment
        )
        assert done.returncode == 2
        assert "token" in done.stderr

    # Last, because Ray goes on counting a removed node's CPU for a while.
    @pytest.mark.parametrize(
        ("fault", "stage"), [*((fault, "search") for fault in FAULTS), ("remove a node", "lookup")]
    )
    def test_a_harmed_job_ends_with_the_same_answers(self, cluster, job, fault, stage):
        assert harmed_round(fault, in_stage(stage), cluster, job)


def nodes_to_launch(cluster, most):
    """What the autoscaler's own scheduler makes of the cluster's demand, with nodes of 16 CPUs."""
    state = get_cluster_resource_state(ray._raylet.GcsClient(address=cluster.address))
    request = SchedulingRequest(
        disable_launch_config_check=True,
        node_type_configs={"large": NodeTypeConfig("large", 0, most, resources={"CPU": 16})},
        resource_requests=state.pending_resource_requests,
        cluster_resource_constraints=state.cluster_resource_constraints,
    )
    return sum(each.count for each in ResourceDemandScheduler().schedule(request).to_launch)


def test_under_ray_client_a_local_path_is_refused(here, monkeypatch):
    write_boards()
    monkeypatch.setattr(ray.util.client.ray, "is_connected", lambda: True)
    with pytest.raises(discmax.Refused, match="under Ray Client"):
        discmax.run("in.obf", "out", 1)
    assert not Path("out").exists()


@pytest.mark.slow
@pytest.mark.parametrize("interrupted", [False, True], ids=["left alone", "Ctrl-C"])
def test_when_the_head_dies_the_run_saves_and_says_how_to_resume(here, interrupted):
    write_boards(empties=range(5, 12))
    (here / "hard.obf").write_text(f"{boards.VERY_HARD} X")
    with local_cluster(1) as cluster:
        command = [
            DISCMAX,
            "run",
            "in.obf",
            "hard.obf",
            "-n",
            "12",
            "-o",
            "out",
            "--address",
            cluster.address,
        ]
        driver = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        try:
            wait_until(lambda: list(Path("out/_work/answers").glob("*.segment"))[1:])
            cluster.kill_head()
            if interrupted:
                driver.send_signal(signal.SIGINT)
            said = driver.communicate(timeout=300)[1]
        finally:
            driver.kill()
    assert driver.returncode == (130 if interrupted else 1), said
    assert "Run the same command again to resume." in said
    assert interrupted or said.endswith("head no longer answers\n")
    ours = (
        "WARNING ",
        "ERROR discmax: ",
        "Searching: ",
        "Taking longest",
        "  hard.obf",
        "Stopped with",
        "The tables",
        "Run the same",
    )
    assert all(line.split(" ", 1)[1].startswith(ours) or " step" in line for line in said.splitlines()), said
    assert cli("status", "out").stdout.startswith("interrupted")


@pytest.mark.slow
def test_an_empty_cluster_is_reported_and_nodes_that_join_are_used(job, tmp_path):
    folder, clean = job
    with local_cluster(0) as cluster:
        command = [
            DISCMAX,
            "run",
            folder / "in",
            "-n",
            JOB_N,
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


@pytest.mark.slow_unless(listening=False)
@pytest.mark.parametrize("listening", [False, True], ids=["closed port", "not ray"])
def test_an_unreachable_address(here, listening):
    write_boards()
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listening:
            ours.listen()
        done = cli_subprocess(
            "run", "in.obf", "-n", 1, "-o", "out", "--address", f"127.0.0.1:{ours.getsockname()[1]}"
        )
    assert done.returncode == 2
    assert not (here / "out").exists()
    assert "cannot reach a Ray cluster" in done.stderr


@pytest.mark.slow
def test_two_versions_never_mix(here, monkeypatch):
    write_boards()
    monkeypatch.setattr("discmax.pipeline.compute.worker.VERSION", "another")
    with pytest.raises(discmax.Failed, match="another version"):
        discmax.run("in.obf", "out", 1, workers=1)
    assert table("out").empty


def test_out_may_not_be_in_rays_copy_of_a_working_directory(here, monkeypatch):
    (copy := here / "session/runtime_resources/working_dir_files/_ray_pkg_1").mkdir(parents=True)
    monkeypatch.chdir(copy)
    write_boards()
    with pytest.raises(discmax.Refused, match="--working-dir"):
        discmax.run("in.obf", "out", 1)
    assert discmax.run("in.obf", here / "out", 1).exact == 6
