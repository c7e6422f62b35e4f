"""The examples in the docs work as they are written."""

import re

import pytest

import pipeline
from tests.support import ROOT

INPUT_EXAMPLES = dict(
    re.findall(r"```text (\S+)\n(.*?)```", (ROOT / "docs" / "input.md").read_text(), re.DOTALL)
)
SEVERAL_RECORDS = {"lines.obf": 3, "transcripts.txt": 3}


@pytest.mark.parametrize("name", INPUT_EXAMPLES)
def test_the_example_of_each_format(here, name):
    (here / name).write_text(INPUT_EXAMPLES[name])
    summary = pipeline.run(name, "out", 1, plies="last", to_move="black")
    assert (summary.errors, summary.exact) == (0, SEVERAL_RECORDS.get(name, 1))
