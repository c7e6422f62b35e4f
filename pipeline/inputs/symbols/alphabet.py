"""Boards in symbols of the user's choice, which are respelt in ours before a reader sees them."""

import functools
import re
import unicodedata
from collections.abc import Iterable

from ...options.table import SYMBOLS
from ...support.memo import memoised
from ..records import Doubt
from .squares import DRAWN_SYMBOLS, ask_for_symbols

DIGITS = ("0", "1", "2")
_GAPS = " \t\n\u3000,;|│'\"()[]"
# This matches what may end a whole number that was a float, such as `.0` or `.000e+00`.
WHOLE = r"(?:\.0*(?:e\+00)?)?"
# This matches 64 squares with gaps between them, as in `- - X O ...`.
_SPACED_BOARD = re.compile(r"(?<![-XO])[-XO](?:[\s;|]+[-XO](?![-XO])){63}")
# A sign means nothing in +1, or in the -0.0 of a board that was multiplied by -1.0.
_IDLE_SIGN = r"(?:\+|-(?=0))?"
_LONE_SYMBOL = re.compile(r"(?<!\w)\S(?!\w)")
# This matches the number before a row, as in "4 - - X" or "4---OX---".
_ROW_NUMBER = re.compile(r"^\s*[0-8](?=[\s|:]|[^0-9]{8})")


class Alphabet:
    def __init__(self, symbols: tuple[str, ...]) -> None:
        self.symbols = symbols
        self.are_numbers = all(symbol.lstrip("-").isdecimal() for symbol in symbols)
        names = "|".join(map(re.escape, sorted(symbols, key=len, reverse=True)))
        self._cell = re.compile(f"{_IDLE_SIGN}({names}){WHOLE}" if self.are_numbers else f"({names})")
        # Letters name a side in either case, unless the case is what tells them apart.
        discs = dict(zip(symbols[1:], "XO", strict=True))
        self._discs = {
            name.swapcase(): disc for name, disc in discs.items() if name.swapcase() not in symbols
        } | discs
        gaps = re.escape("".join(gap for gap in _GAPS if gap not in symbols))
        row_number = "" if self.are_numbers else r"|(?<=^[1-8])"  # A row's number may touch the cells.
        # A word is a run of cells with a gap, or an end of the line, on each side.
        self._word = re.compile(rf"(?:(?<![^{gaps}]){row_number})(?>(?:{self._cell.pattern})+)(?![^{gaps}])")

    def side(self, cell: str) -> str:
        """Return X or O if the cell is the symbol of a disc, and otherwise the cell as it is."""
        return self._discs.get(found[1] if (found := self._cell.fullmatch(cell)) else cell, cell)

    def has_discs(self, text: str) -> bool:
        return any(name in text for name in self._discs)

    def respelt(self, line: str, may_be_contest: bool = False) -> str | None:
        """Return a row or a board in X, O and -, or None for any other line.

        With `may_be_contest`, numbers that have nothing beside them become the contest format's digits
        instead.
        """
        words = list(self._word.finditer(line))
        cells = [self._cell.findall(word[0]) for word in words]
        if (total := sum(map(len, cells))) < 8:
            return None
        has_n = total == 65 and len(words) < total
        is_closed = bool(re.search(r'[]")]', line[words[0].end() : words[-1].start()]))
        if words[0][0] in "012345678" and (total in (9, 10) or has_n) and not is_closed:
            # The first word is N or the row's number, which may also stand after the row.
            kept = slice(1, -1 if total == 10 else None)
            words, cells = words[kept], cells[kept]
        is_board = total >= 64
        beside = line[words[-1].end() :]
        if not is_board:
            beside = line[: words[0].start()] + beside
        is_bare = not beside.strip(_GAPS) and (
            not is_board or sum(map(len, cells)) % 64 == 0 or len(words) == 65
        )
        ours = DIGITS if may_be_contest and self.are_numbers and is_bare else "-XO"
        pieces, end = [], 0
        for word, symbols in zip(words, cells, strict=True):
            pieces += [line[end : word.start()], *(ours[self.symbols.index(each)] for each in symbols)]
            end = word.end()
        text = re.sub(r"""[][(),'"\n]""", " ", "".join(pieces) + self.respelt_remark(line[end:])).strip()
        return _SPACED_BOARD.sub(lambda board: re.sub("[^-XO]", "", board[0]), text)

    def respelt_remark(self, line: str) -> str:
        """Return a remark with each lone symbol of a disc, as in "D to move", replaced by X or O."""
        return line if self.are_numbers else _LONE_SYMBOL.sub(lambda word: self.side(word[0]), line)


alphabet_of = functools.cache(Alphabet)


def side_in(word: str, symbols: tuple[str, ...]) -> str:
    """Return X or O for a side that is written as its disc is in --symbols, and otherwise the word."""
    return alphabet_of(symbols).side(word) if symbols else word


def symbols_in(text: str, sizes: tuple[int, ...] = (64,)) -> set[str]:
    """Return the symbols of a text that has one of `sizes` cells, and perhaps a side.

    The set is empty for any other text, or if the cells have more than three symbols.
    """
    for start in dict.fromkeys([text[:2000], _ROW_NUMBER.sub("", text[:2000])]):
        words = re.findall(f"[^{re.escape(_GAPS)}]+", re.sub(rf"(?<=[0-9]){WHOLE}(?=[\s,\]]|$)", "", start))
        for size in sizes:
            for cells in (words, *words[:1], "".join(words)):
                if len(cells) - size not in (0, 1):
                    continue
                for found in (set(cells[:size]), set(cells[-size:])):  # The side may be last or first.
                    if len(found) <= 3 and all(re.fullmatch(r"-?[0-9]{1,3}|.", cell) for cell in found):
                        return found
    return set()


@memoised
def _symbols_of_a_row_or_board(line: str) -> set[str]:
    return symbols_in(unicodedata.normalize("NFKC", line[:2000]), (8, 64))


def refuse_unknown_symbols(lines: Iterable[tuple[int, str]]) -> None:
    """Raise one Doubt for a file whose boards are all in two or three symbols that no reader knows."""
    shaped = {number: found for number, line in lines if (found := _symbols_of_a_row_or_board(line))}
    used = set().union(*shaped.values())
    if 1 < len(used) <= 3 and not used <= set(DIGITS) and not used <= set(DRAWN_SYMBOLS):
        raise Doubt(ask_for_symbols(used), SYMBOLS, min(shaped))
