"""Put a claim to the SAT solver."""

from collections.abc import Sequence
from pathlib import Path

from pysat.formula import CNF
from pysat.solvers import Cadical195

from ..plain_rules import DISC, OTHER, boards_along, legal_moves, play
from .claim import MAXIMUM, UNSOUND, Claim, Outcome
from .clauses import FALSE
from .formula import GameFormula
from .summary import add_summary


def game_of(claim: Claim) -> GameFormula:
    game = GameFormula(claim.board, claim.to_move, claim.plies, claim.passes)
    add_summary(game)
    return game


def _some_line(claim: Claim) -> list[str]:
    """Return the line that plays the first legal move of each turn, for as long as there is one."""
    board, side, line = claim.board, claim.to_move, list[str]()
    while len(line) < claim.plies and (moves := legal_moves(board, side, claim.passes)):
        line.append(moves[0])
        board, side = play(board, side, moves[0], claim.passes), OTHER[side]
    return line


def accepts(claim: Claim, line: Sequence[str]) -> bool:
    """Say whether the formula allows this legal line and gives its count, also with that count as target.

    This is checked first, since a formula that was wrongly unsatisfiable would confirm anything.
    """
    final = boards_along(claim.board, claim.to_move, line, claim.passes)[-1]
    value = final.count(DISC[claim.player])
    game = game_of(claim._replace(plies=len(line)))
    with Cadical195(game.clauses) as solver:
        if (
            not solver.solve(game.moves_of(line))
            or game.count_in(set(solver.get_model()), claim.player) != value
        ):
            return False
        rules = len(game.clauses)
        if claim.denies_a_wipe_out:
            game.limit_discs(OTHER[claim.player], final.count(DISC[OTHER[claim.player]]))
        else:
            game.require_discs(claim.player, value)
        solver.append_formula(game.clauses[rules:])
        return bool(solver.solve(game.moves_of(line)))


def _write_formula(game: GameFormula, rules: int, path: Path) -> None:
    comments = [f"c The first {rules} clauses are the rules, and the rest the target."]
    for number, ply in enumerate(game.plies, 1):
        moves = (f"{move}={literal}" for move, literal in ply.choices.items() if literal != FALSE)
        comments.append(f"c ply {number}, {ply.side}: {' '.join(moves)}")
    CNF(from_clauses=game.clauses, by_ref=True).to_file(path, comments)


def decide(claim: Claim, folder: Path | None = None) -> Outcome:
    """Confirm the claim, or refute it with a line.

    With a folder, each formula and its proof are written there, as `certificate{PART}.cnf` and `.drat`.
    """
    if not accepts(claim, claim.line or _some_line(claim)):
        return Outcome("undecided", reason=UNSOUND)
    for part in claim.parts:
        game = game_of(claim)
        rules = len(game.clauses)
        if claim.denies_a_wipe_out:
            game.limit_discs(OTHER[claim.player], 0)
        elif part == MAXIMUM:
            game.require_discs(claim.player, claim.upper + 1)
        else:
            game.require_discs(claim.player, claim.value)
            game.require(*(-move for move in game.moves_of(claim.line)))
        with Cadical195(game.clauses, with_proof=folder is not None) as solver:
            if solver.solve():
                return Outcome("refuted", game.line_in(set(solver.get_model())))
            if folder:
                _write_formula(game, rules, folder / f"certificate{part}.cnf")
                with (folder / f"certificate{part}.drat").open("w") as proof:
                    proof.writelines(f"{step}\n" for step in solver.get_proof())
    return Outcome("confirmed")
