"""`discmax.solve`, which answers one question in this process. It loads neither pandas nor Ray."""

import functools
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from ...solver.rules.notation import SIDES
from ..inputs.in_memory.one_board import read_board
from ..inputs.symbols.alphabet import side_in
from ..inputs.symbols.squares import side_named
from ..kinds.answers import Answer, answer_here
from ..options.reading_choices import Choices
from ..options.settings import Settings
from ..support.compiling import announcing_compilation
from ..support.errors import Refused

_PLAIN_TYPES = {type(None), bool, int, float, str}


def solve(
    board: Any,
    to_move: str | None = None,
    n: int | None = None,
    *,
    perfect: bool = False,
    outcome: bool = False,
    wipe_out: bool = False,
    passes: bool = False,
    player: str | None = None,
    count_lines: bool = False,
    time_limit: float | None = None,
    each_move: bool = False,
    columns: Mapping[str, Any] | None = None,
    symbols: Iterable[str | int] | None = None,
) -> Answer:
    """Find the most discs that `player` (by default the side to move) can have just after its `n`th turn.

    `board` is a string, an array of the digits 0, 1 and 2, a pair of bitboards, or a row of a table. With
    `passes`, a side that has no move passes. If `time_limit` CPU seconds run out, the answer is `bounded`.
    With `perfect`, both sides play their best to the end of the game, and there is no `n`. With `wipe_out`,
    the answer's `n` is the smallest at which the player can have every disc, and `n` is the largest to try.
    With `perfect` and `outcome`, only who wins is proved, which is several times quicker.
    """
    options = {name: value for name, value in locals().items() if name != "board"}
    are_plain = _PLAIN_TYPES.issuperset(map(type, options.values()))
    settings = _remembered_settings(**options) if are_plain else settings_among(options)
    if settings.rows_per_position > 1:
        raise Refused("solve takes one N; solve_many takes several")
    keys = read_board(board, settings)
    if settings.to_move not in (None, SIDES[keys.to_move[0]]):
        raise Refused(f"to_move and the board name different sides; the board has {SIDES[keys.to_move[0]]}")
    with announcing_compilation():
        return answer_here(keys, settings)


@functools.lru_cache(64, typed=True)
def _remembered_settings(**options: Any) -> Settings:
    """A loop over boards repeats its options, and checking them is a tenth of a shallow call."""
    return settings_among(options)


def settings_among(arguments: Mapping[str, Any]) -> Settings:
    """Return the settings of a call on boards in memory, where a side may be spelt as in any file."""
    sides = {name: _side(arguments[name], name, arguments["symbols"]) for name in ("player", "to_move")}
    return Settings.among({**arguments, **sides})


def _side(word: object, name: str, symbols: Any) -> str | None:
    if word is None:
        return None
    if isinstance(word, str) and word in SIDES:
        return str(word)
    text = side_in(str(word).strip(), Choices.of(None, symbols).symbols)
    if isinstance(word, str | Integral) and (side := side_named(text)):
        return side
    raise Refused(f"{name} is black (or X, B) or white (or O, W), not {word!r:.40}")
