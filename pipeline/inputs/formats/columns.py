"""What the columns of a table mean, whatever file it came from."""

import re
from collections.abc import Mapping, Sequence

from pipeline.inputs.formats import oneline, transcript
from pipeline.inputs.formats.records import RULES, Record, Unreadable, excerpt
from pipeline.inputs.formats.squares import read_side, side_named

SAMPLE_ROWS = 50  # by which a column is judged

# Names without case or punctuation, the most telling first.
_NAMES = {
    "board": ("board", "obf", "position", "boards", "positions"),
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
    **{name: (name,) for name in ("rules", "player", "black", "white", "event", "date")},
}
_NOT_THE_SIDE = ("winner", "result", *_NAMES["label"])
_DATA = {"board": oneline.recognises, "transcript": transcript.recognises}


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def names_data(cell: str) -> bool:
    return _plain(cell) in (*_NAMES["board"], *_NAMES["transcript"])


def holds_data(cell: str) -> bool:
    return any(recognises(cell) for recognises in _DATA.values())


def find_columns(header: Sequence[str], first_rows: Sequence[Sequence[str]]) -> dict[str, int]:
    """The index of the column for each role. Boards and transcripts are also known by their looks."""
    names = [_plain(name) for name in header]
    looks = {
        role: [at for at in range(len(names)) if any(recognises(row[at]) for row in first_rows)]
        for role, recognises in _DATA.items()
    }
    found: dict[str, int] = {}
    for role, known in _NAMES.items():
        candidates = [name for name in known if name in names]
        if role in _DATA and any(looks.values()):  # a column "moves" may well hold a count
            candidates = [name for name in candidates if names.index(name) in looks[role]]
        if candidates and names.count(candidates[0]) > 1:
            raise Unreadable(f"two columns are named {excerpt(header[names.index(candidates[0])])}")
        if candidates:
            found[role] = names.index(candidates[0])
    if not found.keys() & _DATA.keys():
        role = "board" if looks["board"] else "transcript"
        if len(looks[role]) != 1:
            many = "several columns" if looks[role] else "no column"
            raise Unreadable(
                f"found {many} of boards or transcripts; name the one to read board or transcript"
            )
        found[role] = looks[role][0]
    if "board" in found and "to_move" not in found:
        _check_for_unnamed_side(header, first_rows, found["board"])
    for at, name in enumerate(header):
        if re.search(r"(?i:[\W_]id)\s*$|[a-z]I[dD]$", name):
            found.setdefault("label", at)
    return found


def _check_for_unnamed_side(header: Sequence[str], first_rows: Sequence[Sequence[str]], board: int) -> None:
    """--to-move must not override a column that we failed to know by its name."""
    if any(re.search(r"\s[A-Za-z*]+;?$", row[board]) for row in first_rows):
        return
    for at, name in enumerate(header):
        cells = {row[at].lower() for row in first_rows} - {""}
        coded = cells <= {"0", "1", "2", "-1", "true", "false"} and re.search(
            "tomove|play|turn|side|next", _plain(name)
        )
        if cells and (coded or all(map(side_named, cells))) and _plain(name) not in _NOT_THE_SIDE:
            raise Unreadable(
                f"if the column {excerpt(name)} is the side to move, name it to_move; if not, remove it"
            )


def read_row(line: int | None, cells: Mapping[str, str]) -> Record:
    """`cells` has the trimmed text for each role that `find_columns` found."""
    n, label = cells.get("n") or None, cells.get("label") or None
    if "board" not in cells:
        if not cells["transcript"]:
            raise Unreadable("this row has no moves")
        game = transcript.read_game(line, cells["transcript"])
        black, white, event, date = (cells.get(name) or None for name in ("black", "white", "event", "date"))
        return game._replace(n=n, label=label or game.label, black=black, white=white, event=event, date=date)
    if not cells["board"]:
        raise Unreadable("this row has no board")
    # A spreadsheet needs one of these marks, lest it take a board that starts with - for a formula.
    position = oneline.read_position(line, cells["board"].lstrip("'="))
    to_move = read_side(cells["to_move"]) if cells.get("to_move") else position.to_move
    if position.to_move not in (None, to_move):
        raise Unreadable("the board and the column for the side to move name different sides")
    rules = cells.get("rules", "").lower()
    return position._replace(
        to_move=to_move,
        n=n,
        label=label,
        rules=rules if rules in RULES else None,
        player=side_named(cells.get("player", "")),
    )
