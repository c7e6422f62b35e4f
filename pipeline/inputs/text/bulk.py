"""Read long runs of plainly written positions as arrays, with no Python object for each.

This is only a short cut. Whatever is not plain beyond doubt is left to the reader of single records, which
would give the same for the rest too.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ....solver.questions.records import MAX_N
from ....solver.rules.notation import SIDES, Boards
from ...kinds import KIND_NAMES
from ...options.table import RULES
from ..document import Document
from ..records import MAX_TEXT_LENGTH, UNSTATED, Positions, Run
from ..symbols.alphabet import alphabet_of
from ..symbols.squares import SIDE_NAMES
from ..tables.layout import REMARK, Layout

Flags = NDArray[np.bool_]
Plain = tuple[Flags, Positions]  # which items are plain, and all of them read as if they were

_SHORTEST_RUN = 64
_BOARD = r"(?:[-.XO]{64}|[-.xo]{64}|[-.BW]{64}|[-.bw]{64})"
_SIDE = "[XOBWxobw]"
_SCORE = r"(?:[-+][0-9]{1,2}|[1-9][0-9]?)"
# After the side there may be a score, and then moves with their scores, as in ` +4; F5:+4; D3:-2;`.
_AFTER_SIDE = rf"(?: {_SCORE}| 0)?(?:;(?: ?[A-Ha-h][1-8]: ?[-+]?[0-9]{{1,2}};)*)?$"
_SIDE_AT = 65  # after 64 squares and a blank
_LOWER_CASE_BIT = 0x20  # Setting it makes an ASCII letter lower case, and leaves a blank as it is.
_MAY_STATE_A_SIDE = r"(?i)move|play|turn|side|next|^black$|^white$|[^\x00-\x7f]"
_OTHER = -2  # the code of a cell with any other text
_SIDE_CODES = {name: SIDES.index(side) for name, side in SIDE_NAMES.items()}
_N_CODES = {written: n for n in range(1, MAX_N + 1) for written in (f"{n}", f"{n}.0", f"{n}.00", f"{n}.000")}
_SIDE_AND_N = ("to_move", _SIDE_CODES), ("n", _N_CODES)
_SETTINGS = (
    ("rules", {name: code for code, name in enumerate(RULES)}),
    ("kind", {name: code for code, name in enumerate(KIND_NAMES)}),
    ("player", _SIDE_CODES),
)


def _flags(array: pa.Array) -> Flags:
    flags: Flags = array.to_numpy(zero_copy_only=False)
    return flags


def matches(texts: pa.Array, pattern: str) -> Flags:
    return _flags(pc.match_substring_regex(texts, pattern))


def _discs(letters: NDArray[Any], symbols: bytes) -> Boards:
    """Return, for each row of 64 letters, the bitboard of those that are one of the two `symbols`."""
    found = (letters == symbols[0]) | (letters == symbols[1])
    return np.packbits(found, axis=1, bitorder="little").view("<u8").ravel()


def read_boards(
    texts: pa.Array,
    side_may_touch: bool = True,
    zero_is_score: bool = True,
    numbers_may_be_sides: bool = False,
) -> Plain:
    """Read boards, each perhaps followed by the side and scores. The options are `oneline.Dialect`'s."""
    gap = " ?" if side_may_touch else " "
    plain = has_side = matches(texts, f"^{_BOARD}{gap}{_SIDE}{_AFTER_SIDE}")
    if not has_side.all() and not numbers_may_be_sides:
        score = f" {_SCORE}| 0" if zero_is_score else f" {_SCORE}"
        plain = has_side | matches(texts, f"^{_BOARD}(?:{score})?;?$")
    # The first 66 bytes of each text are taken straight from Arrow's buffer, as one row of a matrix.
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32, len(texts), 4 * texts.offset)
    padded = np.append(np.frombuffer(data or b"", np.uint8), np.zeros(_SIDE_AT + 1, np.uint8))
    letters = np.lib.stride_tricks.sliding_window_view(padded, _SIDE_AT + 1)[starts] | _LOWER_CASE_BIT
    black, white = (_discs(letters[:, :64], symbols) for symbols in (b"xb", b"ow"))
    side = np.where(letters[:, 64] == ord(" "), letters[:, _SIDE_AT], letters[:, 64])
    to_move = np.where(has_side, np.isin(side, list(b"ow")), np.int8(UNSTATED))
    unstated = np.full(len(texts), UNSTATED, np.int8)
    positions = Positions(None, black, white, to_move, unstated, unstated, unstated, unstated)
    # A board with no disc is not plain, since a line of dashes may be a ruler.
    return plain & ((black | white) != 0), positions


def _coded(cells: pa.Array | None, codes: Mapping[str, int], size: int) -> NDArray[np.int8]:
    """Return each cell's code: UNSTATED if it is blank, and _OTHER if its text is not among `codes`."""
    if cells is None:
        return np.full(size, UNSTATED, np.int8)
    found = pc.index_in(pc.ascii_lower(cells), pa.array(["", *codes])).fill_null(-1)
    return np.asarray(np.array([UNSTATED, *codes.values(), _OTHER], np.int8)[found.to_numpy()])


def _read_bits(cells: Mapping[str, pa.Array]) -> Plain:
    plain, discs = np.ones(len(cells["black_bits"]), bool), []
    for texts in (cells["black_bits"], cells["white_bits"]):
        # Of numbers with as many digits, the order is that of their texts.
        unsigned = matches(texts, "^[0-9]{1,19}$") | (
            matches(texts, "^[0-9]{20}$") & _flags(pc.less(texts, str(2**64)))
        )
        negative = matches(texts, "^-[0-9]{1,18}$") | (
            matches(texts, "^-[0-9]{19}$") & _flags(pc.less_equal(texts, str(-(2**63))))
        )
        sizes = pc.if_else(unsigned | negative, pc.ascii_ltrim(texts, "-"), "0").cast(pa.uint64()).to_numpy()
        discs.append(np.where(negative, -sizes, sizes))
        plain &= unsigned | negative
    (black, white), unstated = discs, np.full(len(plain), UNSTATED, np.int8)
    positions = Positions(None, black, white, unstated, unstated, unstated, unstated, unstated)
    return plain & ((black & white) == 0), positions


def read_columns(layout: Layout, columns: Mapping[int, pa.Array]) -> Plain:
    """Read rows as `Layout.read` would, all at once. `columns` has trimmed text for each used column."""
    cells = {role: columns[at] for role, at in layout.roles.items()}
    plain, positions = read_boards(cells["board"]) if "board" in cells else _read_bits(cells)
    side, n = (_coded(cells.get(role), codes, len(plain)) for role, codes in _SIDE_AND_N)
    rules, kind, player = (_coded(cells.get(role), codes, len(plain)) for role, codes in _SETTINGS)
    to_move = np.where(side == UNSTATED, positions.to_move, side)
    plain &= (positions.to_move == UNSTATED) | (positions.to_move == to_move)
    plain &= (side != _OTHER) & (n != _OTHER) & (rules != _OTHER)
    has_side = to_move != UNSTATED
    if (labels := cells.get("label")) is not None:
        plain &= pc.binary_length(labels).to_numpy() <= MAX_TEXT_LENGTH
        plain &= has_side | ~matches(labels, _MAY_STATE_A_SIDE)
    for role, at in layout.rivals:
        if role == REMARK:
            plain &= has_side | ~matches(columns[at], _MAY_STATE_A_SIDE)
        elif role == "to_move":
            other = _coded(columns[at], _SIDE_CODES, len(plain))
            plain &= (other == UNSTATED) | (other == to_move) | (has_side & (role not in cells))
        else:
            plain &= pc.binary_length(columns[at]).to_numpy() <= 2
    return plain, positions._replace(
        to_move=to_move,
        n=n,
        rules=rules,
        # Other programs mean other things by these two names, so _OTHER counts as UNSTATED.
        kind=np.maximum(kind, UNSTATED),
        player=np.maximum(player, UNSTATED),
        labels=None if labels is None else pc.if_else(pc.equal(labels, ""), None, labels),
    )


def suits(layout: Layout) -> bool:
    """Say whether a layout's rows could be plain. Games are not, and chosen letters may clash with ours."""
    return "game" not in layout.roles and (not layout.symbols or alphabet_of(layout.symbols).are_numbers)


def stretches(plain: Flags, groups: NDArray[Any] | None = None) -> Iterator[tuple[slice, bool]]:
    """Yield the span of each stretch of items, and whether it is a run: plain, and all in one group.

    The ends of a run are left out of it, because a hint beside them may concern them.
    """
    codes = np.where(plain, 1 if groups is None else 1 + groups, 0)
    edges = np.flatnonzero(np.diff(codes, prepend=-1, append=-1))
    is_run = plain[edges[:-1]] & (np.diff(edges) >= _SHORTEST_RUN)
    done = 0
    for start, stop in zip(edges[:-1][is_run].tolist(), edges[1:][is_run].tolist(), strict=True):
        yield slice(done, start + 1), False
        yield slice(start + 1, stop - 1), True
        done = stop - 1
    yield slice(done, len(plain)), False


def lines_and_runs(document: Document, read: Callable[[pa.Array], Plain]) -> Iterator[tuple[int, str] | Run]:
    """Yield what `document.raw_lines` does, but with runs of plain lines already read."""
    for first, piece in document.pieces():
        texts = pc.split_pattern(pa.array([piece.removesuffix("\n")]), "\n").flatten()
        plain, positions = read(texts)
        for span, is_run in stretches(plain, positions.to_move == UNSTATED):
            if is_run:
                yield Run(positions.cut(span)._replace(line=first + span.start), texts[span])
            else:
                yield from enumerate(texts[span].to_pylist(), first + span.start)


def read_lines(texts: pa.Array, *dialect: bool) -> Plain:
    return read_boards(pc.ascii_trim_whitespace(texts), *dialect)


def read_delimited(texts: pa.Array, delimiter: str, width: int, layout: Layout) -> Plain:
    """Read rows of `width` cells. One is not plain if it quotes a delimiter, a quote or a line break."""
    mark = f"\\x{ord(delimiter):02x}"
    cell = rf'(?:[^"{mark}]*|"[^"{mark}]*")'
    regular = matches(texts, rf"^{cell}(?:{mark}{cell})*$") & ~matches(texts, r'^[\s"]*[#%]')
    regular &= pc.count_substring(texts, delimiter).to_numpy() == width - 1
    rows = pc.split_pattern(pc.if_else(regular, texts, delimiter * (width - 1)), delimiter)
    cells = {at: pc.ascii_trim(pc.list_element(rows, at), '"') for at in layout.used}
    return read_columns(layout, {at: pc.utf8_trim_whitespace(each) for at, each in cells.items()})
