"""The answers that format 1 stored: Arrow streams of fixed-size records, with no checksums.

`answers.arrows` was written when a run finished, after its tables. Later runs added journals.
"""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ....solver.questions.columns import Facts, Keys, Ragged
from ...files import StoragePath
from ...store.answers import answer_table
from ...store.keys import key_table
from ...support.arrays import values
from ...support.errors import Damaged
from ...tables.folder import Folder
from ...tables.parts import UNSOUND

COMPLETE = "answers.arrows"

_JOURNAL = re.compile(r"journal-[0-9]+\.arrows")
_LEFTOVER = re.compile(r"new-(positions|moves|games|errors|runs)|\.answers\.arrows\.draft")
_MOST_PLIES, _MOVES, _ILLEGAL = 128, 65, -2
_SCHEMA = pa.schema(
    {
        "mine": pa.uint64(),
        "theirs": pa.uint64(),
        "plies": pa.uint8(),
        "passes": pa.bool_(),
        "player": pa.uint8(),
        "best": pa.int8(),
        "line": pa.binary(_MOST_PLIES),
        "lower": pa.binary(_MOVES),
        "upper": pa.binary(_MOVES),
        "lines": pa.int64(),
        "counted": pa.bool_(),
        "timed_out": pa.bool_(),
        "nodes": pa.int64(),
        "seconds": pa.float64(),
        "source": pa.string(),
        "ply": pa.int64(),
    }
)


def stores_in(folder: Folder) -> list[StoragePath]:
    names = [entry.name for entry in folder.private.entries()]
    return [folder.private / name for name in names if name == COMPLETE or _JOURNAL.fullmatch(name)]


def delete_files(folder: Folder) -> None:
    names = [entry.name for entry in folder.private.entries() if _LEFTOVER.fullmatch(entry.name)]
    for name in names:
        (folder.private / name).delete_tree()
    drafts = [name for name in names if name.startswith(".")]
    folder.private.delete_files([*drafts, *(place.name for place in stores_in(folder))])


def read_store(place: StoragePath) -> Iterator[pa.Table]:
    """Yield unchecked answers. Raise Damaged where the stream breaks off, as a journal may after a crash."""
    with place.open() as file:
        try:
            stream = pa.ipc.open_stream(file)
            if not stream.schema.equals(_SCHEMA):
                raise Damaged(place)
            for batch in stream:
                batch = batch.drop_columns(["source", "ply"])
                batch.validate(full=True)
                yield _answers(pa.Table.from_batches([batch]).drop_null())
        except (*UNSOUND, MemoryError, OverflowError) as error:
            if getattr(error, "errno", None):
                raise
            raise Damaged(place) from error


def _answers(rows: pa.Table) -> pa.Table:
    plies, player = values(rows, "plies"), values(rows, "player")
    rows = rows.filter((plies >= 1) & (plies <= _MOST_PLIES) & (player <= 1))
    mine, theirs, plies, player, best = (
        values(rows, name) for name in ("mine", "theirs", "plies", "player", "best")
    )
    line, lower, upper = (
        np.frombuffer(b"".join(rows[name].to_pylist()), np.int8).reshape(-1, rows[name].type.byte_width)
        for name in ("line", "lower", "upper")
    )
    black, white = np.where(player, theirs, mine), np.where(player, mine, theirs)
    to_move = player ^ (plies % 2 == 0)  # The player moves last, so the other side begins an even line.
    kind = np.zeros(len(rows), np.uint8)
    keys = Keys(black, white, to_move, player, (plies + 1) // 2, values(rows, "passes"), kind)
    played = (np.arange(_MOST_PLIES) < plies[:, None]) & (best[:, None] >= 0)
    legal = upper != _ILLEGAL
    moves = np.column_stack([legal.nonzero()[1], lower[legal], upper[legal]])
    facts = Facts.blank(len(rows))._replace(
        lower=best,
        line=Ragged.of(played.sum(axis=1), line[played]),
        moves=Ragged.of(moves.shape[1] * legal.sum(axis=1), moves.ravel()),
        **{name: values(rows, name) for name in ("lines", "counted", "timed_out", "nodes", "seconds")},
    )
    return answer_table(key_table(keys._asdict()), facts)
