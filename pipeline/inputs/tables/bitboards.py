"""Boards that a table gives as two integers."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ....solver.rules.notation import Boards
from ..records import ParseError, excerpt
from ..symbols.likelihood import EVERY_SQUARE
from ..symbols.rounding import EXACT_BITS

BITS = ("black_bits", "white_bits")


def read_bitboard(cell: str) -> int:
    """Return a cell's 64 bits. Programs that have no unsigned numbers write h8 as the sign."""
    if cell.isdecimal() and cell.isascii() and len(cell) < 20:
        return int(cell)
    if re.fullmatch(r"0[xX][0-9A-Fa-f]{1,16}", cell):
        return int(cell, 16)
    number = re.fullmatch(r"(-?[0-9]{1,20})(\.0*)?", cell)
    if (
        number
        and -(2**63) <= (value := int(number[1])) < 2**64
        and not (number[2] and abs(value) >> EXACT_BITS)
    ):
        return value % 2**64
    hint = "; a floating-point number has lost squares" if re.search("[0-9][.Ee]", cell) else ""
    raise ParseError(f"black_bits and white_bits are whole numbers of 64 bits, not {excerpt(cell)}{hint}")


def board_of_bits(cells: Mapping[str, str]) -> str:
    black, white = (read_bitboard(cells[role]) for role in BITS)
    if black & white:
        raise ParseError("black_bits and white_bits both have a disc on the same square")
    return "".join("-XO"[((black >> square) & 1) + 2 * ((white >> square) & 1)] for square in range(64))


def read_bitboards(cells: Sequence[str]) -> Boards:
    """Return each cell's bits. A cell that cannot be read gets every square, so that it overlaps any disc."""
    found = []
    for cell in cells:
        try:
            found.append(read_bitboard(cell))
        except ParseError:
            found.append(EVERY_SQUARE)
    return np.array(found, np.uint64)
