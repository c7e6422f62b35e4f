"""Check the tables within themselves and against each other."""

from typing import Any

import pandas as pd

from pipeline.plain_rules import DISC
from pipeline.verify.findings import Findings

QUESTION = ["board", "to_move", "n"]
_BOUNDS = ["lower_bound", "upper_bound"]


def well_formed(positions: pd.DataFrame) -> "pd.Series[bool]":
    sides = positions.to_move.isin(list(DISC)) & positions.player.isin(list(DISC))
    rules = positions.rules.isin(["strict", "passes"])
    return positions.board.str.fullmatch("[-XO]{64}") & sides & rules & positions.n.between(1, 64)


def check_tables(tables: dict[str, pd.DataFrame], findings: Findings) -> None:
    positions, moves, games = tables["positions"], tables["moves"], tables["games"]
    keys = {
        "positions": ["source", "record", "ply", "n"],
        "moves": [*QUESTION, "move"],
        "games": ["source", "record"],
        "errors": None,
        "runs": ["started"],
    }
    for name, key in keys.items():
        findings.blame(tables[name][tables[name].duplicated(key)], f"{name}: a row is there twice")
    findings.blame(positions[~well_formed(positions)], "positions: the question is malformed")
    for name in ("positions", "moves"):
        findings.blame(
            tables[name][~_values_agree(tables[name])], f"{name}: status, max_discs and bounds disagree"
        )
    discs = positions.board.str.count("X").where(positions.player == "black", positions.board.str.count("O"))
    findings.blame(positions[positions.discs != discs], "positions: discs does not match the board")
    count = positions.best_lines
    possible = ((positions.status == "exact") & (count > 0)) | (
        (positions.status == "no_line") & (count == 0)
    )
    findings.blame(
        positions[count.notna() & ~possible.fillna(False)], "positions: best_lines does not fit the status"
    )
    answers = positions.drop_duplicates([*QUESTION, *_BOUNDS, "best_lines"])
    findings.blame(answers[answers.duplicated(QUESTION)], "positions: one question has two answers")

    best_moves = moves.groupby(QUESTION, as_index=False)[_BOUNDS].max()
    both = answers.merge(best_moves, "left", QUESTION, suffixes=("", "_of_moves"))
    differ = (
        both[_BOUNDS].fillna(-1).to_numpy()
        != both[[f"{bound}_of_moves" for bound in _BOUNDS]].fillna(-1).to_numpy()
    )
    findings.blame(both[differ.any(axis=1)], "positions: the bounds are not those of the best row in moves")
    orphans = best_moves.merge(answers[[*QUESTION, "status"]], "left", QUESTION)
    findings.blame(orphans[orphans.status.isna()], "moves: the question is not in positions")
    of_games = positions.dropna(subset="ply").merge(
        games[["source", "record", "moves"]], "left", ["source", "record"]
    )
    findings.blame(
        of_games[~(of_games.ply <= of_games.moves).fillna(False)], "positions: games has no such game or ply"
    )
    findings.checked.append(
        "no row is there twice; statuses, values and bounds agree within and between the tables"
    )


def _values_agree(rows: pd.DataFrame) -> "pd.Series[bool]":
    value, lower, upper = (rows[name].fillna(-1) for name in ("max_discs", *_BOUNDS))
    exact = (rows.status == "exact") & (value == lower) & (lower == upper) & (value >= 0)
    no_line = (rows.status == "no_line") & rows[["max_discs", *_BOUNDS]].isna().all(axis=1)
    bounded = (rows.status == "bounded") & rows.max_discs.isna() & (lower < upper)
    return (exact | no_line | bounded) & (upper <= 64)


def check_counts(tables: dict[str, pd.DataFrame], run: dict[str, Any], findings: Findings) -> None:
    """`run` is the finished run that wrote the tables."""
    statuses = tables["positions"].status
    found = {status: int((statuses == status).sum()) for status in ("exact", "no_line", "bounded")}
    for name, rows in (found | {name: len(tables[name]) for name in ("games", "errors")}).items():
        if rows != run[name]:
            findings.faults.append(f"the run wrote {run[name]:,} {name} rows, and there are {rows:,}")
    findings.checked.append("the numbers of rows are those that the last run recorded")
