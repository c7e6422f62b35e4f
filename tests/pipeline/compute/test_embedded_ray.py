"""These fail if an upgrade of Ray gets round pipeline/compute/embedded_ray.py."""

import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support import boards
from tests.support.faults import kill_with_its_ray
from tests.support.isolation import ISOLATED
from tests.support.local_cluster import busy_workers
from tests.support.running import DISCMAX, ROOT, needs_namespaces, table, wait_until

EXAMPLE = str(ROOT / "data" / "example.txt")
IMPORTED_FIRST = f"""
import os, ray, discmax
for out in ("first", "out"):
    discmax.run({EXAMPLE!r}, out, workers=2, quiet=True)
assert not ray.is_initialized() and "RAY_AUTH_TOKEN" not in os.environ
"""


@needs_namespaces
@pytest.mark.parametrize(
    "command",
    [[DISCMAX, "run", EXAMPLE, "-o", "out", "--workers", "2"], [sys.executable, "-c", IMPORTED_FIRST]],
    ids=["command", "ray imported first"],
)
def test_loopback_only_silent_and_tidy(here, command):
    home = here / "home"
    home.mkdir()
    trace = ["strace", "--seccomp-bpf", "-f", "-qq", "-s200", "-o", "trace"]
    trace += ["-e", "trace=bind,connect,sendto,sendmsg,sendmmsg,execve"]
    environment = {**os.environ, "HOME": str(home), "RAY_ADDRESS": "127.0.0.1:1"}
    done = subprocess.run(
        [*ISOLATED, *trace, *command], env=environment, capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    said = [line for line in done.stderr.splitlines() if not line.startswith("Searching: ")]  # after 10 s
    assert len(said) == (5 if command[0] == DISCMAX else 0), done.stderr
    assert list(table("out").max_discs) == [4]

    calls = Path("trace").read_text(errors="replace")
    addresses = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', calls))
    assert addresses
    assert addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert "dashboard.py" not in calls
    assert not list(home.iterdir())
    folders = set(re.findall(r"/tmp/dm\w{8}", calls))  # strace cuts some short
    assert folders
    assert not any(Path(folder).exists() for folder in folders)
    commands = [" ".join(process.info["cmdline"] or []) for process in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if any(folder in command for folder in folders)]


@pytest.mark.slow
def test_the_callers_ray_is_used_and_left_running(here):
    code = f"""
import ray, discmax
from discmax.pipeline.compute.embedded_ray import embedded_ray
with embedded_ray(2):
    assert discmax.run({EXAMPLE!r}, "out").workers == 2
    assert ray.get(ray.remote(lambda: 1).remote()) == 1
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


def python(code):
    done = subprocess.run(
        [*ISOLATED, sys.executable, "-c", code], capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stderr) == (0, "")


@needs_namespaces
def test_other_threads_keep_their_directory_and_their_variables(here):
    python(f"""
import os, sys, threading, time, discmax
environments = []  # A child that is given none reads ours, and fails to start if that changes meanwhile.
sys.addaudithook(lambda event, given: event == "subprocess.Popen" and environments.append(given[3]))
run = threading.Thread(target=discmax.run, args=({EXAMPLE!r}, "out"), kwargs=dict(workers=1, quiet=True))
run.start()
saved = 0
while run.is_alive() or saved <= 50:
    open(f"{{saved}}.mine", "w").close()
    os.environ[f"MINE_{{saved}}"] = "kept"
    saved += 1
    time.sleep(0.02)
assert saved == sum(name.endswith(".mine") for name in os.listdir()) > 50
assert saved == sum(name.startswith("MINE_") for name in os.environ)
assert environments and None not in environments
""")
    assert list(table("out", "runs").workers) == [1]


@needs_namespaces
def test_runs_in_two_threads_share_one_ray_that_outlives_the_first(here):
    Path("hard.obf").write_text(f"{boards.VERY_HARD} X")
    python("""
import threading, ray, discmax
from discmax.pipeline.job.search import Search
starts, init = [], ray.init
ray.init = lambda *arguments, **options: starts.append(options.get("address")) or init(*arguments, **options)
both_on_ray, start_workers = threading.Barrier(2), Search.start_workers
def start_together(search):
    start_workers(search)
    both_on_ray.wait()
    if threading.current_thread() is not first:
        first.join()
Search.start_workers = start_together
def run(out):
    discmax.run("hard.obf", out, 12, workers=2, time_limit=0.2, quiet=True)
first = threading.Thread(target=run, args=("first",))
first.start()
run("second")
assert (starts, ray.is_initialized()) == (["local"], False)
""")
    assert list(table("first").status) == list(table("second").status) == ["bounded"]


@needs_namespaces
def test_a_callers_ray_that_is_shut_down_under_a_run_is_not_started_again(here):
    Path("hard.obf").write_text(f"{boards.VERY_HARD} X")
    python("""
import ray, discmax, discmax.pipeline.job.search as job
from discmax.pipeline.compute.embedded_ray import embedded_ray
with embedded_ray(1):
    ray._private.auto_init_hook.enable_auto_connect = True  # as it is for a caller's Ray
    def init():
        raise SystemExit("Ray was started with its defaults")
    def step(search, *arguments, step=job.Search.step):
        step(search, *arguments)
        ray.shutdown()
    ray.init, job.Search.step = init, step
    try:
        discmax.run("hard.obf", "out", 12, quiet=True)
    except discmax.Failed as error:
        assert "Ray was shut down" in str(error), error
    else:
        raise AssertionError
""")


@pytest.mark.slow
def test_ray_goes_with_a_killed_driver_where_the_kernel_does_not_see_to_it(here):
    Path("hard.obf").write_text(f"{boards.VERY_HARD} X")
    code = """
import ray._private.utils, discmax
ray._private.utils.detect_fate_sharing_support = lambda: False  # as off Linux
discmax.run("hard.obf", "out", 12, workers=1)
"""
    driver = psutil.Popen([sys.executable, "-c", code])
    try:
        wait_until(lambda: busy_workers(driver))
        assert os.getpgid(driver.pid) == os.getpgrp()
    finally:
        kill_with_its_ray(driver)


@pytest.mark.slow
def test_the_workers_have_the_callers_priority(here):
    code = """
import os, ray
from discmax.pipeline.compute.embedded_ray import embedded_ray
ours = os.nice(2)
with embedded_ray(1):
    assert ray.get(ray.remote(lambda: os.nice(0)).remote()) == ours
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
