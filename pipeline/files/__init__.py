"""One way to reach files, whether they are on a disk or in S3."""

from .backend import DirEntry, InUse, Lock, Unreachable
from .path import StoragePath, at_once, path_argument
from .temporary import temporary_folder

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
