"""What some real stores do, and moto does not."""

import os

import pytest

import discmax
from discmax.pipeline.files import StoragePath, Unreachable
from discmax.pipeline.verify import verify
from tests.support import boards
from tests.support.fake_s3 import KEY
from tests.support.running import cli, write_boards

pytestmark = pytest.mark.usefixtures("here", "clock")


@pytest.mark.parametrize(
    "ways",
    [
        {"ignores": ("If-None-Match",)},
        {"ignores": ("If-Match",)},
        {"refusal": lambda request: (501, "NotImplemented") if "If-None-Match" in request.headers else None},
        {"refusal": lambda request: (400, "InvalidArgument") if "If-Match" in request.headers else None},
    ],
)
def test_a_store_without_conditional_writes_can_be_input_but_not_out(bucket, ways):
    bucket.put("careless/a.obf", f"{boards.START} X".encode())
    with bucket.behaving(**ways):
        assert discmax.run("s3://boards/careless", "out", 1).exact == 1
        done = cli("run", "s3://boards/careless", "-n", 1, "-o", "s3://boards/careless-out")
    assert (done.returncode, "conditional writes" in done.stderr) == (2, True)
    assert bucket.objects("s3://boards/careless-out") == {}


@pytest.mark.parametrize("size", [200_000, 8 * 2**20])
def test_an_upload_to_another_region_over_tls(bucket, here, monkeypatch, size):
    data = os.urandom(size)
    with bucket.over_tls(here) as (endpoint, certificate):
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
        with pytest.raises(Unreachable, match="certificate is not trusted"):
            StoragePath("s3://faraway/large").read()
        monkeypatch.setenv("AWS_CA_BUNDLE", str(certificate))
        StoragePath("s3://faraway/large").write(data)
        assert StoragePath("s3://faraway/large").read() == data


def test_object_lock_and_listings_whose_first_page_is_empty(bucket):
    bucket.put("sparse/deep/a.obf", f"{boards.START} X".encode())
    with bucket.behaving(has_object_lock=True, pages_begin_empty=True):
        assert [discmax.run("s3://boards/sparse", "s3://boards/sparse-out", 1).searched for _ in "12"] == [
            1,
            0,
        ]
        assert verify("s3://boards/sparse-out").faults == []


def test_an_ending_that_is_longer_than_the_object(bucket):
    bucket.put("short", b"abc")
    with bucket.behaving(
        refusal=lambda request: (416, "InvalidRange") if "Range" in request.headers else None
    ):
        assert [StoragePath("s3://boards/short").read(start) for start in (-100, 7)] == [b"abc", b""]


def test_a_redirect_that_names_no_region(bucket):
    write_boards()
    with bucket.behaving(refusal=lambda _: (301, "PermanentRedirect")) as requests:
        done = cli("run", "in.obf", "-n", 1, "-o", "s3://boards/out")
    assert (done.returncode, len(requests)) == (2, 2)
    assert "301 PermanentRedirect, and names no region; set AWS_REGION" in done.stderr


def test_folders_that_are_listed_after_they_were_emptied(bucket):
    write_boards()
    folders = ("positions/", "_work/", "_work/scratch/", "_work/scratch/run-0123456789abcdef/")
    with bucket.behaving(emptied_folders=tuple(f"emptied/{each}" for each in folders)):
        assert len(StoragePath("s3://boards/emptied").entries()) == 2
        assert discmax.run("in.obf", "s3://boards/emptied", 1).exact == 6
        assert cli("status", "s3://boards/emptied").returncode == 0


@pytest.mark.parametrize(
    "refusal",
    [
        (400, "BadDigest"),
        (400, "ThrottlingException"),
        (400, "IncompleteBody"),
        (408, "Timeout"),
        (520, "Unknown"),
    ],
)
def test_trouble_that_may_pass_is_retried_and_logged_with_its_code(bucket, refusal, capsys):
    refusals = iter([refusal] * 2)
    with bucket.behaving(refusal=lambda _: next(refusals, None)) as requests:
        StoragePath("s3://boards/retried").write(b"")
    assert len(requests) == 3
    assert (
        "WARNING Trying a request to s3://boards again: the service answers {} {}".format(*refusal)
        in capsys.readouterr().err
    )


@pytest.mark.parametrize(
    ("code", "said"), [("KMS.DisabledException", "400 KMS.DisabledException"), (KEY, "400")]
)
def test_a_final_answer_has_its_code_unless_that_is_a_key(bucket, code, said):
    with bucket.behaving(refusal=lambda _: (400, code)), pytest.raises(Unreachable, match=f"answers {said}$"):
        StoragePath("s3://boards/any").write(b"")
