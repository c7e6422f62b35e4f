"""Which column of a table has which role, whatever file it came from."""

import re
from collections.abc import Mapping, Sequence

from pipeline.inputs.formats import oneline, transcript
from pipeline.inputs.formats.annotations import is_colour, is_explained, read_notes
from pipeline.inputs.formats.cells import BITS, as_transcript
from pipeline.inputs.formats.records import ParseError, excerpt
from pipeline.inputs.formats.squares import SPREADSHEET_ERROR, side_named

SAMPLE_ROWS = 50  # by which a column is judged

# Names without case or punctuation, the most telling first.
_NAMES = {
    "board": ("board", "obf", "position", "boards", "positions", "fen"),
    "black_bits": ("blackbits",),
    "white_bits": ("whitebits",),
    "transcript": ("transcript", "gamemoves", "moves", "movelist", "sequence", "game", "opening"),
    "to_move": (
        "tomove",
        "sidetomove",
        "playertomove",
        "side",
        "toplay",
        "mover",
        "stm",
        "turn",
        "colour",
        "color",
    ),
    "n": ("n",),
    "label": ("label", "id", "name"),
    **{name: (name,) for name in ("rules", "kind", "player", "black", "white", "event", "date")},
}
_NOT_THE_SIDE = ("winner", "result", *_NAMES["label"])
_ABOUT_THE_TURN = re.compile(
    "tomove|play|turn|side|next|mover|colou?r|trait|zug|^is(?:black|white)$|^[wb]tm$"
)
_CODED_SIDES = {"0", "1", "2", "-1", "+1", "0.0", "1.0", "2.0", "-1.0", "true", "false", "dark", "light"}
_HAS_A_SIDE = re.compile(r"\s[A-Za-z]+\b|\s\*|^\S{64}[A-Za-z*]|^#")


class NoData(ParseError):
    """No column has boards or games."""


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def role_of(name: str) -> str | None:
    return next((role for role, known in _NAMES.items() if _plain(name) in known), None)


def names_data(cell: str) -> bool:
    return role_of(cell) in ("board", "transcript", *BITS)


def _is_game(cell: str) -> bool:
    return transcript.recognises(as_transcript(cell))


_DATA = {"board": oneline.recognises, "transcript": _is_game}


def holds_data(cell: str) -> bool:
    return any(recognises(cell) for recognises in _DATA.values())


Rows = Sequence[Sequence[str]]


def find_columns(header: Sequence[str], first_rows: Rows, must_look_right: bool = False) -> dict[str, int]:
    """The index of the column for each role. Boards and transcripts are also known by their looks."""
    looks = {
        role: [at for at in range(len(header)) if any(recognises(row[at]) for row in first_rows)]
        for role, recognises in _DATA.items()
    }
    has_bits = {role_of(name) for name in header} >= {*BITS}
    spoilt = [at for at in range(len(header)) if any(SPREADSHEET_ERROR.match(row[at]) for row in first_rows)]
    # A name is not enough if any column has the looks: "moves" may well be a count.
    by_looks = must_look_right or has_bits or any(looks.values())
    found = _by_name(header, looks | {"board": looks["board"] + spoilt} if by_looks else {})
    if "board" in found or not has_bits:
        found = {role: at for role, at in found.items() if role not in BITS}
    if "board" not in found and not has_bits and (looks["board"] or "transcript" not in found):
        role = "board" if looks["board"] else "transcript"
        if len(looks[role]) != 1:
            many = "several columns" if looks[role] else "no column"
            raise NoData(f"found {many} of boards or transcripts; name the one to read board or transcript")
        found[role] = looks[role][0]
    for at, name in enumerate(header):
        if re.search(r"(?i:[\W_]id)\s*$|[a-z]I[dD]$", name):
            found.setdefault("label", at)
    if "board" in found or has_bits:
        return _for_positions(found, header, first_rows)
    return {role: at for role, at in found.items() if role != "to_move"}


def _by_name(header: Sequence[str], only_among: Mapping[str, list[int]]) -> dict[str, int]:
    names, found = [_plain(name) for name in header], {}
    for role, known in _NAMES.items():
        allowed = only_among.get(role, range(len(names)))
        if name := next((each for each in known if each in names and names.index(each) in allowed), None):
            if names.count(name) > 1:
                raise ParseError(f"two columns are named {excerpt(header[names.index(name)])}")
            found[role] = names.index(name)
    return found


def _for_positions(found: dict[str, int], header: Sequence[str], first_rows: Rows) -> dict[str, int]:
    """Moves beside a board must be accounted for, and so must anything that looks like a side."""
    if "to_move" not in found:
        _check_for_unnamed_side(header, first_rows, found.get("board"))
    columns = {
        role: at
        for role, at in found.items()
        if role not in ("transcript", "black", "white", "event", "date")
    }
    for at, name in enumerate(header):
        # A lone square may be an id, or the move that was played.
        has_moves = any(len(row[at]) > 2 and _is_game(row[at]) for row in first_rows)
        if at == found.get("transcript") and _plain(name) in ("moves", "transcript"):
            columns["transcript"] = at
        elif has_moves and at != found.get("board") and not is_explained(name):
            columns.setdefault("transcript", at)
    return columns


def may_be_side(name: str, cells: set[str]) -> bool:
    """Whether a column of another name could be the side to move. `cells` are in lower case."""
    if not cells or {_plain(name), _plain(name.rpartition(".")[2])} & {*_NOT_THE_SIDE}:
        return False
    if all(map(is_colour, cells)) or any(
        len(cell) > len("black") and read_notes(cell, None, True).to_move for cell in cells
    ):
        return True
    is_coded = {cell.removeprefix("player").strip() for cell in cells} <= _CODED_SIDES or (
        len(cells) <= 2 and re.search("tomove|toplay|trait|zug", _plain(name))
    )
    return all(map(side_named, cells)) or bool(is_coded and _ABOUT_THE_TURN.search(_plain(name)))


def _check_for_unnamed_side(header: Sequence[str], first_rows: Rows, board: int | None) -> None:
    """--to-move must not override a column that we failed to know by its name."""
    if board is not None and all(
        _HAS_A_SIDE.search(row[board][:200]) or not row[board] for row in first_rows
    ):
        return
    for at, name in enumerate(header):
        if at != board and may_be_side(name, {row[at].lower() for row in first_rows} - {""}):
            raise ParseError(
                f"if the column {excerpt(name)} is the side to move, name it to_move; if not, remove it"
            )
