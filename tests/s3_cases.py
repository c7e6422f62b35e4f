"""tests/test_s3.py runs these in a network namespace."""

import json
import os
import shutil
import subprocess
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import botocore.exceptions
import pandas as pd
import pytest
import urllib3

import discmax
from pipeline.job.search import Search
from pipeline.storage import InUse, StoragePath, Unreachable, lease, s3, s3_client
from pipeline.storage.path import reached_through, s3_access
from pipeline.verify import verify
from tests import boards, writers
from tests.fake_s3 import FAULTS as S3_FAULTS
from tests.fake_s3 import KEY, SECRET, fake_s3
from tests.faults import FAULTS, IN_PIECES, harmed_round, write_job
from tests.local_cluster import local_cluster
from tests.support import (
    ANSWER_COLUMNS,
    DISCMAX,
    ROOT,
    before_the_search,
    cli,
    in_small_pieces,
    table,
    wait_until,
    write_boards,
)

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture(scope="module")
def bucket():
    with fake_s3() as bucket:
        yield bucket


def assert_same_rows(out, clean):
    for name, columns in (("positions", ANSWER_COLUMNS[1:]), ("games", ["record", "black", "moves"])):
        pd.testing.assert_frame_equal(table(out, name)[columns], table(clean, name)[columns])
    assert len(table(out, "moves")) == len(table(clean, "moves"))


def test_every_command_takes_s3(bucket):
    write_boards("in/deep/a b+é.obf")
    pd.DataFrame(boards.mixed(2, 5, [30]), columns=["board", "to_move"]).to_parquet("in/b.parquet")
    Path("in/c.wtb").write_bytes(writers.wthor(writers.random_games(1, 2)))
    Path("in/wthor.jou").write_bytes(bytes(16) + b"Ann".ljust(20, b"\0"))
    Path("in/empty.obf").touch()
    source, out = bucket.upload("in", "all"), "s3://boards/all/out"
    bucket.put("all/deep/", b"")  # as a console marks a folder
    assert "New questions: 13" in cli("run", source, "-n", 2, "--plies", 2, "-o", out, "--estimate").stdout
    assert not bucket.objects(out)
    for searched in (13, 0):
        summary = discmax.run(source + "/", out, 2, plies=2)
        assert (summary.searched, summary.errors, summary.files) == (searched, 1, 4)
    discmax.run("in", "clean", 2, plies=2)
    assert_same_rows(bucket.download(out, "copy"), "clean")
    assert table("copy").source.iloc[-1] == "s3://boards/all/deep/a b+é.obf"
    assert not Path("copy/_work/scratch").exists()
    assert not any(SECRET.encode() in data for data in bucket.objects(out).values())
    for command in (
        ["status"],
        ["verify"],
        ["show", "--svg", f"{out}.svg"],
        ["report", "-o", f"{out}/report.html"],
    ):
        assert cli(command[0], out, *command[1:]).returncode == 0
    assert b"Largest gains" in bucket.objects(out)["report.html"]
    assert len(cli("solve", f"{source}/b.parquet", "-n", 1).stdout.split()) == 5
    assert cli("generate", "-o", "s3://boards/new", "--count", 2, "--seed", 1).returncode == 0
    assert list(bucket.objects("s3://boards/new")) == ["board-0001.txt", "board-0002.txt"]
    with pytest.raises(discmax.Refused, match="not among the inputs"):
        discmax.run(f"{source}/b.parquet", out, 2)
    with pytest.raises(discmax.Refused, match="did not write it"):
        discmax.run("in", source, 2)


def test_perfect_play_in_s3(bucket):
    bucket.put("review/games.txt", (ROOT / "docs/games.txt").read_bytes())
    for out in ("s3://boards/review-out", "clean"):
        discmax.run("s3://boards/review", out, perfect=True, plies="50-52")
    assert verify("s3://boards/review-out").faults == []
    assert table(bucket.download("s3://boards/review-out", "copy")).loss.equals(table("clean").loss)


def test_a_folder_of_format_1_is_migrated_where_it_lies(bucket):
    shutil.copytree(ROOT / "tests/format_1/in", "in")
    out = bucket.upload(ROOT / "tests/format_1/out", "old")
    assert discmax.run("in", out, "1,3", plies="2,last").searched == 0
    assert verify(out).faults == []


def test_a_listing_of_over_1000_objects(bucket):
    for number in range(1050):
        bucket.put(f"many/{number:04}.{'obf' if number % 50 == 49 else 'md'}", f"{boards.START} X".encode())
    summary = discmax.run("s3://boards/many", "out", 1)
    assert (summary.files, summary.skipped_files) == (21, 1029)
    assert table("out").source.iloc[-1] == "s3://boards/many/1049.obf"
    StoragePath("s3://boards/many").delete_tree()
    assert not bucket.objects("s3://boards/many")


def test_throttling_and_dropped_connections_lose_nothing(bucket, monkeypatch):
    monkeypatch.setattr("pipeline.output.shuffle.MOST_FILES_IN_S3", 2)
    monkeypatch.setattr("pipeline.output.shuffle.FAN_IN", 2)
    monkeypatch.setattr("pipeline.output.commit._MOST_PARTS_MOVED_HERE", 1)
    for seed in range(3):
        write_boards(f"in/{seed}.obf", seed)
    source, out = bucket.upload("in", "shaky"), "s3://boards/shaky-out"
    discmax.run("in", "clean", "1-2")
    bucket.proxy.fault_rate = 0.1
    try:
        with in_small_pieces(12, 16):
            assert [discmax.run(source, out, n).searched for n in (1, "1-2", "1-2")] == [18, 18, 0]
        assert verify(out).faults == []
    finally:
        bucket.proxy.fault_rate = 0
    assert all(bucket.proxy.faults[fault] > 5 for fault in S3_FAULTS)
    assert_same_rows(bucket.download(out, "copy"), "clean")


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
        done = cli(*command, env={**os.environ, **variables})
        assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
        assert (cause in done.stderr, SECRET in done.stderr) == (True, False)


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


@pytest.fixture
def clock(monkeypatch):
    """It moves only when somebody sleeps."""
    clock = SimpleNamespace(now=1e9)
    clock.monotonic = clock.time = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    for module in (s3_client, lease):
        monkeypatch.setattr(module, "time", clock)
    s3.bucket_of.cache_clear()
    yield clock
    s3.bucket_of.cache_clear()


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
    monkeypatch.setattr(s3_client, "SILENCE", 1)
    faults = iter(fault)
    with StoragePath("s3://boards/lock").lock(StoragePath("s3://boards")) as held:
        with bucket.behaving(fault=lambda request: next(faults, None)):
            clock.sleep(20)
            held.check()
        with bucket.behaving() as requests:
            for _ in range(30):
                clock.sleep(2)
                held.check()
    assert (next(faults, None), 5 <= len(requests) <= 8) == (None, True)


@pytest.mark.parametrize("fault", ["slow down", "drop before"])
def test_a_run_outlasts_five_minutes_of_trouble_and_says_so(bucket, clock, fault, monkeypatch, capsys):
    write_boards()
    until = [0]
    before_the_search(monkeypatch, lambda: until.append(clock.now + 330))
    with bucket.behaving(fault=lambda _: fault if clock.now < until[-1] else None):
        assert discmax.run("in.obf", f"s3://boards/{fault}", 1, quiet=True).finished
    assert (clock.now >= until[-1], 5 < capsys.readouterr().err.count("Waiting for s3://boards") < 12) == (
        True,
        True,
    )


def test_patience_has_an_end_which_a_signal_brings_nearer(bucket, clock):
    (place := StoragePath("s3://boards/patience")).write(b"")
    for signalled, least, most in ((False, 600, 620), (True, 5, 20)):
        place.write(b"")
        started = clock.now
        with (
            bucket.behaving(fault=lambda _: "slow down"),
            mock.patch.object(s3_client, "was_signalled", return_value=signalled),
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
            clock.sleep(2 * s3_client.PATIENCE)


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
    with mock.patch.object(s3_client.Requests, "_attempt", side_effect=[error, {"Body": b"at last"}]):
        assert StoragePath("s3://boards/any").read() == b"at last"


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


def test_a_profiles_web_identity_is_not_taken_for_the_machines_role(bucket, profile, here):
    Path("token").write_text("made up")
    profile(f"role_arn = arn:aws:iam::123456789012:role/club\nweb_identity_token_file = {here}/token\n")
    given = {"access_key": KEY, "secret_key": SECRET, "token": "web", "expiry_time": "2999-01-01T00:00:00Z"}
    with mock.patch(
        "botocore.credentials.AssumeRoleWithWebIdentityCredentialFetcher.fetch_credentials"
    ) as fetch:
        fetch.return_value = given
        assert s3_access().keys == (KEY, SECRET, "web")


def test_the_drafts_of_a_publish_go_and_the_log_has_few_versions(bucket, monkeypatch):
    write_boards()
    out, step, drafts = "s3://boards/drafts", Search.step, []

    def step_and_look(search):
        drafts.extend(
            name
            for name in bucket.objects(f"{out}/_work/scratch")
            if name.startswith("run-") and "/tables-" in name
        )
        step(search)

    monkeypatch.setattr(Search, "step", step_and_look)
    monkeypatch.setattr("pipeline.job.summary.SECONDS_BETWEEN_ROWS_IN_S3", 1e9)
    monkeypatch.setattr("pipeline.job.summary.ProgressLog.is_due", True)
    monkeypatch.setattr("pipeline.job.publish.Publisher.is_due", True)
    with bucket.behaving() as requests, in_small_pieces(bucket=2):
        discmax.run("in.obf", out, 1)
    written = Counter(each.path.split("/")[3] for each in requests if each.method == "PUT")
    assert (drafts, written["positions"] > 3, written["runs"]) == ([], True, 3)


def test_odd_keys_are_read_and_an_archived_object_is_named(bucket):
    names = ["/a.obf", "./b.obf", "a.obf", "c\x07.obf", "d//e.obf"]
    for name in names:
        bucket.put(f"odd/{name}", f"{boards.START} X".encode())
    bucket.put("odd/cold.obf", b"x", StorageClass="GLACIER")
    discmax.run("s3://boards/odd", "out", 1)
    assert sorted(table("out").source) == sorted(f"s3://boards/odd/{name}" for name in names)
    ((source, *_, message),) = table("out", "errors").itertuples(index=False)
    assert (source, "archived" in message) == ("s3://boards/odd/cold.obf", True)
    with pytest.raises(discmax.Refused, match="does not expand"):
        discmax.run("s3://boards/odd/*.obf", "other", 1)


def test_input_in_another_region_or_in_a_bucket_that_allows_only_reading(bucket, clock):
    bucket.put("a.wtb", writers.wthor(writers.random_games(1, 2)), "faraway")
    assert discmax.run("s3://faraway/a.wtb", "s3://boards/near", 1, plies=2).exact == 2
    s3.bucket_of.cache_clear()
    with bucket.behaving(only_gets=True):
        assert discmax.run("s3://faraway/a.wtb", "out", 1, plies=2).exact == 2
        with pytest.raises(discmax.Refused, match="access is denied"):
            discmax.run("s3://faraway/a.wtb", "s3://boards/denied", 1, plies=2)


def test_a_store_without_delete_objects_that_refuses_quoted_versions(bucket, clock):
    write_boards()
    with bucket.behaving(deletes_many=False, takes_quotes=False), in_small_pieces():
        assert [discmax.run("in.obf", "s3://boards/other", n).searched for n in (1, "1-2")] == [6, 6]
    assert (verify("s3://boards/other").faults, bucket.objects("s3://boards/other/_work/scratch")) == ([], {})


def test_a_token_that_nothing_renews_is_named(bucket, monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "old")
    with bucket.behaving(has_expired=bool), pytest.raises(discmax.Failed, match="token has expired"):
        StoragePath("s3://boards/any").read()


def test_no_keys_travel_with_a_job_on_the_disk(bucket, monkeypatch):
    write_boards()
    monkeypatch.setattr(
        "pipeline.compute.ray_executor.s3_access", lambda: pytest.fail("the keys were fetched")
    )
    assert discmax.run("in.obf", "out", 1, workers=1).workers == 1


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    return folder, write_job(folder)


@pytest.fixture(scope="module")
def cluster(bucket, job):
    """Its nodes have no keys of their own."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_") and "METADATA" not in name]:
            patch.delenv(name)
        with local_cluster(2, hidden=job[0]) as cluster:
            patch.undo()
            yield cluster


@pytest.mark.parametrize("fault", ["kill the driver"])
def test_a_harmed_job_on_two_nodes(bucket, cluster, job, fault):
    assert harmed_round(FAULTS.index(fault), cluster, *job, bucket) == (fault, True)


def test_workers_get_a_profiles_keys_renewed_and_every_setting(bucket, cluster, here):
    """Each call of the credential process gives a new token, and the first expires in the workers' hands."""
    keys = {"Version": 1, "AccessKeyId": KEY, "SecretAccessKey": SECRET, "SessionToken": "token"}
    Path("keys.sh").write_text(
        f"echo >> {here}/calls; echo '{json.dumps(keys)}' | sed s/token/token$(wc -l < {here}/calls)/"
    )
    Path("config").write_text(f"[profile club]\ncredential_process = sh {here}/keys.sh\n")
    environment = {name: value for name, value in os.environ.items() if "ACCESS_KEY" not in name}
    environment |= {
        "AWS_PROFILE": "club",
        "AWS_CONFIG_FILE": str(here / "config"),
        "AWS_SERVER_SIDE_ENCRYPTION": "AES256",
    }
    write_boards("in/a.obf", count=40)
    command = [*IN_PIECES, "run", bucket.upload("in", "club"), "-n", "1-2", "-o", "s3://boards/club-out"]

    def has_expired(token):
        return token == "token1" and any("-asked-" in each.path for each in requests)

    with bucket.behaving(has_expired=has_expired) as requests:
        subprocess.run([*command, "--address", cluster.address], env=environment, check=True)
    assert {each.headers["X-Amz-Security-Token"] for each in requests} >= {"token1", "token2"}
    assert {each.headers["x-amz-server-side-encryption"] for each in requests if each.method == "PUT"} == {
        "AES256"
    }
    assert len(table(bucket.download("s3://boards/club-out", "copy"))) == 80
