"""The columns and types of the tables. Changing any of them makes a new format."""

import pandas as pd
import pyarrow as pa

from ..store.schema import FORMAT_VERSION

VERSION_KEY = b"discmax.format"

# Everything is 64 bits wide, so that arithmetic in pandas does not wrap.
_TEXT = (pa.string(), "str")
_INTEGER = (pa.int64(), "int64")
_INTEGER_OR_NULL = (pa.int64(), "Int64")
_REAL = (pa.float64(), "float64")
_FLAG = (pa.bool_(), "bool")
_FLAG_OR_NULL = (pa.bool_(), "boolean")
_TIME = (pa.timestamp("us", "UTC"), "datetime64[us, UTC]")


def _schema(**columns: tuple[pa.DataType, str]) -> pa.Schema:
    """Return a schema with pandas' metadata, without which a null would turn integers into floats."""
    plain = pa.schema({name: arrow for name, (arrow, _) in columns.items()})
    empty = pd.DataFrame({name: pd.Series(dtype=dtype) for name, (_, dtype) in columns.items()})
    metadata = pa.Table.from_pandas(empty, plain, preserve_index=False).schema.metadata
    return plain.with_metadata({**metadata, VERSION_KEY: str(FORMAT_VERSION)})


_VALUE = {
    "status": _TEXT,
    "max_discs": _INTEGER_OR_NULL,
    "lower_bound": _INTEGER_OR_NULL,
    "upper_bound": _INTEGER_OR_NULL,
}

SCHEMAS = {
    "positions": _schema(
        source=_TEXT,
        record=_INTEGER,
        ply=_INTEGER_OR_NULL,
        label=_TEXT,
        board=_TEXT,
        to_move=_TEXT,
        player=_TEXT,
        n=_INTEGER,
        rules=_TEXT,
        discs=_INTEGER,
        **_VALUE,
        best_move=_TEXT,
        best_line=_TEXT,
        best_lines=_INTEGER_OR_NULL,
        all_counted=_FLAG_OR_NULL,
        played=_TEXT,
        nodes=_INTEGER,
        seconds=_REAL,
        empties=_INTEGER,
        gain=_INTEGER_OR_NULL,
        wipe_out=_FLAG_OR_NULL,
        kind=_TEXT,
        margin=_INTEGER_OR_NULL,
        loss=_INTEGER_OR_NULL,
    ),
    "moves": _schema(
        board=_TEXT,
        to_move=_TEXT,
        n=_INTEGER,
        move=_TEXT,
        **_VALUE,
        player=_TEXT,
        rules=_TEXT,
        kind=_TEXT,
        margin=_INTEGER_OR_NULL,
    ),
    "games": _schema(
        source=_TEXT,
        record=_INTEGER,
        black=_TEXT,
        white=_TEXT,
        event=_TEXT,
        date=_TEXT,
        moves=_INTEGER,
        black_discs=_INTEGER,
        white_discs=_INTEGER,
        finished=_FLAG,
        played_line=_TEXT,
    ),
    "errors": _schema(source=_TEXT, record=_INTEGER_OR_NULL, line=_INTEGER_OR_NULL, message=_TEXT),
    "runs": _schema(
        started=_TIME,
        version=_TEXT,
        directory=_TEXT,
        inputs=_TEXT,
        n=_TEXT,
        rules=_TEXT,
        player=_TEXT,
        plies=_TEXT,
        to_move=_TEXT,
        each_move=_FLAG,
        count_lines=_FLAG,
        time_limit=_REAL,
        address=_TEXT,
        workers=_INTEGER,
        files=_INTEGER,
        skipped_files=_INTEGER,
        games=_INTEGER,
        short_games=_INTEGER,
        positions=_INTEGER,
        questions=_INTEGER,
        reused=_INTEGER,
        searched=_INTEGER,
        exact=_INTEGER,
        no_line=_INTEGER,
        bounded=_INTEGER,
        errors=_INTEGER,
        tasks=_INTEGER,
        driver_seconds=_REAL,
        wall_seconds=_REAL,
        finished=_FLAG,
        search=_TEXT,
        kind=_TEXT,
        columns=_TEXT,
        symbols=_TEXT,
        encoding=_TEXT,
    ),
}
# Each format added this many columns, at the end of each table.
_NEW_COLUMNS = {
    2: {"positions": 3, "moves": 2, "runs": 1},
    3: {"positions": 3, "moves": 2, "games": 1, "runs": 3},
    4: {"runs": 1},
}


def schema_in(version: int, table: str) -> pa.Schema:
    """Return the columns that a table has in that format."""
    later = sum(new.get(table, 0) for since, new in _NEW_COLUMNS.items() if since > version)
    return pa.schema(list(SCHEMAS[table])[: len(SCHEMAS[table]) - later])


def schema_among(columns: list[str], table: str) -> pa.Schema:
    """Return the table's schema in the newest format whose columns are all there, or else in the oldest."""
    schemas = [schema_in(version, table) for version in range(FORMAT_VERSION, 0, -1)]
    return next((each for each in schemas if set(each.names) <= set(columns)), schemas[-1])


def as_frame(rows: pa.Table, table: str) -> pd.DataFrame:
    """Return some rows and columns of a table as a DataFrame, with the types that pandas gives the whole."""
    frame: pd.DataFrame = rows.replace_schema_metadata(SCHEMAS[table].metadata).to_pandas(use_threads=False)
    return frame
