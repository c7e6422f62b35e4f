"""A sheet of puzzles, in a player's words, for A4 paper and for playing on a screen."""

from collections.abc import Sequence
from typing import Any

from ...plain_rules import DISC
from ..drawing import bare_board, numbered
from ..games.names import credit, shown_name
from ..pages import Script, rendered
from .candidates import Puzzle

_NO_BREAK = "\N{NO-BREAK SPACE}"


def _outcome(puzzle: Puzzle) -> list[str]:
    """Say what the solution ends with and, in a puzzle to win, what the other moves lead to."""
    if not puzzle.strategy:
        final = puzzle.result.steps[-1].board
        return [f"Black {final.count('X')}, White {final.count('O')}"]
    # A strategy lists the best move first.
    (_, margin), *others = ((move, margin) for move, (margin, *_) in puzzle.strategy.items())
    score = f"{puzzle.result.to_move.title()} wins {32 + margin // 2}-{32 - margin // 2} ({margin:+d})."
    alternatives = (move + _NO_BREAK + (f"{lead:+d}" if lead else "draws") for move, lead in others)
    return [score, f"Instead: {', '.join(alternatives)}"]


def _in_the_game(puzzle: Puzzle) -> list[str]:
    row = puzzle.row
    if not puzzle.strategy or not row["played"]:
        return []
    found = "found it" if row["played"] == row["best_move"] else f"played {row['played']}"
    player = shown_name(row, row["to_move"]) or row["to_move"].title()
    return [f"In the game, {player} {found} at move {row['ply'] + 1}."]


def _for_the_script(puzzle: Puzzle) -> dict[str, Any]:
    row = puzzle.row
    start = {"board": row["board"], "side": DISC[row["to_move"]], "line": puzzle.result.line.split()}
    goal = {"player": DISC[row["player"]], "target": row["max_discs"], "passes": row["rules"] == "passes"}
    return start | ({"strategy": puzzle.strategy} if puzzle.strategy else goal)


def sheet(puzzles: Sequence[Puzzle], title: str | None = None, player: str | None = None) -> str:
    entries = [
        {
            "number": number,
            "task": each.task,
            "grade": each.grade,
            "credit": credit(each.row),
            "problem": bare_board(each.result.board, {}, f"Puzzle {number}"),
            "solution": bare_board(*numbered(each.result), f"Solution {number}"),
            "steps": each.result.steps,
            "outcome": _outcome(each) + _in_the_game(each),
        }
        for number, each in enumerate(puzzles, 1)
    ]
    is_to_win = bool(puzzles[0].strategy)
    default_title = "Othello endgames" if is_to_win else "Othello helpmates"
    if player is not None:
        names = sorted({shown_name(each.row, each.row["to_move"]) for each in puzzles})
        default_title += f" from the games of {', '.join(names[:3])}{' and others' if names[3:] else ''}"
    has_long_captions = is_to_win or any(len(each.result.steps) > 10 for each in puzzles)
    return rendered(
        "puzzles/sheet.html",
        title=" ".join((title or "").split()) or default_title,
        puzzles=entries,
        is_to_win=is_to_win,
        solutions_per_page=9 if has_long_captions else 12,
        passes=puzzles[0].row["rules"] == "passes",
        counts_the_mover=all(each.row["player"] == each.row["to_move"] for each in puzzles),
        script=Script.of("sheet", list(map(_for_the_script, puzzles))),
    )
