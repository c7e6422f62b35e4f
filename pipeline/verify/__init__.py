"""`discmax verify`: check a result folder without trusting the search."""

import os
from collections import Counter

import pandas as pd

from ..files import temporary_folder
from ..kinds.kind import Kind
from ..options.parsers import check_seed
from ..support.errors import Refused
from ..support.terminal import counted
from ..tables.folder import Folder
from .brute_force import BruteForceSample
from .consistency import check_counts, check_next_plies, check_rows, check_values, well_formed
from .cross_checks import CrossChecks
from .deep import Deep, DeepCheck
from .files import Files
from .findings import Findings
from .replay import check_lines

BRUTE_FORCE_SAMPLE = 50


def verify(
    out: str | os.PathLike[str], sample: int = BRUTE_FORCE_SAMPLE, seed: int = 0, deep: Deep | None = None
) -> Findings:
    folder, findings = Folder.with_results(out), Findings()
    check_seed(seed)
    if sample < 0:
        raise Refused(f"--sample is at least 0, not {sample}")
    if folder.lock.is_locked():
        raise Refused(f"a run is writing {out}; verify it when that has ended")
    files = Files(folder, findings)
    if not files.check():
        findings.not_checked.append("any row, since the tables are not all there")
        return findings
    with temporary_folder("discmax-verify-") as scratch:
        kind = files.kind
        checks = kind.checks
        if deep and not checks.BY_SAT:
            deep = None
            findings.not_checked.append(f"by the SAT solver: --deep does not apply to the kind {kind.name}")
        cross_checks = CrossChecks(scratch, kind, findings)
        chosen = BruteForceSample(checks, sample, seed)
        deep_check = DeepCheck(deep, checks, seed, folder, scratch, findings) if deep else None
        _check_each_row(files, kind, cross_checks, deep_check, findings)
        for questions in cross_checks.run():
            chosen.offer(questions)
        chosen.check(files.frames("moves"), findings, is_last_word=not deep)
        if deep_check:
            deep_check.run()
            if left := chosen.unsettled - deep_check.decided:
                findings.not_checked.append(
                    f"by the SAT solver, {checks.CLAIM} for {counted(left, 'question')}"
                )
    findings.not_checked += checks.NOT_CHECKED
    findings.not_checked.append("that the boards are those in the input files, which are not read")
    return findings


def _check_each_row(
    files: Files,
    kind: Kind,
    cross_checks: CrossChecks,
    deep_check: DeepCheck | None,
    findings: Findings,
) -> None:
    counts, lines, last_run, row_before = Counter[str](), 0, None, list[pd.DataFrame]()
    for rows in files.frames("positions"):
        counts.update({str(status): size for status, size in rows.status.value_counts().items()})
        is_well_formed = well_formed(rows)
        findings.blame(rows[~is_well_formed], "positions: the question is malformed")
        cross_checks.add("positions", rows)
        rows = rows[is_well_formed]
        check_rows(rows, kind, findings)
        check_lines(rows, kind.checks, findings)
        check_next_plies(pd.concat([*row_before, rows], ignore_index=True), kind.checks, findings)
        row_before = [rows[-1:]]
        if deep_check:
            deep_check.offer(rows)
        lines += int(rows.best_line.count())
    for name in ("moves", "games", "errors", "runs"):
        for rows in files.frames(name):
            counts[name] += len(rows)
            cross_checks.add(name, rows)
            if name == "moves":
                check_values(rows, name, kind, findings)
            elif name == "runs" and len(rows):
                last_run = rows.iloc[-1]
    findings.checked.append(f"{counted(lines, 'line')}, all there are, replayed to their values")
    if last_run is not None and last_run.finished:
        check_counts(counts, last_run, findings)
    else:
        findings.not_checked.append("that every row is there: the last run did not finish")
