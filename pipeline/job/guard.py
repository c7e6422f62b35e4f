"""Refuse a run that would drop rows by what looks like a slip. Answers are never removed."""

from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

from ..files import StoragePath
from ..inputs.reading import ErrorRow
from ..options.parsers import parse_n
from ..options.settings import GamePositions, Settings, game_positions_in
from ..options.table import COLUMN, EMPTIES, KEEP, OVERWRITE, PLIES, SYMBOLS, TO_MOVE, N, recorded_as_given
from ..support.errors import Damaged, Mistaken, Refused
from ..support.terminal import counted, path_text
from ..support.wording import joined_by, worded
from ..tables.run_log import Run, directory_of, is_absolute
from ..tables.state import FolderState
from .lookup import JobPlan
from .request import Request

# A change in one of these columns of `runs` asks other questions of the same records. Each has the words that
# name it, and the words for its null.
_CHANGES = {
    "kind": ("the kind of question was", ""),
    "rules": ("the rules were", ""),
    "player": ("the player was", "the side to move"),
    **{each.keyword: (worded("{} was", each.name), "not given") for each in (TO_MOVE, COLUMN, SYMBOLS, KEEP)},
}


class _Reason(NamedTuple):
    """Why rows would be dropped."""

    cause: str
    remedy: str = ""  # an option that would keep them


def refuse_other_options(request: Request, state: FolderState) -> None:
    """Refuse what the options and a few old rows decide, before any input is read.

    `refuse_accidental_drops` finds all this too, but only when it has seen every row.
    """
    settings, parts = request.settings, [part for part in state.parts_of("positions") if part.rows]
    columns = ["kind", "rules", "n", "plies", "empties"]
    runs = _runs_behind_the_tables(state)
    is_as_before = all(run[name] == settings.recorded[name] for run in runs for name in columns)
    if request.overwrite or is_as_before or not parts:
        return
    try:
        rows = pa.concat_tables(request.folder.read(parts[0], ["kind", "rules", "n", "ply", "empties"]))
    except Damaged:
        return
    first_row = rows[:1].to_pylist()[0]
    of_games = rows.filter(rows["ply"].is_valid())
    n, plies, empties = (
        set(each.unique().to_pylist()) for each in (rows["n"], of_games["ply"], of_games["empties"])
    )
    reasons = [
        *_changed_options({name: first_row[name] for name in ("kind", "rules")}, settings),
        *_narrower_n(n, settings),
    ]
    # With `last`, only the input shows which plies are asked.
    if settings.game_positions and not settings.game_positions.last:
        reasons += _fewer_game_positions(plies, empties, runs, settings)
    if reasons:
        raise _would_drop(request, reasons[0])


def refuse_accidental_drops(request: Request, state: FolderState, plan: JobPlan) -> None:
    _Guard(request, state, plan).check()
    # Files of the same names may be others altogether, if the folder was moved.
    if request.is_resumed and plan.dropped_rows and not request.overwrite:
        template = "resuming would drop {} of {}, which the inputs no longer ask for. Pass {} to drop them"
        rows = counted(plan.dropped_rows, "row")
        raise Refused(worded(template, rows, request.folder.place, OVERWRITE.name))


def _would_drop(request: Request, reason: _Reason) -> Mistaken:
    advice = worded("{} to drop them", OVERWRITE.name)
    if reason.remedy:
        advice = worded("{} to keep them, or {}", reason.remedy, advice)
    template = "{} holds rows that this run would drop: {}. Pass {}, or choose another folder"
    return Mistaken(worded(template, request.folder.place, reason.cause, advice))


def _runs_behind_the_tables(state: FolderState) -> list[Run]:
    """Return the runs that may have written the tables: the last that finished, and any after it."""
    finished = [index for index, run in enumerate(state.runs) if run["finished"]]
    return state.runs[max(finished, default=0) :]


class _Guard:
    def __init__(self, request: Request, state: FolderState, plan: JobPlan) -> None:
        self._request, self._out, self._plan = request, request.folder.place, plan
        self._sources, self._runs = plan.input.files.sources, _runs_behind_the_tables(state)
        self._directories = {directory_of(run, request.folder) for run in self._runs}
        # Without a sound `positions` the other tables are still guarded, and any file may have had rows.
        written = max(
            (run["exact"] + run["outcomes"] + run["no_line"] + run["bounded"] for run in self._runs),
            default=0,
        )
        has_moves = any(part.rows for part in state.parts_of("moves"))
        self._old_rows = max(plan.old_rows, state.rows, written, has_moves)
        self._some_rows_are_unknown = self._old_rows > plan.old_rows

    def check(self) -> None:
        reading = self._plan.reading
        if not self._old_rows:
            return
        for error in self._failures():
            self._refuse_forgotten_options(error)
        if not reading.rows:
            cause = worded(" ({})", str(reading.first_errors[0])) if reading.first_errors else ""
            template = (
                "this run has no rows{}, so it may not replace those in {}. "
                "Mend the input or the options, or choose another folder"
            )
            raise Mistaken(worded(template, cause, self._out))
        if self._request.overwrite:
            return
        if failure := next(filter(self._loses_its_rows, self._failures()), None):
            template = "{} had rows in {}, and now fails ({}). Mend it, or pass {} to drop its rows"
            raise Mistaken(worded(template, failure.source, self._out, str(failure), OVERWRITE.name))
        if reason := next(self._reasons(), None):
            raise _would_drop(self._request, reason)

    @cached_property
    def _real_paths(self) -> dict[str, str]:
        """The real path of each of this run's inputs, by its `source`."""
        return {path_text(source.name): path_text(source.real) for source in self._sources}

    def _files_named(self, old_source: str) -> set[str]:
        """Return the files that an earlier run may have meant by that name."""
        if is_absolute(old_source):
            return {path_text(StoragePath.of(old_source).real().path)}
        return {path_text((directory / old_source).real().path) for directory in self._directories}

    @cached_property
    def _files_losing_rows(self) -> set[str]:
        return {path for source in self._plan.unasked.sources for path in self._files_named(source)}

    def _failures(self) -> list[ErrorRow]:
        """Return the gravest error of each file that had rows."""
        worst_errors, old_sources = self._plan.reading.worst_errors, self._plan.old_sources
        if not worst_errors:
            return []
        had_rows = {path for source in old_sources for path in self._files_named(source)}
        return [
            each
            for name, each in worst_errors.items()
            if self._real_paths[name] in had_rows
            or name in old_sources
            or (self._some_rows_are_unknown and each.options)
        ]

    def _loses_its_rows(self, error: ErrorRow) -> bool:
        """Say whether the file of this error now gives no rows at all, or breaks off before some of them."""
        if error.source not in self._plan.reading.sources_with_rows and not self._some_rows_are_unknown:
            return True
        return error.record is None and self._real_paths[error.source] in self._files_losing_rows

    def _refuse_forgotten_options(self, error: ErrorRow) -> None:
        options = (*error.options, EMPTIES) if PLIES in error.options else error.options
        given = {
            option: run[option.keyword] for run in self._runs for option in options if run[option.keyword]
        }
        if not given and (self._runs or not error.options):
            return
        lacking = joined_by(" and ", (option.name for option in given or error.options))
        message = worded(
            "{} had rows in {}, and would lose them for lack of {}", error.source, self._out, lacking
        )
        if given:
            earlier = joined_by(" ", (recorded_as_given(*each) for each in given.items()))
            message = worded("{}. The last run had {}", message, earlier)
        raise Mistaken(message)

    def _reasons(self) -> Iterator[_Reason]:
        """Yield the reasons to refuse. An unasked row may go only if an edit to its file explains that."""
        plan, settings = self._plan, self._request.settings
        if plan.unasked.rows or self._some_rows_are_unknown:
            for run in self._runs:
                yield from _changed_options(run, settings)
            yield from self._sources_left_out()
            if settings.n is None and any(run["n"] for run in self._runs):
                yield from (_Reason(f"N={n} is no longer asked") for n in sorted(plan.unasked.n))
            yield from _fewer_game_positions(plan.unasked.plies, plan.unasked.empties, self._runs, settings)
        yield from _narrower_n(plan.old_n | self._largest_n_of_unknown_rows(), settings)

    def _largest_n_of_unknown_rows(self) -> set[int]:
        """Where the rows cannot be read, the record of runs shows how far a search for an N has gone."""
        kind = self._request.settings.kind
        if not self._some_rows_are_unknown:
            return set()
        of_this_kind = (run for run in self._runs if run["kind"] == kind.name)
        return {kind.pose(parse_n(run["n"]), False).largest_n for run in of_this_kind} - {0}

    def _sources_left_out(self) -> Iterator[_Reason]:
        inputs = {
            real for name, real in self._real_paths.items() if name not in self._plan.reading.tally.skipped
        }
        for source in sorted(self._plan.unasked.sources):
            files = self._files_named(source)
            # If OUT was moved, the name now leads nowhere from it.
            has_moved = self._real_paths.get(source) in inputs and not any(
                StoragePath(path).examine() for path in files
            )
            # Without the `runs` table, nothing can be put down to an edit.
            if not self._runs or not (files <= inputs or has_moved):
                yield _Reason(f"{source} is not among the inputs")


def _changed_options(before: Run, settings: Settings) -> Iterator[_Reason]:
    now = settings.recorded
    for column, (it_was, if_null) in _CHANGES.items():
        if column in before and before[column] != now[column]:
            verb = "are" if column == "rules" else "is"
            old, new = before[column] or if_null, now[column] or if_null
            yield _Reason(worded("{} {}, and now {} {}", it_was, old, verb, new))


def _narrower_n(in_old_rows: Set[int], settings: Settings) -> Iterator[_Reason]:
    if settings.given_n and (narrower := settings.kind.narrower_n(in_old_rows, settings.given_n)):
        yield _Reason(narrower.reason, N.given(narrower.wide_enough))


def _fewer_game_positions(
    plies: Set[int], empties: Set[int], runs: Sequence[Run], settings: Settings
) -> Iterator[_Reason]:
    """`plies` and `empties` are the values of those columns in some old rows of games."""
    now = settings.game_positions or GamePositions()
    lost = (plies if now.option == PLIES else empties) - set(now.numbers)
    earlier = [each for run in runs if (each := game_positions_in(run))]
    numbers = set(now.numbers)
    for each in earlier:
        numbers.update(each.numbers if each.option == now.option else lost)
    wide_enough = GamePositions(
        tuple(sorted(numbers)), any(each.last for each in (now, *earlier)), now.option
    )
    if lost and wide_enough != now:
        which = (
            f"ply {min(lost)}"
            if now.option == PLIES
            else f"the position with {counted(max(lost), 'empty square')}"
        )
        yield _Reason(f"{which} is no longer asked", now.option.given(wide_enough.in_short))
