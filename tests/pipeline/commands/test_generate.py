import hashlib
from pathlib import Path

import pytest

import discmax
from discmax.pipeline.commands.generate import generate
from tests.support import boards, oracle
from tests.support.running import cli, table

pytestmark = pytest.mark.usefixtures("here")


def digest(folder):
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(folder).iterdir()))).hexdigest()[
        :12
    ]


def test_a_seed_always_gives_the_same_bytes():
    for folder, options in {"a": [7], "b": [7], "c": [8], "d": [7, "--arbitrary"]}.items():
        assert cli("generate", "-o", folder, "--count", 5, "--seed", *options).returncode == 0
    assert digest("a") == digest("b") != digest("c")
    assert (digest("a"), digest("d")) == ("e9dec99acedf", "549d4f25bb8e")


@pytest.mark.parametrize(
    ("discs", "arbitrary"), [(4, False), (33, False), (64, False), (0, True), (64, True)]
)
def test_the_boards_have_the_chosen_discs_and_n(discs, arbitrary):
    generate("boards", 10, 1, discs=discs, arbitrary=arbitrary, n=2)
    assert discmax.run("boards", "out").errors == 0
    rows = table("out")
    assert (len(rows), set(rows.n), set(64 - rows.board.str.count("-"))) == (10, {2}, {discs})


@pytest.mark.parametrize("discs", [7, 8])
def test_played_boards_are_reached_by_legal_play(discs):
    first = "white" if discs % 2 == 0 else "black"
    reached, side = (
        {boards.START.translate(str.maketrans("XO", "OX")) if first == "white" else boards.START},
        first,
    )
    for _ in range(discs - 4):
        reached = {after for board in reached for after in oracle.successors(board, side, False).values()}
        side = oracle.OTHER[side]
    generate("boards", 30, 2, discs=discs)
    discmax.run("boards", "out", 1)
    assert set(table("out").board) <= reached
    assert table("out").board.nunique() > 15


def test_a_second_call_adds_to_the_folder_and_overwrites_nothing():
    generate("alone", 3, 1)
    Path("board-0002.out").write_text("mine")
    assert cli("generate", "-o", ".", "--count", 3, "--seed", 1, "--answers").returncode == 0
    assert Path("board-0003.txt").read_text() == Path("alone/board-0001.txt").read_text()
    assert [place.name for place in generate(".", 1, 2)] == ["board-0006.txt"]
    again = cli("generate", "-o", ".", "--count", 3, "--seed", 1)
    assert (again.returncode, "has these boards already" in again.stderr) == (2, True)
    assert (len(list(Path().glob("board-*"))), Path("board-0002.out").read_text()) == (8, "mine")
    assert [place.name for place in generate(".", 2, 2, answers=True)] == ["board-0007.txt"]
    assert Path("board-0006.out").read_text() == cli("solve", "board-0006.txt").stdout


def cases(folder):
    """Each board, with its N and the judge's output."""
    for path in sorted(Path(folder).glob("*.txt")):
        n, *digits = path.read_text().split()
        yield (
            "".join(digits).translate(str.maketrans("012", "-XO")),
            int(n),
            path.with_suffix(".out").read_text(),
        )


def test_a_range_of_discs_and_the_judges_output():
    generate("boards", 60, 1, discs="60-63", n=2, answers=True)
    found = list(cases("boards"))
    assert {64 - board.count("-") for board, _, _ in found} == {60, 61, 62, 63}
    assert [out for _, _, out in found] == [
        f"{oracle.maximum(board, 'white', n) or 0}\n" for board, n, _ in found
    ]


def solution(board, n, passes=False, missed=None, without_a_line=0):
    """A program for the puzzle, with three faults to choose from."""
    steps = [
        (down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if (down, right) not in ((0, 0), missed)
    ]

    def after(board, own, other):
        for square in (at for at in range(64) if board[at] == "-"):
            taken = []
            for down, right in steps:
                row, column, run = square // 8 + down, square % 8 + right, []
                while 0 <= row < 8 and 0 <= column < 8 and board[8 * row + column] == other:
                    run, row, column = [*run, 8 * row + column], row + down, column + right
                taken += run if 0 <= row < 8 and 0 <= column < 8 and board[8 * row + column] == own else []
            if taken:
                cells = list(board)
                for at in (square, *taken):
                    cells[at] = own
                yield "".join(cells)

    level = {board}
    for ply in range(2 * n - 1):
        sides = "XO" if ply % 2 else "OX"
        level = {each for before in level for each in list(after(before, *sides)) or [before] * passes}
    return max((each.count("O") for each in level), default=without_a_line)


def test_every_trap_catches_its_wrong_solution():
    generate("boards", 60, 1, n=2, discs="20-50", kinds="no-line,forced-pass,many-flips", answers=True)
    found = [(board, n, int(out)) for board, n, out in cases("boards")]
    assert len(set(found)) == 60
    assert all(solution(board, n) == out for board, n, out in found)
    for board, n, out in found[0::3]:
        assert out == 0 != solution(board, n, without_a_line=board.count("O"))
        assert oracle.successors(board, "white", False)
    assert all(solution(board, n, passes=True) > out > 0 for board, n, out in found[1::3])
    for missed in {(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1)} - {(0, 0)}:
        assert sum(solution(board, n, missed=missed) != out for board, n, out in found[2::3]) >= 10


@pytest.mark.parametrize("n", [1, 3])
def test_a_seed_always_gives_the_same_traps(n):
    generate("boards", 3, 7, n=n, kinds="no-line,forced-pass,many-flips", answers=True)
    assert digest("boards") == {1: "ae629f6bee7b", 3: "c84e3bd60307"}[n]


def test_traps_that_do_not_exist_are_refused():
    with pytest.raises(discmax.Refused, match="too few boards of the kind no-line"):
        generate("boards", 1, 1, discs=4, n=1, kinds="no-line")
    assert not Path("boards").exists()


@pytest.mark.parametrize(
    "options",
    [
        {"count": 0},
        {"count": 10**9},
        {"discs": 3},
        {"discs": 65},
        {"n": 0},
        {"discs": "30-20"},
        {"kinds": "hard"},
        {"kinds": "no-line", "n": 7},
    ],
)
def test_bad_options(options):
    with pytest.raises(discmax.Refused, match=r"from \d|one or more of|at most"):
        generate("boards", **{"count": 1, "seed": 1} | options)


def test_boards_are_not_written_into_a_table():
    generate("boards", 1, 1)
    discmax.run("boards", "out")
    with pytest.raises(discmax.Refused, match="unreadable"):
        generate("out/positions", 1, 1)
