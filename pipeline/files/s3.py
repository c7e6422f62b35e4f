"""Objects in S3, or in any store that speaks its protocol. A folder is a prefix that some object has."""

import base64
import contextlib
import functools
import hashlib
import io
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from email.utils import parsedate_to_datetime
from typing import Any

from ..support.errors import Refused
from .backend import REQUESTS_AT_ONCE, Content, DirEntry, Unreachable
from .lease import Lease, Stamp, is_held, lacks_conditional_writes
from .s3_access import S3Access
from .s3_client import paginator
from .s3_requests import Rejected, Requests

_DELETED_AT_ONCE = 1000
_RANGE_PAST_THE_END, _CONDITION_FAILED, _BAD_REQUEST, _NOT_IMPLEMENTED = 416, 412, 400, 501


@functools.lru_cache(16)
def bucket_of(name: str, endpoint: str | None, access: Callable[[], S3Access], in_a_worker: bool) -> "Bucket":
    """Return the bucket, with what has been learnt of it so far.

    `endpoint` is only part of the cache's key, since what is learnt holds for one endpoint. In a worker the
    bucket counts as having answered, since the driver has reached it.
    """
    return Bucket(name, Requests(name, access, has_answered=in_a_worker))


def _key(path: str) -> str:
    return "/".join(path.split("/")[3:])


def _etag(described: dict[str, Any]) -> str:
    return str(described.get("ETag", "")).strip('"')


def _body(data: Content) -> dict[str, Any]:
    """Return an upload's parameters. A bucket with Object Lock takes none that lacks a checksum."""
    file: Any = io.BytesIO(data) if isinstance(data, bytes) else data
    file.seek(0)
    digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).digest()
    return {"Body": data, "ContentMD5": base64.b64encode(digest).decode()}


class Bucket:
    def __init__(self, name: str, requests: Requests) -> None:
        self._name, self._send, self._send_once = name, requests.send, requests.send_once
        self._leases: dict[str, Lease] = {}  # by the folder that each guards
        self._can_be_listed = False
        self._deletes_many = True
        self._quotes_versions = True

    def _send_change(self, path: str, operation: str, **parameters: Any) -> dict[str, Any]:
        """Send a request that changes `path`. Retries may outlast a lease, so each one checks the leases."""

        def check_leases() -> None:
            for folder, lease in self._leases.copy().items():
                if path.startswith(f"{folder}/"):
                    lease.check()

        return self._send(path, operation, check_leases, **parameters)

    def _pages(self, folder: str, **parameters: Any) -> Iterator[dict[str, Any]]:
        """Yield the pages of a listing. Any of them may be empty, the first too."""
        pages = paginator(functools.partial(self._send, folder, "list_objects_v2"))
        yield from pages.paginate(Prefix=_key(f"{folder}/"), **parameters)

    def _has_objects(self, folder: str) -> bool:
        return any(page.get("Contents") for page in self._pages(folder, MaxKeys=1))

    def check_access(self, path: str) -> None:
        if self._can_be_listed:
            return
        try:
            with contextlib.suppress(PermissionError):  # A bucket may allow reading, but not listing.
                self._has_objects(path)
                self._can_be_listed = True
                return
            self.examine(path)
        except Unreachable as error:
            raise Refused(str(error)) from None
        except OSError as error:
            raise Refused(f"cannot use {path}: {error.strerror}") from None

    def examine(self, path: str) -> DirEntry | None:
        name = path.rpartition("/")[2]
        with contextlib.suppress(FileNotFoundError):
            if _key(path):
                head = self._send(path, "head_object", Key=_key(path))
                return DirEntry(name, "file", head["ContentLength"], etag=_etag(head))
        return DirEntry(name, "folder") if self._has_objects(path) else None

    def entries(self, folder: str) -> list[DirEntry]:
        start, found = len(_key(f"{folder}/")), []
        for page in self._pages(folder, Delimiter="/"):
            found += [DirEntry(each["Prefix"][start:-1], "folder") for each in page.get("CommonPrefixes", ())]
            found += [
                DirEntry(each["Key"][start:], "file", each["Size"], etag=_etag(each))
                for each in page.get("Contents", ())
            ]
        # Consoles mark a folder with an empty object of the folder's own name.
        return sorted(entry for entry in found if entry.name or entry.kind == "folder")

    def real(self, path: str) -> str:
        return path

    def read(self, path: str, start: int = 0, stop: int | None = None) -> bytes:
        last = "" if stop is None else stop - 1
        span = f"{start}" if start < 0 else f"{start}-{last}"
        parameters: dict[str, Any] = {"Range": f"bytes={span}"} if start or stop else {}
        try:
            return bytes(self._send(path, "get_object", Key=_key(path), **parameters)["Body"])
        except Rejected as error:
            if error.status != _RANGE_PAST_THE_END:
                raise
            # Some stores also answer so if the object is shorter than the ending that was asked for.
            return self.read(path)[start:] if start < 0 else b""

    def write(self, path: str, data: Content, durable: bool) -> None:
        self._send_change(path, "put_object", Key=_key(path), **_body(data))

    def move(self, source: str, target: str) -> None:
        """Copy the object. The source is in the scratch folder, which is later deleted as a whole."""
        self._send_change(
            target, "copy_object", Key=_key(target), CopySource={"Bucket": self._name, "Key": _key(source)}
        )

    def delete(self, paths: Sequence[str]) -> None:
        for start in range(0, len(paths), _DELETED_AT_ONCE):
            batch = paths[start : start + _DELETED_AT_ONCE]
            with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
                list(threads.map(self._delete_one, self._delete_together(batch)))

    def _delete_together(self, paths: Sequence[str]) -> Sequence[str]:
        """Delete the objects with one request if the store can, and return the paths that are left."""
        if len(paths) > 1 and self._deletes_many:
            objects = {"Objects": [{"Key": _key(path)} for path in paths], "Quiet": True}
            try:
                failures = self._send_change(paths[0], "delete_objects", Delete=objects).get("Errors", ())
                return [f"s3://{self._name}/{each['Key']}" for each in failures]
            except (Rejected, OSError):
                self._deletes_many = False
        return paths

    def _delete_one(self, path: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            self._send_change(path, "delete_object", Key=_key(path))

    def try_to_delete(self, path: str) -> None:
        self._send_once("delete_object", Key=_key(path))

    def delete_tree(self, folder: str) -> None:
        with contextlib.suppress(Unreachable, OSError):
            keys = [each["Key"] for page in self._pages(folder) for each in page.get("Contents", ())]
            self.delete([f"s3://{self._name}/{key}" for key in keys])

    def delete_if_empty(self, folder: str) -> None:
        """Do nothing, since an empty folder does not exist in S3."""

    @contextlib.contextmanager
    def lock(self, path: str, folder: str) -> Iterator[Lease]:
        with Lease(self, path).held() as self._leases[folder]:
            try:
                yield self._leases[folder]
            finally:
                self._leases.pop(folder, None)

    def is_locked(self, path: str) -> bool:
        return is_held(self.stamp(path))

    def stamp(self, path: str) -> Stamp | None:
        try:
            answer = self._send(path, "get_object", Key=_key(path))
        except FileNotFoundError:
            return None
        # Both times are the service's own.
        headers = answer["ResponseMetadata"]["HTTPHeaders"]
        age = parsedate_to_datetime(headers["date"]) - parsedate_to_datetime(headers["last-modified"])
        return Stamp(answer["ETag"], age.total_seconds(), answer["Body"])

    def write_if(self, path: str, data: bytes, version: str | None) -> str | None:
        """Write the object if it still has `version`, and return the new version, or else None.

        With a `version` of None, the object must not exist yet.
        """
        if version is None:
            return self._put(path, data, IfNoneMatch="*")
        for quoted in (self._quotes_versions, not self._quotes_versions):  # Some stores refuse the quotes.
            if new_version := self._put(path, data, IfMatch=version if quoted else version.strip('"')):
                self._quotes_versions = quoted
                return new_version
        return None

    def _put(self, path: str, data: bytes, **condition: Any) -> str | None:
        try:
            return str(self._send(path, "put_object", Key=_key(path), **_body(data), **condition)["ETag"])
        except FileNotFoundError:
            return None
        except Rejected as error:
            if error.status == _NOT_IMPLEMENTED:
                raise lacks_conditional_writes(path) from None
            if error.status == _CONDITION_FAILED or (error.status == _BAD_REQUEST and "IfMatch" in condition):
                return None
            raise
