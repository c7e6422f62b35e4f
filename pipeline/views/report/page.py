"""One HTML file about a run, which needs nothing else to open."""

import shlex
from typing import Any

from ...inputs.reading import ErrorRow
from ...kinds import DEFAULT_KIND
from ...options.parsers import PathLike
from ...support.terminal import path_text
from ...tables.folder import Folder
from ...tables.status import read_status
from ..pages import rendered, short_names
from .figures import gather
from .sections import SECTIONS, Material

_ERRORS_SHOWN = 50


def report(out: PathLike, player: str | None = None) -> str:
    folder = Folder.with_results(out)
    status, figures, kind = read_status(folder), gather(folder, player), folder.kind or DEFAULT_KIND
    errors, error_count = _first_errors(folder)
    names = short_names([*figures.sources, *(error.source for error in errors)])
    material = Material(folder, player, figures, names)
    for_the_sections: dict[str, Any] = {}
    for section in kind.report_sections:
        for_the_sections |= SECTIONS[section](material)
    bounded = material.with_short_sources(figures.bounded)
    return rendered(
        "report/report.html",
        name=path_text(folder.place.real().name),
        pupils=figures.pupils,
        about_missing_rows=status.about_missing_rows,
        without_loss=status.rows["without_loss"],
        run=status.run,
        inputs=shlex.join(short_names(shlex.split(status.run["inputs"])).values()) if status.run else "",
        asked=kind.words.asked_by_run(status.run["n"]) if status.run else None,
        totals={
            name: rows for name, rows in figures.statuses_by_n().sum().items() if rows or name == "exact"
        },
        search_seconds=figures.search_seconds,
        slowest=[] if figures.pupils else material.examples(figures.slowest),
        bounded=[row | {"so_far": kind.words.so_far(row)} for row in bounded],
        errors=[_without_path(error, names[error.source]) for error in errors],
        error_count=error_count,
        sections=kind.report_sections,
        **for_the_sections,
    )


def _first_errors(folder: Folder) -> tuple[list[ErrorRow], int]:
    """Return the errors that the report lists, and how many there are in all."""
    errors: list[ErrorRow] = []
    count = 0
    for batch in folder.batches("errors"):
        errors += [ErrorRow(**row) for row in batch[: _ERRORS_SHOWN - len(errors)].to_pylist()]
        count += batch.num_rows
    return errors, count


def _without_path(error: ErrorRow, name: str) -> ErrorRow:
    return error._replace(source=name, message=error.message.replace(error.source, name))
