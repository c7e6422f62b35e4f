"""Objects in S3, or in any store that speaks its protocol. A folder is a prefix that some object has."""

import contextlib
import functools
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from obstore import exceptions
from obstore.store import S3Store

from pipeline.errors import Refused
from pipeline.storage.backend import DirEntry, Unreachable
from pipeline.storage.lease import Lease, Stamp, is_held

R = TypeVar("R")

_ATTEMPTS = 3  # of a request whose answer broke off; the library repeats those that got none, or "slow down"
_PATIENCE = timedelta(seconds=60)
_PATIENCE_AT_FIRST = timedelta(seconds=8)  # for a mistyped endpoint
_CLIENT_VARIABLES = {"AWS_ALLOW_HTTP": "allow_http"}
_STORE_VARIABLES = {
    "AWS_ACCESS_KEY_ID": "access_key_id",
    "AWS_SECRET_ACCESS_KEY": "secret_access_key",
    "AWS_SESSION_TOKEN": "session_token",
    "AWS_DEFAULT_REGION": "region",
    "AWS_REGION": "region",
    "AWS_ENDPOINT": "endpoint",
    "AWS_ENDPOINT_URL": "endpoint",
    "AWS_ENDPOINT_URL_S3": "endpoint",
    "AWS_SKIP_SIGNATURE": "skip_signature",
}
_CAUSES = {
    "NoSuchBucket": "there is no such bucket",
    "InvalidAccessKeyId": "the key in AWS_ACCESS_KEY_ID is not known there",
    "SignatureDoesNotMatch": "the key in AWS_SECRET_ACCESS_KEY is wrong",
    "ExpiredToken": "AWS_SESSION_TOKEN has expired",
    "InvalidToken": "AWS_SESSION_TOKEN is wrong",
    "AccessDenied": "access is denied",
    "SlowDown": "the service keeps asking us to slow down",
    "redirect": "the bucket is in another region; set AWS_REGION",
    "BadScheme": "the endpoint is not https; set AWS_ALLOW_HTTP=true if that is meant",
    "/latest/api/token": "there are no keys; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
    "Connection refused": "nothing answers at the endpoint",
    "403 Forbidden": "access is denied",
}


def bucket_of(path: str, variables: Mapping[str, str]) -> "Bucket":
    return _bucket(path.split("/")[2], tuple(sorted(variables.items())))


@functools.lru_cache(16)
def _bucket(name: str, variables: tuple[tuple[str, str], ...]) -> "Bucket":
    return Bucket(name, dict(variables))


def _cause(error: BaseException) -> str:
    """In our own words. The library's may quote the request, or a key that the service has echoed."""
    text = str(error)
    if known := next((cause for sign, cause in _CAUSES.items() if sign in text), None):
        return known
    if status := re.search(r"status code: ([0-9]{3} [A-Za-z ]*)", text):
        return f"the service answers {status[1].strip()}"
    return "the service cannot be reached; check the network and the AWS variables"


def _key(path: str) -> str:
    return "/".join(path.split("/")[3:])


class Bucket:
    def __init__(self, name: str, variables: Mapping[str, str]) -> None:
        self._name, self._variables = name, variables
        self._has_answered = False

    def _connect(self, patience: timedelta) -> S3Store:
        def options(names: Mapping[str, str]) -> Any:
            return {
                option: self._variables[name] for name, option in names.items() if self._variables.get(name)
            }

        return S3Store(
            self._name,
            config=options(_STORE_VARIABLES),
            client_options=options(_CLIENT_VARIABLES)
            | {"timeout": "10 minutes", "read_timeout": "30 seconds"},
            retry_config={
                "max_retries": 20,
                "retry_timeout": patience,
                "backoff": {"max_backoff": patience / 8},
            },
        )

    @functools.cached_property
    def _store(self) -> S3Store:
        return self._connect(_PATIENCE)

    def _request(self, path: str, call: Callable[[], R]) -> R:
        for attempt in range(1, _ATTEMPTS + 1):
            started = time.monotonic()
            try:
                return call()
            except (exceptions.AlreadyExistsError, exceptions.PreconditionError):
                raise
            except (FileNotFoundError, exceptions.NotFoundError) as error:
                if "NoSuchBucket" not in str(error):
                    raise FileNotFoundError(2, "No such object", path) from None
                cause = _cause(error)
            except (exceptions.BaseError, ValueError) as error:
                cause = _cause(error)
                was_patient = time.monotonic() - started > _PATIENCE_AT_FIRST.total_seconds() / 2
                if type(error) is exceptions.GenericError and attempt < _ATTEMPTS and not was_patient:
                    continue
            break
        raise Unreachable(f"cannot use {path}: {cause}")

    def check_access(self, path: str) -> None:
        if self._has_answered:
            return
        try:
            self._request(
                path,
                lambda: next(
                    iter(self._connect(_PATIENCE_AT_FIRST).list(_key(path) or None, chunk_size=1)), None
                ),
            )
        except Unreachable as error:
            raise Refused(str(error)) from None
        self._has_answered = True

    def examine(self, path: str) -> DirEntry | None:
        name = path.rpartition("/")[2]
        with contextlib.suppress(FileNotFoundError):
            if _key(path):
                return DirEntry(
                    name, "file", self._request(path, lambda: self._store.head(_key(path)))["size"]
                )
        first = self._request(
            path, lambda: next(iter(self._store.list(_key(path) or None, chunk_size=1)), None)
        )
        return DirEntry(name, "folder") if first else None

    def entries(self, folder: str) -> list[DirEntry]:
        found = self._request(folder, lambda: self._store.list_with_delimiter(_key(folder) or None))
        # Consoles mark a folder with an empty object of the folder's own name.
        files = (each for each in found["objects"] if each["path"] != _key(folder))
        return sorted(
            [
                *(DirEntry(prefix.rpartition("/")[2], "folder") for prefix in found["common_prefixes"]),
                *(DirEntry(each["path"].rpartition("/")[2], "file", each["size"]) for each in files),
            ]
        )

    def real(self, path: str) -> str:
        return path

    def read(self, path: str, start: int = 0, stop: int | None = None) -> bytes:
        def get(options: Any) -> bytes:
            return self._request(path, lambda: bytes(self._store.get(_key(path), options=options).bytes()))

        span = {"suffix": -start} if start < 0 else {"offset": start} if stop is None else (start, stop)
        try:
            return get({"range": span} if start or stop else {})
        except Unreachable:  # S3 refuses a range that starts past the end
            if (entry := self.examine(path)) and entry.size <= max(start, 0):
                return b""
            raise

    def write(self, path: str, data: bytes, durable: bool) -> None:
        self._request(path, lambda: self._store.put(_key(path), data, use_multipart=False))

    def move(self, source: str, target: str) -> None:
        """What is moved comes from the scratch folder, which is deleted as a whole."""
        self._request(target, lambda: self._store.copy(_key(source), _key(target)))

    def delete(self, paths: Sequence[str]) -> None:
        with contextlib.suppress(FileNotFoundError):
            self._request(paths[0], lambda: self._store.delete([_key(path) for path in paths]))

    def delete_tree(self, folder: str) -> None:
        def listing() -> list[str]:
            return [each["path"] for page in self._store.list(_key(folder), chunk_size=1000) for each in page]

        with contextlib.suppress(Unreachable):
            if keys := self._request(folder, listing):
                self.delete([f"s3://{self._name}/{key}" for key in keys])

    def delete_if_empty(self, folder: str) -> None:
        """An empty folder does not exist."""

    @contextlib.contextmanager
    def lock(self, path: str) -> Iterator[Lease]:
        with Lease(self, path).held() as lease:
            yield lease

    def is_locked(self, path: str) -> bool:
        return is_held(self.stamp(path))

    def stamp(self, path: str) -> Stamp | None:
        def get() -> Stamp:
            result = self._store.get(_key(path))
            age = (datetime.now(UTC) - result.meta["last_modified"]).total_seconds()
            return Stamp(result.meta["e_tag"] or "", age, bytes(result.bytes()))

        try:
            return self._request(path, get)
        except FileNotFoundError:
            return None

    def write_if(self, path: str, data: bytes, version: str | None) -> str | None:
        """Only if the object still has `version`, or for None does not exist. Returns the new version."""
        mode: Any = {"e_tag": version} if version else "create"
        try:
            return self._request(path, lambda: self._store.put(_key(path), data, mode=mode))["e_tag"]
        except (exceptions.AlreadyExistsError, exceptions.PreconditionError, FileNotFoundError):
            return None
