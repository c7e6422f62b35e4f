"""One way to reach files, whether they are on a disk or in S3."""

from pipeline.storage.backend import DirEntry, InUse, Lock, Unreachable
from pipeline.storage.path import StoragePath, at_once, path_argument
from pipeline.storage.temporary import temporary_folder

__all__ = [
    "DirEntry",
    "InUse",
    "Lock",
    "StoragePath",
    "Unreachable",
    "at_once",
    "path_argument",
    "temporary_folder",
]
