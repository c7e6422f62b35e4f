"""A quick part of benchmarks/agreement.py: deeper than the Python oracle can go."""

import shutil

import pytest

from benchmarks.agreement import DEPTHS, disagreements, seeded_boards
from tests.boards import RULE_SETS


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize(("passes", "waiting"), RULE_SETS)
@pytest.mark.parametrize(("n", "empties"), [depth[:2] for depth in DEPTHS])
def test_agreement(n, empties, passes, waiting):
    assert disagreements(seeded_boards(n, 150, empties), n, passes, waiting) == []
