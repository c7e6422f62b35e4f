"""Turn records into the rows that a run asks for: replay games, pick plies, and make a row for each N."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...solver.questions.columns import Keys
from ...solver.rules.games import (
    AFTER_THE_END,
    ILLEGAL_MOVE,
    MAX_MOVES,
    NEEDLESS_PASS,
    REPLAY,
    WRONG_SIDE,
    Replays,
    replay,
)
from ...solver.rules.notation import MOVE_NAMES, SIDES, Boards, format_boards, parse_boards
from ..kinds import number_of
from ..kinds.kind import Kind
from ..options.settings import Settings
from ..options.table import PLIES
from ..plain_rules import legal_moves
from ..support.errors import Mistaken
from ..support.wording import either, worded
from .reading import CheckedPositions, CheckedRecord, ErrorRow, read_sources
from .records import TEXT_FIELDS, Game
from .sources import Source
from .tally import Tally

ABSENT = -1
BYTES_PER_ROW = 256  # This much text weighs as much as one more row.
_ROWS_AT_ONCE = 32_768
_ROW = np.dtype(
    [("entry", "i8"), ("black", "u8"), ("white", "u8"), ("to_move", "u1"), ("ply", "i8"), ("played", "i8")]
)
_FAULTS = {
    ILLEGAL_MOVE: "is not a legal move for {side}",
    NEEDLESS_PASS: "is not allowed, because {side} has a move",
    WRONG_SIDE: "is given to the wrong side; {side} is to move",
    AFTER_THE_END: "comes after the end of the game",
}


class Records(NamedTuple):
    """The sources, numbers and labels of some records."""

    sources: Sequence[str]  # one for each, or one for all
    numbers: NDArray[np.int64]
    labels: Any  # a list or an Arrow array, or None for no labels at all


@dataclass
class Selection:
    """The rows, games and errors that some consecutive records give."""

    records: Records
    rows: NDArray[np.void]  # for each question: the index of its record, and its ply and the move played
    keys: Keys
    games: list[tuple[CheckedRecord, Game]] = field(default_factory=list)  # the sound ones
    replays: Replays = field(default_factory=lambda: np.zeros(0, REPLAY))  # of `games`
    short_games: int = 0  # those that end before a ply that was asked for
    error_rows: list[ErrorRow] = field(default_factory=list)

    def moves_to_prove(self, kind: Kind) -> Boards:
        """For each row, return the square of the move that was really played, if the kind needs its value."""
        if not kind.needs_move_played:
            return np.zeros(len(self.rows), np.uint64)
        played = self.rows["played"]
        return np.asarray((played != ABSENT).astype(np.uint64) << played.astype(np.uint64))

    @property
    def is_followed(self) -> NDArray[np.bool_]:
        """For each row, whether the next row is the next ply of the same game."""
        entry, ply = self.rows["entry"], self.rows["ply"]
        return np.asarray((np.roll(entry, -1) == entry) & (np.roll(ply, -1) == ply + 1))


class TooDeep(Mistaken):
    """A position has more empty squares than its kind of question allows without a time limit."""

    def __init__(self, source: str, record: int, ply: int, empties: int, limit: int) -> None:
        self.record = record
        self.cause = f"has {empties} empty squares, and perfect play from more than {limit} may take days"
        place = f"{source}, record {record}" if ply == ABSENT else f"{source}, record {record}, ply {ply}"
        some_limit = either("--time-limit SECONDS", "a time_limit")
        no_limit = either("--time-limit inf", "time_limit=math.inf")
        template = "{}, {}. Of games, try {}. With {} such a position gets bounds, and {} lifts the limit"
        super().__init__(worded(template, place, self.cause, PLIES.given("40-60"), some_limit, no_limit))


def select(sources: Iterable[Source], settings: Settings, tally: Tally | None = None) -> Iterator[Selection]:
    return select_from(read_sources(sources, settings, tally), settings)


def select_from(
    checked: Iterable[CheckedRecord | CheckedPositions | ErrorRow], settings: Settings
) -> Iterator[Selection]:
    """Yield the records' selections. Raise TooDeep if an unfinished position has too many empty squares."""
    for selection in _selections(checked, settings):
        black, white = selection.keys.black, selection.keys.white
        empties = np.bitwise_count(~(black | white))
        deep = np.flatnonzero(empties > settings.most_empties)
        for at, board in zip(deep, format_boards(black[deep], white[deep]), strict=True):
            if any(legal_moves(board.decode(), side, False) for side in SIDES):
                row, (sources, numbers, _) = selection.rows[at], selection.records
                source = sources[row["entry"] if len(sources) > 1 else 0]
                raise TooDeep(
                    source,
                    int(numbers[row["entry"]]),
                    int(row["ply"]),
                    int(empties[at]),
                    settings.most_empties,
                )
        yield selection


def _selections(
    checked: Iterable[CheckedRecord | CheckedPositions | ErrorRow], settings: Settings
) -> Iterator[Selection]:
    items: list[CheckedRecord | ErrorRow] = []
    weight = 0
    for item in checked:
        if items and (isinstance(item, CheckedPositions) or weight >= _ROWS_AT_ONCE):
            yield _select(items, settings)
            items, weight = [], 0
        if isinstance(item, CheckedPositions):
            yield from _select_positions(item, settings)
            continue
        items.append(item)
        if isinstance(item, CheckedRecord):
            rows = settings.rows_per_game if isinstance(item.content, Game) else settings.rows_per_position
            label, *names = (len(getattr(item.content, name, None) or "") for name in TEXT_FIELDS)
            weight += rows + (rows * label + sum(names)) // BYTES_PER_ROW
        else:
            weight += 1
    if items:
        yield _select(items, settings)


def selection_of_keys(keys: Keys, first_record: int) -> Selection:
    """Return a selection of questions that come from no file, each as a record of its own."""
    rows = _starts(keys.black, keys.white, keys.to_move)
    return Selection(Records(["(memory)"], first_record + rows["entry"], None), rows, keys)


def _starts(black: Boards, white: Boards, to_move: ArrayLike) -> NDArray[np.void]:
    """Return one row for each board, with no ply and no move played."""
    starts = np.zeros(len(black), _ROW)
    starts["entry"], starts["ply"], starts["played"] = np.arange(len(black)), ABSENT, ABSENT
    starts["black"], starts["white"], starts["to_move"] = black, white, to_move
    return starts


def _for_each_n(
    rows: NDArray[np.void], own_n: ArrayLike, settings: Settings
) -> tuple[NDArray[np.void], Keys]:
    """Return the rows, repeated for each N, and their questions. `own_n` has each record's own N."""
    if settings.n:
        rows, n = rows.repeat(len(settings.n)), np.tile(settings.n, len(rows))
    else:
        n = np.asarray(own_n)[rows["entry"]]
    black, white, to_move = (rows[name].copy() for name in ("black", "white", "to_move"))
    return rows, keys_under(settings, black, white, to_move, n.astype(np.uint8))


def keys_under(
    settings: Settings, black: Boards, white: Boards, to_move: NDArray[np.uint8], n: NDArray[np.uint8]
) -> Keys:
    player = np.full_like(to_move, SIDES.index(settings.player)) if settings.player else to_move
    passes, kind = np.full(len(n), settings.passes), np.full(len(n), number_of(settings.kind), np.uint8)
    return Keys(black, white, to_move, player, n, passes, kind)


def _select_positions(entries: CheckedPositions, settings: Settings) -> Iterator[Selection]:
    size, labels = len(entries.content.black), entries.content.labels
    label_weight = 0 if labels is None else labels.nbytes // size // BYTES_PER_ROW
    weight = settings.rows_per_position * (1 + label_weight)
    step = max(_ROWS_AT_ONCE // weight, 1)
    for start in range(0, size, step):
        positions = entries.content.cut(slice(start, start + step))
        starts = _starts(positions.black, positions.white, positions.to_move)
        records = Records([entries.source], entries.record + start + starts["entry"], positions.labels)
        yield Selection(records, *_for_each_n(starts, positions.n, settings))


def _select(items: list[CheckedRecord | ErrorRow], settings: Settings) -> Selection:
    entries = [item for item in items if isinstance(item, CheckedRecord)]
    boards = parse_boards([entry.content.board for entry in entries])
    starts = _starts(*boards, [entry.content.to_move == "white" for entry in entries])

    games = {at: entry.content for at, entry in enumerate(entries) if isinstance(entry.content, Game)}
    of_games = starts[list(games)]
    replays = np.zeros(0, REPLAY)
    if games:
        replays = replay(
            of_games["black"], of_games["white"], of_games["to_move"], [game.moves for game in games.values()]
        )
    sound = replays["fault"] == 0
    faults = {
        id(entries[at]): _describe_fault(entries[at], faulty)
        for at, faulty in zip(of_games["entry"][~sound], replays[~sound], strict=True)
    }
    replays, game_entries = replays[sound], of_games["entry"][sound]

    rows = np.concatenate([np.delete(starts, list(games)), _pick_plies(game_entries, replays, settings)])
    rows = rows[np.argsort(rows["entry"], kind="stable")]
    records = Records(
        [entry.source for entry in entries],
        np.array([entry.record for entry in entries], np.int64),
        [entry.content.label for entry in entries],
    )
    return Selection(
        records,
        *_for_each_n(rows, [entry.n or 0 for entry in entries], settings),
        [(entries[at], games[at]) for at in game_entries],
        replays,
        int((replays["moves"] < settings.plies.needs).sum()) if settings.plies else 0,
        [
            error_row
            for item in items
            if (error_row := item if isinstance(item, ErrorRow) else faults.get(id(item)))
        ],
    )


def _pick_plies(entries: NDArray[np.int64], replays: Replays, settings: Settings) -> NDArray[np.void]:
    if not settings.plies:
        return np.zeros(0, _ROW)
    counts, last = np.arange(MAX_MOVES + 1), replays["moves"][:, None]
    game, ply = np.nonzero(
        (np.isin(counts, settings.plies.numbers) & (counts <= last))
        | (settings.plies.last & (counts == last))
    )
    rows = np.zeros(len(game), _ROW)
    rows["entry"], rows["ply"] = entries[game], ply
    for name in ("black", "white", "to_move", "played"):
        rows[name] = replays[name][game, ply]
    rows["played"][ply == replays["moves"][game]] = ABSENT
    return rows


def _describe_fault(entry: CheckedRecord, game: np.void) -> ErrorRow:
    at = int(game["moves"])
    cause = _FAULTS[int(game["fault"])].format(side=SIDES[game["to_move"][at]].title())
    message = f"game {entry.record}, move {at + 1}: {MOVE_NAMES[game['played'][at]]} {cause}"
    return ErrorRow(entry.source, entry.record, entry.content.line, message)
