"""Bring stored answers into a run, and refuse a run that would lose results."""

import os
from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.compute.ledger import NOT_ASKED
from pipeline.errors import Refused
from pipeline.job.ingest import Inventory
from pipeline.job.journal import complete_file, stored_answers
from pipeline.job.tables import questions_of
from pipeline.settings import Plies, Settings, parse_n, parse_plies
from pipeline.store.folder import Folder


def resume(folder: Folder, inventory: Inventory, overwrite: bool) -> bool:
    """Returns whether this run has every stored answer, so that it may publish before it finishes."""
    runs = folder.read("runs").to_pylist()
    finished = [index for index, run in enumerate(runs) if run["finished"]]
    # Whatever is stored was asked by the last run that finished, or by one after it.
    check = _DropCheck(folder, inventory, runs[max(finished, default=0) :])
    ledger, keeps_all = inventory.ledger, complete_file(folder).exists() or not finished
    for questions, batch in stored_answers(folder):
        numbers = ledger.find(questions)
        asked = numbers != NOT_ASKED
        ledger.merge(numbers[asked], questions[asked])
        inventory.restored[numbers[asked]] = True
        keeps_all &= bool(asked.all())
        if not overwrite:
            n = (questions["plies"].astype(np.int64) + 1) // 2
            check.refuse_unless_edited(
                batch.select(["source", "ply"]).append_column("n", pa.array(n)).filter(~asked)
            )
    if not overwrite:  # a question may also have been asked by other files than its first
        for rows in folder.batches(
            "positions", ["source", "ply", "board", "to_move", "player", "n", "rules"]
        ):
            suspects = rows.filter(pc.invert(check.edited(rows)))
            check.refuse_unless_edited(suspects.filter(ledger.find(questions_of(suspects)) == NOT_ASKED))
    return keeps_all


class _DropCheck:
    """A stored question that is no longer asked may go only if an edit to its file explains that."""

    def __init__(self, folder: Folder, inventory: Inventory, earlier_runs: list[dict[str, Any]]) -> None:
        self._folder, self._settings = folder, inventory.settings
        self._sources = set(map(os.path.realpath, inventory.sources.keys() - inventory.unreadable))
        self._directories = {folder.path / run["directory"] for run in earlier_runs}
        self._changes = [change for run in earlier_runs for change in _changed_options(run, self._settings)]
        self._n_narrowed = any(_narrowed(parse_n(run["n"]), self._settings.n) for run in earlier_runs)
        self._plies_narrowed = any(
            _plies_narrowed(parse_plies(run["plies"]), self._settings.plies) for run in earlier_runs
        )

    def _explanations(self, rows: pa.RecordBatch) -> dict[str, pa.Array]:
        """For each reason to refuse, the rows that it does not apply to."""
        settings, sources = self._settings, pc.unique(rows["source"]).to_pylist()
        present = [
            source
            for source in sources
            if self._directories  # without the `runs` table, nothing can be put down to an edit
            and all(os.path.realpath(directory / source) in self._sources for directory in self._directories)
        ]
        passed = {change: pa.repeat(False, rows.num_rows) for change in self._changes}
        passed["{source} is not among the readable inputs"] = pc.is_in(
            rows["source"], pa.array(present, pa.string())
        )
        if self._n_narrowed:
            passed["N={n} is no longer asked"] = pc.is_in(rows["n"], pa.array(settings.n or (), pa.int64()))
        if self._plies_narrowed:
            plies = pa.array([None, *(settings.plies.numbers if settings.plies else ())], pa.int64())
            passed["ply {ply} is no longer asked"] = pc.is_in(rows["ply"], plies)
        return passed

    def edited(self, rows: pa.RecordBatch) -> pa.Array:
        return pa.array(np.all([np.asarray(passed) for passed in self._explanations(rows).values()], axis=0))

    def refuse_unless_edited(self, dropped: pa.RecordBatch) -> None:
        for reason, passed in self._explanations(dropped).items():
            if failing := dropped.filter(pc.invert(passed))[:1].to_pylist():
                raise Refused(
                    f"{self._folder.path} holds results that this run would drop: "
                    f"{reason.format(**failing[0])}. Pass --overwrite to drop them, or choose another folder"
                )


def _changed_options(run: dict[str, Any], settings: Settings) -> list[str]:
    changes = []
    if run["rules"] != settings.rules:
        changes.append(f"the rules were {run['rules']}, and now are {settings.rules}")
    if run["player"] != settings.player:
        before, now = (side or "the side to move" for side in (run["player"], settings.player))
        changes.append(f"the player was {before}, and now is {now}")
    if run["to_move"] not in (None, settings.to_move):
        changes.append(f"--to-move was {run['to_move']}")
    return changes


def _narrowed(before: Collection[int] | None, now: Collection[int] | None) -> bool:
    return before != now and (before is None or now is None or not set(before) <= set(now))


def _plies_narrowed(before: Plies | None, now: Plies | None) -> bool:
    return before is not None and (
        now is None or before.last > now.last or _narrowed(before.numbers, now.numbers)
    )
