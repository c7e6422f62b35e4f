"""Fill in an HTML template. Everything is escaped, unless the template says otherwise."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import jinja2
import pandas as pd

from ..support.terminal import printable

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+)\.js";\n', re.MULTILINE)


class Script(NamedTuple):
    """A page's script, and the JSON that it reads."""

    code: str
    data: str

    @classmethod
    def of(cls, module: str, data: object) -> "Script":
        text = json.dumps(data, separators=(",", ":"), ensure_ascii=False)
        # Without a "<", no text in the data can end its element.
        return cls("".join(_with_imports(module, {}).values()), text.replace("<", "\\u003c"))

    @property
    def digest(self) -> str:
        """The hash by which the page's policy allows this script."""
        return base64.b64encode(hashlib.sha256(self.code.encode()).digest()).decode()


def _with_imports(module: str, found: dict[str, str]) -> dict[str, str]:
    """Add a module's code to `found`, after that of the modules which it needs, and return `found`.

    A script inside a page cannot import, so the modules share one scope.
    """
    code = (files(__package__) / "scripts" / f"{module}.js").read_text("utf-8")
    for needed in _IMPORT.findall(code):
        if needed not in found:
            _with_imports(needed, found)
    found[module] = re.sub("^export ", "", _IMPORT.sub("", code), flags=re.MULTILINE)
    return found


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """Return the shortest end of each path that tells it from the others, since pages get passed on."""
    names, length = dict.fromkeys(paths, ""), 0
    while unnamed := [path for path, name in names.items() if not name]:
        length += 1
        by_end = defaultdict(list)
        for path in unnamed:
            by_end[PurePosixPath(path).parts[-length:]].append(path)
        for end, alike in by_end.items():
            if len(alike) == 1 or len(end) < length:
                names |= dict.fromkeys(alike, "/".join(end).lstrip("/") or ".")
    return names


def rendered(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["number"] = lambda value, digits=0: "" if pd.isna(value) else f"{value:,.{digits}f}"
    environment.filters["printable"] = lambda value: printable(str(value))
    return environment.get_template(template).render(**values)
