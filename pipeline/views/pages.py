"""Fill in an HTML template. Everything is escaped, unless the template says otherwise."""

from typing import Any

import jinja2
import pandas as pd

from pipeline.terminal import printable


def rendered(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pipeline.views", "."), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["number"] = lambda value, digits=0: "" if pd.isna(value) else f"{value:,.{digits}f}"
    environment.filters["printable"] = lambda value: printable(str(value))
    return environment.get_template(template).render(**values)
