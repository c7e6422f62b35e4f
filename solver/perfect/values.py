"""Convert between the search's values, which are for the side to move, and the counted player's."""

import numpy as np

from ..questions.columns import Facts, Flags, Keys, Ragged, Values
from ..questions.records import DRAW, NO_LINE, Goal
from ..rules.bitboard import PASS


def _other_sides(is_turned: Flags, lower: Values, upper: Values) -> tuple[Values, Values]:
    """Return the bounds, turned into the other side's where `is_turned`.

    The two sides' scores add up to 64. Every game has a score, so 0 is a lower bound too.
    """
    lower = np.maximum(lower, 0)
    return np.where(is_turned, 64 - upper, lower), np.where(is_turned, 64 - lower, upper)


def _turned(keys: Keys, facts: Facts) -> Facts:
    is_waiting, (owners, squares, *bounds) = keys.player != keys.to_move, facts.first_moves
    triples = np.column_stack([squares, *_other_sides(is_waiting[owners], *bounds)])
    lower, upper = _other_sides(is_waiting, facts.lower, facts.upper)
    return facts._replace(lower=lower, upper=upper, moves=Ragged(facts.moves.offsets, triples.ravel()))


def as_asked(keys: Keys, facts: Facts, goal: Goal) -> tuple[Keys, Facts]:
    """Return the facts for the counted player. Only an exact answer has a line, which ends with the game.

    If only the outcome was wanted, and the side to move wins, the line is one move that does.
    """
    facts = facts._replace(lower=facts.best_lower_bounds)
    is_exact = (facts.lower == facts.upper) & (facts.line.lengths > 0)
    line, facts = _without_filling(facts.line, is_exact), _kept_open(facts, ~is_exact)
    if goal.outcome:
        line = _with_winning_moves(line, facts, ~is_exact & (facts.lower > DRAW))
    return keys, _turned(keys, facts)._replace(line=line)


def _with_winning_moves(lines: Ragged, facts: Facts, is_won: Flags) -> Ragged:
    lines, moves = lines.resized(np.where(is_won, 1, lines.lengths), PASS), facts.first_moves
    is_best = is_won[moves.owners] & (moves.lower == facts.lower[moves.owners])
    lines.values[lines.offsets[moves.owners[is_best]]] = moves.squares[is_best]
    return lines


def _kept_open(facts: Facts, is_open: Flags) -> Facts:
    """Return the facts with bounds that are at least one apart where `is_open`.

    A search may have been stopped between its score and its line. Wider bounds are still true, and keep it
    from looking exact.
    """
    highest_lower = np.where(is_open, np.maximum(facts.upper, 1) - 1, 64).astype(np.int8)
    lowest_upper, (owners, squares, lower, upper) = is_open.astype(np.int8), facts.first_moves
    triples = [squares, np.minimum(lower, highest_lower[owners]), np.maximum(upper, lowest_upper[owners])]
    return facts._replace(
        lower=np.minimum(facts.lower, highest_lower),
        upper=np.maximum(facts.upper, lowest_upper),
        moves=Ragged(facts.moves.offsets, np.column_stack(triples).ravel()),
    )


def _without_filling(lines: Ragged, is_kept: Flags) -> Ragged:
    owners = np.arange(len(is_kept)).repeat(lines.lengths)
    plies, lengths = np.arange(len(owners)) - lines.offsets[owners], np.zeros(len(is_kept), np.int64)
    is_a_move = (lines.values != PASS) & is_kept[owners]
    np.maximum.at(lengths, owners[is_a_move], plies[is_a_move] + 1)
    return lines.resized(lengths, PASS)


def as_stored(keys: Keys, facts: Facts) -> Facts:
    """Return the facts as the search keeps them, which undoes `as_asked`.

    A lower bound with no line is kept only by the first move that has it.
    """
    is_exact = facts.lower == facts.upper
    line = facts.line.resized(np.maximum(keys.plies * is_exact, facts.line.lengths), PASS)
    facts = _turned(keys, facts)._replace(line=line)
    return facts._replace(lower=np.where(is_exact, facts.lower, np.int8(NO_LINE)))
