"""The checks that compare rows, within a table and between tables."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from ..array_rules import NOT_A_MOVE, PASS, bits_of, discs_by_turn, legal_squares, move_numbers
from ..files import StoragePath
from ..kinds.kind import Kind
from ..options.table import QUESTION_COLUMNS
from ..store.spill import Spill, in_groups
from ..support.arrays import extended
from ..tables.game_facts import RECORD
from ..tables.schema import SCHEMAS
from .consistency import ANSWER_COLUMNS, BOUNDS, CHECKED_COLUMNS, well_formed
from .findings import Findings

_ROW = [*RECORD, "ply", "n"]
_OUTCOME = ["player", "outcome"]
_KEYS = {"games": RECORD, "errors": SCHEMAS["errors"].names, "runs": ["started"]}
# These sum up a question's rows of `moves`: the sum of their squares' bits, and a count of each sort.
_LISTED = {"square_bits": pa.uint64(), "squares": pa.int64(), "passes": pa.int64(), "others": pa.int64()}


class CrossChecks:
    def __init__(self, scratch: StoragePath, kind: Kind, findings: Findings) -> None:
        def spill(name: str, table: str, columns: Sequence[str], key: Sequence[str]) -> Spill:
            return Spill(scratch / name, pa.schema([SCHEMAS[table].field(each) for each in columns]), key)

        self._kind, self._findings = kind, findings
        self._rows = spill("rows", "positions", [*_ROW, *(_OUTCOME if kind.has_margin else ())], RECORD)
        self._answers = spill("answers", "positions", CHECKED_COLUMNS, QUESTION_COLUMNS)
        of_moves = pa.schema([SCHEMAS["moves"].field(each) for each in (*QUESTION_COLUMNS, *BOUNDS)])
        self._moves = Spill(scratch / "moves", extended(of_moves, **_LISTED), QUESTION_COLUMNS)
        self._losses = spill(
            "losses",
            "positions",
            [*RECORD, "ply", *QUESTION_COLUMNS, "max_discs", "played", "loss"],
            QUESTION_COLUMNS,
        )
        self._winning = spill(
            "winning", "positions", [*RECORD, "ply", *QUESTION_COLUMNS, "best_move"], QUESTION_COLUMNS
        )
        self._each_move = spill("each_move", "moves", [*QUESTION_COLUMNS, "move", *BOUNDS], QUESTION_COLUMNS)
        self._others = {}
        for name, key in _KEYS.items():
            columns = [*key, "moves", "turning_ply", "proved_from"] if name == "games" else key
            self._others[name] = spill(name, name, columns, key)

    def add(self, table: str, rows: pd.DataFrame) -> None:
        if table == "positions":
            self._rows.add(rows)
            self._answers.add(rows.drop_duplicates(ANSWER_COLUMNS))
            self._losses.add(rows[rows.loss.notna()])
            self._winning.add(rows[(rows.status == "outcome") & rows.best_move.notna()])
        elif table == "moves":
            self._moves.add(_summed_up(self._for_the_mover(rows)))
            if self._losses.rows or self._winning.rows:
                self._each_move.add(rows)
        else:
            self._others[table].add(rows)

    def _for_the_mover(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the rows with their bounds turned so that the side to move always wants the highest."""
        minimises = self._kind.checks.minimises(rows)
        return rows.assign(**{name: rows[name].mask(minimises, 64 - rows[name]) for name in BOUNDS})

    def run(self) -> Iterator[pd.DataFrame]:
        """Make the checks, and yield frames with one well-formed row of `positions` for each question."""
        blame = self._findings.blame
        for name, spill in self._others.items():
            for (rows,) in in_groups(spill):
                blame(rows[rows.duplicated(_KEYS[name])], f"{name}: a row is there twice")
        for rows, games in in_groups(self._rows, self._others["games"]):
            blame(rows[rows.duplicated(_ROW)], "positions: a row is there twice")
            rows = rows.dropna(subset="ply").merge(games, "left", RECORD)
            blame(rows[~(rows.ply <= rows.moves).fillna(False)], "positions: games has no such game or ply")
            if self._kind.has_margin and len(games):
                for wrong, fault in _verdict_faults(rows, games):
                    blame(games[wrong], f"games: {fault}")
        for rows, moves in in_groups(self._losses, self._each_move):
            rows = rows.merge(moves.rename(columns={"move": "played"}), on=[*QUESTION_COLUMNS, "played"])
            after = rows.max_discs + rows.loss.where(self._kind.checks.minimises(rows), -rows.loss) // 2
            fits = after.between(rows.lower_bound, rows.upper_bound).fillna(False)
            blame(rows[~fits], "positions: loss does not fit the row of the move played in moves")
        for rows, moves in in_groups(self._winning, self._each_move) if self._winning.rows else ():
            moves = self._for_the_mover(moves).rename(columns={"move": "best_move"})
            rows = rows.merge(moves, "left", [*QUESTION_COLUMNS, "best_move"])
            # Turning a row for the side to move exchanges the meanings of its bounds.
            wins = (rows[BOUNDS].min(axis=1) > 32).fillna(False)
            blame(rows[~wins], "positions: best_move does not win, by its row in moves")
        for answers, moves in in_groups(self._answers, self._moves):
            answers = answers.drop_duplicates(ANSWER_COLUMNS)
            self._compare(self._for_the_mover(answers), _by_question(moves))
            yield answers[well_formed(answers)].drop_duplicates(QUESTION_COLUMNS)
        self._findings.checked += [
            "no row is there twice; statuses, values and bounds agree within and between the tables",
            "moves lists exactly the legal first moves of each question",
        ]

    def _compare(self, answers: pd.DataFrame, moves: pd.DataFrame) -> None:
        blame = self._findings.blame
        blame(answers[answers.duplicated(QUESTION_COLUMNS)], "positions: one question has two answers")
        if not self._kind.has_counts:
            # Such a kind has no rows in `moves`, so any that are there are orphans.
            answers = answers[:0]
        orphans = moves.merge(answers[[*QUESTION_COLUMNS, "status"]], "left", QUESTION_COLUMNS)
        blame(orphans[orphans.status.isna()], "moves: the question is not in positions")
        both = answers.merge(moves, "left", QUESTION_COLUMNS, suffixes=("", "_of_moves"))
        ours, theirs = (
            both[[f"{name}{end}" for name in BOUNDS]].fillna(-1).to_numpy() for end in ("", "_of_moves")
        )
        blame(
            both[(ours != theirs).any(axis=1)], "positions: the bounds are not those of the best row in moves"
        )
        both = both[well_formed(both)]
        square_bits, squares, passes, others = (both[name].fillna(0).to_numpy() for name in _LISTED)
        # A square that is there twice makes a carry, which leaves the sum with fewer bits than it has terms.
        is_repeated = (np.bitwise_count(square_bits) < squares) | (passes > 1)
        blame(both[is_repeated], "moves: a row is there twice")
        legal = legal_squares(*discs_by_turn(both))
        must_pass = (legal == 0) & (both.rules == "passes")
        is_wrong = (square_bits != legal) | (passes != must_pass) | (others > 0)
        blame(both[is_wrong & ~is_repeated], "moves: the rows are not the legal first moves")


def _verdict_faults(rows: pd.DataFrame, games: pd.DataFrame) -> "Iterator[tuple[pd.Series[bool], str]]":
    """Check each game's verdict against its rows. Old formats have none, so that is no fault."""
    rows = rows.dropna(subset="outcome").sort_values([*RECORD, "ply"], ascending=False)
    is_won = rows.outcome == "win"
    winner = (is_won == (rows.player == "black")).astype(int).mask(rows.outcome == "draw", 2)
    of_game = rows.assign(winner=winner).groupby(RECORD, sort=False)
    following = of_game[["ply", "winner"]].shift()
    is_followed = (following.ply == rows.ply + 1).fillna(False)
    plies = rows[RECORD].assign(
        proved=rows.ply.where((rows.moves - rows.ply == of_game.cumcount()).fillna(False)),
        changed=rows.ply.where(is_followed & (following.winner != winner)),
        kept=rows.ply.where(
            is_followed & (following.winner == winner) & (rows.ply == rows.turning_ply).fillna(False)
        ),
    )
    by_game = plies.groupby(RECORD, as_index=False).agg({"proved": "min", "changed": "max", "kept": "max"})
    found = games.merge(by_game, "left", RECORD)
    has_a_verdict = found.proved_from.notna() | found.turning_ply.notna()
    yield (
        found.proved_from.notna() & (found.proved_from != found.proved).fillna(True),
        "proved_from does not fit the rows",
    )
    is_too_early = has_a_verdict & (found.turning_ply.fillna(-1) < found.changed.fillna(-1))
    yield is_too_early | found.kept.notna(), "turning_ply does not fit the rows"


def _summed_up(moves: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each run of rows that have the same question, with its best bounds and _LISTED."""
    questions = moves[QUESTION_COLUMNS]
    starts = np.flatnonzero((questions != questions.shift()).fillna(True).any(axis=1))
    numbers = move_numbers(moves.move)
    terms = bits_of(numbers), numbers < PASS, numbers == PASS, numbers == NOT_A_MOVE
    sums = {name: np.add.reduceat(each, starts) for name, each in zip(_LISTED, terms, strict=True)}
    best = {name: np.maximum.reduceat(moves[name].to_numpy(np.int64, na_value=-1), starts) for name in BOUNDS}
    return questions.iloc[starts].assign(**best, **sums)


def _by_question(moves: pd.DataFrame) -> pd.DataFrame:
    """Join the summaries of each question, whose rows may have been in several runs."""
    summaries = dict.fromkeys(_LISTED, "sum") | dict.fromkeys(BOUNDS, "max")
    return moves.groupby(QUESTION_COLUMNS, as_index=False, sort=False, dropna=False).agg(summaries)
