"""A quick part of benchmarks/agreement.py: deeper than the Python oracle can go."""

import pytest

from tests.support.agreement import DEPTHS, disagreements
from tests.support.boards import RULE_SETS
from tests.support.many_boards import seeded_boards
from tests.support.running import needs_cc


@needs_cc
@pytest.mark.parametrize(("passes", "waiting"), RULE_SETS)
@pytest.mark.parametrize(("n", "empties", "share"), DEPTHS)
def test_agreement(n, empties, share, passes, waiting):
    assert disagreements(seeded_boards(n, max(round(800 * share), 18), empties), n, passes, waiting) == []
