"""The rules of Othello as clauses. The formula's solutions are the legal lines from one board."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from .clauses import FALSE, TRUE, Clauses

Square = complex  # column + row * 1j, so that a direction is a step to add
Literals = dict[Square, int]  # FALSE off the board
NAMES = {column + row * 1j: f"{'abcdefgh'[column]}{row + 1}" for row in range(8) for column in range(8)}
SQUARES = list(NAMES)
DIRECTIONS = [right + down * 1j for down, right in product((-1, 0, 1), repeat=2) if down or right]
# For each direction, this orders the squares so that `square - direction` comes before `square`. Dividing by
# the direction turns the board until that direction runs along the real axis.
_ALONG = {step: sorted(SQUARES, key=lambda square: (square / step).real) for step in DIRECTIONS}


def literals(known: Literals | None = None) -> Literals:
    return defaultdict(lambda: FALSE, known or {})


class Ply(NamedTuple):
    side: str
    move: Literals
    passes: int
    flips: dict[Square, Literals]  # by direction

    @property
    def choices(self) -> dict[str, int]:
        return {NAMES[square]: self.move[square] for square in SQUARES} | {"pass": self.passes}


class GameFormula(Clauses):
    def __init__(self, board: str, to_move: str, plies: int, may_pass: bool) -> None:
        super().__init__()
        self.start = {
            side: literals(
                {square: TRUE for square, cell in zip(SQUARES, board, strict=True) if cell == disc}
            )
            for side, disc in (("black", "X"), ("white", "O"))
        }
        self.discs = self.start  # after the plies so far
        self.filled = {
            square: FALSE if cell == "-" else TRUE for square, cell in zip(SQUARES, board, strict=True)
        }
        self.empties, self.may_pass = board.count("-"), may_pass
        self.plies: list[Ply] = []
        for _ in range(plies):
            self._play(to_move)
            to_move = other(to_move)

    def _play(self, side: str) -> None:
        own, opposing = self.discs[side], self.discs[other(side)]
        held = {step: self._held(own, opposing, step) for step in DIRECTIONS}
        move, legal = literals(), []
        for square in SQUARES:
            ways = [held[step][square + step] for step in DIRECTIONS]
            if self.filled[square] != TRUE and set(ways) != {FALSE}:
                # A move is on an empty square, and flips something.
                move[square] = self.new()
                self.implies(move[square], -self.filled[square])
                self.implies(move[square], *ways)
                if self.may_pass:
                    legal.append(self.all_of(-self.filled[square], self.any_of(*ways)))
        passes = -self.any_of(*legal) if self.may_pass else FALSE
        ply = Ply(side, move, passes, {step: self._flips(move, held[step], step) for step in DIRECTIONS})
        self.require(*ply.choices.values())
        self.at_most(list(ply.choices.values()), 1)
        self._place_discs(ply, own, opposing)
        self.plies.append(ply)

    def _held(self, own: Literals, opposing: Literals, step: Square) -> Literals:
        """Return, for each square, a literal for: a run of opposing discs leads from here to the mover's."""
        held = literals()
        for square in reversed(_ALONG[step]):
            held[square] = self.and_either(opposing[square], own[square + step], held[square + step])
        return held

    def _flips(self, move: Literals, held: Literals, step: Square) -> Literals:
        """Return a literal for each square's flip: its disc is held, and comes after the move or a flip."""
        flips = literals()
        for square in _ALONG[step]:
            flips[square] = self.and_either(held[square], move[square - step], flips[square - step])
        return flips

    def _place_discs(self, ply: Ply, own: Literals, opposing: Literals) -> None:
        gained, kept = literals(), literals()
        for square in SQUARES:
            flipped = self.any_of(*(ply.flips[step][square] for step in DIRECTIONS))
            filled = self.filled[square] = self.any_of(self.filled[square], ply.move[square])
            kept[square] = self.all_of(opposing[square], -flipped)
            if filled == TRUE:
                gained[square] = -kept[square]
                continue
            gained[square] = self.any_of(own[square], ply.move[square], flipped)
            # These clauses are redundant: a filled square has one colour, and an empty square none.
            self.implies(filled, gained[square], kept[square])
            self.implies(gained[square], -kept[square])
            self.implies(gained[square], filled)
            self.implies(kept[square], filled)
        self.discs = {ply.side: gained, other(ply.side): kept}

    def require_discs(self, player: str, fewest: int) -> None:
        """Require that the line ends with at least `fewest` of the player's discs.

        Of two ways to say so, this takes the one that has less to count.
        """
        if len(self.plies) >= self.empties:
            self.at_most([-self.discs[player][square] for square in SQUARES], 64 - fewest)
        else:  # Each ply adds a disc, unless it is a pass.
            lost = [self.discs[other(player)][square] for square in SQUARES]
            lost += [ply.passes for ply in self.plies]
            self.at_most(lost, 64 - self.empties + len(self.plies) - fewest)

    def limit_discs(self, side: str, most: int) -> None:
        """Require that the line ends with at most `most` of that side's discs."""
        self.at_most([self.discs[side][square] for square in SQUARES], most)

    def moves_of(self, line: Sequence[str]) -> list[int]:
        return [ply.choices[move] for ply, move in zip(self.plies, line, strict=True)]

    def line_in(self, solution: set[int]) -> list[str]:
        return [move for ply in self.plies for move, chosen in ply.choices.items() if chosen in solution]

    def count_in(self, solution: set[int], player: str) -> int:
        return sum(self.discs[player][square] in solution for square in SQUARES)


def other(side: str) -> str:
    return "white" if side == "black" else "black"
