"""From records to the rows that a run asks for: games replayed, plies picked, and one row for each N."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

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
from ...solver.rules.notation import MOVE_NAMES, SIDES, START, Boards, format_boards, parse_boards
from ..kinds import number_of
from ..kinds.kind import Kind
from ..options.keep import TEXT
from ..options.settings import GamePositions, Settings
from ..options.table import EMPTIES, PLIES
from ..plain_rules import legal_moves
from ..support.errors import Mistaken
from ..support.wording import either, worded
from .batch import Batch, Indices, Objects, joined
from .reading import Checked, ErrorRow, read_sources
from .records import TEXT_FIELDS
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
_RECORDS_WORTH_NUMPY = 8192
_ROWS_PER_REPLAY = 4  # A replayed game takes the memory of so many rows.
_MIRRORED_START = START.translate(str.maketrans("XO", "OX"))


class Records(NamedTuple):
    """The records from which a selection's rows come. A row's `entry` is an index into these."""

    sources: Sequence[str]
    source_numbers: Indices  # indices into `sources`
    numbers: Indices  # within the source, from 1
    details: Mapping[str, Objects] = {}  # as in `Batch`

    def place_of(self, entry: int) -> tuple[str, int]:
        return self.sources[self.source_numbers[entry]], int(self.numbers[entry])

    def take(self, span: slice) -> "Records":
        details = {name: column[span] for name, column in self.details.items()}
        return Records(self.sources, self.source_numbers[span], self.numbers[span], details)


@dataclass(frozen=True)
class Selection:
    """Some consecutive rows of a run, with their questions."""

    records: Records
    rows: NDArray[np.void]
    keys: Keys
    games: Indices = field(default_factory=lambda: np.zeros(0, np.int64))  # the entries of the sound ones
    replays: Replays = field(default_factory=lambda: np.zeros(0, REPLAY))  # one for each of `games`
    short_games: int = 0  # These end before a ply that was asked for.
    are_anti: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, bool))  # for each of `games`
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
        super().__init__(worded(template, place, self.cause, EMPTIES.given("0-20"), some_limit, no_limit))


def select(sources: Iterable[Source], settings: Settings, tally: Tally | None = None) -> Iterator[Selection]:
    return select_from(read_sources(sources, settings, tally), settings)


def select_from(checked: Iterable[Checked], settings: Settings) -> Iterator[Selection]:
    for gathered in _gathered(checked):
        for selection in _selections(gathered, settings):
            _refuse_too_deep(selection, settings)
            yield selection


def _gathered(checked: Iterable[Checked]) -> Iterator[list[Checked]]:
    """Gather small batches, such as those of files with one board, since NumPy is slow on a few items."""
    waiting: list[Checked] = []
    weight = 0
    for each in checked:
        waiting.append(each)
        weight += each.batch.size + len(each.errors) + each.characters // BYTES_PER_ROW
        if weight >= _RECORDS_WORTH_NUMPY:
            yield waiting
            waiting, weight = [], 0
    if waiting:
        yield waiting


def _selections(checked: list[Checked], settings: Settings) -> Iterator[Selection]:
    """Cut the records into selections that each take a bounded amount of memory."""
    batch, sizes = joined([each.batch for each in checked]), [each.batch.size for each in checked]
    starts = np.cumsum([0, *sizes[:-1]])
    first_records = np.array([each.first_record for each in checked])
    numbers = np.arange(batch.size) + (first_records - starts).repeat(sizes)
    records = Records(
        [each.source for each in checked], np.arange(len(checked)).repeat(sizes), numbers, batch.details
    )
    # Each error has the index of its record. That of a whole file comes before the next record.
    errors = [
        (start + (error.record - each.first_record if error.record else 0), error)
        for each, start in zip(checked, starts.tolist(), strict=True)
        for error in each.errors
    ]
    spans = np.cumsum(_weights(batch, settings)) // _ROWS_AT_ONCE
    edges = [0, *(np.flatnonzero(np.diff(spans)) + 1).tolist(), batch.size]
    for start, stop in pairwise(edges):
        own_errors = [
            (at - start, error) for at, error in errors if start <= at and (at < stop or stop == batch.size)
        ]
        yield _select(batch.take(slice(start, stop)), records.take(slice(start, stop)), own_errors, settings)


def _weights(batch: Batch, settings: Settings) -> Indices:
    """Return the memory that each record will take, as so many plain rows."""
    rows = batch.column(
        lambda each: settings.rows_per_game if each.is_game else settings.rows_per_position, np.int64
    )
    characters = np.zeros(batch.size, np.int64)
    in_every_row = ["label", *(kept.key for kept in settings.choices.keep if kept.type == TEXT)]
    for name in batch.details.keys() & {*TEXT_FIELDS, *in_every_row}:
        characters += batch.lengths(name) * rows if name in in_every_row else batch.lengths(name)
    return np.asarray(
        rows
        + characters // BYTES_PER_ROW
        + np.where(batch.column(lambda each: each.is_game), _ROWS_PER_REPLAY, 0)
    )


def _refuse_too_deep(selection: Selection, settings: Settings) -> None:
    black, white = selection.keys.black, selection.keys.white
    empties = np.bitwise_count(~(black | white))
    deep = np.flatnonzero(empties > settings.most_empties)
    for at, board in zip(deep, format_boards(black[deep], white[deep]), strict=True):
        if any(
            legal_moves(board.decode(), side, False) for side in SIDES
        ):  # A finished game needs no search.
            row = selection.rows[at]
            place = selection.records.place_of(row["entry"])
            raise TooDeep(*place, int(row["ply"]), int(empties[at]), settings.most_empties)


def selection_of_keys(keys: Keys, first_record: int) -> Selection:
    """Return questions that come from no file as a selection, each as a record of its own."""
    rows = _starts(keys.black, keys.white, keys.to_move)
    return Selection(
        Records(["(memory)"], np.zeros(len(rows), np.int64), first_record + rows["entry"]), rows, keys
    )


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


def _select(
    batch: Batch, records: Records, errors: list[tuple[int, ErrorRow]], settings: Settings
) -> Selection:
    """`errors` are those that reading found, each with the index of its record."""
    rows = _starts(
        batch.rows["black"], batch.rows["white"], batch.column(lambda each: each.to_move == "white")
    )
    is_position = batch.column(lambda each: not (each.is_game or each.error))
    games, replays = np.flatnonzero(batch.column(lambda each: each.is_game)), np.zeros(0, REPLAY)
    if len(games):
        starts = rows[games]
        replays = replay(
            starts["black"], starts["white"], starts["to_move"], batch.details["moves"][games].tolist()
        )
        if (is_faulty := replays["fault"] != 0).any():
            for entry, game in zip(games[is_faulty].tolist(), replays[is_faulty], strict=True):
                source, record = records.place_of(entry)
                message = f"game {record}, {_describe_fault(game, batch.details['moves'][entry])}"
                errors.append(
                    (entry, ErrorRow(source, record, int(batch.rows["line"][entry]) or None, message))
                )
            games, replays = games[~is_faulty], replays[~is_faulty]
    if not is_position.all():
        rows = np.concatenate([rows[is_position], _pick_plies(games, replays, settings)])
        rows = rows[np.argsort(rows["entry"], kind="stable")]
    return Selection(
        records,
        *_for_each_n(rows, batch.column(lambda each: int(each.n or 0), np.uint8), settings),
        games,
        replays,
        _count_short(replays, settings.game_positions),
        batch.column(lambda each: each.is_anti)[games],
        [error for _, error in sorted(errors, key=lambda each: each[0])],
    )


def _empties_at_the_start(replays: Replays) -> Indices:
    """Each move fills one square, so this gives the empty squares at every ply."""
    return np.asarray(np.bitwise_count(~(replays["black"][:, 0] | replays["white"][:, 0])), np.int64)


def _count_short(replays: Replays, wanted: GamePositions | None) -> int:
    if not wanted or wanted.is_all or not wanted.numbers:
        return 0
    if wanted.option == PLIES:
        return int((replays["moves"] < max(wanted.numbers)).sum())
    return int((_empties_at_the_start(replays) - replays["moves"] > min(wanted.numbers)).sum())


def _pick_plies(entries: NDArray[np.int64], replays: Replays, settings: Settings) -> NDArray[np.void]:
    if not (wanted := settings.game_positions):
        return np.zeros(0, _ROW)
    plies, last = np.arange(MAX_MOVES + 1), replays["moves"][:, None]
    numbers = plies if wanted.option == PLIES else _empties_at_the_start(replays)[:, None] - plies
    game, ply = np.nonzero(
        (np.isin(numbers, wanted.numbers) & (plies <= last)) | (wanted.last & (plies == last))
    )
    rows = np.zeros(len(game), _ROW)
    rows["entry"], rows["ply"] = entries[game], ply
    for name in ("black", "white", "to_move", "played"):
        rows[name] = replays[name][game, ply]
    rows["played"][ply == replays["moves"][game]] = ABSENT
    return rows


def _describe_fault(game: np.void, moves: bytes) -> str:
    at = int(game["moves"])
    cause = _FAULTS[int(game["fault"])].format(side=SIDES[game["to_move"][at]].title())
    message = f"move {at + 1}: {MOVE_NAMES[game['played'][at]]} {cause}"
    is_from_the_start = format_boards(game["black"][:1], game["white"][:1])[0].decode() == START
    if at == 0 and is_from_the_start and not replay(*parse_boards([_MIRRORED_START]), 0, [moves])["fault"][0]:
        return (
            f"{message}. The game is legal from the mirrored start; "
            f"for that, write it as {_MIRRORED_START} X;MOVES"
        )
    return message
