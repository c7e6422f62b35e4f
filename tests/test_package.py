"""What an installation adds, and what the front door loads."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

import discmax
from tests.support import boards
from tests.support.running import ROOT

pytestmark = pytest.mark.usefixtures("here")


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_wheel_adds_only_discmax_and_has_every_file():
    (wheel,) = WheelBuilder(str(ROOT)).build(directory="dist", versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
        archive.extractall("installed")
    assert {name.partition("/")[0] for name in names} == {
        "discmax",
        f"discmax-{discmax.__version__}.dist-info",
    }
    for folder in ("pipeline", "solver"):
        files = [
            each for each in (ROOT / folder).rglob("*") if each.is_file() and "__pycache__" not in each.parts
        ]
        assert {f"discmax/{each.relative_to(ROOT)}" for each in files} <= names
    code = "import discmax.pipeline.verify as module; print(module.__file__)"
    assert python("-c", code, env=os.environ | {"PYTHONPATH": "installed"}).startswith(
        str(Path("installed").resolve())
    )


def test_python_runs_the_package_as_the_command():
    assert python("-m", "discmax", "solve", "-n", "2", input=f"{boards.START} X") == "6\n"


def test_the_import_loads_no_large_library():
    code = "import sys, discmax; print(*{'numpy', 'numba', 'pandas', 'pyarrow', 'ray'} & sys.modules.keys())"
    assert python("-c", code).split() == []


def test_solve_loads_no_pandas_for_any_form_of_board():
    code = f"""
import sys, discmax, numpy
start = {boards.START!r}
digits = [int(cell) for cell in start.translate(str.maketrans("-XO", "012"))]
forms = [start, start + " X", digits, numpy.array(digits), (0x810000000, 0x1008000000), {{"board": start}}]
print(*(discmax.solve(board, "black", 2).max_discs for board in forms), "pandas" in sys.modules)
"""
    assert python("-c", code).split() == [*["6"] * 6, "False"]


def test_every_public_name_is_there():
    assert set(discmax.__all__) <= set(dir(discmax))
    assert all(getattr(discmax, name) for name in discmax.__all__)
    assert not hasattr(discmax, "no_such_name")
