from tests import boards, oracle
from tests.support import ROOT, discmax


def test_the_example():
    done = discmax("solve", ROOT / "data" / "example.txt")
    assert (done.returncode, done.stdout, done.stderr) == (0, "4\n", "")


def test_standard_input_and_lines():
    done = discmax("solve", "-n", "3", "--line", input=boards.as_puzzle(boards.START, 1))
    value, *line = done.stdout.split()
    assert int(value) == oracle.replay(boards.START, "white", 3, False, "white", line) == 8


def test_no_line_prints_zero():
    text = f"{boards.MUST_PASS} X"
    assert discmax("solve", "-n", "1", input=text).stdout == "0\n"
    assert discmax("solve", "-n", "1,2", "--passes", input=text).stdout == "8\n9\n"


def test_one_bad_record_means_no_answers():
    done = discmax("solve", input=boards.as_puzzle(boards.START, 1) + boards.as_puzzle(boards.START, 0))
    assert (done.returncode, done.stdout) == (2, "")
    assert "record 2, line 10: N must be" in done.stderr


def test_a_missing_file(tmp_path):
    done = discmax("solve", tmp_path / "none.txt")
    assert (done.returncode, done.stdout) == (2, "")
    assert "No such file" in done.stderr


def test_a_bound_is_never_printed_as_an_answer():
    done = discmax("solve", "-n", "1,9", "--time-limit", "0.001", input=f"{boards.HARD} X")
    exact, bounded = done.stdout.split()
    low, high = map(int, bounded.split(".."))
    assert (done.returncode, int(exact)) == (1, oracle.maximum(boards.HARD, "black", 1))
    assert low <= boards.HARD_ANSWER <= high


def test_all_lines():
    """There are 228 shortest wipe-outs."""
    lines = discmax("solve", "-n", 5, "--all-lines", input=f"{boards.START} X").stdout.splitlines()
    assert len(lines) == len(set(lines)) == 228
    assert "13 f5 d6 c5 f6 e7 f4 g5 e6 e3" in lines
    assert discmax("solve", "-n", 1, "--all-lines", input=f"{boards.MUST_PASS} X").stdout == "0\n"
