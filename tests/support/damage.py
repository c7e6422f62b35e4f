"""Damage one stored file, and check that no command crashes and no row changes."""

import contextlib
import io
import random
from pathlib import Path

import pandas as pd

import discmax
from discmax.pipeline.tables.folder import Folder
from discmax.pipeline.tables.status import read_status
from discmax.pipeline.verify import verify
from discmax.pipeline.views.report.figures import gather
from tests.support.running import assert_same_answers, table
from tests.support.steps import SCENARIOS, TABLES, restore

KINDS = ("a flipped bit", "a cut", "zeros", "a missing file")
FOLDERS = (
    "a wider run",
    "many parts to many",
    "a file added",
    "a migration",
    "a migration of journals",
    "a migration of format 2",
)


def damaged(data, kind, rng):
    at = rng.randrange(len(data))
    if kind == "a flipped bit":
        return data[:at] + bytes([data[at] ^ (1 << rng.randrange(8))]) + data[at + 1 :]
    zeros = min(rng.choice([8, 512, len(data)]), len(data) - at)
    return data[:at] if kind == "a cut" else data[:at] + bytes(zeros) + data[at + zeros :]


def prepare(name):
    """Write `before`, the folder to damage, into an empty working directory."""
    scenario = SCENARIOS[name]
    scenario.prepare()
    scenario.run("clean", **scenario.then)
    if not scenario.stored:
        scenario.run("out", **scenario.then)
    Path("out").rename("before")


def damage_round(name, seed):
    """Damage a file and run again. Return the kind of damage, and what that run did about it."""
    scenario, rng = SCENARIOS[name], random.Random(seed)
    restore("before")
    # Half of the time it is the store, which is one file among many.
    files = sorted(path for path in Path("out").rglob("*") if path.is_file() and path.stat().st_size)
    victim = rng.choice([path for path in files if "_work" in path.parts] if seed % 2 else files)
    kind, whole = rng.choice(KINDS), victim.read_bytes()
    if kind == "a missing file" and victim.name == "request.json":  # it only repeats the last row of `runs`
        return damage_round(name, seed + 1_000_000)
    if kind == "a missing file":
        victim.unlink()
    elif (changed := damaged(whole, kind, rng)) == whole:  # zeros upon zeros
        return damage_round(name, seed + 1_000_000)
    else:
        victim.write_bytes(changed)

    for look in (read_status, gather, lambda _: discmax.show("out")):
        with contextlib.suppress(discmax.Refused, discmax.Failed):
            look(Folder.with_results("out"))
    try:
        faults = verify("out", sample=0).faults
    except discmax.Refused as refusal:
        faults = [str(refusal)]
    outcome, said = "mended", io.StringIO()
    with contextlib.redirect_stderr(said):
        try:
            summary = scenario.run("out", **scenario.then)
        except discmax.Refused as refusal:  # so damaged that it looks like somebody else's
            outcome = "refused"
            assert str(victim) in str(refusal)
            victim.unlink()
            summary = scenario.run("out", **scenario.then)
    assert_same_answers("out", "clean", is_increment=bool(scenario.added))
    assert verify("out", sample=0).faults == []
    if not scenario.stored:
        assert summary.searched == 0
        for each in TABLES:
            if not (scenario.added and each in ("positions", "moves")):  # Another row may get the seconds.
                pd.testing.assert_frame_equal(table("out", each), table("before", each))
        assert any(str(victim) in fault for fault in faults), faults
        assert outcome == "refused" or str(victim) in said.getvalue()
    return kind, "searched again" if summary.searched else outcome
