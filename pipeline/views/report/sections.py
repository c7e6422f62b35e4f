"""The sections that a kind of question may list for its report. Each has a template of the same name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from ...tables.folder import Folder
from ..drawing import framed, panels
from ..games.records import read_records
from ..result import Result, with_none_for_null
from .charts import charts_by_n, charts_by_ply
from .figures import Figures
from .review import review


class Example(NamedTuple):
    row: dict[Any, Any]  # of `positions`
    result: Result
    boards: list[str]  # as SVG


@dataclass(frozen=True)
class Material:
    """All that a section can be made from."""

    folder: Folder
    player: str | None  # as given to `--name`
    figures: Figures
    source_names: dict[str, str]  # the short name of each path

    def with_short_sources(self, rows: pd.DataFrame) -> list[dict[Any, Any]]:
        return with_none_for_null(rows.assign(source=rows.source.map(self.source_names)))

    def examples(self, rows: pd.DataFrame) -> list[Example]:
        examples = []
        for row in self.with_short_sources(rows):
            result = Result.of(row, self.figures.moves)
            examples.append(Example(row, result, [framed(panel, result.answer) for panel in panels(result)]))
        return examples


def _table_by_n(figures: Figures) -> list[dict[Any, Any]]:
    means = figures.exact_by("n").set_index("n")[["max_discs", "gain", "wipe_out", "may_wipe_out"]]
    return figures.statuses_by_n().join(means).reset_index().to_dict("records")


def _gains(material: Material) -> dict[str, Any]:
    figures = material.figures
    return {
        "by_n": _table_by_n(figures),
        "wipe_outs_are_open": (figures.tally.may_wipe_out & ~figures.tally.wipe_out).any(),
        "charts_by_n": list(charts_by_n(figures)),
        "charts_by_ply": list(charts_by_ply(figures)),
        "largest_gains": material.examples(figures.largest_gains),
        "breakdowns": {
            "source": figures.by_source.table(material.source_names),
            "year": figures.by_year.table(),
        },
    }


def _review(material: Material) -> dict[str, Any]:
    return {
        "review": review(
            material.folder, read_records(material.folder, name=material.player), material.source_names
        )
    }


def _fastest(material: Material) -> dict[str, Any]:
    return {"by_n": _table_by_n(material.figures), "fastest": material.examples(material.figures.fastest)}


# Each function returns the values that its section's template needs.
SECTIONS: dict[str, Callable[[Material], dict[str, Any]]] = {
    "gains": _gains,
    "review": _review,
    "fastest": _fastest,
}
