"""Start a Ray of our own that talks to nothing but loopback, says nothing and leaves nothing behind.

Ray's defaults listen on every interface, ask cloud metadata addresses and report usage. Some of that has no
option, so private names are replaced for as long as our Ray runs. test_embedded_ray.py traces the
system calls, to catch an upgrade that gets round them.
"""

import contextlib
import logging
import os
import secrets
import tempfile
import threading
from collections.abc import Iterator, Mapping
from typing import Any
from unittest import mock

import ray
import ray._private.node
from ray._private import auto_init_hook, ray_constants, services, utils
from ray._raylet import AuthenticationTokenLoader, Config
from ray.job_config import JobConfig

from ..support.reaper import reaper

_MIB = 2**20
# This is the script of the reaper that leads the process group of Ray's processes.
_END_THE_GROUP = 'trap "" TERM; kill 0; sleep 1; rm -rf "$0"; kill -9 0'
# A minute after the head falls silent, Ray would end the caller's process. We notice sooner, and go on.
OUTLIVING_THE_HEAD = {"RAY_gcs_rpc_server_reconnect_timeout_s": str(10**8)}

_borrowers_lock = threading.Lock()
_borrowers = 0
_would_start_by_itself = auto_init_hook.enable_auto_connect


class WithoutWorkingDirectory(JobConfig):
    """Settings that keep the working directory off the workers' path, where it could hide a module."""

    def _serialize(self) -> Any:
        if not self._runtime_env_has_working_dir():  # type: ignore[no-untyped-call]
            del self._py_driver_sys_path[-1:]
        return super()._serialize()


def usable_cpus() -> int:
    """Return how many CPUs we may use. Ray knows of a container's quota, but not of `taskset`."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(allowed, int(utils.get_num_cpus(override_docker_cpu_warning=True))))


def _ignore(*_args: object, **_options: object) -> None:
    pass


def _reload_settings() -> None:
    """Make Ray's C++ side read the environment and the token again, which it otherwise does only once."""
    Config.initialize("")
    AuthenticationTokenLoader.instance().reset_cache()


@contextlib.contextmanager
def environment(variables: Mapping[str, str | None]) -> Iterator[None]:
    """Set or unset variables within the block. What other threads do to other variables is kept."""

    def assign(values: Mapping[str, str | None]) -> None:
        for name, value in values.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        _reload_settings()

    before = {name: os.environ.get(name) for name in variables}
    assign(variables)
    try:
        yield
    finally:
        assign(before)


@contextlib.contextmanager
def never_starting_by_itself() -> Iterator[None]:
    """Keep Ray from starting with its defaults, as most of its calls would once anyone has shut it down."""
    global _borrowers
    with _borrowers_lock:
        _borrowers += 1
        auto_init_hook.enable_auto_connect = False
    try:
        yield
    finally:
        with _borrowers_lock:
            _borrowers -= 1
            auto_init_hook.enable_auto_connect = _would_start_by_itself and not _borrowers


@contextlib.contextmanager
def _in_a_group_of_their_own(home: str) -> Iterator[None]:
    """Start Ray's processes in their own process group, which a reaper ends if we die.

    A signal to our group, as `timeout` sends, then reaches only us, and we stop Ray in good order. Ray's own
    reaper, which it needs off Linux, would move the caller to a new group and reap only that.
    """
    with reaper(_END_THE_GROUP, home) as group:

        class Popen(services.ConsolePopen):
            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(*arguments, **options, process_group=group)

        with (
            mock.patch.object(services, "ConsolePopen", Popen),
            mock.patch.object(ray._private.node.Node, "start_reaper_process", _ignore),
        ):
            yield


@contextlib.contextmanager
def well_behaved() -> Iterator[None]:
    """Keep any Ray that we start or join from printing, uploading the working folder or taking SIGTERM."""
    with (
        never_starting_by_itself(),
        mock.patch.object(ray._private.worker, "print_to_stdstream", _ignore),
        mock.patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        mock.patch.object(utils, "set_sigterm_handler", _ignore),
        mock.patch.object(ray_constants, "RAY_DISABLE_FAILURE_SIGNAL_HANDLER", True),
    ):
        yield


@contextlib.contextmanager
def confined() -> Iterator[str]:
    """Keep new Ray processes on loopback, and yield a private folder for their files."""
    with contextlib.ExitStack() as stack:
        # TMPDIR is not used, since the paths of Ray's sockets must be short.
        home = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="dm", dir="/tmp", ignore_cleanup_errors=True)
        )
        variables = {
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # This is the loopback switch on Linux too.
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",  # Other users of the computer can reach loopback too.
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_worker_niceness": "0",  # With Ray's default of 15, any busy process would starve them.
            "RAY_process_group_cleanup_enabled": "0",  # Otherwise workers leave our reaper's group.
            "RAY_TMPDIR": home,
            "RAY_ADDRESS": None,
            "RAY_REDIS_ADDRESS": None,
        }
        stack.enter_context(environment(variables))
        stack.enter_context(mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))  # read at import
        # Even with the dashboard off, its process would start and probe the metadata addresses.
        stack.enter_context(mock.patch.object(ray._private.node.Node, "start_api_server", _ignore))
        stack.enter_context(_in_a_group_of_their_own(home))
        stack.enter_context(well_behaved())
        yield home


@contextlib.contextmanager
def embedded_ray(workers: int) -> Iterator[None]:
    # Our cluster never grows, and the autoscaler's process would take a second to stop.
    no_autoscaler = mock.patch.object(ray._private.node.Node, "start_monitor", _ignore)
    with confined() as home, environment(OUTLIVING_THE_HEAD), no_autoscaler:
        try:
            ray.init(
                address="local",  # never a cluster that happens to be running
                job_config=WithoutWorkingDirectory(),
                num_cpus=workers,
                num_gpus=0,
                resources={"TPU": 0},  # Looking for a TPU would probe the metadata addresses.
                include_dashboard=False,
                object_store_memory=(80 + 16 * workers) * _MIB,
                _temp_dir=f"{home}/ray",
                log_to_driver=False,
                logging_level=logging.ERROR,
            )
            yield
        finally:
            ray.shutdown(wait_for_processes=True)
