"""Make botocore's clients from an `S3Access` alone. A worker's own AWS files and variables have no say."""

import contextlib
import functools
import json
import os
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import botocore.session
from botocore import UNSIGNED, exceptions, handlers
from botocore.config import Config
from botocore.paginate import Paginator

from .s3_access import Certificates, S3Access

_ATTEMPTS_FOR_A_ROLE = 5
_REDIRECTS = (301, 302, 307)
_NO_PROFILE = {"profile": (None, None, None, None)}  # AWS_PROFILE may name one that only the driver has.
_creating = threading.Lock()
_copies_of_certificates: dict[bytes, IO[bytes]] = {}


def client_for(access: S3Access, silence: float, asks_first: bool) -> Any:
    """Return a client that follows a bucket to its region, and retries nothing itself.

    With `asks_first`, an upload waits for the service's consent. That costs a round trip. But a service may
    refuse or redirect an upload before it has read the body, and its answer is then lost with the connection.
    """
    with _creating:
        return _client(access, silence, asks_first)


@functools.lru_cache(12)
def _client(access: S3Access, silence: float, asks_first: bool) -> Any:
    of_the_client, of_the_role = json.loads(access.settings)
    if access.is_unsigned:
        of_the_client["signature_version"] = UNSIGNED
    config = Config(
        **of_the_client,
        connect_timeout=silence,
        read_timeout=silence,
        retries={"total_max_attempts": 1},
        max_pool_connections=64,
        ignore_configured_endpoint_urls=True,
        request_checksum_calculation="when_required",  # Many other stores need this.
        response_checksum_validation="when_required",
    )
    session = botocore.session.Session(_NO_PROFILE)
    own = {
        "config_file": os.devnull,
        "credentials_file": os.devnull,
        "metadata_service_num_attempts": _ATTEMPTS_FOR_A_ROLE,
    }
    for name, value in (of_the_role | own).items():
        session.set_config_variable(name, value)
    # Without the driver's keys, only the machine's role is left.
    for source in ("env", "boto-config", "ec2-credentials-file"):
        session.get_component("credential_provider").remove(source)
    # Times stay text, since parsing them would be most of the work of a listing.
    session.get_component("response_parser_factory").set_parser_defaults(timestamp_parser=str)
    names = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token")
    keys = dict(zip(names, access.keys or (), strict=False))
    verify = _file_of(access.certificates) if access.certificates else None
    client = session.create_client(
        "s3", access.region, endpoint_url=access.endpoint, verify=verify, config=config, **keys
    )
    client.meta.events.register_first("needs-retry.s3.HeadBucket", _stop_at_a_blind_redirect)
    if not asks_first:
        client.meta.events.unregister("before-call.s3", handlers.add_expect_header)
    return client


def _file_of(certificates: Certificates) -> str:
    """Return the driver's own file if this machine has it too, and otherwise a copy."""
    path, content = certificates
    with contextlib.suppress(OSError):
        if Path(path).read_bytes() == content:
            return path
    if content not in _copies_of_certificates:
        # The copy has no name, so a killed worker leaves nothing. A cluster's nodes run Linux.
        copy = _copies_of_certificates[content] = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        copy.write(content)
    return f"/proc/self/fd/{_copies_of_certificates[content].fileno()}"


def _stop_at_a_blind_redirect(response: Any, **_: Any) -> None:
    """Botocore asks a bucket for its region after a redirect that names none, and would do so for ever."""
    if (
        response
        and response[0].status_code in _REDIRECTS
        and "x-amz-bucket-region" not in response[0].headers
    ):
        raise exceptions.ClientError(response[1], "HeadBucket")


@functools.cache
def _model_of_listing() -> tuple[Any, Any]:
    session = botocore.session.Session(_NO_PROFILE)
    pages = session.get_paginator_model("s3").get_paginator("ListObjectsV2")
    return pages, session.get_service_model("s3").operation_model("ListObjectsV2")


def paginator(list_one_page: Callable[..., dict[str, Any]]) -> Any:
    """Return botocore's paginator of listings, over a call of ours that retries each page alone."""
    return Paginator(list_one_page, *_model_of_listing())
