"""Refuse a run that would drop rows by what looks like a slip. Answers are never removed."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain

from ...solver.questions.records import MAX_N
from ..files import StoragePath
from ..inputs.reading import ErrorRow
from ..options.settings import GamePositions, Settings, parse_n, parse_plies
from ..options.table import OPTIONS
from ..support.errors import Refused
from ..support.terminal import counted, path_text
from ..tables.run_log import Run, directory_of, is_absolute
from ..tables.state import FolderState
from .lookup import JobPlan
from .request import Request


def refuse_accidental_drops(request: Request, state: FolderState, plan: JobPlan) -> None:
    _Guard(request, state, plan).check(request.overwrite)
    # Files of the same names may be others altogether, if the folder was moved.
    if request.is_resumed and plan.dropped_rows and not request.overwrite:
        raise Refused(
            f"resuming would drop {counted(plan.dropped_rows, 'row')} of {request.folder.place}, "
            "which the inputs no longer ask for. Pass --overwrite to drop them"
        )


class _Guard:
    def __init__(self, request: Request, state: FolderState, plan: JobPlan) -> None:
        self._out, self._plan, self._settings = request.folder.place, plan, request.settings
        self._sources = plan.reading.sources.files
        finished = [index for index, run in enumerate(state.runs) if run["finished"]]
        # The tables were written by the last run that finished, or by one after it.
        self._runs = state.runs[max(finished, default=0) :]
        self._directories = {directory_of(run, request.folder) for run in self._runs}
        # Without a sound `positions` the other tables are still guarded, and any file may have had rows.
        written = max((run["exact"] + run["no_line"] + run["bounded"] for run in self._runs), default=0)
        has_moves = any(part.rows for part in state.parts_of("moves"))
        self._old_rows = max(plan.old_rows, state.rows, written, has_moves)
        self._some_rows_are_unknown = self._old_rows > plan.old_rows

    def check(self, overwrite: bool) -> None:
        plan = self._plan
        if not self._old_rows:
            return
        for error in self._failures():
            self._refuse_forgotten_options(error)
        if not plan.reading.rows:
            cause = f" ({plan.reading.first_errors[0]})" if plan.reading.first_errors else ""
            raise Refused(
                f"this run has no rows{cause}, so it may not replace those "
                f"in {self._out}. Mend the input or the options, or choose another folder"
            )
        if overwrite:
            return
        for error in self._failures():
            if (error.source not in plan.reading.sources_with_rows and not self._some_rows_are_unknown) or (
                error.record is None and self._real[error.source] in self._files_losing_rows
            ):
                raise Refused(
                    f"{error.source} had rows in {self._out}, and now fails ({error}). "
                    "Mend it, or pass --overwrite to drop its rows"
                )
        reasons = self._reasons() if plan.unasked.rows or self._some_rows_are_unknown else ()
        for reason in chain(reasons, self._fewer_turns()):
            raise Refused(
                f"{self._out} holds rows that this run would drop: {reason}. "
                "Pass --overwrite to drop them, or choose another folder"
            )

    @cached_property
    def _real(self) -> dict[str, str]:
        """Of this run's inputs, by `source`."""
        return {path_text(source.name): path_text(source.real) for source in self._sources}

    def _files_named(self, old_source: str) -> set[str]:
        """The files that an earlier run may have meant by that name."""
        if is_absolute(old_source):
            return {path_text(StoragePath.of(old_source).real().path)}
        return {path_text((directory / old_source).real().path) for directory in self._directories}

    @cached_property
    def _files_losing_rows(self) -> set[str]:
        return {path for source in self._plan.unasked.sources for path in self._files_named(source)}

    def _failures(self) -> list[ErrorRow]:
        """The gravest error of each file that had rows."""
        worst_errors, old_sources = self._plan.reading.worst_errors, self._plan.old_sources
        had_rows = (
            {path for source in old_sources for path in self._files_named(source)} if worst_errors else set()
        )
        return [
            each
            for name, each in worst_errors.items()
            if self._real[name] in had_rows
            or name in old_sources
            or (self._some_rows_are_unknown and each.options)
        ]

    def _refuse_forgotten_options(self, error: ErrorRow) -> None:
        given = {
            option.flag: run[option.column]
            for run in self._runs
            for option in error.options
            if run[option.column]
        }
        if given or (error.options and not self._runs):
            earlier = f". The last run had {' '.join(map(' '.join, given.items()))}" if given else ""
            raise Refused(
                f"{error.source} had rows in {self._out}, and would lose them for lack of "
                f"{' and '.join(given or (option.flag for option in error.options))}{earlier}"
            )

    def _fewer_turns(self) -> Iterator[str]:
        """The questions stay the same, but a slower wipe-out would give way to `no_line`."""
        most = max(self._settings.goal.turns, default=MAX_N)
        for run in self._runs:
            if run["kind"] == self._settings.kind and most < max(parse_n(run["n"]) or [MAX_N]):
                yield f"N={most + 1} is no longer tried"

    def _reasons(self) -> Iterator[str]:
        """A row that is no longer asked may go only if an edit to its file explains that."""
        unasked, settings = self._plan.unasked, self._settings
        for run in self._runs:
            yield from _changed_options(run, settings)
        inputs = {real for name, real in self._real.items() if name not in self._plan.reading.tally.skipped}
        for source in sorted(unasked.sources):
            # Without the `runs` table, nothing can be put down to an edit.
            files = self._files_named(source)
            # If OUT was moved, the name now leads nowhere from it.
            has_moved = self._real.get(source) in inputs and not any(
                StoragePath(path).examine() for path in files
            )
            if not self._runs or not (files <= inputs or has_moved):
                yield f"{source} is not among the inputs"
        if settings.asks_for_an_n and any(_narrowed(parse_n(run["n"]), settings.n) for run in self._runs):
            yield from (f"N={n} is no longer asked" for n in sorted(unasked.n.difference(settings.n or ())))
        if any(_plies_narrowed(parse_plies(run["plies"]), settings.plies) for run in self._runs):
            asked = settings.plies.numbers if settings.plies else ()
            yield from (f"ply {ply} is no longer asked" for ply in sorted(unasked.plies.difference(asked)))


def _changed_options(run: Run, settings: Settings) -> Iterator[str]:
    for option in OPTIONS:
        before, now = run[option.column], settings.recorded[option.column]
        if option.change and before != now:
            yield option.change.format(before or option.default, now or option.default)


def _narrowed(before: Collection[int] | None, now: Collection[int] | None) -> bool:
    return before != now and (before is None or now is None or not set(before) <= set(now))


def _plies_narrowed(before: GamePositions | None, now: GamePositions | None) -> bool:
    return before is not None and (
        now is None or before.last > now.last or _narrowed(before.numbers, now.numbers)
    )
