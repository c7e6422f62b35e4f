"""Waiting out throttling, silence and slow transfers."""

from unittest import mock

import botocore.exceptions
import pytest
import urllib3

import discmax
from discmax.pipeline.files import StoragePath, Unreachable, s3_requests
from discmax.pipeline.files.path import reached_through, s3_access
from tests.support.running import before_the_search, write_boards

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize("fault", ["slow down", "drop before"])
def test_a_run_outlasts_five_minutes_of_trouble_and_says_so(bucket, clock, fault, monkeypatch, capsys):
    write_boards()
    until = [0]
    before_the_search(monkeypatch, lambda: until.append(clock.now + 330))
    with bucket.behaving(fault=lambda _: fault if clock.now < until[-1] else None):
        assert discmax.run("in.obf", f"s3://boards/{fault}", 1, quiet=True).finished
    assert clock.now >= until[-1]
    assert 5 < capsys.readouterr().err.count("Waiting for s3://boards") < 12


def test_patience_has_an_end_which_a_signal_brings_nearer(bucket, clock):
    (place := StoragePath("s3://boards/patience")).write(b"")
    for signalled, least, most in ((False, 600, 620), (True, 5, 20)):
        place.write(b"")
        started = clock.now
        with (
            bucket.behaving(fault=lambda _: "slow down"),
            mock.patch.object(s3_requests, "was_signalled", return_value=signalled),
        ):
            for _ in range(3):
                with pytest.raises(Unreachable, match="slow down"):
                    place.read()
        assert least <= clock.now - started <= most


def test_a_slow_transfer_goes_on_and_is_repeated_if_it_breaks_late(bucket, clock):
    """Each piece takes a minute, so each attempt outlasts all our patience."""
    (place := StoragePath("s3://boards/slow")).check_access()
    faults, data = iter(["drop after", None, "cut the body"]), bytes(4 * 2**20)
    with bucket.behaving(
        after_each_piece=lambda: clock.sleep(60), fault=lambda _: next(faults, None)
    ) as requests:
        place.write(data)
        assert place.read() == data
    assert [each.method for each in requests] == ["PUT", "PUT", "GET", "GET"]


def test_an_answer_of_any_kind_renews_our_patience(bucket, clock):
    faults = iter(["slow down", None] * 2)
    with bucket.behaving(fault=lambda _: next(faults)):
        for _ in range(2):
            with pytest.raises(FileNotFoundError):
                StoragePath("s3://boards/absent").read()
            clock.sleep(2 * s3_requests.PATIENCE)


def test_a_new_worker_is_as_patient_as_its_driver(bucket, clock):
    place, until = StoragePath("s3://boards/new-worker"), clock.now + 300
    with bucket.behaving(fault=lambda _: "drop before" if clock.now < until else None):
        with pytest.raises(Unreachable, match="check the network"):
            place.write(b"")
        with reached_through(None, s3_access()):
            place.write(b"")
    assert clock.now >= until


@pytest.mark.parametrize(
    "error",
    [
        botocore.exceptions.SSLError(endpoint_url="", error="EOF"),
        urllib3.exceptions.SSLError("EOF"),
        botocore.exceptions.CredentialRetrievalError(provider="container-role", error_msg="timed out"),
    ],
)
def test_a_cut_secure_connection_or_a_late_role_is_waited_for(bucket, clock, error):
    with mock.patch.object(s3_requests.Requests, "_attempt", side_effect=[error, {"Body": b"at last"}]):
        assert StoragePath("s3://boards/any").read() == b"at last"


def test_a_request_that_always_fails_is_given_up_though_others_succeed(bucket, clock):
    (other := StoragePath("s3://boards/healthy")).write(b"")
    started, sleep = clock.now, clock.sleep

    def sleep_while_another_request_succeeds(seconds):
        sleep(seconds)
        assert clock.now - started < 2 * s3_requests.PATIENCE
        other.read()

    with (
        bucket.behaving(refusal=lambda request: (500, "InternalError") if "sick" in request.path else None),
        mock.patch.object(s3_requests.time, "sleep", sleep_while_another_request_succeeds),
        pytest.raises(Unreachable, match="500 InternalError"),
    ):
        StoragePath("s3://boards/sick").read()
    assert clock.now - started >= s3_requests.PATIENCE


def test_a_denial_has_the_services_code(bucket):
    with (
        bucket.behaving(refusal=lambda _: (403, "QuotaExceeded")),
        pytest.raises(PermissionError, match="403 QuotaExceeded"),
    ):
        StoragePath("s3://boards/full").write(b"")


@pytest.mark.parametrize("change", ["time", "settings"])
def test_after_giving_up_a_new_try_is_patient_again(bucket, clock, change, monkeypatch):
    (place := StoragePath("s3://boards/again")).write(b"there")
    with bucket.behaving(fault=lambda _: "slow down"), pytest.raises(Unreachable):
        place.read()
    if change == "time":
        clock.sleep(300)
    else:
        monkeypatch.setenv("AWS_SERVER_SIDE_ENCRYPTION", "AES256")
    faults = iter(["slow down"])
    with bucket.behaving(fault=lambda _: next(faults, None)):
        assert place.read() == b"there"
