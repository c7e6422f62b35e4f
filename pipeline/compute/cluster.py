"""Join a Ray cluster that somebody else runs."""

import contextlib
import json
import logging
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from urllib.parse import urlsplit

import ray
from ray._private import services

from ..options.table import ADDRESS
from ..support.errors import Refused
from ..support.wording import worded
from .embedded_ray import OUTLIVING_THE_HEAD, WithoutWorkingDirectory, environment, well_behaved
from .session import JOB_CONFIG
from .worker import PACKAGE

_SECONDS_TO_ANSWER = 5
_PROBE = "import sys, ray; ray._raylet.GcsClient(address=sys.argv[1]).check_alive([], timeout=5)"
_NOT_A_HEAD = "no Ray head node answers there (its port is usually 6379, not the dashboard's 8265)"


def check_address(address: str) -> None:
    """Refuse an address at which no cluster answers. Ray itself would keep trying for many minutes."""
    if address == "auto":
        try:
            address = services.canonicalize_bootstrap_address(address) or ""
        except ConnectionError:
            raise Refused(worded("{} found no Ray cluster on this machine", ADDRESS.given("auto"))) from None
    try:
        parts = urlsplit(f"//{address}")
        if "://" in address or not parts.hostname or not parts.port:
            raise ValueError
    except ValueError:
        raise Refused(
            worded(
                "{} is auto or the head node's HOST:PORT, such as head:6379, not {}", ADDRESS.name, address
            )
        ) from None
    if cause := _why_unreachable(parts.hostname, parts.port, address):
        raise Refused(f"cannot reach a Ray cluster at {address}: {cause}")


def _why_unreachable(host: str, port: int, address: str) -> str | None:
    try:
        socket.create_connection((host, port), _SECONDS_TO_ANSWER).close()
        # The probe has its own process, because Ray's client aborts its process when it lacks a token.
        probe = subprocess.run(
            [sys.executable, "-P", "-c", _PROBE, address],
            capture_output=True,
            timeout=3 * _SECONDS_TO_ANSWER,
            env=os.environ.copy(),  # Another thread may be changing our own.
        )
    except OSError as error:
        return str(error.strerror or error)
    except subprocess.TimeoutExpired:
        return _NOT_A_HEAD
    if probe.returncode == 0:
        return None
    if b"Failed to connect" not in probe.stderr and b"token" in probe.stderr:
        return "it does not accept this machine's token; see RAY_AUTH_MODE and RAY_AUTH_TOKEN in Ray's manual"
    return _NOT_A_HEAD


@contextlib.contextmanager
def joined(address: str) -> Iterator[None]:
    job_environment = json.loads(os.environ.get(JOB_CONFIG, "{}")).get("runtime_env") or {}
    # Ray refuses two lists of modules. If the job has its own, each task's check of the version has to do.
    runtime = {} if job_environment.get("py_modules") else {"py_modules": [str(PACKAGE)]}
    with well_behaved(), environment(OUTLIVING_THE_HEAD):
        try:
            try:
                ray.init(
                    address,
                    job_config=WithoutWorkingDirectory(),
                    runtime_env=runtime,
                    log_to_driver=False,
                    logging_level=logging.ERROR,
                )
            except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
                raise Refused(
                    f"cannot join the Ray cluster at {address}: {' '.join(str(error).split())}"
                ) from error
            yield
        finally:
            ray.shutdown()
