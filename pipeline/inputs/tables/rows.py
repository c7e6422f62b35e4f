"""Read the rows of a table, whatever file it came from, from a list of trimmed texts for each column.

`Layout.read` is the one reader of a row. Rows that differ only in their squares, moves and names are alike,
so it reads one of each sort, and every row that is like no sound one.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ....solver.rules.notation import START, parse_boards
from ...options.reading_choices import GAME_TEXTS
from ..alike import FEWEST_TEXTS, Flags, read_alike, squares_in, squares_of
from ..annotations.remarks import MAY_STATE_A_SIDE
from ..batch import (
    Batch,
    Indices,
    Statement,
    batch_of,
    coded,
    grouped,
    interleaved,
    objects,
    rows_of,
    statement_of,
)
from ..document import Document
from ..records import Doubt, Game, Record
from ..symbols.results import result_in_row
from ..symbols.squares import read_squares
from ..text.transcript import PLAIN_GAME
from .bitboards import BITS, read_bitboards
from .cells import ListText, as_json
from .columns import RESULT_ROLES
from .layout import LONGEST_IDLE_CELL, MORE_MOVES, REMARK, Layout

Columns = Mapping[int, Sequence[str]]  # by their places in the table


class Rows(NamedTuple):
    """The records of some rows. A doubt ends them, and is about the next row."""

    batch: Batch
    doubt: Doubt | None = None

    def until_the_doubt(self) -> Iterator[Batch]:
        yield self.batch
        if self.doubt:
            raise self.doubt


class TableReader:
    def __init__(self, layout: Layout, document: Document | None = None) -> None:
        self._layout, roles = layout, layout.roles
        # Integers in memory are exact, and a user who names the columns vouches for them.
        self._rounding = None
        if document and BITS[0] in roles and not document.choices.columns.keys() & BITS:
            self._rounding = document.rounding
        if document:
            # Of a result, only the winner reaches the tables.
            used = [at for role, at in roles.items() if role == "winner" or role not in RESULT_ROLES]
            document.fields.note(layout.names, used, layout.kept)
        # Free text matters only in a row that has no side, and other boards or games differ in every row.
        self._remarks = [at for role, at in [*roles.items(), *layout.rivals] if role in ("label", REMARK)]
        # Each of those columns has the length of the longest cell that can mean nothing.
        self._other_data = {
            at: LONGEST_IDLE_CELL for role, at in layout.rivals if role in ("board", "game", MORE_MOVES)
        }
        if "game" in roles and ("board" in roles or BITS[0] in roles):
            self._other_data[roles["game"]] = 0
        self._settings = [
            at
            for role, at in [*roles.items(), *layout.rivals]
            if role in ("to_move", "n", "rules", "kind", "player")
        ]

    def read(self, columns: Columns, lines: Indices | None = None) -> Rows:
        """`columns` has all those that the layout uses."""
        batch, doubt = self._records(columns, lines)
        details = {name: objects(cells[: batch.size]) for name, cells in self._details(columns, batch)}
        return Rows(batch.with_details(details), doubt)

    def _details(self, columns: Columns, batch: Batch) -> Iterator[tuple[str, list[str | None]]]:
        """Yield the columns that only accompany a record, and so need no check against its board."""
        layout = self._layout
        for role in layout.roles.keys() & GAME_TEXTS:
            yield role, [cell or None for cell in columns[layout.roles[role]]]
        if layout.roles.keys() & RESULT_ROLES:
            cells = (
                columns[layout.roles[role]] if role in layout.roles else repeat("") for role in RESULT_ROLES
            )
            in_labels = batch.details.get("result", repeat(None))
            yield (
                "result",
                [own or other for own, other in zip(map(result_in_row, *cells), in_labels, strict=False)],
            )
        for key, at in layout.kept.items():
            yield (
                key,
                [as_json(cell.items) if isinstance(cell, ListText) else cell or None for cell in columns[at]],
            )

    def _records(self, columns: Columns, lines: Indices | None) -> Rows:
        size = len(next(iter(columns.values())))
        lines = np.zeros(size, np.int64) if lines is None else lines
        if self._rounding:
            self._rounding.add(*(columns[self._layout.roles[role]] for role in BITS))
        if size < FEWEST_TEXTS:
            return self._one_by_one(columns, lines, np.arange(size))
        batch, are_read = self._alike(columns, lines)
        if are_read.all():
            return Rows(batch)
        alike, others = np.flatnonzero(are_read), np.flatnonzero(~are_read)
        singles, doubt = self._one_by_one(columns, lines, others)
        if doubt:
            alike = alike[alike < others[singles.size]]
        return Rows(interleaved([(alike, batch.take(alike)), (others[: singles.size], singles)]), doubt)

    def _one_by_one(self, columns: Columns, lines: Indices, chosen: Indices) -> Rows:
        records = []
        try:
            for at, line in zip(chosen.tolist(), lines[chosen].tolist(), strict=True):
                records.append(
                    self._layout.read(line or None, {place: column[at] for place, column in columns.items()})
                )
        except Doubt as doubt:
            return Rows(batch_of(records), doubt)
        return Rows(batch_of(records))

    def _alike(self, columns: Columns, lines: Indices) -> tuple[Batch, Flags]:
        """Return a record for every row, and which of those were really read."""
        roles = self._layout.roles
        # An example stands for many rows, so it is read without the cells that differ from row to row.
        blanks = {*self._remarks, *self._other_data}.difference(self._settings)

        def parse(at: int) -> Record | None:
            try:
                return self._layout.read(
                    None, {place: "" if place in blanks else column[at] for place, column in columns.items()}
                )
            except Doubt:  # It is raised again when the rows before this one have been read.
                return None

        settings = [coded(columns[at])[0] for at in self._settings]
        if "board" in roles:
            batch, are_read = read_alike(
                squares_in(columns[roles["board"]], self._layout.symbols), lines, parse, *settings
            )
        elif BITS[0] in roles:
            black, white = (read_bitboards(columns[roles[role]]) for role in BITS)
            are_sound = ((black & white) == 0) & (~black != 0) & (~white != 0)
            batch, are_read = read_alike(squares_of(black, white, are_sound), lines, parse, *settings)
        else:
            batch, are_read = _games_alike(columns[roles["game"]], lines, parse, settings)
        for at, longest in self._other_data.items():
            are_read &= np.fromiter(map(len, columns[at]), int, len(lines)) <= longest
        if (lacks_a_side := are_read & batch.column(lambda statement: statement.to_move is None)).any():
            for at in self._remarks:
                numbers, texts = coded(columns[at])
                are_read &= ~(
                    lacks_a_side & np.array([bool(MAY_STATE_A_SIDE.search(text)) for text in texts])[numbers]
                )
        if "label" in roles:
            batch = batch.with_details({"label": objects([text or None for text in columns[roles["label"]]])})
        return batch, are_read


def _games_alike(
    cells: Sequence[str], lines: Indices, parse: Callable[[int], Record | None], settings: Sequence[Indices]
) -> tuple[Batch, Flags]:
    are_plain = np.array([bool(PLAIN_GAME.fullmatch(cell)) for cell in cells])
    groups, firsts = grouped(are_plain, *settings)
    examples = [parse(at) if are_plain[at] else None for at in firsts.tolist()]
    statements = [statement_of(each) if isinstance(each, Game) else Statement() for each in examples]
    black, white = (discs.repeat(len(cells)) for discs in parse_boards([START]))
    moves = [read_squares(cell) if is_plain else b"" for cell, is_plain in zip(cells, are_plain, strict=True)]
    batch = Batch(rows_of(lines, groups, black, white), statements, {"moves": objects(moves)})
    return batch, batch.column(lambda statement: statement.is_game)
