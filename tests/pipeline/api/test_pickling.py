"""Every public result and error can come back from a process pool."""

import multiprocessing
import pickle
import signal
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

import discmax
from tests.support import boards
from tests.support.running import write_boards

pytestmark = pytest.mark.usefixtures("here")


def copied(value):
    return pickle.loads(pickle.dumps(value))


def test_results():
    write_boards("in/a.obf")
    Path("in/game.txt").write_text("f5d6\n")
    answer = discmax.solve(boards.START, "black", 2, each_move=True)
    estimate, summary = discmax.estimate("in", "out", 1), discmax.run("in", "out", 1)
    assert summary.first_errors
    for result in (answer, estimate, summary, discmax.show("out"), discmax.diagram(answer)):
        assert copied(result) == result


def test_a_stop_keeps_its_exit_status():
    assert copied(discmax.Stopped(signal.SIGTERM)).exit_status == 143


def test_a_failure():
    assert str(copied(discmax.Failed("the cause"))) == "the cause"


def damaged_folder():
    write_boards()
    discmax.run("in.obf", "out", 1)
    (part,) = Path("out/positions").iterdir()
    part.write_bytes(part.read_bytes()[:-1])
    return "out"


def saved(name, text):
    Path(name).write_text(text)
    return name


@pytest.mark.parametrize(
    "call",
    [
        lambda: discmax.solve("no board", "black", 1),
        lambda: discmax.solve_many(["no board"], "black", 1),
        lambda: discmax.run("in.obf", "out", 0),
        lambda: discmax.run(saved("a.obf", f"{boards.START} X"), "out", perfect=True),
        lambda: discmax.run(saved("a.csv", f"board,to_move,rules\n{boards.START},X,passes"), "out", 1),
        lambda: discmax.show(damaged_folder()),
    ],
)
def test_refusals(call):
    with pytest.raises(discmax.Refused) as refusal:
        call()
    assert type(copied(refusal.value)) is type(refusal.value)
    assert str(copied(refusal.value)) == str(refusal.value)


def stop():
    raise discmax.Stopped


def test_a_real_pool():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(discmax.solve, boards.START, "black", 2).result().max_discs == 6
        assert isinstance(pool.submit(discmax.solve, "no board", "black", 2).exception(), discmax.Refused)
        assert isinstance(pool.submit(stop).exception(), discmax.Stopped)
