"""From records to the rows that a run asks for: games replayed, plies picked, and one row for each N."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.inputs.formats.records import Game
from pipeline.inputs.reading import Entry, Problem, read_source
from pipeline.settings import Settings
from solver.games import (
    AFTER_THE_END,
    ILLEGAL_MOVE,
    MAX_MOVES,
    NEEDLESS_PASS,
    REPLAY,
    WRONG_SIDE,
    Replays,
    replay,
)
from solver.notation import MOVE_NAMES, SIDES, parse_boards
from solver.questions import Questions, pose

ABSENT = -1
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


@dataclass
class Selection:
    """What some consecutive records amount to."""

    entries: list[Entry]
    rows: NDArray[
        np.void
    ]  # for each question: the index of its entry, its ply and the move played, or ABSENT
    questions: Questions
    games: list[tuple[Entry, Game]]  # the sound ones
    replays: Replays  # of `games`
    short_games: int  # those that end before a ply that was asked for
    problems: list[Problem]


def select(paths: Iterable[str | None], settings: Settings) -> Iterator[Selection]:
    rows_per_game = len(settings.plies.numbers) + 1 if settings.plies else 1
    items: list[Entry | Problem] = []
    rows = 0
    for path in paths:
        for item in read_source(path, settings):
            items.append(item)
            is_game = isinstance(item, Entry) and isinstance(item.content, Game)
            rows += (rows_per_game if is_game else 1) * len(settings.n or [None])
            if rows >= _ROWS_AT_ONCE:
                yield _select(items, settings)
                items, rows = [], 0
    yield _select(items, settings)


def _select(items: list[Entry | Problem], settings: Settings) -> Selection:
    entries = [item for item in items if isinstance(item, Entry)]
    starts = np.zeros(len(entries), _ROW)
    starts["entry"], starts["ply"], starts["played"] = np.arange(len(entries)), ABSENT, ABSENT
    starts["black"], starts["white"] = parse_boards([entry.content.board for entry in entries])
    starts["to_move"] = [entry.content.to_move == "white" for entry in entries]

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
    if settings.n:
        rows, n = rows.repeat(len(settings.n)), np.tile(settings.n, len(rows))
    else:
        n = np.array([entry.n for entry in entries], np.int64)[rows["entry"]]
    player = SIDES.index(settings.player) if settings.player else rows["to_move"]
    return Selection(
        entries,
        rows,
        pose(rows["black"], rows["white"], rows["to_move"], player, n, settings.passes),
        [(entries[at], games[at]) for at in game_entries],
        replays,
        int((replays["moves"] < settings.plies.needs).sum()) if settings.plies else 0,
        [
            problem
            for item in items
            if (problem := item if isinstance(item, Problem) else faults.get(id(item)))
        ],
    )


def _pick_plies(entries: NDArray[np.int64], replays: Replays, settings: Settings) -> NDArray[np.void]:
    if not settings.plies:
        return np.zeros(0, _ROW)
    plies, last = np.arange(MAX_MOVES + 1), replays["moves"][:, None]
    game, ply = np.nonzero(
        np.isin(plies, settings.plies.numbers) & (plies <= last) | settings.plies.last & (plies == last)
    )
    rows = np.zeros(len(game), _ROW)
    rows["entry"], rows["ply"] = entries[game], ply
    for field in ("black", "white", "to_move", "played"):
        rows[field] = replays[field][game, ply]
    rows["played"][ply == replays["moves"][game]] = ABSENT
    return rows


def _describe_fault(entry: Entry, game: np.void) -> Problem:
    at = int(game["moves"])
    cause = _FAULTS[int(game["fault"])].format(side=SIDES[game["to_move"][at]].title())
    message = f"game {entry.record}, move {at + 1}: {MOVE_NAMES[game['played'][at]]} {cause}"
    return Problem(entry.source, entry.record, entry.content.line, message)
