"""Real Ray nodes on this machine, on loopback only. Commands started meanwhile inherit the token to join."""

import contextlib

import psutil
from ray.cluster_utils import Cluster

from pipeline.compute.embedded_ray import confined

_NODE = {"num_gpus": 0, "resources": {"TPU": 0}, "object_store_memory": 100 * 2**20}


class LocalCluster:
    def __init__(self, cluster):
        self._cluster = cluster
        self.address = cluster.address
        self.nodes = []

    def add_node(self):
        self.nodes.append(self._cluster.add_node(num_cpus=1, **_NODE))

    def remove_node(self, index=0):
        node = self.nodes.pop(index)
        orphans = _raylet(node).children(recursive=True)
        self._cluster.remove_node(node, allow_graceful=False)
        kill(orphans)

    def busy_workers(self, node=None):
        return [worker for each in ([node] if node else self.nodes) for worker in busy_workers(_raylet(each))]


def _raylet(node):
    return psutil.Process(node.all_processes["raylet"][0].process.pid)


def busy_workers(ancestor):
    """Ray names a worker's process after the task that it is running."""
    found = []
    with contextlib.suppress(psutil.NoSuchProcess):
        for child in ancestor.children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                found += [child] if "".join(child.cmdline()).startswith("ray::work") else []
    return found


def kill(processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


@contextlib.contextmanager
def local_cluster(nodes):
    """A head with no CPU, and `nodes` nodes with one each."""
    with confined() as home, contextlib.chdir(home):
        cluster = Cluster(
            initialize_head=True, head_node_args={"num_cpus": 0, "include_dashboard": False, **_NODE}
        )
        try:
            local = LocalCluster(cluster)
            for _ in range(nodes):
                local.add_node()
            yield local
        finally:
            cluster.shutdown()
