"""The number of workers follows the memory of the machine, or of the cgroup."""

import pytest

from discmax.pipeline.compute import machine

GIB = 2**30


@pytest.mark.parametrize(
    ("own_group", "files", "workers"),
    [
        (
            "0::/slurm/job_7/step_0",
            {"slurm/job_7/memory.max": 2 * GIB, "slurm/job_7/step_0/memory.max": "max"},
            2,
        ),
        ("0::/", {"memory.max": GIB // 2}, 1),
        ("3:cpu:/\n4:memory:/slurm/job_7", {"memory/slurm/memory.limit_in_bytes": 4 * GIB}, 5),
        ("0::/other", {"slurm/memory.max": GIB}, 11),
        ("", {}, 11),
    ],
)
def test_the_lowest_limit_above_us_decides(tmp_path, monkeypatch, own_group, files, workers):
    contents = {"proc/self/cgroup": own_group} | {
        f"sys/fs/cgroup/{name}": text for name, text in files.items()
    }
    for name, text in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n".lstrip())
    monkeypatch.setattr(machine, "ROOT", tmp_path)
    monkeypatch.setattr(machine.os, "sysconf", {"SC_PAGE_SIZE": 4096, "SC_PHYS_PAGES": 8 * GIB // 4096}.get)
    assert machine.workers_that_fit() == workers


def test_other_users_kills_for_memory_are_not_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "ROOT", tmp_path)
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/cgroup").write_text("0::/slurm/job_7/step_0")
    (tmp_path / "proc/vmstat").write_text("pgfault 5\noom_kill 9\n")
    assert machine.kills_for_memory() == 9
    (ours := tmp_path / "sys/fs/cgroup/slurm/job_7").mkdir(parents=True)
    (ours / "memory.events").write_text("oom 3\noom_kill 2\n")
    assert machine.kills_for_memory() == 2
