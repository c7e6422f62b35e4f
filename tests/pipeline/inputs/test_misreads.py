"""Files that could be taken for something else: each gives the right records, or a clear error."""

from pathlib import Path

import pytest

from discmax.pipeline.inputs.reading import ErrorRow
from discmax.pipeline.options.settings import Settings
from tests.support import boards, writers
from tests.support.records import records_in

S, T = boards.START, "------------------X--------XX------OXX-----O--------------------"
GRID_S, GRID_T = ("\n".join(" ".join(row) for row in writers.rows(board)) for board in (S, T))
WHITE_T = f"{T} white"

CASES = [
    (f"White to move\n{T}\nBlack to move\n{S}", [WHITE_T, f"{S} black"]),
    (f"{S}\nBlack moves\n{T}\nWhite moves", [f"{S} black", WHITE_T]),
    (f"Problem 1\n{GRID_S}\n\nProblem 2: White to move\n{GRID_T}", ["above or below"]),
    (f"Black to move unless stated\n{GRID_S}\nWhite to move\n{GRID_T}\nBlack to move", ["above or below"]),
    (f"A\n{GRID_S}\nB\n{GRID_T}", ["above or below"]),
    (f"Problems\n--------\n{GRID_T}\nO", [WHITE_T]),
    (f"Problems\n--------\n{GRID_T[16:]}\nO", ["7 rows"]),
    *((f"{GRID_T}\n{remark}", [WHITE_T]) for remark in ("White's move", "To play: White", "White\tto  move")),
    *((T + rest, [WHITE_T]) for rest in ("; White to move", " % White to move", " +4 O", ",3,O")),
    (f"board,next\n{T},white\n{S},", ["--column to_move=NAME"]),
    (f"board,black_to_move\n{T},False", ["--column to_move=NAME"]),
    (f"#,board,to_move\n1,{T},white", [WHITE_T]),
    (f'id,board,to_move\n"Tiger,{S},black\nb,{T},white\n"Rose,{T},white', ["stray quotation mark"]),
    (f'id,board,to_move\n"a\nb",{S},black,extra\nc,{T},white', ["more cells", WHITE_T]),
    ("who,moves\na,f5,d6,c3", ["more cells"]),
    (f"{S} X; F5:+0;{T} O;", ["two boards"]),
    (f"{S.replace('-', '_')} X\n{T} O", ["'_'", WHITE_T]),
    (f"{S[:20]} X\n{T} O", ["20 squares", WHITE_T]),
    (f"#NAME?,X\n{T},O\n{T},O", ["'#NAME?'", WHITE_T, WHITE_T]),
    ("0,1,2,3,4,5,6,7" + boards.as_puzzle(T, "").replace(" ", ","), [f"{T} black"]),
    ("f5 d6 c3 {a good move} d3 c4", ["move 4"]),
    ("1. f5 d6 2. c3 (the Tiger) d3", ["move 4"]),
    ("1. f5 f6 Diagonal\n2. e6 f4", ["move 3"]),
    ("f5x6\nf5 Opening\nf5d6", ["move 2", "f5", "f5d6"]),
    *(
        (form.format(1, "f5", "f6") + form.format(2, "e6", "f4"), ["f5f6e6f4"])
        for form in ("{}) {} {}\n", "{} {} {}\n", "{}. {}-{}\n", "{}. {}, {}\n")
    ),
    ("1. f5 d6 c3\n2. f5 f6 e6", ["f5d6c3", "f5f6e6"]),
    ('Games with f5\n[Event "a"]\n1. f5 d6\n\n1. c4 c3 *\nf5f6 *', ["f5d6", "c4c3", "f5f6"]),
    ('[Event "a"]\n1. f5 d6 {the\n#1 choice} 2. c3 *', ["f5d6c3"]),
]


@pytest.mark.parametrize(("text", "expected"), CASES, ids=range(len(CASES)))
def test_nothing_is_misread(here, text, expected):
    Path("input.txt").write_text(text)
    items = records_in("input.txt", Settings.of(1, plies="all", to_move="black"))
    assert len(items) == len(expected), items
    for item, wanted in zip(items, expected, strict=True):
        if isinstance(item, ErrorRow):
            assert wanted in item.message
        elif item.moves is not None:
            assert item.moves == wanted
        else:
            assert f"{item.board} {item.to_move}" == wanted
