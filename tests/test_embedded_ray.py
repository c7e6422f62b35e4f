"""These fail if an upgrade of Ray gets round pipeline/compute/embedded_ray.py."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support import DISCMAX, ROOT, table

EXAMPLE = str(ROOT / "data" / "example.txt")
IMPORTED_FIRST = f"""
import os, ray, pipeline
for out in ("first", "out"):
    pipeline.run({EXAMPLE!r}, out, workers=2, quiet=True)
assert not ray.is_initialized() and "RAY_AUTH_TOKEN" not in os.environ
"""
# With only loopback there, even a Ray that misbehaves reaches nobody.
ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def can_trace():
    tools = all(map(shutil.which, ("unshare", "strace", "ip")))
    return tools and not subprocess.run([*ISOLATED, "strace", "true"], capture_output=True).returncode


@pytest.mark.skipif(
    not os.environ.get("CI") and not can_trace(), reason="needs strace and network namespaces"
)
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
    assert len(done.stderr.splitlines()) == (4 if command[0] == DISCMAX else 0), done.stderr
    assert list(table("out").max_discs) == [4]

    calls = Path("trace").read_text(errors="replace")
    addresses = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', calls))
    assert addresses
    assert addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert "dashboard.py" not in calls
    assert not list(home.iterdir())
    folders = set(re.findall(r"/tmp/dm\w+", calls))
    assert folders
    assert not any(Path(folder).exists() for folder in folders)
    commands = [" ".join(process.info["cmdline"] or []) for process in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if any(folder in command for folder in folders)]


def test_the_callers_ray_is_used_and_left_running(here):
    code = f"""
import ray, pipeline
from pipeline.compute.embedded_ray import embedded_ray
with embedded_ray(2):
    assert pipeline.run({EXAMPLE!r}, "out").workers == 2
    assert ray.get(ray.remote(lambda: 1).remote()) == 1
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
