"""The WTHOR database of the French Othello federation: a header of 16 bytes, then 68 bytes a game."""

import struct
from collections.abc import Iterator
from pathlib import PurePath

from ..batch import Batch, batched
from ..document import Document
from ..records import BadRecord, Game, ParseError, Record
from ..symbols.results import winner_by

NAME = "WTHOR"
NAME_LISTS = (".jou", ".trn")

_HEADER = struct.Struct("<4xI2xHBB2x")  # games, year, size of the board, solitaire or not
_GAME = struct.Struct("<HHHBx60s")  # event, Black, White, Black's score, moves
_NOT_A_SQUARE = 255
# A move is 10 x row + column, from 1.
_SQUARES = bytes(
    8 * (code // 10 - 1) + code % 10 - 1 if 1 <= code // 10 <= 8 and 1 <= code % 10 <= 8 else _NOT_A_SQUARE
    for code in range(256)
)


def read(document: Document) -> Iterator[Batch]:
    return batched(_games(document))


def _games(document: Document) -> Iterator[Record]:
    data = document.data
    if document.suffix != ".wtb":
        raise ParseError(
            "this is a WTHOR list of names; it is used with the .wtb files beside it, so leave it out"
        )
    if len(data) < _HEADER.size:
        raise ParseError("the file is cut short: it lacks the WTHOR header" if data else "the file is empty")
    games, year, size, is_solitaire = _HEADER.unpack_from(data)
    if size not in (0, 8):
        raise ParseError(f"the header gives a {size}x{size} board, not 8x8")
    if is_solitaire:
        raise ParseError("the header says that this file holds solitaire puzzles, not games")
    if len(data) != (expected := _HEADER.size + games * _GAME.size):
        fault = "cut short" if len(data) < expected else "too long"
        raise ParseError(
            f"the file is {fault}: {games:,} games need {expected:,} bytes, and it has {len(data):,}"
        )
    players, events = _names(document, ".jou", 20), _names(document, ".trn", 26)
    for event, black, white, score, codes in _GAME.iter_unpack(data[_HEADER.size :]):
        moves = codes.rstrip(b"\0").translate(_SQUARES)
        if (at := moves.find(_NOT_A_SQUARE)) >= 0:
            yield BadRecord(None, f"move {at + 1} has the code {codes[at]}, which is not a square")
        else:
            winner = winner_by(score - 32) if score <= 64 else None
            names = players.get(black), players.get(white), events.get(event)
            yield Game(
                None, moves, black=names[0], white=names[1], event=names[2], date=str(year), result=winner
            )


def _names(games: Document, suffix: str, width: int) -> dict[int, str]:
    """Return the names in the list beside `games`, by number.

    Of several lists, the one that is named like the games is used, or else the one named WTHOR.
    """
    for files in games.beside:
        lists = [name for name in files if name.lower().endswith(suffix)]
        if len(lists) > 1:
            stems = (PurePath(games.name).stem.lower(), "wthor")
            lists = [name for stem in stems for name in lists if name.lower() == stem + suffix]
        if lists:
            break
    else:
        return {}
    with files[lists[0]]() as stream:
        # A game gives each name's number in 16 bits, so no more names can be used.
        data = stream.read(_HEADER.size + (width << 16))[_HEADER.size :]
    return {
        index: data[index * width : (index + 1) * width].partition(b"\0")[0].decode("latin-1").strip()
        for index in range(len(data) // width)
    }
