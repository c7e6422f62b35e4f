"""Run tests in a network namespace that has only loopback, where a misbehaving client reaches nobody.

`python -m tests.support.isolation COMMAND...` runs the command in one, or as it is if none can be made.
"""

import functools
import os
import shutil
import socket
import subprocess
import sys

import pytest

ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
_STARTED_AGAIN = "DISCMAX_TEST_STARTED_AGAIN"  # keeps a test from starting itself for ever


@functools.cache
def can_isolate():
    """Say whether namespaces can be made, and strace works in them."""
    if not all(map(shutil.which, ("unshare", "strace", "ip"))):
        return False
    return subprocess.run([*ISOLATED, "strace", "true"], capture_output=True).returncode == 0


def has_only_loopback():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def isolated(test):
    """Return the test itself if this process is isolated, and otherwise one that runs it in a namespace."""
    if has_only_loopback() or _STARTED_AGAIN in os.environ:
        return test
    return _InANamespace.from_parent(test.parent, name=test.name, test=test)


class _InANamespace(pytest.Item):
    """This takes a test's name and marks, but none of its fixtures, and has another pytest run it."""

    def __init__(self, *, test, **options):
        super().__init__(**options)
        self._test = test
        self.own_markers.extend(test.own_markers)
        self.keywords.update(test.keywords)

    def reportinfo(self):
        return self._test.reportinfo()

    def runtest(self):
        command = [*ISOLATED, sys.executable, "-m", "pytest", "-p", "no:cacheprovider", self._test.nodeid]
        environment = os.environ | {_STARTED_AGAIN: "1", "PYTEST_ADDOPTS": ""}
        done = subprocess.run(
            command, cwd=self.config.rootpath, env=environment, capture_output=True, text=True
        )
        if done.returncode:
            pytest.fail(done.stdout + done.stderr, pytrace=False)


if __name__ == "__main__":
    command = [*ISOLATED, *sys.argv[1:]] if can_isolate() else sys.argv[1:]
    os.execvp(command[0], command)
