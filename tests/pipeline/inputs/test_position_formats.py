import pytest

from discmax.pipeline.options.settings import Settings
from tests.support import boards
from tests.support.records import Found, records_in

POSITIONS = boards.mixed(1, 3, range(20, 40))
A, B, C = (board for board, _ in POSITIONS)
PUZZLES = [boards.as_puzzle(board, n) for n, board in enumerate((A, B, C), 1)]


@pytest.fixture
def read(tmp_path):
    def read(content, n=None):
        path = tmp_path / "input.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [
            (item.board, item.to_move, item.n) if isinstance(item, Found) else item.message
            for item in records_in(path, Settings(n))
        ]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "".join(PUZZLES),
        "\n".join(PUZZLES).replace(" ", ""),
        "".join(PUZZLES).replace("\n", "\n\n"),
        "".join(f"Board {number}\n{puzzle}" for number, puzzle in enumerate(PUZZLES)),
        "\n".join(puzzle.replace("\n", " ") for puzzle in PUZZLES),
        "\n".join(puzzle.replace("\n", " ").replace(" ", "\n", 1) for puzzle in PUZZLES),
    ],
)
def test_layouts_of_the_puzzle(read, text):
    assert read(text) == [(A, "white", 1), (B, "white", 2), (C, "white", 3)]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (boards.as_puzzle(B, 0), "N must be"),
        (boards.as_puzzle(B, 1000), "N must be"),
        (boards.as_puzzle(B, -1), "N must be"),
        (boards.as_puzzle(B, 2.5), "N must be"),
        (PUZZLES[1][:-3] + "\n", "7 cells"),
        (PUZZLES[1][:-1] + " 0\n", "9 cells"),
        (PUZZLES[1][:-2] + "3\n", "not '3'"),
        (PUZZLES[1][:-2] + "x\n", "not 'x'"),
        (PUZZLES[1][:-4] + "12\n", "not '12'"),
        (PUZZLES[1][:-16], "7 rows"),
        (PUZZLES[1] + PUZZLES[1][-16:], "9 rows"),
        ("2\n", "no board"),
    ],
)
def test_a_bad_puzzle_does_not_touch_its_neighbours(read, second, cause):
    first, fault, third = read(PUZZLES[0] + second + PUZZLES[2])
    assert (first, third) == ((A, "white", 1), (C, "white", 3))
    assert cause in fault


@pytest.mark.parametrize(
    "line",
    [
        f"{A} X",
        f"{A} X; G8:+18; H1:+12;",
        f"  {A.lower()}\tx ;",
        f"{A.replace('X', 'B').replace('O', 'W').replace('-', '.')} B",
        f"{A.replace('X', '*')} *",
        " ".join(A) + " X;",
        " ".join(A[start : start + 8] for start in range(0, 64, 8)) + " X",
    ],
)
def test_forms_of_an_obf_line(read, line):
    assert read(f"% comment\n\n{line}\n", n=(1,)) == [(A, "black", None)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{A[1:]} X;", "63 squares"),
        (f"{A}- X;", "65 squares"),
        (" ".join(A[1:]) + " X", "missing"),
        (" ".join(A) + " O X", "more than 64"),
        (f"{A[:-1]}3 X", "'3'"),
        (f"{A[:-1]}* X", "'*' '-' 'O' 'X'"),
        (f"{A[:-1]}0 X", "'-' '0' 'O' 'X'"),
        (f"{A} Z", "side to move"),
    ],
)
def test_a_bad_obf_line_does_not_touch_its_neighbours(read, line, cause):
    first, fault, third = read(f"{B} O\n{line}\n{C} X\n", n=(1,))
    assert (first, third) == ((B, "white", None), (C, "black", None))
    assert cause in fault


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (bytes(range(256)), "binary"),
        ("shopping list\nmilk\n", "no board"),
        ("-" * 1_000_001, "longer than"),
        (boards.as_obf(POSITIONS), "pass -n"),
    ],
    ids=range(6),
)
def test_a_bad_file_gets_one_error(read, content, cause):
    (fault,) = read(content)
    assert cause in fault


@pytest.mark.parametrize("per_line", [1, 5, 16, 33])
def test_one_puzzle_with_any_line_breaks(read, per_line):
    words = PUZZLES[1].split()
    text = "\n".join(" ".join(words[start : start + per_line]) for start in range(0, 65, per_line))
    assert read(text) == [(B, "white", 2)]


def test_a_cell_that_slipped_into_the_next_row_is_an_error(read):
    text = PUZZLES[1]
    (fault,) = read(f"{text[:15]}\n{text[16]} {text[18:]}")
    assert "7 cells" in fault
