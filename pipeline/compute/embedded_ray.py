"""Start a Ray of our own that talks to nothing but loopback, says nothing and leaves nothing behind.

Ray's defaults listen on every interface, ask cloud metadata addresses and report usage. Some of that has no
option, so private names are replaced for as long as our Ray runs. tests/test_embedded_ray.py traces the
system calls, to catch an upgrade that gets round them.
"""

import contextlib
import functools
import logging
import os
import secrets
import tempfile
from collections.abc import Iterator
from unittest import mock

import ray
import ray._private.node
from ray._private import ray_constants, services, utils
from ray._raylet import AuthenticationTokenLoader, Config

_MIB = 2**20


def usable_cpus() -> int:
    """Ray knows of a container's quota but not of `taskset`."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(allowed, int(utils.get_num_cpus(override_docker_cpu_warning=True))))


def _ignore(*_args: object, **_options: object) -> None:
    pass


def _reload_settings() -> None:
    """Ray's C++ side reads the environment once, and keeps the token."""
    Config.initialize("")
    AuthenticationTokenLoader.instance().reset_cache()


@contextlib.contextmanager
def well_behaved() -> Iterator[None]:
    """For any Ray that we start or join: no noise, no upload of the working folder, no grab at SIGTERM."""
    with (
        mock.patch.object(ray._private.worker, "print_to_stdstream", _ignore),
        mock.patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        mock.patch.object(utils, "set_sigterm_handler", _ignore),
        mock.patch.object(ray_constants, "RAY_DISABLE_FAILURE_SIGNAL_HANDLER", True),
    ):
        yield


@contextlib.contextmanager
def confined() -> Iterator[str]:
    """Settings under which new Ray processes stay on loopback. Yields a private folder for their files."""
    with contextlib.ExitStack() as stack:
        # Not under TMPDIR: the paths of Ray's sockets must be short.
        home = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="dm", dir="/tmp", ignore_cleanup_errors=True)
        )
        environment = {
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # despite its name, the loopback switch on Linux too
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",  # other users of this machine can reach loopback too
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_TMPDIR": home,
        }
        stack.callback(_reload_settings)
        stack.enter_context(mock.patch.dict(os.environ, environment))
        for name in ("RAY_ADDRESS", "RAY_REDIS_ADDRESS"):
            os.environ.pop(name, None)
        _reload_settings()
        stack.enter_context(mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))  # read at import
        # Even with the dashboard off, its process would start and probe the metadata addresses.
        stack.enter_context(mock.patch.object(ray._private.node.Node, "start_api_server", _ignore))
        # A signal to our process group, as `timeout` sends, is for us: we stop Ray in good order.
        popen = functools.partial(services.ConsolePopen, process_group=0)
        stack.enter_context(mock.patch.object(services, "ConsolePopen", popen))
        stack.enter_context(well_behaved())
        yield home


@contextlib.contextmanager
def embedded_ray(workers: int) -> Iterator[None]:
    with confined() as home:
        try:
            with contextlib.chdir(home):  # or a pipeline.py in the user's folder would shadow ours
                ray.init(
                    address="local",  # never a cluster that happens to be running
                    num_cpus=workers,
                    num_gpus=0,
                    resources={"TPU": 0},  # looking for one is another probe
                    include_dashboard=False,
                    object_store_memory=(80 + 16 * workers) * _MIB,
                    _temp_dir=f"{home}/ray",
                    log_to_driver=False,
                    logging_level=logging.ERROR,
                )
            yield
        finally:
            ray.shutdown(wait_for_processes=True)
