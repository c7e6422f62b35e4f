"""macOS is imitated here, as its manuals describe it."""

import fcntl
import os

import pytest

from discmax.pipeline.files import StoragePath


def test_macos_flushes_the_drive(here, monkeypatch):
    asked = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, command: asked.append(command))
    monkeypatch.setattr(os, "fsync", lambda _: pytest.fail("that is not enough"))
    StoragePath.of("file").write(b"data")
    assert asked == [51, 51]  # the file, and its folder
