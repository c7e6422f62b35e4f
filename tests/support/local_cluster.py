"""Start real Ray nodes, on loopback only. Commands started meanwhile inherit the token to join."""

import contextlib
import os
from unittest import mock

import psutil
from ray._private import services
from ray.cluster_utils import Cluster

from discmax.pipeline.compute.embedded_ray import confined

_NODE = {"num_gpus": 0, "resources": {"TPU": 0}, "object_store_memory": 100 * 2**20}


class LocalCluster:
    def __init__(self, cluster, hidden):
        self._cluster, self._hidden = cluster, hidden
        self.address = cluster.address
        self.nodes = []

    def add_node(self):
        with _not_seeing(self._hidden) if self._hidden else contextlib.nullcontext():
            self.nodes.append(self._cluster.add_node(num_cpus=1, **_NODE))

    def kill_head(self):
        self._cluster.head_node.kill_gcs_server()

    def processes(self):
        return [child for node in self.nodes for child in _raylet(node).children(recursive=True)]

    def remove_busiest_node(self):
        self.nodes.remove(node := max(self.nodes, key=lambda each: len(self.busy_workers(each))))
        orphans = _raylet(node).children(recursive=True)
        self._cluster.remove_node(node, allow_graceful=False)
        kill(orphans)

    def busy_workers(self, node=None):
        return [worker for each in ([node] if node else self.nodes) for worker in busy_workers(_raylet(each))]


def _not_seeing(folder):
    """Ray's processes that start meanwhile find `folder` empty and unwritable, as on another machine."""
    popen, script = services.ConsolePopen, 'mount -t tmpfs -o ro none "$0" && exec "$@"'
    prefix = [
        "unshare",
        *["--map-root-user"] * bool(os.geteuid()),
        "--mount",
        "sh",
        "-c",
        script,
        str(folder),
    ]
    return mock.patch.object(
        services, "ConsolePopen", lambda command, **options: popen([*prefix, *command], **options)
    )


def _raylet(node):
    return psutil.Process(node.all_processes["raylet"][0].process.pid)


def command_of(process):
    """Return the process's command line, which is empty once it has ended."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.cmdline() if process.is_running() else []
    return []


def busy_workers(ancestor):
    """Ray names a worker's process after the task that it is running."""
    with contextlib.suppress(psutil.NoSuchProcess):
        children = ancestor.children(recursive=True)
        return [child for child in children if "".join(command_of(child)).startswith("ray::work")]
    return []


def kill(processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


@contextlib.contextmanager
def local_cluster(nodes, hidden=None):
    """Start a head with no CPU, and `nodes` nodes with one each. Only the head sees the folder `hidden`."""
    with confined():
        cluster = Cluster(
            initialize_head=True, head_node_args={"num_cpus": 0, "include_dashboard": False, **_NODE}
        )
        try:
            local = LocalCluster(cluster, hidden)
            for _ in range(nodes):
                local.add_node()
            yield local
        finally:
            cluster.shutdown()
