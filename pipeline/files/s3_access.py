"""How to reach S3. The driver works that out, and gives it to the workers with each task."""

import functools
import json
import os
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import botocore.session
from botocore.configprovider import ConfiguredEndpointProvider
from botocore.exceptions import BotoCoreError, ClientError

from ..support.errors import Refused

_ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
# These settings of botocore's say how to talk to the store, and how a machine finds its role.
_OF_THE_CLIENT = ("s3", "use_fips_endpoint", "use_dualstack_endpoint", "tcp_keepalive", "proxies_config")
_OF_THE_ROLE = (
    "ec2_metadata_service_endpoint",
    "ec2_metadata_service_endpoint_mode",
    "ec2_metadata_v1_disabled",
    "metadata_service_timeout",
)
_ROLES_OF_A_MACHINE = ("iam-role", "container-role")


class Certificates(NamedTuple):
    path: str  # on the driver's machine
    content: bytes


class S3Access(NamedTuple):
    endpoint: str | None
    region: str
    keys: tuple[str, str, str | None] | None  # If it is None, each machine uses its own role.
    is_unsigned: bool
    settings: str  # those of the client and those of the role, as JSON
    certificates: Certificates | None  # These are trusted in place of the usual ones.
    encryption: tuple[tuple[str, Any], ...]  # parameters of every write

    def __repr__(self) -> str:
        return f"S3Access({self.endpoint}, {self.region})"  # The keys must never be shown.


Variables = tuple[tuple[str, str], ...]
_last_found: dict[Variables, S3Access] = {}
# One thread fetches the keys for all, since a credential process may ask its user for a code.
_fetching = threading.RLock()


def current_access() -> S3Access:
    """Return the access that the AWS variables and the profile give.

    Botocore renews keys ten minutes before they expire. So if a renewal fails, the last keys will do until it
    is tried again.
    """
    variables = tuple(each for each in os.environ.items() if each[0].startswith(("AWS_", "REQUESTS_CA_")))
    try:
        with _fetching:
            access, credentials = _configured(variables)
        keys = tuple(credentials.get_frozen_credentials())[:3] if credentials else None
        _last_found[variables] = access._replace(keys=keys)
    except (BotoCoreError, ClientError, RuntimeError) as error:
        if variables not in _last_found:
            # The error's own words may quote what a credential process has printed.
            profile = f" for AWS_PROFILE={os.environ['AWS_PROFILE']}" if "AWS_PROFILE" in os.environ else ""
            raise Refused(f"cannot get the keys{profile}: {type(error).__name__}") from None
    return _last_found[variables]


def has_other_keys(expired: S3Access, access: Callable[[], S3Access]) -> bool:
    """Say whether there are other keys than the expired ones.

    They are fetched again unless that has been done, since another program may have renewed them.
    """
    with _fetching:
        if access() == expired:
            _configured.cache_clear()
        return access() != expired


@functools.lru_cache(1)
def _configured(pairs: Variables) -> tuple[S3Access, Any]:
    """Return the access without its keys, and the credentials that give them, if workers need any."""
    variables, session = {name: value for name, value in pairs if value}, botocore.session.Session()
    region = variables.get("AWS_REGION") or session.get_config_variable("region") or "us-east-1"
    endpoint = _endpoint(variables, session)
    is_unsigned = _is_set(variables, "AWS_SKIP_SIGNATURE")
    credentials = None if is_unsigned else session.get_credentials()
    if not credentials and not is_unsigned:
        raise Refused(
            "there are no keys for S3; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
        )
    encryption, certificates = tuple(_encryption(variables).items()), _certificates(variables, session)
    access = S3Access(endpoint, region, None, is_unsigned, _settings(session), certificates, encryption)
    if not credentials or _is_the_machines_own(credentials, variables):
        return access, None
    return access, credentials


def _is_the_machines_own(credentials: Any, variables: dict[str, str]) -> bool:
    if credentials.method == "assume-role-with-web-identity":  # It is a profile's or a Kubernetes pod's.
        return "AWS_WEB_IDENTITY_TOKEN_FILE" in variables and "AWS_PROFILE" not in variables
    return credentials.method in _ROLES_OF_A_MACHINE


def _settings(session: Any) -> str:
    client, role = (
        {name: session.get_config_variable(name) for name in names}
        for names in (_OF_THE_CLIENT, _OF_THE_ROLE)
    )
    for_s3 = session.get_scoped_config().get("s3")
    client["signature_version"] = for_s3.get("signature_version") if isinstance(for_s3, dict) else None
    return json.dumps([client, role])


def _certificates(variables: dict[str, str], session: Any) -> Certificates | None:
    if not (path := session.get_config_variable("ca_bundle") or variables.get("REQUESTS_CA_BUNDLE")):
        return None
    try:
        return Certificates(str(Path(path).absolute()), Path(path).read_bytes())
    except OSError as error:
        raise Refused(f"cannot read the bundle of certificates {path}: {error.strerror}") from None


def _is_set(variables: dict[str, str], name: str) -> bool:
    return variables.get(name, "").lower() in ("true", "1", "yes", "on")


def _endpoint(variables: dict[str, str], session: Any) -> str | None:
    """Return another store's address as botocore finds it, with AWS_ENDPOINT for AWS_ENDPOINT_URL too."""
    if session.get_config_variable("ignore_configured_endpoint_urls"):
        return None
    environment = {"AWS_ENDPOINT_URL": variables.get("AWS_ENDPOINT", "")} | variables
    provider = ConfiguredEndpointProvider(session.full_config, session.get_scoped_config(), "s3", environment)
    name = next((name for name in _ENDPOINT_VARIABLES if name in variables), "the profile's endpoint_url")
    endpoint: str | None = provider.provide()
    if not endpoint:
        return None
    if not re.fullmatch(r"https?://[\w.\[\]:-]+(/\S*)?", endpoint):
        raise Refused(f"{name} is an address such as https://HOST:PORT")
    if endpoint.startswith("http:") and not _is_set(variables, "AWS_ALLOW_HTTP"):
        raise Refused(f"{name} is not https; set AWS_ALLOW_HTTP=true if that is meant")
    return endpoint


def _encryption(variables: dict[str, str]) -> dict[str, Any]:
    parameters = {
        "ServerSideEncryption": variables.get("AWS_SERVER_SIDE_ENCRYPTION"),
        "SSEKMSKeyId": variables.get("AWS_SSE_KMS_KEY_ID"),
        "BucketKeyEnabled": _is_set(variables, "AWS_SSE_BUCKET_KEY_ENABLED"),
    }
    if parameters["ServerSideEncryption"] not in (None, "AES256", "aws:kms", "aws:kms:dsse"):
        raise Refused("AWS_SERVER_SIDE_ENCRYPTION is AES256, aws:kms or aws:kms:dsse")
    return {name: value for name, value in parameters.items() if value}
