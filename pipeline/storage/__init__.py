"""The only code that touches files, whether they are on a disk or in S3."""

from pipeline.storage.backend import DirEntry, InUse, Lock, Unreachable
from pipeline.storage.path import StoragePath, at_once, path_argument

__all__ = ["DirEntry", "InUse", "Lock", "StoragePath", "Unreachable", "at_once", "path_argument"]
