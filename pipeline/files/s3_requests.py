"""Send a request to S3, repeat it for as long as the trouble may pass, and otherwise explain it."""

import contextlib
import errno
import random
import re
import socket
import time
from collections.abc import Callable
from typing import Any

import botocore.parsers
import urllib3
from botocore import exceptions

from ..support import log
from ..support.interrupts import was_signalled
from .backend import KeysExpired, Unreachable
from .s3_access import S3Access, has_other_keys
from .s3_client import client_for

# These times are in seconds.
PATIENCE = 600
_PATIENCE_AT_FIRST = 8  # An endpoint that has never answered may be mistyped.
_PATIENCE_AFTER_A_SIGNAL = 5
_BREAK = 60  # Failures that are further apart do not count as one spell.
_FIRST_PAUSE = 0.05
_LONGEST_PAUSE, _BEFORE_IT_IS_AN_OUTAGE = 10, 5
# An attempt ends after so long a silence. A slow upload seems silent while the system's buffers drain.
SILENCE, SILENCE_IN_AN_UPLOAD = 20, 240
_LARGE_UPLOAD = 2**18  # bytes

_THROTTLING_CODES = {
    "SlowDown",
    "Throttling",
    "ThrottlingException",
    "RequestThrottled",
    "RequestLimitExceeded",
}
_TRANSIENT_CODES = {
    "RequestTimeout",
    "ConditionalRequestConflict",
    "OperationAborted",
    "BadDigest",
    "IncompleteBody",
}
# An error in copying comes with the status 200. Those from 520 on are a gateway's, such as Cloudflare's.
_TRANSIENT_STATUSES = {200, 408, 500, 502, 503, 504, *range(520, 530)}
_CONNECTION_ERRORS = (
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
    exceptions.FlexibleChecksumError,
    botocore.parsers.ResponseParserError,
)
_TLS_ERRORS = (exceptions.SSLError, urllib3.exceptions.SSLError)
_ROLE_ERRORS = (exceptions.CredentialRetrievalError, exceptions.MetadataRetrievalError)
_CAUSES = {
    "NoSuchBucket": "there is no such bucket",
    "InvalidAccessKeyId": "the key in AWS_ACCESS_KEY_ID, or the profile's, is not known there",
    "SignatureDoesNotMatch": "the key in AWS_SECRET_ACCESS_KEY, or the profile's, is wrong",
    "InvalidToken": "the session token is wrong",
    "RequestTimeTooSkewed": "this machine's clock is too far from the service's",
}


class Rejected(Unreachable):
    """The service will not do this, however often it is asked."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class _Spell:
    """A stretch of time in which every request to a bucket has failed."""

    def __init__(self) -> None:
        self._began: float | None = None
        self._access: S3Access | None = None
        self._last_failure = 0.0

    def end(self) -> None:
        self._began = None

    def add_a_failure(self, access: S3Access, started: float) -> float:
        """Take note of an attempt that has just failed, and return when the spell began.

        A new one begins after a break, or with other settings, as when a notebook tries again.
        """
        began = self._began
        if began is None or access != self._access or started - self._last_failure > _BREAK:
            began = _when_it_went_wrong(started)
        self._began, self._access, self._last_failure = began, access, time.monotonic()
        return began


def _when_it_went_wrong(started: float) -> float:
    """Return the earliest time for an attempt that has just failed. A long transfer may have gone well."""
    return max(started, time.monotonic() - SILENCE)


def _why_denied(code: str | None, answer: str) -> str:
    if code == "InvalidObjectState":
        return "it is archived; restore it first"
    if code in (None, "AccessDenied"):
        return "access is denied"
    return f"access is denied: {answer}"


class Requests:
    """The sender of all requests to one bucket."""

    def __init__(self, bucket: str, access: Callable[[], S3Access], has_answered: bool) -> None:
        self._bucket, self._access, self._has_answered = bucket, access, has_answered
        self._spell, self._repeats, self._is_in_an_outage = _Spell(), log.Repeats(), False

    def send(
        self,
        path: str,
        operation: str,
        before_each_attempt: Callable[[], None] = lambda: None,
        **parameters: Any,
    ) -> dict[str, Any]:
        """Return the answer, with any body read. Trouble with one object raises an OSError."""
        pause, failing_since = _FIRST_PAUSE, None
        while True:
            before_each_attempt()
            access, started = self._access(), time.monotonic()
            try:
                answer = self._attempt(access, operation, parameters, is_repeated=pause > _FIRST_PAUSE)
            except exceptions.ClientError as error:
                self._has_answered = True
                try:
                    cause = self._transient_cause(error, path, access)
                except Exception:  # A final answer shows that the service works.
                    self._spell.end()
                    raise
            except _TLS_ERRORS as error:
                is_untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
                cause = "its certificate is not trusted" if is_untrusted else "the secure connection breaks"
            except _ROLE_ERRORS:
                cause = "this machine's role gives no keys"
            except _CONNECTION_ERRORS:
                cause = "the service does not answer"
            except exceptions.NoCredentialsError:
                raise Unreachable(
                    f"cannot use {path}: {socket.gethostname()} has no role that gives keys"
                ) from None
            except (exceptions.BotoCoreError, ValueError) as error:
                raise Unreachable(
                    f"cannot use {path}: {type(error).__name__}; check the AWS variables"
                ) from None
            else:
                if self._is_in_an_outage:
                    log.warn(f"s3://{self._bucket} answers again.")
                self._has_answered, self._is_in_an_outage = True, False
                self._spell.end()
                return answer
            failing_since = failing_since or _when_it_went_wrong(started)
            self._wait(path, cause, failing_since, self._spell.add_a_failure(access, started), pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def send_once(self, operation: str, **parameters: Any) -> None:
        """Make one attempt at a request that may fail, but must not arrive late."""
        with contextlib.suppress(exceptions.ClientError, exceptions.BotoCoreError, *_CONNECTION_ERRORS):
            self._attempt(self._access(), operation, parameters)

    def _attempt(
        self, access: S3Access, operation: str, parameters: dict[str, Any], is_repeated: bool = False
    ) -> dict[str, Any]:
        body = parameters.get("Body", b"")
        is_large = not isinstance(body, bytes) or len(body) > _LARGE_UPLOAD
        if not isinstance(body, bytes):
            body.seek(0)
        asks_first = is_large or (is_repeated and "Body" in parameters)
        client = client_for(access, SILENCE_IN_AN_UPLOAD if is_large else SILENCE, asks_first)
        encryption = dict(access.encryption) if operation in ("put_object", "copy_object") else {}
        answer: dict[str, Any] = getattr(client, operation)(Bucket=self._bucket, **parameters, **encryption)
        if "Body" in answer:
            return answer | {"Body": answer["Body"].read()}
        return answer

    def _transient_cause(self, error: Any, path: str, access: S3Access) -> str:
        """Return the cause of trouble that may pass, and raise for any other.

        The service's own words may quote a key, so only its code is used.
        """
        code = error.response["Error"].get("Code") or ""
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        is_a_name = re.fullmatch(r"[A-Z][A-Za-z0-9.]{1,63}", code) and not any(
            key and key in code for key in access.keys or ()
        )
        answer = f"the service answers {status} {code}" if is_a_name else f"the service answers {status}"
        if status == 429 or code in _THROTTLING_CODES:
            return f"{answer}, and so asks us to slow down"
        if code in _TRANSIENT_CODES or status in _TRANSIENT_STATUSES:
            return answer
        # The answer to a HEAD has only its status for a code, so an expired token shows as a bare 400.
        has_session_token = access.keys and access.keys[2]
        if code in ("ExpiredToken", "TokenRefreshRequired") or (code == "400" and has_session_token):
            if has_other_keys(access, self._access):
                return "the session token has expired"
            raise KeysExpired(f"cannot use {path}: the session token has expired, and nothing renews it")
        if code in _CAUSES:
            raise Unreachable(f"cannot use {path}: {_CAUSES[code]}")
        if status == 404:
            raise FileNotFoundError(errno.ENOENT, "No such object", path)
        if status == 403:
            raise PermissionError(errno.EACCES, _why_denied(code if is_a_name else None, answer), path)
        if 300 <= status < 400:
            answer += ", and names no region; set AWS_REGION to the bucket's"
        raise Rejected(f"cannot use {path}: {answer}", status)

    def _wait(
        self, path: str, cause: str, failing_since: float, all_failing_since: float, pause: float
    ) -> None:
        """Pause before the next attempt, or raise Unreachable if requests have failed for too long.

        The limit holds for this request, even if others succeed. It also holds for all requests together, so
        that a run which gives up does not wait again to tidy up.
        """
        now, patience = time.monotonic(), PATIENCE if self._has_answered else _PATIENCE_AT_FIRST
        if was_signalled():
            patience = _PATIENCE_AFTER_A_SIGNAL
        if now - min(failing_since, all_failing_since) > patience:
            advice = "" if self._has_answered else "; check the network and the AWS variables"
            raise Unreachable(f"cannot use {path}: {cause}{advice}")
        if self._has_answered and now - all_failing_since > _BEFORE_IT_IS_AN_OUTAGE:
            if self._repeats.is_due("outage", now) or not self._is_in_an_outage:
                log.warn(f"Waiting for s3://{self._bucket}, for up to {PATIENCE // 60} minutes: {cause}.")
            self._is_in_an_outage = True
        elif self._has_answered and self._repeats.is_due("retry", now):
            log.warn(f"Trying a request to s3://{self._bucket} again: {cause}.")
        time.sleep(random.uniform(pause / 2, pause))
