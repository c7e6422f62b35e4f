import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from dratify import check_proof, parse_dimacs_file

import discmax
from discmax.pipeline.compute.embedded_ray import embedded_ray
from discmax.pipeline.files import StoragePath
from discmax.pipeline.tables.row_choice import RowChoice
from discmax.pipeline.verify import verify
from discmax.pipeline.verify.deep import Deep
from tests.support import boards, oracle
from tests.support.local_cluster import command_of
from tests.support.running import (
    DISCMAX,
    ROOT,
    cli,
    cli_subprocess,
    copy_package,
    store_table,
    table,
    wait_until,
    write_boards,
)
from tests.support.witnessing import check_the_search, verdicts

pytestmark = pytest.mark.usefixtures("here")

LATE = boards.mixed(3, 1, [13])[0]  # N=7 fills the board


def solved(position, n, **options):
    Path("in.obf").write_text(boards.as_obf([position]))
    discmax.run("in.obf", "out", n, **options)
    return table("out"), table("out", "moves")


def test_a_consistent_but_too_low_answer_at_n_7_is_refuted():
    rows, moves = solved(LATE, 7)
    (board, side), line = LATE, []
    for _ in range(13):
        move, board = min(oracle.successors(board, side, False).items())
        line, side = [*line, move], oracle.OTHER[side]
    value, maximum = oracle.replay(*LATE, 7, False, LATE[1], line), rows.max_discs[0]
    values = dict.fromkeys(["max_discs", "lower_bound", "upper_bound"], value)
    stated = {
        "best_move": line[0],
        "best_line": " ".join(line),
        "gain": value - rows.discs,
        "wipe_out": False,
    }
    store_table("positions", rows.assign(**values, **stated))
    store_table("moves", moves.assign(**values, status="exact"))
    assert cli("verify", "out").returncode == 0
    done = cli("verify", "out", "--deep")
    assert (done.returncode, verdicts(done.stdout)) == (1, (0, 0, 1))
    *better, _, reached = done.stdout.split(f"no line exceeds {value}, but ")[1].splitlines()[0].split()
    assert value < oracle.replay(*LATE, 7, False, LATE[1], better) == int(reached) <= maximum


def test_a_false_no_line_is_refuted():
    rows, moves = solved(LATE, 7)
    nothing = dict.fromkeys(["max_discs", "lower_bound", "upper_bound"]) | {"status": "no_line"}
    store_table("positions", rows.assign(**nothing, best_move=None, best_line=None, gain=None))
    store_table("moves", moves.assign(**nothing))
    findings = verify("out", deep=Deep())
    assert verdicts(findings.verdicts) == (0, 0, 1)
    assert any("the table says that there is no line, but" in fault for fault in findings.faults)


def test_a_false_uniqueness_is_refuted_even_where_counting_settles_the_maximum():
    rows, _ = solved((boards.START, "black"), 5, count_lines=True)
    store_table("positions", rows.assign(best_lines=1))
    assert verify("out").faults == []
    (fault,) = verify("out", deep=Deep()).faults
    assert "the table says that there is one best line, but" in fault
    assert fault.endswith("reaches 13 too")


def test_counting_settles_what_it_can():
    Path("in.obf").write_text(boards.as_obf([(boards.START, "black")]))
    discmax.run("in.obf", "out", "4,5,31")
    said = "\n".join(verify("out").lines())
    assert "2 questions settled by counting" in said
    assert "for 1 question: 1 too deep" in said


@pytest.mark.slow
def test_the_values_from_the_start_are_confirmed_without_loading_the_solver():
    discmax.run(ROOT / "data" / "example.txt", "out", "1-30")
    code = """
import sys
from discmax.pipeline.process import main
try:
    main()
finally:
    assert not {"discmax.solver", "numba"} & sys.modules.keys()
"""
    done = subprocess.run(
        [sys.executable, "-c", code, "verify", "out", "--deep", "--all"], capture_output=True, text=True
    )
    assert (done.returncode, verdicts(done.stdout)) == (0, (30, 0, 0)), done.stderr


def test_a_bounded_row_and_running_out_of_time():
    rows, _ = solved((boards.HARD, "black"), 9, time_limit=0.001)
    assert rows.status[0] == "bounded"
    assert verdicts(verify("out", deep=Deep()).verdicts) == (1, 0, 0)
    done = cli("verify", "out", "--deep", "--time-limit", 0.01)
    assert (done.returncode, verdicts(done.stdout)) == (0, (0, 1, 0))
    assert "record 1, n 9: time ran out" in done.stdout


@pytest.mark.parametrize(
    "options",
    [
        ["--all"],
        ["--record", "1"],
        ["--certificates", "proofs"],
        ["--deep", "--all", "--sample", "2"],
        ["--deep", "--record", "2"],
        ["--deep", "--time-limit", "0"],
        ["--deep", "--certificates", "in.obf"],
        ["--deep", "--certificates", "out/positions"],
    ],
    ids=" ".join,
)
def test_bad_options_are_refused(options):
    solved(LATE, 1)
    done = cli("verify", "out", *options)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)


def solvers_under(process):
    children = psutil.Process(process.pid).children(recursive=True)
    return [child for child in children if "discmax.pipeline.sat.confined" in command_of(child)]


@pytest.mark.slow_unless(on_ray=False)
@pytest.mark.parametrize("on_ray", [False, True])
def test_ctrl_c_stops_every_solver(on_ray):
    solved((boards.START, "black"), 4)
    command = [DISCMAX, "verify", "out", "--deep", "--time-limit", "600", *["--workers", "1"] * on_ray]
    driver = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        (solver,) = wait_until(lambda: solvers_under(driver))
        solver.suspend()  # so that it cannot simply finish
    finally:
        driver.send_signal(signal.SIGINT)
        said = driver.communicate(timeout=60)[1]
    assert (driver.returncode, said.splitlines()[-1]) == (
        130,
        "Stopped after 0 confirmed, 0 undecided, 0 refuted.",
    )
    wait_until(lambda: not command_of(solver), 20)


@pytest.mark.slow
@pytest.mark.parametrize(("passes", "waiting"), boards.RULE_SETS)
def test_the_search_is_confirmed(here, passes, waiting):
    """A quick part of benchmarks/witness.py."""
    shapes = [(5, range(12, 30)), (6, range(11, 16)), (7, range(11, 15))]
    assert check_the_search(here, 1, 5, shapes, passes, waiting) == (5, 0, 0)


@pytest.mark.slow
def test_a_search_with_one_bound_too_tight_by_a_disc_is_refuted(here):
    copy_package(here / "unsafe")
    trials, safe = here / "unsafe/discmax/solver/cooperative/trials.py", "(to_spare_inside >= 0)"
    assert trials.read_text().count(safe) == 1
    trials.write_text(trials.read_text().replace(safe, "(to_spare_inside >= 1)"))
    write_boards(count=12, empties=range(12, 16))
    unsafe = os.environ | {"PYTHONPATH": str(here / "unsafe")}
    assert cli_subprocess("run", "in.obf", "-n", 6, "-o", "out", env=unsafe).returncode == 0
    discmax.run("in.obf", "right", 6)
    wrong = int((table("out").max_discs.fillna(-1) != table("right").max_discs.fillna(-1)).sum())
    assert verify("out").faults == []
    assert verdicts(verify("out", deep=Deep(sample=None)).verdicts) == (12 - wrong, 0, wrong)
    assert wrong > 0


@pytest.mark.slow
class TestOnOneRay:
    @pytest.fixture(scope="class", autouse=True)
    @staticmethod
    def ray():
        with embedded_ray(2):
            yield

    def test_a_seeded_sample_of_distinct_questions_and_a_chosen_row(self, monkeypatch):
        monkeypatch.setattr("discmax.pipeline.store.spill.GROUP_ROWS", 5)
        write_boards("in/a.obf", count=8)
        shutil.copy("in/a.obf", "in/b.obf")
        discmax.run("in", "out", "1,2")

        def checked(folder, seed=0, **options):
            found = verify("out", 0, seed, Deep(certificates=StoragePath.of(folder), **options))
            names = sorted(path.name for path in Path(folder).glob("*.txt"))
            assert verdicts(found.verdicts) == (len(names), 0, 0)
            return names

        assert len(checked("all", sample=None)) == 16
        assert checked("one", sample=3) == checked("same", sample=3) != checked("other", 1, sample=3)
        (name,) = checked("row", rows=RowChoice("b.obf", 5, None, 2))
        assert name.startswith("b-5-n2-")

    def test_another_checker_accepts_the_certificates_and_rejects_damaged_ones(self):
        positions = [(boards.START, "black"), (boards.MUST_PASS, "black"), *boards.mixed(4, 4, range(5, 20))]
        Path("in.obf").write_text(boards.as_obf(positions))
        discmax.run("in.obf", "out", "1,3", count_lines=True)
        verify("out", 0, 0, Deep(sample=None, certificates=StoragePath.of("proofs")))
        formulas = sorted(Path("proofs").glob("*.cnf"))
        assert len(formulas) == 12 + (table("out").best_lines == 1).sum() > 12
        for path in formulas:
            assert check_proof(parse_dimacs_file(path), path.with_suffix(".drat").read_text()).ok, path
            assert f"drat-trim {path.name}" in path.with_suffix(".txt").read_text()
        path = max(formulas, key=lambda each: each.with_suffix(".drat").stat().st_size)
        steps = path.with_suffix(".drat").read_text().splitlines(keepends=True)
        assert not check_proof(parse_dimacs_file(path), "".join(steps[len(steps) // 2 :])).ok
        text = path.read_text().splitlines(keepends=True)
        header = next(number for number, line in enumerate(text) if line.startswith("p cnf"))
        path.write_text("".join(text[: header + 1 + int(text[0].split()[3])]))  # the rules without the target
        assert not check_proof(parse_dimacs_file(path), "".join(steps)).ok
