"""Refuse a run that would drop rows by what looks like a slip. Answers are never removed."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from pipeline.errors import Refused
from pipeline.inputs.reading import ErrorRow
from pipeline.inputs.sources import Source
from pipeline.job.stock import Stock
from pipeline.job.survey import Survey
from pipeline.output.run_log import Run, directory_of, is_absolute
from pipeline.settings import GamePositions, Settings, parse_n, parse_plies
from pipeline.storage import StoragePath
from pipeline.terminal import path_text

_COLUMN_OF_OPTION = {"-n": "n", "--plies": "plies", "--to-move": "to_move"}


class Guard:
    def __init__(self, stock: Stock, sources: Sequence[Source], survey: Survey, settings: Settings) -> None:
        self._out, self._sources, self._survey, self._settings = stock.folder.place, sources, survey, settings
        finished = [index for index, run in enumerate(stock.runs) if run["finished"]]
        # The tables were written by the last run that finished, or by one after it.
        self._runs = stock.runs[max(finished, default=0) :]
        self._directories = {directory_of(run, stock.folder) for run in self._runs}
        # Without a sound `positions` the other tables are still guarded, and any file may have had rows.
        written = max((run["exact"] + run["no_line"] + run["bounded"] for run in self._runs), default=0)
        self._old_rows = max(
            survey.old_rows, stock.rows, written, bool(any(each.rows for each in stock.parts_of("moves")))
        )
        self._is_blind = self._old_rows > survey.old_rows

    def check(self, overwrite: bool) -> None:
        survey = self._survey
        if not self._old_rows:
            return
        for error_row in self._failures():
            self._refuse_forgotten_options(error_row)
        if not survey.reading.rows:
            cause = f" ({survey.reading.first_errors[0]})" if survey.reading.first_errors else ""
            raise Refused(
                f"this run has no rows{cause}, so it may not replace those "
                f"in {self._out}. Mend the input or the options, or choose another folder"
            )
        if overwrite:
            return
        for error_row in self._failures():
            if (error_row.source not in survey.reading.with_rows and not self._is_blind) or (
                error_row.record is None and self._real[error_row.source] in self._files_losing_rows
            ):
                raise Refused(
                    f"{error_row.source} had rows in {self._out}, and now fails ({error_row}). "
                    "Mend it, or pass --overwrite to drop its rows"
                )
        for reason in self._reasons() if survey.gone.rows or self._is_blind else ():
            raise Refused(
                f"{self._out} holds rows that this run would drop: {reason}. "
                "Pass --overwrite to drop them, or choose another folder"
            )

    @cached_property
    def _real(self) -> dict[str, str]:
        """Of this run's inputs, by `source`."""
        return {path_text(source.name): path_text(source.real) for source in self._sources}

    def _meanings(self, old_source: str) -> set[str]:
        """The files that an earlier run may have meant by that name."""
        if is_absolute(old_source):
            return {path_text(StoragePath.of(old_source).real().path)}
        return {path_text((directory / old_source).real().path) for directory in self._directories}

    @cached_property
    def _files_losing_rows(self) -> set[str]:
        return {path for source in self._survey.gone.sources for path in self._meanings(source)}

    def _failures(self) -> list[ErrorRow]:
        """The gravest error of each file that had rows."""
        faulty, old_sources = self._survey.reading.faulty, self._survey.old_sources
        had_rows = {path for source in old_sources for path in self._meanings(source)} if faulty else set()
        return [
            each
            for name, each in faulty.items()
            if self._real[name] in had_rows or name in old_sources or (self._is_blind and each.options)
        ]

    def _refuse_forgotten_options(self, error_row: ErrorRow) -> None:
        given = {
            option: run[_COLUMN_OF_OPTION[option]]
            for run in self._runs
            for option in error_row.options
            if run[_COLUMN_OF_OPTION[option]]
        }
        if given or (error_row.options and not self._runs):
            earlier = f". The last run had {' '.join(map(' '.join, given.items()))}" if given else ""
            raise Refused(
                f"{error_row.source} had rows in {self._out}, and would lose them for lack of "
                f"{' and '.join(given or error_row.options)}{earlier}"
            )

    def _reasons(self) -> Iterator[str]:
        """A row that is no longer asked may go only if an edit to its file explains that."""
        gone, settings = self._survey.gone, self._settings
        for run in self._runs:
            yield from _changed_options(run, settings)
        inputs = {real for name, real in self._real.items() if name not in self._survey.reading.tally.skipped}
        for source in sorted(gone.sources):
            # Without the `runs` table, nothing can be put down to an edit.
            meanings = self._meanings(source)
            # If OUT was moved, the name now leads nowhere from it.
            has_moved = self._real.get(source) in inputs and not any(
                StoragePath(path).examine() for path in meanings
            )
            if not self._runs or not (meanings <= inputs or has_moved):
                yield f"{source} is not among the inputs"
        if any(_narrowed(parse_n(run["n"]), settings.n) for run in self._runs):
            yield from (f"N={n} is no longer asked" for n in sorted(gone.n.difference(settings.n or ())))
        if any(_plies_narrowed(parse_plies(run["plies"]), settings.plies) for run in self._runs):
            asked = settings.plies.numbers if settings.plies else ()
            yield from (f"ply {ply} is no longer asked" for ply in sorted(gone.plies.difference(asked)))


def _changed_options(run: Run, settings: Settings) -> list[str]:
    changes = []
    if run["rules"] != settings.rules:
        changes.append(f"the rules were {run['rules']}, and now are {settings.rules}")
    if run["player"] != settings.player:
        before, now = (side or "the side to move" for side in (run["player"], settings.player))
        changes.append(f"the player was {before}, and now is {now}")
    if run["to_move"] not in (None, settings.to_move):
        changes.append(f"--to-move was {run['to_move']}")
    return changes


def _narrowed(before: Collection[int] | None, now: Collection[int] | None) -> bool:
    return before != now and (before is None or now is None or not set(before) <= set(now))


def _plies_narrowed(before: GamePositions | None, now: GamePositions | None) -> bool:
    return before is not None and (
        now is None or before.last > now.last or _narrowed(before.numbers, now.numbers)
    )
