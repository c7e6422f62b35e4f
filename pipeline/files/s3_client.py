"""Send a request to S3, repeat it for as long as the trouble may pass, and otherwise explain it."""

import contextlib
import errno
import functools
import random
import threading
import time
from collections.abc import Callable
from typing import Any

import botocore.session
import urllib3
from botocore import UNSIGNED, exceptions, handlers
from botocore.config import Config

from ..support.interrupts import was_signalled
from ..support.terminal import note
from .backend import KeysExpired, Unreachable
from .s3_access import S3Access, has_other_keys

# These times are in seconds.
PATIENCE = 600
_PATIENCE_AT_FIRST = 8  # An endpoint that has never answered may be mistyped.
_PATIENCE_AFTER_A_SIGNAL = 5
_LONGEST_PAUSE, _BEFORE_A_NOTE, _BETWEEN_NOTES = 10, 5, 30
# An attempt ends after so long a silence. A slow upload seems silent while the system's buffers drain.
SILENCE, SILENCE_IN_AN_UPLOAD = 20, 240
_LARGE_UPLOAD = 2**18  # bytes
_ATTEMPTS_FOR_A_ROLE = 5

_TRANSIENT_CODES = {"RequestTimeout", "ConditionalRequestConflict", "OperationAborted"}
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


_creating = threading.Lock()


@functools.lru_cache(8)
def _client(access: S3Access, silence: float) -> Any:
    """Return a botocore client that follows a bucket to its region, and retries nothing itself."""
    config = Config(
        signature_version=UNSIGNED if access.is_unsigned else None,
        connect_timeout=silence,
        read_timeout=silence,
        retries={"total_max_attempts": 1},
        max_pool_connections=64,
        ignore_configured_endpoint_urls=True,
        request_checksum_calculation="when_required",  # Many other stores need this.
        response_checksum_validation="when_required",
    )
    names = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token")
    # A worker's own variables may name a profile that only the driver's machine has.
    session = botocore.session.Session({"profile": (None, None, None, None)})
    session.set_config_variable("metadata_service_num_attempts", _ATTEMPTS_FOR_A_ROLE)
    # Times stay text, since parsing them would be most of the work of a listing.
    session.get_component("response_parser_factory").set_parser_defaults(timestamp_parser=str)
    keys = dict(zip(names, access.keys or (), strict=False))
    client = session.create_client("s3", access.region, endpoint_url=access.endpoint, config=config, **keys)
    client.meta.events.unregister("before-call.s3", handlers.add_expect_header)  # It saves a round trip.
    return client


class Requests:
    """The sender of all requests to one bucket."""

    def __init__(self, bucket: str, access: Callable[[], S3Access], has_answered: bool) -> None:
        self._bucket, self._access, self._has_answered = bucket, access, has_answered
        self._failing_since: float | None = None
        self._noted_at = -float("inf")

    def send(
        self,
        path: str,
        operation: str,
        before_each_attempt: Callable[[], None] = lambda: None,
        **parameters: Any,
    ) -> dict[str, Any]:
        """Return the answer, with any body read. Trouble with one object raises an OSError."""
        pause = 0.05
        while True:
            before_each_attempt()
            access, started = self._access(), time.monotonic()
            try:
                answer = self._attempt(access, operation, parameters)
            except exceptions.ClientError as error:
                self._has_answered = True
                # A final answer raises below, and ends the spell of failures. Any other continues it.
                failing_since, self._failing_since = self._failing_since, None
                cause = self._transient_cause(error, path, access)
                self._failing_since = failing_since
            except _TLS_ERRORS:
                cause = "the secure connection breaks, or its certificate is not trusted"
            except _ROLE_ERRORS:
                cause = "this machine's role gives no keys"
            except _CONNECTION_ERRORS:
                cause = "the service does not answer"
            except (exceptions.BotoCoreError, ValueError) as error:
                raise Unreachable(
                    f"cannot use {path}: {type(error).__name__}; check the AWS variables"
                ) from None
            else:
                self._has_answered, self._failing_since = True, None
                return answer
            self._wait(path, cause, started, pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def send_once(self, operation: str, **parameters: Any) -> None:
        """Make one attempt at a request that may fail, but must not arrive late."""
        with contextlib.suppress(exceptions.ClientError, exceptions.BotoCoreError, *_CONNECTION_ERRORS):
            self._attempt(self._access(), operation, parameters)

    def _attempt(self, access: S3Access, operation: str, parameters: dict[str, Any]) -> dict[str, Any]:
        body = parameters.get("Body", b"")
        is_large = not isinstance(body, bytes) or len(body) > _LARGE_UPLOAD
        if not isinstance(body, bytes):
            body.seek(0)
        with _creating:
            client = _client(access, SILENCE_IN_AN_UPLOAD if is_large else SILENCE)
        encryption = dict(access.encryption) if operation in ("put_object", "copy_object") else {}
        answer: dict[str, Any] = getattr(client, operation)(Bucket=self._bucket, **parameters, **encryption)
        if "Body" in answer:
            return answer | {"Body": answer["Body"].read()}
        return answer

    def _transient_cause(self, error: Any, path: str, access: S3Access) -> str:
        """Return the cause of trouble that may pass, and raise for any other.

        The service's own words may quote a key, so none of them are used.
        """
        code = error.response["Error"].get("Code")
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        if status in (429, 503):
            return "the service asks us to slow down"
        # An error in copying comes with the status 200.
        if code in _TRANSIENT_CODES or status in (200, 500, 502, 504):
            return f"the service answers {status}"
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
            cause = "it is archived; restore it first" if code == "InvalidObjectState" else "access is denied"
            raise PermissionError(errno.EACCES, cause, path)
        raise Rejected(f"cannot use {path}: the service answers {status}", status)

    def _wait(self, path: str, cause: str, started: float, pause: float) -> None:
        """Pause before the next attempt, or raise Unreachable if requests have failed for too long.

        All requests share that limit, so that a run which gives up does not wait again to tidy up.
        """
        now, patience = time.monotonic(), PATIENCE if self._has_answered else _PATIENCE_AT_FIRST
        # A long transfer may have gone well until just now.
        self._failing_since = since = self._failing_since or max(started, now - SILENCE)
        if now - since > (_PATIENCE_AFTER_A_SIGNAL if was_signalled() else patience):
            advice = "" if self._has_answered else "; check the network and the AWS variables"
            raise Unreachable(f"cannot use {path}: {cause}{advice}")
        if self._has_answered and now - since > _BEFORE_A_NOTE and now - self._noted_at > _BETWEEN_NOTES:
            self._noted_at = now
            note(f"Waiting for s3://{self._bucket}, for up to {PATIENCE // 60} minutes: {cause}.")
        time.sleep(random.uniform(pause / 2, pause))
