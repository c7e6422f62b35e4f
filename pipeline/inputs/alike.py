"""Read many boards quickly, by parsing only one of each pattern.

Two texts have the same *pattern* if they differ only in which square has which symbol. They then say the same
in every other respect. So the ordinary parser reads one of them, that shows what each symbol means, and NumPy
takes the squares of the others. Nothing is checked here: a pattern whose example is not a sound position is
left to the parser, text by text.
"""

import functools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...solver.rules.notation import Boards, format_boards, packed
from .batch import Batch, Indices, Statement, coded, grouped, rows_of, statement_of
from .records import Position, Record
from .symbols import fen

Flags = NDArray[np.bool_]

FEWEST_TEXTS = 32  # Fewer are parsed one by one in less time.
_USUAL_SYMBOLS = "-.XOxoBWbw*012"
_STAND_INS = "\x01\x02\x03"  # These take the place of a user's symbols that are not one character of ASCII.
_NO_SYMBOL = 1 << 15  # This is above the bit of any symbol.
_MOST_TRIES = 8  # layouts in one piece of a file
_LONGEST_BOARD = 300  # characters
# This matches the scores of moves at the end of an OBF line, as in "; F5:+4; D3:-2;".
_SCORED_MOVES = re.compile(r";(?: ?[A-Ha-h][1-8]: ?[-+]?[0-9]{1,2};)+$")
_SQUARE = re.compile("[A-Ha-h][1-8]")


class Squares(NamedTuple):
    """The boards of some texts, as far as they are laid out regularly."""

    symbols: NDArray[np.uint8]  # 64 for each text, from a1
    patterns: Indices  # Texts with the same number have the same pattern.
    are_regular: Flags  # For the other texts, the two fields above mean nothing.


@functools.cache
def _bit_of_each(alphabet: str) -> NDArray[np.uint16]:
    """Return a table that gives each symbol of the alphabet a bit, and any other byte _NO_SYMBOL."""
    bits = np.full(256, _NO_SYMBOL, np.uint16)
    bits[list(alphabet.encode())] = 1 << np.arange(len(alphabet))
    return bits


def _symbols_used(symbols: NDArray[np.uint8], alphabet: str) -> NDArray[np.uint16]:
    return np.asarray(np.bitwise_or.reduce(_bit_of_each(alphabet).take(symbols), axis=1))


def _places_of_squares(text: str, alphabet: str) -> list[int] | None:
    """Return where the text has its 64 squares, if it begins with them and spaces each row evenly."""
    places = [at for at, letter in enumerate(text[:_LONGEST_BOARD]) if letter in alphabet][:64]
    if len(places) < 64:
        return None
    head = text[: places[-1]]
    gaps = {text[places[at] + 1 : places[at + 1]] for at in range(63) if at % 8 < 7}
    is_regular = (
        len(gaps) == 1
        and head.isascii()
        and "?" not in head
        and not any(each.isalnum() and each not in alphabet for each in head)
    )
    return places if is_regular else None


def _pattern_of_rest(rest: str) -> str | None:
    """Return None if what follows a board names squares, since it may then mean more for some boards."""
    rest = _SCORED_MOVES.sub(";", rest)
    return None if _SQUARE.search(rest) else rest


def squares_in(texts: Sequence[str], chosen_symbols: Sequence[str] = ()) -> Squares:
    """Find the boards at the starts of the texts. `chosen_symbols` are those of `--symbols`."""
    alphabet, is_fen = _USUAL_SYMBOLS, not chosen_symbols and fen.recognises(texts[len(texts) // 2])
    if is_fen:
        alphabet, texts = fen.UNFOLDED_SYMBOLS, fen.unfolded(texts)
    elif chosen_symbols:
        alphabet, texts = _with_stand_ins(texts, chosen_symbols)
    found = Squares(
        np.zeros((len(texts), 64), np.uint8), np.zeros(len(texts), np.int64), np.zeros(len(texts), bool)
    )
    left = np.arange(len(texts))
    for _ in range(_MOST_TRIES):
        if len(left) < FEWEST_TEXTS:
            break
        example = texts[left[middle := len(left) // 2]]
        if places := _places_of_squares(example, alphabet):
            some = texts if len(left) == len(texts) else [texts[at] for at in left.tolist()]
            squares, fit = _laid_out_like(example, places, some, alphabet)
            found.symbols[left], found.are_regular[left] = squares.symbols, squares.are_regular
            found.patterns[left] = squares.patterns + found.patterns.max() + 1
            left = left[~fit]
        else:
            left = np.delete(left, middle)
    if is_fen:  # It has row 8 first.
        return found._replace(symbols=found.symbols.reshape(-1, 8, 8)[:, ::-1].reshape(-1, 64))
    return found


def _with_stand_ins(texts: Sequence[str], symbols: Sequence[str]) -> tuple[str, Sequence[str]]:
    alphabet = ""
    for symbol, stand_in in zip(sorted(symbols, key=len, reverse=True), _STAND_INS, strict=True):
        if len(symbol) == 1 and symbol.isascii() and symbol != "?":
            alphabet += symbol
        else:
            # A text that has the stand-in already gets the name of a square, which leaves it to the parser.
            texts = [text.replace(stand_in, "a1").replace(symbol, stand_in) for text in texts]
            alphabet += stand_in
    return alphabet, texts


def _laid_out_like(
    example: str, places: list[int], texts: Sequence[str], alphabet: str
) -> tuple[Squares, Flags]:
    """Take the texts' squares from these places. Also return which texts are laid out as the example is.

    Such a text is regular too, unless what follows its board names a square.
    """
    width = places[-1] + 1
    # Any letter beyond ASCII becomes a ?, which is no symbol, so that every head has the same length.
    heads = "".join([text[:width].ljust(width, "\0") for text in texts]).encode("ascii", "replace")
    letters = np.frombuffer(heads, np.uint8).reshape(-1, width)
    symbols = letters if width == 64 else letters[:, places]
    used, between = _symbols_used(symbols, alphabet), np.delete(np.arange(width), places)
    fit = (used < _NO_SYMBOL) & (
        letters[:, between] == np.frombuffer(example[:width].encode(), np.uint8)[between]
    ).all(axis=1)
    rests, distinct = coded([text[width:] for text in texts])
    of_rest, rest_patterns = coded([_pattern_of_rest(rest) for rest in distinct])
    names_a_square = np.array([each is None for each in rest_patterns])[of_rest[rests]]
    # If the squares stand apart, the last could be taken for the side to move, so it is part of the pattern.
    patterns, _ = grouped(used, of_rest[rests], *([symbols[:, -1]] if width > 64 else []))
    return Squares(symbols, patterns, fit & ~names_a_square), fit


def squares_of(black: Boards, white: Boards, are_regular: Flags) -> Squares:
    symbols = format_boards(black, white).view(np.uint8).reshape(-1, 64)
    return Squares(symbols, _symbols_used(symbols, "-XO").astype(np.int64), are_regular)


def read_alike(
    squares: Squares, lines: Indices, parse: Callable[[int], Record | None], *codes: Indices
) -> tuple[Batch, Flags]:
    """Return a batch with a record for every text, and which of those records were really read.

    `parse` reads the text with some index. Only texts that agree in `codes` too are taken to be alike.
    """
    regular = np.flatnonzero(squares.are_regular)
    groups = np.full(len(lines), -1)
    groups[regular], firsts = grouped(*(each[regular] for each in (squares.patterns, *codes)))
    # The last entry of each of these is for the texts that are in no group.
    disc_symbols, are_read = np.zeros((len(firsts) + 1, 2), np.uint8), np.zeros(len(firsts) + 1, bool)
    statements = [Statement()] * (len(firsts) + 1)
    for group, example in enumerate(regular[firsts].tolist()):
        record = parse(example)
        if (
            isinstance(record, Position)
            and not record.label
            and (meaning := _meaning(record.board, squares.symbols[example]))
        ):
            disc_symbols[group] = meaning.get("X", 0), meaning.get("O", 0)
            are_read[group], statements[group] = True, statement_of(record)
    black, white = (packed(squares.symbols == disc_symbols[groups, colour, None]) for colour in (0, 1))
    numbers, distinct = coded(statements)
    return Batch(rows_of(lines, numbers[groups], black, white), distinct), are_read[groups]


def _meaning(board: str, symbols: NDArray[np.uint8]) -> dict[str, int] | None:
    """Return the symbol for each of X, O and -, or None unless symbols and meanings are one to one."""
    pairs = set(zip(board, symbols.tolist(), strict=True))
    meaning = dict(pairs)
    return meaning if len(set(meaning.values())) == len(pairs) else None
