"""The columns and types of the store. Changing any of them makes a new format."""

import pyarrow as pa

from ..files import StoragePath
from ..support.errors import Refused

FORMAT_VERSION = 4  # of the whole output folder
SEGMENT_VERSION = 3  # the format that last changed the segments


def check_version(place: StoragePath, version: int) -> None:
    if version > FORMAT_VERSION:
        raise Refused(f"{place} has the newer format {version}; upgrade discmax to open it")


# KEY is a question. Bit 0 of a board is a1, and a side is 0 for black and 1 for white.
KEY = pa.schema(
    {
        "hash": pa.uint64(),
        "black": pa.uint64(),
        "white": pa.uint64(),
        "to_move": pa.uint8(),
        "player": pa.uint8(),
        "n": pa.uint8(),
        "passes": pa.bool_(),
        "kind": pa.uint8(),  # an index into KINDS
    }
)
# IDENTITY is enough to tell questions apart, since the hash and its other columns determine the black discs.
IDENTITY = KEY.remove(KEY.get_field_index("black"))
# ANSWER is what is known of it. A move is its square's bit, or 64 for a pass. A bound of -1 is "no line".
# Under perfect play, values are those of the side to move, and passes fill the line up.
ANSWER = pa.schema(
    [
        *KEY,
        ("lower", pa.int8()),
        ("upper", pa.int8()),
        ("line", pa.binary()),  # a byte for each ply
        ("moves", pa.binary()),  # three signed bytes for each first move: it, its lower and its upper bound
        ("moves_proved", pa.bool_()),
        ("lines", pa.int64()),
        ("counted", pa.bool_()),
        ("timed_out", pa.bool_()),
        ("nodes", pa.int64()),
        ("seconds", pa.float64()),
    ]
)
# CHECKPOINT is where a search stopped, after that many nodes. Only the same version can go on from it.
CHECKPOINT = pa.schema([*KEY, ("nodes", pa.int64()), ("checkpoint", pa.binary())])
