"""The readers' regular expressions work on every supported Python."""

import importlib
import pkgutil
import re
from pathlib import Path

from discmax.pipeline import inputs


def possessive_groups(parsed):
    for item in parsed if isinstance(parsed, list | tuple | re._parser.SubPattern) else ():
        if isinstance(item, tuple) and item and item[0] is re._parser.POSSESSIVE_REPEAT:
            body = item[1][2]
            yield from (
                [body]
                if len(body) > 1 or body[0][0].name not in ("IN", "LITERAL", "NOT_LITERAL", "ANY")
                else []
            )
        yield from possessive_groups(item)


def test_no_pattern_has_a_possessive_group():
    """Python 3.11.0 to 3.11.4 match them wrongly. Atomic groups do the same, and work."""
    assert list(possessive_groups(re._parser.parse("a(?:b|cd)++")))
    modules = [
        importlib.import_module(each.name)
        for each in pkgutil.walk_packages(inputs.__path__, f"{inputs.__name__}.")
    ]
    patterns = [each for module in modules for each in vars(module).values() if isinstance(each, re.Pattern)]
    assert len(patterns) > 30
    assert [
        each.pattern for each in patterns if list(possessive_groups(re._parser.parse(each.pattern)))
    ] == []
    for module in modules:
        assert not re.search(r"\)(?:[*+?]|\}+)\+", Path(module.__file__).read_text())
