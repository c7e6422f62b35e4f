import hashlib
from pathlib import Path

import pytest

import pipeline
from pipeline.commands.generate import generate
from tests import boards, oracle
from tests.support import discmax, table

pytestmark = pytest.mark.usefixtures("here")


def digest(folder):
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(folder).iterdir()))).hexdigest()[
        :12
    ]


def test_a_seed_always_gives_the_same_bytes():
    for folder, options in {"a": [7], "b": [7], "c": [8], "d": [7, "--arbitrary"]}.items():
        assert discmax("generate", "-o", folder, "--count", 5, "--seed", *options).returncode == 0
    assert digest("a") == digest("b") != digest("c")
    assert (digest("a"), digest("d")) == ("e9dec99acedf", "549d4f25bb8e")


@pytest.mark.parametrize(
    ("discs", "arbitrary"), [(4, False), (33, False), (64, False), (0, True), (64, True)]
)
def test_the_boards_have_the_chosen_discs_and_n(discs, arbitrary):
    generate("boards", 10, 1, discs=discs, arbitrary=arbitrary, n=2)
    assert pipeline.run("boards", "out").errors == 0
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
    pipeline.run("boards", "out", 1)
    assert set(table("out").board) <= reached
    assert table("out").board.nunique() > 15


def test_no_file_is_ever_overwritten():
    Path("board-0002.txt").write_text("mine")
    done = discmax("generate", "-o", ".", "--count", 3, "--seed", 1)
    assert (done.returncode, [path.read_text() for path in Path().iterdir()]) == (2, ["mine"])


@pytest.mark.parametrize("options", [{"count": 0}, {"count": 10**9}, {"discs": 3}, {"discs": 65}, {"n": 0}])
def test_bad_options(options):
    with pytest.raises(pipeline.Refused, match="is from"):
        generate("boards", **{"count": 1, "seed": 1} | options)


def test_boards_are_not_written_into_a_table():
    generate("boards", 1, 1)
    pipeline.run("boards", "out")
    with pytest.raises(pipeline.Refused, match="unreadable"):
        generate("out/positions", 1, 1)
