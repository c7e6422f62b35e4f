"""`verify --deep`: put the chosen questions to the SAT solver."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from ..compute.pool import WorkerPool
from ..files import StoragePath, temporary_folder
from ..kinds.maximum.checks import MAX_PLIES, plies_of
from ..kinds.protocols import KindChecks
from ..options.table import QUESTION_COLUMNS
from ..plain_rules import DISC, OTHER, boards_along
from ..sat.claim import UNSOUND, Claim, Outcome
from ..sat.confined import decide_within
from ..store.spill import Spill, in_groups
from ..support.errors import Refused, Stopped
from ..support.interrupts import listening
from ..support.progress import Progress
from ..support.terminal import counted, note
from ..tables.folder import Folder
from ..tables.row_choice import RowChoice, sampling_keys
from ..tables.schema import SCHEMAS
from .certificates import certificate_name, keep_certificates
from .consistency import ANSWER_COLUMNS, CHECKED_COLUMNS
from .findings import Findings, describe_row
from .replay import first_line_faults

_MOST_NAMED = 20  # undecided questions


@dataclass(frozen=True)
class Deep:
    """What is asked of the SAT solver."""

    rows: RowChoice = field(default_factory=RowChoice)
    sample: int | None = 20  # None stands for all questions.
    time_limit: float = 60
    certificates: StoragePath | None = None
    workers: int | None = None
    address: str | None = None


def _decide_question(number: int, claims: dict[str, Claim], deep: Deep) -> tuple[int, Claim, Outcome]:
    """Decide a question's claims up to the first that is not confirmed, and return the last outcome.

    This is one task. The claims are keyed by their certificates' names.
    """
    for name, claim in claims.items():
        if (outcome := _decide_claim(claim, name, deep)).verdict != "confirmed":
            break
    return number, claim, outcome


def _decide_claim(claim: Claim, name: str, deep: Deep) -> Outcome:
    if not deep.certificates:
        return decide_within(deep.time_limit, claim)
    with temporary_folder("discmax-proof-") as drafts:
        outcome = decide_within(deep.time_limit, claim, Path(drafts.path))
        if outcome.verdict == "confirmed":
            keep_certificates(claim, Path(drafts.path), deep.certificates, name)
    return outcome


class DeepCheck:
    def __init__(
        self,
        deep: Deep,
        checks: KindChecks,
        seed: int,
        folder: Folder,
        scratch: StoragePath,
        findings: Findings,
    ) -> None:
        self._deep, self._checks, self._seed, self._findings = deep, checks, seed, findings
        self._wanted = deep.rows.values_in(folder)
        self._rows = Spill(
            scratch / "deep", pa.schema(map(SCHEMAS["positions"].field, CHECKED_COLUMNS)), QUESTION_COLUMNS
        )
        self._verdicts = Counter[str]()
        self.decided = 0  # of the questions that counting does not settle

    def offer(self, rows: pd.DataFrame) -> None:
        """Keep those of these well-formed rows of `positions` that the user has chosen."""
        for name, values in self._wanted.items():
            rows = rows[rows[name].isin(values)]
        self._rows.add(rows.drop_duplicates(ANSWER_COLUMNS))

    def _questions(self) -> Iterator[pd.DataFrame]:
        for (rows,) in in_groups(self._rows):
            rows = rows.drop_duplicates(QUESTION_COLUMNS)
            is_unique = ((rows.best_lines == 1) & rows.all_counted).fillna(False).astype(bool)
            is_counted = self._checks.settled_by_counting(rows)
            yield rows.assign(
                claims_uniqueness=is_unique, is_counted=is_counted, is_plain=is_counted & ~is_unique
            )

    def _sample(self, size: int) -> pd.DataFrame:
        """Return a sample of the questions. Those that nothing else can check come first."""
        chosen: list[pd.DataFrame] = []
        for rows in self._questions():
            rows = rows.assign(
                is_shallow=plies_of(rows) <= MAX_PLIES, sampling_key=sampling_keys(rows, self._seed)
            )
            chosen = [
                pd.concat([*chosen, rows]).sort_values(["is_plain", "is_shallow", "sampling_key"])[:size]
            ]
        return chosen[0]

    def run(self) -> None:
        deep = self._deep
        if self._wanted and not self._rows.rows:
            raise Refused("no row fits")
        sample = None if deep.sample is None else [self._sample(deep.sample)]
        total = sum(map(len, sample or self._questions()))
        with listening() as interrupts, contextlib.closing(Progress(quiet=False)) as progress:
            pool = WorkerPool(
                deep.workers, deep.address, [deep.certificates] if deep.certificates else [], interrupts
            )

            def take_in(outcomes: list[tuple[int, Claim, Outcome]]) -> None:
                for number, claim, outcome in outcomes:
                    self._record(waiting[number][0], claim, outcome)
                progress.show("Checking", self._verdicts.total(), total, "question")

            try:
                for rows in sample or self._questions():
                    waiting = self._for_the_solver(rows)
                    pool.is_large_job |= len(waiting) > 1
                    calls = [(number, claims, deep) for number, (_, claims) in enumerate(waiting)]
                    pool.map("verify", _decide_question, calls, take_in, is_search=True)
            except Stopped:
                progress.close()
                note(f"Stopped after {self._counts}.", *self._findings.faults)
                raise
            finally:
                pool.stop_workers()
        self._conclude()

    def _for_the_solver(self, rows: pd.DataFrame) -> list[tuple[Any, dict[str, Claim]]]:
        """Count the questions that need no solver, and return each of the others with its claims."""
        waiting = []
        faulty = {at for is_wrong, _ in first_line_faults(rows, self._checks) for at in is_wrong.nonzero()[0]}
        for at, row in enumerate(rows.itertuples()):
            if at in faulty:  # The plain checks have reported this fault.
                self._verdicts["refuted"] += 1
            elif (row.is_plain and not self._deep.certificates) or not (claims := self._checks.claims(row)):
                self._verdicts["confirmed"] += 1
                if not row.is_counted:
                    self.decided += 1
            else:
                waiting.append((row, {certificate_name(row, claim): claim for claim in claims}))
        return waiting

    def _record(self, row: Any, claim: Claim, outcome: Outcome) -> None:
        place = describe_row(row._asdict())
        if outcome.verdict == "refuted":
            outcome, fault = _replayed(claim, outcome)
            self._findings.note_fault(f"{place}: {fault}")
        elif outcome.reason == UNSOUND:
            self._findings.note_fault(f"{place}: {UNSOUND}; this is a bug in discmax")
        elif outcome.reason and self._verdicts["undecided"] < _MOST_NAMED:
            self._findings.not_checked.append(f"{place}: {outcome.reason}")
        self._verdicts[outcome.verdict] += 1
        if outcome.verdict != "undecided" and not row.is_counted:
            self.decided += 1

    @property
    def _counts(self) -> str:
        return ", ".join(f"{self._verdicts[each]} {each}" for each in ("confirmed", "undecided", "refuted"))

    def _conclude(self) -> None:
        deep, findings, confirmed = self._deep, self._findings, self._verdicts["confirmed"]
        findings.verdicts = f"Deep: {self._counts}"
        if (unnamed := self._verdicts["undecided"] - _MOST_NAMED) > 0:
            findings.not_checked.append(f"{counted(unnamed, 'more undecided question')}")
        if confirmed:
            sample = "" if deep.sample is None else f" (seed {self._seed})"
            findings.checked.append(
                f"by a SAT solver or by counting, for {counted(confirmed, 'question')}{sample}: "
                f"{self._checks.BY_SAT}"
            )
        if confirmed and deep.certificates:
            findings.checked.append(f"their certificates are in {deep.certificates}")


def _replayed(claim: Claim, outcome: Outcome) -> tuple[Outcome, str]:
    """Replay a refutation, which stands only if the plain rules agree. Return the outcome and the fault."""
    line = tuple(outcome.line)
    with contextlib.suppress(ValueError):
        final = boards_along(claim.board, claim.to_move, line, claim.passes)[-1]
        value = final.count(DISC[claim.player])
        found = f"{' '.join(line)} reaches {value}"
        if claim.denies_a_wipe_out:
            if len(line) == claim.plies and DISC[OTHER[claim.player]] not in final:
                return outcome, f"refuted: the table has no wipe-out as fast as {' '.join(line)}"
        elif len(line) == claim.plies and value > claim.upper:
            stated = "there is no line" if claim.upper < 0 else f"no line exceeds {claim.upper}"
            return outcome, f"refuted: the table says that {stated}, but {found}"
        if len(line) == claim.plies and claim.is_unique and value == claim.value and line != claim.line:
            return outcome, f"refuted: the table says that there is one best line, but {found} too"
    return Outcome("undecided"), f"the formula allows {' '.join(line)}, wrongly; this is a bug in discmax"
