"""Keys and profiles."""

import json
import os
import threading
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import pytest

import discmax
from discmax.pipeline.files import StoragePath
from discmax.pipeline.files.path import at_once, s3_access
from discmax.pipeline.files.s3_client import client_for
from tests.support.fake_s3 import KEY, SECRET, numbered_tokens
from tests.support.running import cli_subprocess, write_boards

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def profile(bucket, monkeypatch, here):
    """Sets the profile `club`, in place of the variables for keys and the endpoint."""

    def write(text):
        Path("config").write_text(f"[profile club]\n{text}")
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ENDPOINT_URL"):
            monkeypatch.delenv(name)
        monkeypatch.setenv("AWS_PROFILE", "club")
        monkeypatch.setenv("AWS_CONFIG_FILE", str(here / "config"))

    return write


@pytest.mark.parametrize(
    ("out", "variables", "cause"),
    [
        ("s3://nowhere/out", {}, "there is no such bucket"),
        (
            "s3://boards/out",
            {"AWS_ACCESS_KEY_ID": "WRONG", "AWS_SESSION_TOKEN": SECRET},
            "is not known there",
        ),
        ("s3://boards/out", {"AWS_ALLOW_HTTP": "false"}, "AWS_ALLOW_HTTP"),
        ("s3://boards/out", {"AWS_ENDPOINT_URL": "127.0.0.1:9"}, "AWS_ENDPOINT_URL is an address"),
        ("s3://boards/out", {"AWS_PROFILE": "nobody"}, "AWS_PROFILE=nobody"),
        (f"s3://key:{SECRET}@boards/out", {}, "keys go in the AWS variables"),
    ],
)
def test_a_wrong_bucket_or_key_is_refused_in_one_line(bucket, out, variables, cause):
    write_boards()
    commands = [["run", "in.obf", "-n", 1, "-o", out], ["run", out, "-n", 1, "-o", "out"], ["status", out]]
    for command in commands[: 1 if variables else None]:
        done = cli_subprocess(*command, env={**os.environ, **variables})
        assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
        assert cause in done.stderr
        assert SECRET not in done.stderr


def test_a_profile_names_its_store_and_keys_are_renewed_before_they_expire(bucket, profile, here):
    """Keys with five minutes left are renewed at each use."""
    soon = (datetime.now(UTC) + timedelta(minutes=5)).isoformat()
    keys = {"Version": 1, "AccessKeyId": KEY, "SecretAccessKey": SECRET, "Expiration": soon}
    store = f"[services own]\ns3 =\n  endpoint_url = {os.environ['AWS_ENDPOINT_URL']}\n"
    profile(f"credential_process = cat {here}/keys\nservices = own\n{store}")
    for token, printed in (("first", "first"), ("second", "second"), ("second", None)):
        Path("keys").write_text(json.dumps(keys | {"SessionToken": printed}))
        if not printed:  # a renewal fails
            Path("keys").unlink()
        assert s3_access().endpoint.startswith("http://127.0.0.1:")
        with bucket.behaving() as requests:
            StoragePath("s3://boards/renewed").write(b"")
        assert [each.headers["X-Amz-Security-Token"] for each in requests] == [token]


def test_keys_that_expire_under_many_requests_at_once_are_fetched_once(bucket, profile, here):
    """A credential process may ask its user for a code each time."""
    profile(f"{numbered_tokens(here)}endpoint_url = {os.environ['AWS_ENDPOINT_URL']}\n")
    folder, names = StoragePath("s3://boards/together"), list("abcdefgh")
    all_have_asked = threading.Barrier(len(names))

    def has_expired(token):
        if token == "token1":
            all_have_asked.wait()
        return token == "token1"

    with bucket.behaving(has_expired=has_expired) as requests:
        at_once(lambda name: (folder / name).write(b""), names, folder)
    assert Counter(each.headers["X-Amz-Security-Token"] for each in requests) == {"token1": 8, "token2": 8}
    assert sorted(bucket.objects(str(folder))) == names


def test_a_profiles_web_identity_is_not_taken_for_the_machines_role(bucket, profile, here):
    Path("token").write_text("made up")
    profile(f"role_arn = arn:aws:iam::123456789012:role/club\nweb_identity_token_file = {here}/token\n")
    given = {"access_key": KEY, "secret_key": SECRET, "token": "web", "expiry_time": "2999-01-01T00:00:00Z"}
    with mock.patch(
        "botocore.credentials.AssumeRoleWithWebIdentityCredentialFetcher.fetch_credentials"
    ) as fetch:
        fetch.return_value = given
        assert s3_access().keys == (KEY, SECRET, "web")


def test_a_token_that_nothing_renews_is_named(bucket, monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "old")
    with bucket.behaving(has_expired=bool), pytest.raises(discmax.Failed, match="token has expired"):
        StoragePath("s3://boards/any").read()


def test_no_keys_travel_with_a_job_on_the_disk(bucket, monkeypatch):
    write_boards()
    monkeypatch.setattr(
        "discmax.pipeline.compute.ray_executor.s3_access", lambda: pytest.fail("the keys were fetched")
    )
    assert discmax.run("in.obf", "out", 1, workers=1).workers == 1


def test_a_profiles_addressing_style(bucket, profile):
    profile(
        f"{numbered_tokens(Path.cwd())}endpoint_url = http://store.test\ns3 =\n  addressing_style = virtual\n"
    )
    link = client_for(s3_access(), 1, False).generate_presigned_url(
        "get_object", {"Bucket": "boards", "Key": "a"}
    )
    assert link.startswith("http://boards.store.test/a?")


def test_a_profile_that_means_the_machines_role_does_not_get_the_default_keys(
    bucket, profile, here, monkeypatch
):
    """The role's keys come from a stand-in, so that no metadata address is asked."""
    profile(f"endpoint_url = {os.environ['AWS_ENDPOINT_URL']}\n")
    Path("credentials").write_text("[default]\naws_access_key_id = WRONG\naws_secret_access_key = wrong\n")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(here / "credentials"))
    role = {"access_key": KEY, "secret_key": SECRET, "token": "role", "expiry_time": "2999-01-01T00:00:00Z"}
    fetch = "botocore.utils.InstanceMetadataFetcher.retrieve_iam_role_credentials"
    with mock.patch(fetch, return_value=role | {"role_name": "node"}), bucket.behaving() as requests:
        StoragePath("s3://boards/by-role").write(b"")
        assert s3_access().keys is None
    assert [each.headers["X-Amz-Security-Token"] for each in requests] == ["role"]
