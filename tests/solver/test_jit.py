import os
import runpy
import subprocess
import sys
from unittest import mock

import numba
import pytest
from numba.core import codegen

import discmax
from discmax.solver import jit, processor
from discmax.solver.processor import VECTOR_BITS
from tests.support import boards
from tests.support.running import ROOT, copy_package

SEARCH_TESTS = ["tests/solver/cooperative/test_search.py", "tests/solver/perfect/test_search.py"]


def python(code, folder):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_a_second_process_loads_the_search_from_the_cache():
    discmax.solve(boards.START, "black", 1)
    code = f"""
import sys
import discmax
from discmax.solver.cooperative.kernel import advance
print(discmax.solve({boards.START!r}, "black", 5).max_discs, advance.stats.cache_hits.total())
print(advance.stats.cache_misses.total(), *(name in sys.modules for name in ("ray", "pandas", "pyarrow")))
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == ["13", "1", "0", "False", "False", "False"], done.stderr


@pytest.mark.slow
def test_an_edit_to_a_callee_takes_effect_and_a_damaged_cache_is_rebuilt(tmp_path):
    copy_package(tmp_path)
    code = f"""
from discmax.solver.questions.records import pose
from discmax.solver.rules.notation import parse_boards
print((pose(*parse_boards([{boards.START!r}]), 0, 0, 1, False)['upper'] == 64).sum())
"""
    assert python(code, tmp_path) == ["4"]
    cached = list(tmp_path.rglob("*.nbc"))
    assert cached
    for file in cached:
        file.write_bytes(b"")
    assert python(code, tmp_path) == ["4"]
    rules = tmp_path / "discmax/solver/rules/bitboard.py"
    rules.write_text(
        rules.read_text().replace(
            "return Bits(_ends_of_runs((mover, other))[0] & ~(mover | other))", "return ONE"
        )
    )
    assert python(code, tmp_path) == ["1"]


def pytest_with(variables, *arguments):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *arguments]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
def test_the_search_with_bounds_checks(tmp_path):
    """Compiled code checks no index, so a bad one would go unseen."""
    chosen = "fingerprint or cut_to_pieces or first_moves or known_answers or beam_saves or full_buffers"
    pytest_with({"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}, *SEARCH_TESTS, "-k", chosen)


@pytest.mark.slow
def test_the_other_width_of_vectors_against_the_oracles():
    """The other tests have this machine's width. Both widths have the same fingerprints."""
    other = {128: "256", 256: "128"}[VECTOR_BITS]
    pytest_with({"DISCMAX_VECTOR_BITS": other}, "tests/solver/rules", *SEARCH_TESTS, "-m", "not slow")


@pytest.mark.parametrize(
    ("features", "forced", "bits"), [("+avx,+avx2", "", 256), ("+avx,-avx2", "", 128), ("+avx2", "128", 128)]
)
def test_the_width_follows_the_processor_unless_it_is_forced(features, forced, bits, monkeypatch):
    monkeypatch.setattr(numba.config, "CPU_FEATURES", features)
    monkeypatch.setenv("DISCMAX_VECTOR_BITS", forced)
    found = runpy.run_path(processor.__file__)
    assert (found["VECTOR_BITS"], bits in found["TARGET"]) == (bits, True)


def test_only_an_entry_is_optimised_as_a_whole_and_made_into_machine_code():
    """jit.py replaces private methods of Numba's. If those were renamed, compiling would silently be slow."""
    inner = jit.compiled(lambda number: number + 1)
    middle = jit.inlined(lambda number: 2 * inner(number))
    library = codegen.CPUCodeLibrary
    numba.njit(lambda: 0)()  # Numba first compiles some code of its own.
    with (
        mock.patch.object(
            library, "_optimize_final_module", autospec=True, side_effect=library._optimize_final_module
        ) as optimised,
        mock.patch.object(
            library, "_finalize_final_module", autospec=True, side_effect=library._finalize_final_module
        ) as emitted,
    ):
        assert numba.njit(lambda number: middle(number))(3) == 8
    assert (optimised.call_count, emitted.call_count) == (1, 1)


def test_another_processor_or_compiler_has_a_cache_of_its_own():
    code = """
import numba; {}
from discmax.solver.cooperative.kernel import advance
print(advance._cache._cache_file._index_name)
"""
    changes = [
        "",
        "numba.config.CPU_NAME = 'generic'",
        "numba.config.CPU_FEATURES = ''",
        "numba.__version__ += '1'",
    ]
    assert len({python(code.format(change), ROOT)[0] for change in changes}) == len(changes)


CALLED_FIRST_FROM_DEAD_CODE = """
from discmax.solver.jit import compiled, entry

@compiled
def leaf(x):
    return x + 1

@compiled
def never(x):
    return leaf(x) if x - x else 0

@compiled
def always(x):
    return leaf(x)

@compiled
def both(x):
    return never(x) + always(x)

print(entry(lambda x: both(x))(41))
"""


def test_a_function_is_linked_in_though_its_first_call_is_dead_code():
    """It runs in a process of its own, since a function that is missing would crash it."""
    done = subprocess.run([sys.executable, "-c", CALLED_FIRST_FROM_DEAD_CODE], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "42\n")
