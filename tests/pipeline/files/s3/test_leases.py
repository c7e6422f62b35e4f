"""One run at a time in a folder."""

import subprocess
from pathlib import Path

import pytest

import discmax
from discmax.pipeline.files import InUse, StoragePath, lease, s3_requests
from tests.support import boards
from tests.support.running import DISCMAX, cli, wait_until

pytestmark = pytest.mark.usefixtures("here")


def test_a_lease_keeps_a_second_run_out_until_its_holder_is_dead(bucket):
    Path("hard.obf").write_text(f"{boards.VERY_HARD} X")
    out = "s3://boards/leased"
    driver = subprocess.Popen([DISCMAX, "run", "hard.obf", "-n", "12", "-o", out, "--workers", "1"])
    try:
        wait_until(StoragePath(f"{out}/runs").entries)
        for shift in (-600, 600):  # our clock is fast, and then slow
            with (
                bucket.behaving(clock_shift=shift),
                pytest.raises(discmax.Refused, match="in use by another"),
            ):
                discmax.run("hard.obf", out, 12, time_limit=0.01)
        assert cli("status", out).stdout.startswith("running")
    finally:
        driver.kill()
        driver.wait()
    with bucket.behaving(clock_shift=600, later=lease.LEASE_SECONDS):
        assert discmax.run("hard.obf", out, 12, time_limit=0.01).bounded == 1


def test_a_lapsed_lease_is_taken_again_unless_another_run_has_it(bucket, clock):
    place = StoragePath("s3://boards/lock")
    with place.lock(place.parent) as first:
        with pytest.raises(InUse), place.lock(place.parent):
            pass
        with bucket.behaving(later=300):
            clock.sleep(300)
            first.check()
            with place.lock(place.parent) as second:
                clock.sleep(300)
                with pytest.raises(discmax.Failed, match="taken over"):
                    first.check()
                second.check()


@pytest.mark.parametrize("fault", [["stall"], ["drop after"], ["drop after", None, None, None] * 2])
def test_an_unanswered_write_of_the_lease_is_repeated_and_writes_are_few(bucket, clock, fault, monkeypatch):
    monkeypatch.setattr(s3_requests, "SILENCE", 1)
    faults = iter(fault)
    with StoragePath("s3://boards/lock").lock(StoragePath("s3://boards")) as held:
        with bucket.behaving(fault=lambda request: next(faults, None)):
            clock.sleep(20)
            held.check()
        with bucket.behaving() as requests:
            for _ in range(30):
                clock.sleep(2)
                held.check()
    assert next(faults, None) is None
    assert 5 <= len(requests) <= 8


def test_a_write_that_outlasts_the_lease_does_not_land_on_the_next_runs_files(bucket, clock):
    folder = StoragePath("s3://boards/fenced")

    def lose_the_folder(request):
        if not request.path.endswith("manifest"):
            return None
        bucket.put("fenced/lock", b"held by another")
        clock.sleep(2 * lease.LEASE_SECONDS)
        return "slow down"

    with (
        (folder / "lock").lock(folder),
        bucket.behaving(fault=lose_the_folder) as requests,
        pytest.raises(discmax.Failed, match="taken over"),
    ):
        (folder / "manifest").write(b"stale")
    assert sum(each.path.endswith("manifest") for each in requests) == 1


def test_deleting_the_lease_is_never_repeated(bucket, clock):
    folder = StoragePath("s3://boards/refused")
    with (folder / "lock").lock(folder) as held, bucket.behaving(fault=lambda _: "drop after") as requests:
        held.remove()
    assert [each.method for each in requests] == ["DELETE"]


def test_a_run_that_stalls_while_it_tests_the_store_leaves_the_next_runs_lease(bucket):
    place, writes = StoragePath("s3://boards/stalled-lock"), []

    def take_over_after_the_first_write(request):
        if request.method == "PUT":
            writes.append(request)
            if len(writes) == 2:
                bucket.put("stalled-lock", b"held by another")

    with (
        bucket.behaving(fault=take_over_after_the_first_write),
        pytest.raises(InUse),
        place.lock(place.parent),
    ):
        pass
    assert place.read() == b"held by another"
