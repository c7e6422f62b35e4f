"""The only code that touches files, whether they are on a disk or in S3."""

from pipeline.storage.backend import Entry, InUse, Lock, Unreachable
from pipeline.storage.place import Place, at_once, path_argument

__all__ = ["Entry", "InUse", "Lock", "Place", "Unreachable", "at_once", "path_argument"]
