"""Boards in symbols of the user's choice, which are respelt in ours before a reader sees them."""

import functools
import re
import unicodedata
from collections.abc import Iterable

from ...options.table import SYMBOLS
from ..records import Doubt
from .squares import DRAWN_SYMBOLS, ask_for_symbols

DIGITS = ("0", "1", "2")
_GAPS = " \t\n\u3000,;|│'\"()[]"
WHOLE = r"(?:\.0*(?:e\+00)?)?"  # as a whole number ends if it was a float
_SPACED_BOARD = re.compile(r"(?<![-XO])[-XO](?:[\s;|]+[-XO](?![-XO])){63}")
_IDLE_SIGN = r"(?:\+|-(?=0))?"  # as in +1, and in the -0.0 of a board times -1.0
_LONE_SYMBOL = re.compile(r"(?<!\w)\S(?!\w)")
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
        row_number = "" if self.are_numbers else r"|(?<=^[1-8])"  # it may touch the cells
        self._word = re.compile(rf"(?:(?<![^{gaps}]){row_number})(?>(?:{self._cell.pattern})+)(?![^{gaps}])")

    def side(self, cell: str) -> str:
        return self._discs.get(found[1] if (found := self._cell.fullmatch(cell)) else cell, cell)

    def has_discs(self, text: str) -> bool:
        return any(name in text for name in self._discs)

    def respelt(self, line: str, may_be_puzzle: bool = False) -> str | None:
        """A row, or a board, in X, O and -; None for any other line.

        With `may_be_puzzle`, numbers that have nothing beside them become the puzzle's digits instead.
        """
        words = list(self._word.finditer(line))
        cells = [self._cell.findall(word[0]) for word in words]
        if (total := sum(map(len, cells))) < 8:
            return None
        has_n = total == 65 and len(words) < total
        is_closed = bool(re.search(r'[]")]', line[words[0].end() : words[-1].start()]))
        if (
            words[0][0] in "012345678" and (total in (9, 10) or has_n) and not is_closed
        ):  # the row's number, or N
            kept = slice(1, -1 if total == 10 else None)
            words, cells = words[kept], cells[kept]
        is_board = total >= 64
        beside = line[: words[0].start()] * (not is_board) + line[words[-1].end() :]
        is_bare = not beside.strip(_GAPS) and (
            not is_board or sum(map(len, cells)) % 64 == 0 or len(words) == 65
        )
        ours = DIGITS if may_be_puzzle and self.are_numbers and is_bare else "-XO"
        pieces, end = [], 0
        for word, symbols in zip(words, cells, strict=True):
            pieces += [line[end : word.start()], *(ours[self.symbols.index(each)] for each in symbols)]
            end = word.end()
        text = re.sub(r"""[][(),'"\n]""", " ", "".join(pieces) + self.respelt_remark(line[end:])).strip()
        return _SPACED_BOARD.sub(lambda board: re.sub("[^-XO]", "", board[0]), text)

    def respelt_remark(self, line: str) -> str:
        """In "X to move", X is the disc that these symbols say."""
        return line if self.are_numbers else _LONE_SYMBOL.sub(lambda word: self.side(word[0]), line)


alphabet_of = functools.cache(Alphabet)


def side_in(word: str, symbols: tuple[str, ...]) -> str:
    """With --symbols, a side may be written as its disc is."""
    return alphabet_of(symbols).side(word) if symbols else word


def symbols_in(text: str, sizes: tuple[int, ...] = (64,)) -> set[str]:
    """Of a text of so many cells, and perhaps a side, in at most three symbols; otherwise none."""
    for start in dict.fromkeys([text[:2000], _ROW_NUMBER.sub("", text[:2000])]):
        words = re.findall(f"[^{re.escape(_GAPS)}]+", re.sub(rf"(?<=[0-9]){WHOLE}(?=[\s,\]]|$)", "", start))
        for size in sizes:
            for cells in (words, *words[:1], "".join(words)):
                for found in (set(cells[:size]), set(cells[-size:])) if len(cells) - size in (0, 1) else ():
                    if len(found) <= 3 and all(re.fullmatch(r"-?[0-9]{1,3}|.", cell) for cell in found):
                        return found
    return set()


def refuse_unknown_symbols(lines: Iterable[tuple[int, str]]) -> None:
    """Once for a file whose boards are all in three symbols that no reader knows."""
    symbols = (
        (number, symbols_in(unicodedata.normalize("NFKC", line[:2000]), (8, 64))) for number, line in lines
    )
    shaped = {number: found for number, found in symbols if found}
    used = set().union(*shaped.values())
    if 1 < len(used) <= 3 and not used <= set(DIGITS) and not used <= set(DRAWN_SYMBOLS):
        raise Doubt(ask_for_symbols(used), SYMBOLS, min(shaped))
