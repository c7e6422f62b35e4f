"""Bring into the store what only the tables know, or what format 1 stored.

Each witness's claims are first sorted by hash. Then each bucket's are checked and compared.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.arrays import joined, values
from pipeline.job.claims import claims_of_moves, claims_of_positions
from pipeline.job.recall import in_groups
from pipeline.job.workspace import Workspace
from pipeline.storage import Place
from pipeline.store.answers import UNPACKED_AT_ONCE, answers_of, merged, questions_in
from pipeline.store.format_1 import COMPLETE, read_old_store
from pipeline.store.keys import look_up
from pipeline.store.pack import packed, read_each
from pipeline.store.parts import Damaged, Part, read_part
from pipeline.store.schema import ANSWER
from pipeline.store.segments import add_segment
from solver.columns import Flags
from solver.questions import NO_LINE, keep_what_both_know
from solver.soundness import sound

WITNESSES = ("positions", "moves", "complete", "journal")


class Testimony(NamedTuple):
    witness: str
    files: list[str]
    rows: int
    damaged: bool


class Rules(NamedTuple):
    """Format 1 left these out of `moves`. They are the same for a whole run."""

    rules: str = "strict"
    player: str | None = None  # None: the side to move


def rules_of(positions: Sequence[Part]) -> Rules:
    found = Rules()
    try:
        for rows in (rows for part in positions for rows in read_part(part, ["to_move", "player", "rules"])):
            waiting = rows.filter(pc.not_equal(rows["to_move"], rows["player"]))["player"]
            found = Rules(rows["rules"][0].as_py(), waiting[0].as_py() if len(waiting) else None)
            if found.player:
                break
    except Damaged:
        pass
    return found


def testify(workspace: Workspace, number: int, source: Part | Place, rules: Rules) -> Testimony:
    witness = (
        source.table if isinstance(source, Part) else "complete" if source.name == COMPLETE else "journal"
    )
    files, count = list[str](), 0
    try:
        for rows in in_groups(_claims(source, rules), workspace.sizes.chunk):
            files.append(f"{number}-{len(files)}")
            count += len(rows)
            ordered = rows.take(np.argsort(values(rows, "hash")))
            workspace.file("claims", files[-1]).write(packed(ordered, "hash"), durable=False)
    except Damaged:
        return Testimony(witness, files, count, True)
    return Testimony(witness, files, count, False)


def _claims(source: Part | Place, rules: Rules) -> Iterator[pa.Table]:
    if isinstance(source, Place):
        yield from read_old_store(source)
        return
    for rows in read_part(source):
        if "rules" not in rows.column_names:
            rows = rows.append_column("rules", pa.repeat(pa.scalar(rules.rules, pa.string()), len(rows)))
            rows = rows.append_column(
                "player", pa.repeat(rules.player, len(rows)) if rules.player else rows["to_move"]
            )
        yield claims_of_positions(rows) if source.table == "positions" else claims_of_moves(rows)


def admit(workspace: Workspace, bucket: range, testimonies: Sequence[Testimony], sealed: bool) -> int:
    """Store the claims of one bucket that hold up. Returns how many questions had one that did not.

    `sealed` says that `positions` has checksums, and so needs no other witness.
    """

    def claims_of(witness: str) -> pa.Table:
        names = [name for each in testimonies if each.witness == witness for name in each.files]
        return read_each([workspace.file("claims", name) for name in names], ANSWER, "hash", bucket)[0]

    claims = {witness: claims_of(witness) for witness in WITNESSES}
    has_told_all = {each.witness for each in testimonies} - {
        each.witness for each in testimonies if each.damaged
    }
    doubted: list[pa.Table] = []

    def keeping(rows: pa.Table, good: Flags) -> pa.Table:
        doubted.append(rows.filter(~good))
        return rows.filter(good)

    rows, complete, journal = (
        keeping(*_replayed(claims[each])) for each in ("positions", "complete", "journal")
    )
    rows, moves = merged(rows), _replayed(merged(claims["moves"]))[0]
    bounds_of_moves = _of(rows, moves, "upper", NO_LINE)
    in_step = bool((bounds_of_moves == values(rows, "upper")).all() and _is_in(moves, rows).all())
    # A journal may be newer than the tables, and then has no other witness. All else was in both.
    is_newer = values(journal, "nodes") > _of(journal, rows, "nodes", -1)
    newer, stored = journal.filter(is_newer), _merged(complete, journal.filter(~is_newer))
    if "positions" in has_told_all and not sealed:
        stored = keeping(stored, _is_in(stored, rows) | _is_in(stored, moves))
    if "moves" in has_told_all and not sealed:
        elsewhere = np.minimum(_of(rows, moves, "upper", 65), _of(rows, stored, "upper", 65))
        rows = keeping(
            rows, (elsewhere <= values(rows, "upper")) | (pc.binary_length(rows["moves"]).to_numpy() == 0)
        )
    if not sealed and not in_step:  # they may be a later run's, under other rules
        moves = moves[:0]
    tables, holds = _replayed(_merged(rows, moves.filter(_is_in(moves, rows))))
    tables = _merged(rows.filter(~_is_in(rows, tables.filter(holds))), tables.filter(holds))

    has_moves = _is_in(tables, moves) & holds
    compared = tables.filter(has_moves & _is_in(tables, stored))
    agreed, agrees = _common_ground(compared, stored.take(look_up(compared, stored)))
    doubted.append(compared.filter(~agrees))
    others = (each.filter(~_is_in(each, compared)) for each in (tables, stored))
    believed = keeping(*_replayed(_merged(agreed, *others, _without_counts(rows), newer)))
    add_segment(workspace.answers, _merged(believed, tables.filter(~_is_in(tables, believed))))
    return len(_merged(*doubted))


def _merged(*tables: pa.Table) -> pa.Table:
    return merged(joined(tables, ANSWER))


def _is_in(rows: pa.Table, others: pa.Table) -> Flags:
    return look_up(rows, others) >= 0


def _of(rows: pa.Table, others: pa.Table, column: str, missing: int) -> np.ndarray:
    """For each of `rows`, what `others` have in `column` for its question."""
    return np.asarray(np.append(values(others, column), missing)[look_up(rows, others)])


def _slices(rows: pa.Table) -> list[slice]:
    return [slice(start, start + UNPACKED_AT_ONCE) for start in range(0, max(len(rows), 1), UNPACKED_AT_ONCE)]


def _replayed(rows: pa.Table) -> tuple[pa.Table, Flags]:
    """The rows as the solver would store them, and which of them are sound."""
    tables, verdicts = [], []
    for span in _slices(rows):
        questions = questions_in(rows[span])
        tables.append(answers_of(questions))
        verdicts.append(sound(questions))
    return joined(tables, ANSWER), np.concatenate(verdicts)


def _common_ground(rows: pa.Table, others: pa.Table) -> tuple[pa.Table, Flags]:
    """What two witnesses both say of the same questions, and where that is all that either says."""
    tables = []
    for span in _slices(rows):
        questions = questions_in(rows[span])
        keep_what_both_know(questions, questions_in(others[span]))
        tables.append(answers_of(questions))
    same = [pc.equal(rows[name], others[name]).to_numpy() for name in ("moves", "counted")]
    return joined(tables, ANSWER), np.asarray(np.all(same, axis=0), bool)


def _without_counts(rows: pa.Table) -> pa.Table:
    for name in ("lines", "counted"):
        rows = rows.set_column(
            ANSWER.get_field_index(name), name, pa.array(np.zeros_like(values(rows, name)))
        )
    return rows
