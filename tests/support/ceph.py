"""Serve S3 with Ceph's gateway, which checks signatures, but only where there is just loopback.

Its data is in memory. No manager runs, so it has no telemetry.
"""

import contextlib
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

from tests.support.fake_s3 import KEY, SECRET, Bucket, leading_to
from tests.support.isolation import has_only_loopback
from tests.support.running import wait_until

_CONFIGURATION = """[global]
fsid = {cluster}
mon host = v2:127.0.0.1:{monitor_port}
public addr = 127.0.0.1
cluster addr = 127.0.0.1
auth cluster required = none
auth service required = none
auth client required = none
ms mon client mode = crc
run dir = {folder}
crash dir = {folder}
log file = {folder}/$name.log
mon cluster log file = {folder}/cluster.log
mon data = {folder}/mon
mon data avail crit = 0
osd data = {folder}/osd
rgw data = {folder}/rgw
osd objectstore = memstore
osd pool default size = 1
osd pool default pg num = 4
osd pool default pgp num = 4
osd crush chooseleaf type = 0
rgw frontends = beast endpoint=127.0.0.1:{port}
rgw thread pool size = 16
"""


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Ceph:
    def __init__(self, folder, stack):
        self._folder, self._stack, self.port = folder, stack, _free_port()
        self._options = {
            "cwd": folder,
            "env": {"PATH": "/usr/bin", "HOME": str(folder), "CEPH_CONF": "ceph.conf"},
        }
        cluster, disk, monitor_port = uuid.uuid4(), uuid.uuid4(), _free_port()
        places = {"cluster": cluster, "monitor_port": monitor_port, "folder": folder, "port": self.port}
        (folder / "ceph.conf").write_text(_CONFIGURATION.format(**places))
        for name in ("mon", "osd", "rgw"):
            (folder / name).mkdir()
        self._run(f"monmaptool --create --fsid {cluster} --addv a [v2:127.0.0.1:{monitor_port}] monmap")
        self._run("ceph-mon -i a --mkfs --monmap monmap")
        self._start("ceph-mon -i a")
        self._run(f"ceph osd new {disk}")
        self._run(f"ceph-osd -i 0 --mkfs --osd-uuid {disk}")
        self._start("ceph-osd -i 0")
        self._run(f"radosgw-admin user create --uid t --display-name t --access-key {KEY} --secret {SECRET}")
        self.start_gateway()

    def _run(self, command):
        done = subprocess.run(command.split(), capture_output=True, text=True, timeout=300, **self._options)
        assert done.returncode == 0, done.stderr

    def _start(self, command):
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        daemon = self._stack.enter_context(
            subprocess.Popen([*command.split(), "-f"], **silent, **self._options)
        )
        self._stack.callback(daemon.kill)
        return daemon

    def start_gateway(self):
        self._gateway = self._start("radosgw")
        wait_until(self._is_listening, 300)

    def _is_listening(self):
        assert self._gateway.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def kill_gateway(self):
        self._gateway.kill()
        self._gateway.wait()


@contextlib.contextmanager
def real_s3():
    """Yield a bucket, whose `server` is the Ceph. Commands started meanwhile inherit the way to it."""
    if not has_only_loopback():
        raise RuntimeError("run this where there is only loopback")
    import boto3  # It takes long to import.

    with tempfile.TemporaryDirectory(dir="/tmp") as folder, contextlib.ExitStack() as stack:
        server = Ceph(Path(folder), stack)
        with leading_to(server.port):
            bucket = Bucket(None, boto3.session.Session().client("s3"))
            bucket.server = server
            yield bucket
