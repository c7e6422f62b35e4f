"""`discmax solve`: answer one file's questions here and now."""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...solver.cooperative.lines import OutOfTime, best_lines
from ...solver.cooperative.searcher import own_searcher
from ...solver.questions.columns import keys_of, new_questions
from ...solver.questions.records import MAX_LINES, Questions, solved
from ...solver.questions.search import slices
from ..files import StoragePath
from ..inputs.file_filter import Handling
from ..inputs.selection import Selection, select
from ..inputs.sources import STANDARD_INPUT, Source, no_input_files, refuse_pattern, with_members
from ..job.pacing import paced
from ..job.scheduler import SLICE
from ..kinds.answers import Answer, answer_to, answers_to, first_moves_of
from ..kinds.perfect import outcome_within
from ..options.settings import Settings
from ..options.table import ALL_LINES
from ..support.compiling import announcing_compilation
from ..support.errors import Refused
from ..support.terminal import counted, note

_ERRORS_SHOWN = 20


@dataclass(frozen=True)
class PrintOptions:
    as_csv: bool = False
    with_line: bool = False
    all_lines: bool = False

    @classmethod
    def of(cls, settings: Settings, form: str, with_line: bool, all_lines: bool) -> "PrintOptions":
        if form.lower() not in ("text", "csv"):
            raise Refused(f"--format is text or csv, not {form!r}")
        output = cls(form.lower() == "csv", with_line, all_lines)
        if all_lines:
            settings.kind.refuse_any_of([ALL_LINES])
        if all_lines and (output.as_csv or settings.goal.each_move):
            raise Refused("--all-lines goes with neither --format csv nor --each-move")
        if output.as_csv and settings.goal.each_move:
            raise Refused("--each-move does not go with --format csv; `discmax run` writes the table moves")
        return output


@announcing_compilation()
def print_answers(path: str | None, settings: Settings, output: PrintOptions) -> bool:
    """Print the answers, and return whether every one was proved and printed whole."""
    selections = _read(path, settings)
    table, all_proved = None, True
    if output.as_csv:
        from .csv_output import CsvOutput  # It needs pandas, which takes a while to load.

        table = CsvOutput(settings)
    for selection in selections:
        posed = new_questions(selection.keys, settings.time_limit or math.inf)
        if table:
            table.begin(selection)
            posed["also_prove"] = selection.moves_to_prove(settings.kind)
        for questions in _as_they_are_concluded(posed, settings):
            if table:
                table.write(questions)
            elif output.all_lines:
                all_proved &= _print_with_all_lines(questions, settings)
            else:
                print("\n".join(_as_text(questions, settings, output.with_line)))
            sys.stdout.flush()
            all_proved &= bool(solved(questions, settings.goal).all())
    return all_proved


def _read(path: str | None, settings: Settings) -> list[Selection]:
    source = STANDARD_INPUT
    if path is not None:
        (place := StoragePath.of(path)).check_access()
        if not (entry := place.examine()):
            refuse_pattern(path)
        source = Source(path, place, entry.size if entry else 0)
    members = [each for each in with_members(source) if each.handling is not Handling.SKIP]
    selections = list(select(members, settings))
    if not selections:
        raise no_input_files([source.name])
    if error_rows := [error_row for selection in selections for error_row in selection.error_rows]:
        note(*map(str, error_rows[:_ERRORS_SHOWN]))
        raise Refused(f"nothing was solved: the input has {counted(len(error_rows), 'error')}")
    if short_games := sum(selection.short_games for selection in selections):
        note(f"{counted(short_games, 'game')} ended before a requested ply.")
    return selections


def _as_they_are_concluded(posed: Questions, settings: Settings) -> Iterator[Questions]:
    """Yield the questions in order, some at a time. On Ctrl-C, say how far the next one has got."""
    searcher, is_concluded, yielded = settings.kind.search.own_searcher(), np.zeros(len(posed), bool), 0
    order = settings.kind.search.GROUPING.order(keys_of(posed))
    try:
        for span in paced(len(posed), first=1, smallest=1):
            chosen = order[span]
            for standing in slices(posed[chosen], settings.goal, searcher, SLICE):
                posed[chosen], is_concluded[chosen] = standing.questions, standing.concluded
                first_open = (
                    len(posed)
                    if is_concluded[yielded:].all()
                    else yielded + int(is_concluded[yielded:].argmin())
                )
                if first_open > yielded:
                    yield posed[yielded:first_open]
                    yielded = first_open
    except KeyboardInterrupt:
        if yielded < len(posed):
            _name_the_bounds(answer_to(posed[yielded : yielded + 1], settings), settings)
        raise


def _name_the_bounds(answer: Answer, settings: Settings) -> None:
    kind = settings.kind
    which, bounds = kind.with_n("the next answer", answer.n), kind.words.printed_answer(answer)
    note(f"Stopped with {which}, in {bounds}. --time-limit prints such bounds.")


def _as_text(questions: Questions, settings: Settings, with_lines: bool) -> list[str]:
    """Return a line of output for each question."""
    answers, words = answers_to(questions, settings), settings.kind.words
    printed = [
        [answer.outcome if settings.goal.outcome and answer.outcome else words.printed_answer(answer)]
        for answer in answers
    ]
    if with_lines:
        for fields, answer in zip(printed, answers, strict=True):
            fields += answer.line
    if settings.goal.each_move:
        for fields, moves in zip(printed, first_moves_of(questions, settings), strict=True):
            fields += (f"{move}:{_value_of_a_move(*bounds, settings)}" for move, bounds in moves.items())
    return [" ".join(fields) for fields in printed]


def _value_of_a_move(lower: int | None, upper: int | None, settings: Settings) -> str:
    if settings.goal.outcome and (outcome := outcome_within(lower, upper)):
        return outcome
    return "-" if upper is None else settings.kind.words.printed(lower, upper)


def _print_with_all_lines(questions: Questions, settings: Settings) -> bool:
    """Return whether every best line was printed."""
    all_printed = True
    for question, answer in zip(questions.reshape(-1, 1), answers_to(questions, settings), strict=True):
        if answer.status == "exact":
            all_printed &= _print_all_lines(question, answer)
        else:
            print(*_as_text(question, settings, with_lines=True))
    return all_printed


def _print_all_lines(question: Questions, answer: Answer) -> bool:
    printed, maximum = 0, answer.max_discs
    try:
        for printed, line in enumerate(best_lines(question, own_searcher()), 1):
            if printed > MAX_LINES:
                note(f"There are more lines than these {MAX_LINES:,}.")
                return False
            print(maximum, " ".join(line))
    except OutOfTime:
        if not printed:
            print(maximum, *answer.line)
        note("Time ran out before every best line was listed.")
        return False
    return True
