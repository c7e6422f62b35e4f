"""How to reach S3. The driver works that out, and gives it to the workers with each task."""

import functools
import os
import re
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import botocore.session
from botocore.exceptions import BotoCoreError, ClientError

from ..support.errors import Refused

_ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
_ROLES_OF_A_MACHINE = ("iam-role", "container-role")


class S3Access(NamedTuple):
    endpoint: str | None
    region: str
    keys: tuple[str, str, str | None] | None  # If it is None, each machine uses its own role.
    is_unsigned: bool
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
    variables = tuple(each for each in os.environ.items() if each[0].startswith("AWS_"))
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
    endpoint = _endpoint(variables, _endpoint_of_the_profile(session))
    is_unsigned = _is_set(variables, "AWS_SKIP_SIGNATURE")
    credentials = None if is_unsigned else session.get_credentials()
    if not credentials and not is_unsigned:
        raise Refused(
            "there are no keys for S3; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
        )
    access = S3Access(endpoint, region, None, is_unsigned, tuple(_encryption(variables).items()))
    if not credentials or _is_the_machines_own(credentials, variables):
        return access, None
    return access, credentials


def _is_the_machines_own(credentials: Any, variables: dict[str, str]) -> bool:
    if credentials.method == "assume-role-with-web-identity":  # It is a profile's or a Kubernetes pod's.
        return "AWS_WEB_IDENTITY_TOKEN_FILE" in variables and "AWS_PROFILE" not in variables
    return credentials.method in _ROLES_OF_A_MACHINE


def _endpoint_of_the_profile(session: Any) -> str | None:
    profile = session.get_scoped_config()
    for_s3 = session.full_config.get("services", {}).get(profile.get("services"), {}).get("s3", {})
    endpoint: str | None = for_s3.get("endpoint_url") or profile.get("endpoint_url")
    return endpoint


def _is_set(variables: dict[str, str], name: str) -> bool:
    return variables.get(name, "").lower() in ("true", "1", "yes", "on")


def _endpoint(variables: dict[str, str], of_the_profile: str | None) -> str | None:
    name = next((name for name in _ENDPOINT_VARIABLES if name in variables), "the profile's endpoint_url")
    if not (endpoint := variables.get(name, of_the_profile)):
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
