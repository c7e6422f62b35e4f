"""A formula in conjunctive normal form. A literal is a variable's number, and its negation is minus that."""

from collections.abc import Sequence

from pysat.card import CardEnc, EncType

TRUE, FALSE = 1, -1


class Clauses:
    def __init__(self) -> None:
        self.clauses = [[TRUE]]
        self.variables = 1
        self._disjunctions: dict[frozenset[int], int] = {}

    def new(self) -> int:
        self.variables += 1
        return self.variables

    def require(self, *literals: int) -> None:
        """Require that at least one of the literals is true."""
        if TRUE not in literals:
            self.clauses.append([each for each in dict.fromkeys(literals) if each != FALSE] or [FALSE])

    def implies(self, premise: int, *alternatives: int) -> None:
        self.require(-premise, *alternatives)

    def at_most(self, literals: Sequence[int], most: int) -> None:
        unknown, most = [each for each in literals if abs(each) != TRUE], most - literals.count(TRUE)
        if most < 0:
            self.require(FALSE)
        elif most < len(unknown):
            counter = CardEnc.atmost(unknown, most, self.variables, encoding=EncType.seqcounter)
            self.clauses += counter.clauses
            self.variables = max(self.variables, counter.nv)

    def exactly(self, literals: Sequence[int], number: int) -> None:
        self.at_most(literals, number)
        self.at_most([-each for each in literals], len(literals) - number)

    # The rest only give a name to an expression, so they rule nothing out.

    def any_of(self, *literals: int) -> int:
        unknown = frozenset(literals) - {FALSE}
        if TRUE in unknown:
            return TRUE
        if len(unknown) < 2:
            return min(unknown, default=FALSE)
        if unknown not in self._disjunctions:
            name = self._disjunctions[unknown] = self.new()
            self.implies(name, *sorted(unknown))
            for each in sorted(unknown):
                self.implies(each, name)
        return self._disjunctions[unknown]

    def all_of(self, *literals: int) -> int:
        return -self.any_of(*(-each for each in literals))

    def and_either(self, first: int, one: int, other: int) -> int:
        """Return a literal that is true exactly if `first` and (`one` or `other`) is."""
        if first == FALSE:
            return FALSE
        if TRUE in (abs(first), abs(one), abs(other)):
            return self.all_of(first, self.any_of(one, other))
        name = self.new()
        self.implies(name, first)
        self.implies(name, one, other)
        self.require(name, -first, -one)
        self.require(name, -first, -other)
        return name
