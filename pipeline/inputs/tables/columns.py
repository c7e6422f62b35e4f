"""Which column of a table has which role, whatever file it came from.

The user's choice goes first, and then a role's own name. Other names and the first rows only propose columns.
"""

import re
from collections.abc import Callable, Sequence

from ....solver.rules.notation import SIDES
from ...options.reading_choices import GAME_TEXTS, Choices
from ...options.table import COLUMN
from ...support.memo import memoised
from ...support.wording import either, worded
from ..annotations.remarks import is_explained
from ..fields import listed, places_of, plain_name
from ..records import Doubt, ParseError, excerpt
from ..symbols.alphabet import alphabet_of, side_in, symbols_in
from ..symbols.squares import SPREADSHEET_ERROR, side_named
from ..text import oneline, transcript
from .bitboards import BITS
from .cells import as_transcript
from .layout import MORE_MOVES, REMARK, Layout, is_game, is_missing, may_be_side

SAMPLE_ROWS = 50
NAME_THE_COLUMN = either(
    "--column board=NAME, or game=NAME, or both black_bits=NAME and white_bits=NAME",
    'columns={"board": "NAME"}, or {"game": "NAME"}, or {"black_bits": "NAME", "white_bits": "NAME"}',
)

# These names have no case or punctuation, and each role's most telling name comes first.
_NAMES = {
    "board": "board obf position boards positions fen",
    "black_bits": "blackbits",
    "white_bits": "whitebits",
    "game": "transcript game gamemoves moves movelist sequence opening",
    "to_move": "tomove sidetomove playertomove nextplayer side toplay mover stm turn colour color",
    "label": "label id name",
    **{name: name for name in ("n", "rules", "kind", "player", "winner")},
    **{
        side: f"{side} {side}name {side}playername {side}player player{side} {side}username" for side in SIDES
    },
    **{f"{side}_score": f"{side}score {side}discs {side}disks" for side in SIDES},
    "event": "event eventname tournament tournamentname",
    "date": "date gamedate dateplayed playedat datetime timestamp year",
    "result": "result gameresult",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_OWN_NAMES = ("board", "transcript", "game", "tomove")
# This matches the end of "game_id" and "gameId", but not that of a word such as valid.
_ID = re.compile(r"(?i:[\W_]id)\s*$|[a-z]I[dD]$")
RESULT_ROLES = ("winner", "result", "black_score", "white_score")
DATA_ROLES = ("board", "game", *BITS)


class NoData(Doubt):
    """No column has boards or games."""


def role_of(name: str) -> str | None:
    return _ROLES.get(plain_name(name))


@memoised
def names_data(cell: str) -> bool:
    return role_of(cell) in DATA_ROLES


@memoised
def holds_data(cell: str) -> bool:
    return oneline.recognises(cell) or transcript.recognises(as_transcript(cell)) or len(symbols_in(cell)) > 1


def is_board(cell: str, symbols: tuple[str, ...]) -> bool:
    respelt = alphabet_of(symbols).respelt(cell) if symbols else None
    return oneline.recognises(respelt or cell) or len(symbols_in(cell)) == 3


def find_layout(
    header: Sequence[str],
    first_rows: Sequence[Sequence[str]],
    choices: Choices,
    must_look_right: bool = False,
) -> Layout:
    table = _Table(header, first_rows, choices)
    table.find_data(must_look_right)
    has_boards = "board" in table.roles or BITS[0] in table.roles
    if has_boards:
        table.find_side()
    named_roles = ["n", "label", "rules", "kind", "player"]
    if "game" in table.roles:
        named_roles += [*GAME_TEXTS, *RESULT_ROLES]
    for role in named_roles:
        table.find_by_name(role)
    layout = Layout(header, table.roles, table.rivals, choices.symbols, places_of(choices.keep, header))
    layout.refuse_doubt(first_rows)
    return layout


class _Table:
    """A table's header and first rows, with the roles that its columns have been given so far."""

    def __init__(self, header: Sequence[str], first_rows: Sequence[Sequence[str]], choices: Choices) -> None:
        self._header, self._chosen, self._symbols = header, choices.columns, choices.symbols
        self._cells = [
            [row[at] for row in first_rows if not is_missing(row[at])] for at in range(len(header))
        ]
        self.roles = {role: self._index(name) for role, name in choices.columns.items() if name}
        self.rivals: list[tuple[str, int]] = []

    def _index(self, name: str) -> int:
        """Return the index of the column that the user has chosen by name or by number."""
        for spelling in (str, plain_name):
            found = [at for at, each in enumerate(self._header) if spelling(each) == spelling(name)]
            if len(found) == 1:
                return found[0]
        if name.isdecimal() and 1 <= int(name) <= len(self._header):
            return int(name) - 1
        raise NoData(
            worded(
                "found no single column {} for {} among {}", excerpt(name), COLUMN.name, listed(self._header)
            ),
            COLUMN,
        )

    @property
    def _spare(self) -> list[int]:
        """The columns that have no role yet."""
        return [at for at in range(len(self._header)) if at not in self.roles.values()]

    def _named(self, role: str) -> list[int]:
        """Return the spare columns that have one of the role's names, unless the user has chosen for it."""
        names = [] if role in self._chosen else _NAMES[role].split()
        return [at for name in names for at in self._spare if plain_name(self._header[at]) == name]

    def _candidates(self, role: str, fits: Callable[[str], object]) -> list[int]:
        """Return the spare columns with a cell that fits. Those with a name for the role come first."""
        ranked = dict.fromkeys([*self._named(role), *self._spare])
        return [at for at in ranked if role not in self._chosen and any(map(fits, self._cells[at]))]

    def _choose(self, role: str, candidates: Sequence[int]) -> bool:
        """Give the first candidate the role. Say whether its name settles that; if not, watch the rest."""
        self.roles[role] = candidates[0]
        is_own = [plain_name(self._header[at]) in _OWN_NAMES for at in candidates]
        if not (is_settled := is_own[0] and not any(is_own[1:])):
            self.rivals += [(role, at) for at in candidates[1:]]
        return is_settled

    def find_data(self, must_look_right: bool) -> None:
        if self.roles.keys() & {"board", "game"} and not self.roles.keys() & BITS:
            return
        named = self._named("board")
        shaped = self._candidates("board", lambda cell: symbols_in(cell) or SPREADSHEET_ERROR.match(cell))
        # A list of 64 zeros and ones under another name is more likely a mask or a policy.
        boards = self._candidates("board", lambda cell: is_board(cell, self._symbols))
        boards = [at for at in named if at in shaped + boards] + [at for at in boards if at not in named]
        games = self._candidates("game", lambda cell: len(cell) > 2 and is_game(cell))
        blank = [at for at in self._spare if not self._cells[at]]
        if self._find_bits(is_outranked=bool(set(boards) & set(named))):
            role = "board"
            if not self._chosen.keys() & BITS:
                self._watch("board", boards)
        else:
            one_move = [at for at in self._candidates("game", is_game) if at in self._named("game")]
            options = [("board", boards), ("game", games), ("board", shaped), ("game", one_move)]
            if not must_look_right:
                options += [("board", named), ("game", self._named("game"))]
            role, candidates = next((each for each in options if each[1]), ("", []))
            if not candidates:
                found = f"found no boards or games among the columns {listed(self._header)}"
                raise NoData(worded("{}; pass {}", found, NAME_THE_COLUMN), COLUMN)
            if not self._choose(role, candidates):
                self._watch("board", blank)
                if role == "game":
                    self._watch("game", blank)
            elif role == "game":
                self.rivals += [
                    (MORE_MOVES, at) for at in candidates[1:] if not is_explained(self._header[at])
                ]
        if role == "board":
            self._watch("game", [at for at in games + blank if not is_explained(self._header[at])])

    def _find_bits(self, is_outranked: bool) -> bool:
        """Give the roles black_bits and white_bits if the boards are in those, and say whether they are."""
        is_chosen = bool(self.roles.keys() & BITS)
        if not is_chosen and (is_outranked or not all(map(self._named, BITS))):
            return False
        for role in BITS:
            self.find_by_name(role)
            if role not in self.roles:
                raise NoData(worded("{} must name both black_bits and white_bits", COLUMN.name), COLUMN)
        return True

    def _watch(self, role: str, columns: Sequence[int]) -> None:
        """Make these columns rivals for the role, so that every row is checked against them."""
        self.rivals += [(role, at) for at in columns if at in self._spare and role not in self._chosen]

    def find_side(self) -> None:
        if "to_move" in self._chosen:
            return
        named = self._named("to_move")
        own = [at for at in named if plain_name(self._header[at]) in _OWN_NAMES]
        sides = [at for at in named if any(map(side_named, self._cells[at]))]
        if (candidates := own or (sides or named)[:1]) and self._choose("to_move", candidates):
            # The other named columns matter only in a row that has no side.
            self.rivals += [(REMARK, at) for at in named if at in self._spare]
            return
        for at in self._spare:
            name, cells = self._header[at], self._cells[at]
            has_another_role = role_of(name) == "player" or _ID.search(name)
            if may_be_side(name, [side_in(cell, self._symbols) for cell in cells]) and not (
                candidates and has_another_role
            ):
                self.rivals.append(("to_move", at))
            elif role_of(name) != "label" and any(re.search(r"[^\W\d]", cell) for cell in cells):
                self.rivals.append((REMARK, at))

    def find_by_name(self, role: str) -> None:
        named = self._named(role)
        if role == "label" and role not in self._chosen:
            named += [at for at in self._spare if _ID.search(self._header[at])]
        names = [plain_name(self._header[at]) for at in dict.fromkeys(named)]
        if names and names.count(names[0]) > 1:
            raise ParseError(f"two columns are named {excerpt(self._header[named[0]])}")
        if named:
            self.roles[role] = named[0]
