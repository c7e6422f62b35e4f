"""Redundant clauses about a line as a whole. They let the solver learn what holds in any order of moves."""

from .clauses import FALSE
from .formula import DIRECTIONS, SQUARES, GameFormula, Literals, literals, other

_SIDES = ("black", "white")


def _ever(game: GameFormula, plies: list[Literals]) -> Literals:
    """Return, for each square, a literal that is true if any of these has a true one there."""
    return literals({square: game.any_of(*(ply[square] for ply in plies)) for square in SQUARES})


def add_summary(game: GameFormula) -> None:
    turns = {side: [ply for ply in game.plies if ply.side == side] for side in _SIDES}
    played = {side: _ever(game, [ply.move for ply in turns[side]]) for side in _SIDES}
    flips = {
        side: {step: _ever(game, [ply.flips[step] for ply in turns[side]]) for step in DIRECTIONS}
        for side in _SIDES
    }
    flipped = {side: _ever(game, list(flips[side].values())) for side in _SIDES}
    owned = {side: _ever(game, [game.start[side], played[side], flipped[side]]) for side in _SIDES}

    # There is no room for more moves than empty squares.
    if len(game.plies) > game.empties and not game.may_pass:
        game.require(FALSE)
    for side in _SIDES:
        # Each turn is a pass, or fills a square of its own.
        passes = [ply.passes for ply in turns[side]]
        game.exactly([*(played[side][square] for square in SQUARES), *passes], len(passes))
        for square in SQUARES:
            # A square is played on once, and is then filled.
            game.implies(played[side][square], -played[other(side)][square])
            game.implies(played[side][square], game.filled[square])
            # A disc that was never flipped is still there; one that is there came from somewhere.
            game.implies(owned[side][square], game.discs[side][square], flipped[other(side)][square])
            game.implies(game.discs[side][square], owned[side][square])
            for step, along in flips[side].items():
                # A flipped disc was the opponent's, came after the move or a flip, and ended up next to one
                # of the mover's.
                game.implies(along[square], owned[other(side)][square])
                game.implies(along[square], played[side][square - step], along[square - step])
                game.implies(along[square], owned[side][square + step])
    for square in SQUARES:
        # A filled square was so at the start, or was played on.
        reasons = [each[side][square] for each in (game.start, played) for side in _SIDES]
        game.implies(game.filled[square], *reasons)
