"""One HTML file about a run, which needs nothing else to open."""

import shlex

import pandas as pd

from ....solver.questions.columns import STATUSES
from ...inputs.reading import ErrorRow
from ...kinds import DEFAULT_KIND, KINDS
from ...options.parsers import PathLike
from ...support.terminal import path_text
from ...tables.folder import Folder
from ...tables.status import read_status
from ..diagram.svg import framed, panels
from ..pages import rendered, short_names
from ..result import Result
from .charts import charts_by_n, charts_by_ply
from .figures import gather
from .review import review

_ERRORS_SHOWN = 50


def report(out: PathLike) -> str:
    folder = Folder.with_results(out)
    status, figures = read_status(folder), gather(folder)
    counts = (
        figures.tally.groupby(["n", "status"]).rows.sum().unstack().reindex(columns=list(STATUSES)).fillna(0)
    )
    by_n = counts.join(figures.exact_by("n").set_index("n")[["max_discs", "gain", "wipe_out"]])
    errors: list[ErrorRow] = []
    error_count = 0
    for batch in folder.batches("errors"):
        errors += [ErrorRow(**row) for row in batch[: _ERRORS_SHOWN - len(errors)].to_pylist()]
        error_count += batch.num_rows

    names = short_names([*figures.by_source.names, *(error.source for error in errors)])

    def examples(rows: pd.DataFrame) -> list[tuple[object, Result, list[str]]]:
        named = rows.assign(source=rows.source.map(names)).to_dict("records")
        results = [(row, Result.of(row, figures.moves)) for row in named]
        return [(row, each, [framed(panel, each.answer) for panel in panels(each)]) for row, each in results]

    kind = (folder.kind or DEFAULT_KIND).name
    own: dict[str, object]
    if kind == "perfect":
        own = {"review": review(folder, names)}
    elif kind == "wipe_out":
        own = {"by_n": by_n.reset_index().to_dict("records"), "fastest": examples(figures.fastest)}
    else:
        own = {
            "by_n": by_n.reset_index().to_dict("records"),
            "charts_by_n": list(charts_by_n(figures)),
            "charts_by_ply": list(charts_by_ply(figures)),
            "largest_gains": examples(figures.largest_gains),
            "breakdowns": {"source": figures.by_source.table(names), "year": figures.by_year.table()},
        }
    return rendered(
        "report/report.html",
        name=path_text(folder.place.real().name),
        state=status.state,
        run=status.run,
        inputs=shlex.join(short_names(shlex.split(status.run["inputs"])).values()) if status.run else "",
        totals=counts.sum().to_dict(),
        search_seconds=figures.search_seconds,
        slowest=examples(figures.slowest),
        bounded=figures.bounded.assign(source=figures.bounded.source.map(names)).to_dict("records"),
        errors=[_without_path(error, names[error.source]) for error in errors],
        error_count=error_count,
        kind=kind,
        in_words=KINDS[kind].words.answer,
        **own,
    )


def _without_path(error: ErrorRow, name: str) -> ErrorRow:
    return error._replace(source=name, message=error.message.replace(error.source, name))
