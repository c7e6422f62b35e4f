import os
import signal
from pathlib import Path

import pytest
import ray

import discmax
from discmax.pipeline.compute import machine, worker
from discmax.pipeline.job.lookup import TO_SEARCH
from discmax.pipeline.job.search_worker import search_range
from tests.support import boards
from tests.support.running import cli_subprocess, in_small_pieces, table, write_boards


def deadly_search(context, span, seconds):
    rows = TO_SEARCH.read(context.scratch, span.file, span.rows).to_pylist()
    if any((row["black"] | row["white"]).bit_count() == 4 for row in rows):
        os._exit(1)
    return search_range(context, span, seconds)


@pytest.mark.slow
def test_a_question_that_kills_its_worker_becomes_an_error(here, monkeypatch):
    positions = boards.mixed(1, 20, range(20, 40))
    (here / "in.obf").write_text(boards.as_obf([*positions[:7], (boards.START, "black"), *positions[7:]]))

    with monkeypatch.context() as patch:
        patch.setattr("discmax.pipeline.job.search.search_range", deadly_search)
        summary = discmax.run("in.obf", "out", 2, workers=2)
    assert (summary.finished, len(table("out")), list(table("out", "errors").record)) == (True, 20, [8])
    assert "killed its worker" in summary.first_errors[0].message
    summary = discmax.run("in.obf", "out", 2)
    assert (summary.searched, summary.errors, len(table("out"))) == (1, 0, 21)


@pytest.mark.slow
def test_a_shortage_of_memory_is_not_blamed_on_a_question(here):
    """Ray is told that the node is full whatever runs on it."""
    (here / "hard.obf").write_text(f"{boards.VERY_HARD} X\n{boards.VERY_HARD[::-1]} X")
    environment = {**os.environ, "RAY_memory_usage_threshold": "0.001", "RAY_min_memory_free_bytes": "-1"}
    done = cli_subprocess("run", "hard.obf", "-n", 12, "-o", "out", "--workers", 2, env=environment)
    assert "for lack of memory. Going on with 1 worker" in done.stderr
    assert done.returncode == 1
    assert "a worker needs up to 1 GiB" in done.stderr
    assert table("out", "errors").empty


def search_that_the_kernel_kills(context, span, seconds):
    """The first four attempts die as if for memory, and the count in a stand-in for /proc rises with each."""
    count = Path(context.scratch.path).parents[3] / "proc/vmstat"
    if (kills := int(count.read_text().split()[1])) < 4:
        count.write_text(f"oom_kill {kills + 1}")
        os.kill(os.getpid(), signal.SIGKILL)
    return search_range(context, span, seconds)


def work_under(root, *arguments):
    machine.ROOT = root
    return worker.work(*arguments)


@pytest.mark.slow
def test_a_worker_that_the_kernel_kills_for_memory_gets_no_question_blamed(here, monkeypatch, capsys):
    (here / "in.obf").write_text(f"{boards.START} X")
    (here / "proc").mkdir()
    (here / "proc/vmstat").write_text("oom_kill 0")
    remote = ray.remote(num_cpus=1, max_retries=0)(lambda *arguments: work_under(here, *arguments))
    monkeypatch.setattr(worker, "_remote_work", lambda stage: remote)
    monkeypatch.setattr("discmax.pipeline.job.search.search_range", search_that_the_kernel_kills)
    summary = discmax.run("in.obf", "out", 2, workers=2)
    assert (summary.exact, summary.errors, (here / "proc/vmstat").read_text()) == (1, 0, "oom_kill 4")
    assert "a worker was killed for lack of memory" in capsys.readouterr().err


@pytest.mark.slow
def test_a_machine_with_little_memory_gets_few_workers(here, monkeypatch):
    write_boards()
    monkeypatch.setattr(machine, "memory_limit", lambda: 2**30)
    with in_small_pieces(small_job=0):
        assert discmax.run("in.obf", "out", 1).workers == 1
