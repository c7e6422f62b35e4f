import os
import subprocess
import sys

import pytest

import discmax
from tests.support import boards
from tests.support.running import ROOT, copy_package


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
    rules.write_text(rules.read_text().replace("return ends & ~(mover | other)", "return ONE"))
    assert python(code, tmp_path) == ["1"]


@pytest.mark.slow
def test_the_search_with_bounds_checks(tmp_path):
    """Compiled code checks no index, so a bad one would go unseen."""
    chosen = "fingerprint or cut_to_pieces or first_moves or known_answers or beam_saves or full_buffers"
    files = ["tests/solver/cooperative/test_search.py", "tests/solver/perfect/test_search.py"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *files, "-k", chosen],
        cwd=ROOT,
        env={**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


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
