"""`discmax solve`: answer one file's questions here and now."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ...solver.answer import read_answer
from ...solver.cooperative.lines import OutOfTime, best_lines
from ...solver.cooperative.searcher import own_searcher
from ...solver.questions.columns import new_questions
from ...solver.questions.records import MAX_LINES, Questions, solved
from ...solver.questions.search import Searcher, started
from ..files import StoragePath
from ..inputs.file_filter import Handling
from ..inputs.selection import Selection, select
from ..inputs.sources import STANDARD_INPUT, Source, no_input_files, refuse_pattern, with_members
from ..kinds import search_of, words_of
from ..kinds.answers import answer_to, first_moves_of
from ..options.settings import Settings
from ..support.compiling import announcing_compilation
from ..support.errors import Refused
from ..support.terminal import counted, note

if TYPE_CHECKING:
    from .csv_output import CsvOutput

_ERRORS_SHOWN = 20
_SECONDS_BETWEEN_BOUNDS = 0.25


@dataclass(frozen=True)
class PrintOptions:
    as_csv: bool = False
    with_line: bool = False
    all_lines: bool = False
    wipe_out: bool = False

    @classmethod
    def of(
        cls, settings: Settings, form: str, with_line: bool, all_lines: bool, wipe_out: bool
    ) -> "PrintOptions":
        if form.lower() not in ("text", "csv"):
            raise Refused(f"--format is text or csv, not {form!r}")
        output = cls(form.lower() == "csv", with_line, all_lines, wipe_out)
        if all_lines and (output.as_csv or wipe_out):
            raise Refused("--all-lines goes with neither --format csv nor --wipe-out")
        if (all_lines or wipe_out) and (settings.is_perfect or settings.goal.each_move):
            raise Refused("--all-lines and --wipe-out go with neither --perfect nor --each-move")
        if output.as_csv and settings.goal.each_move:
            raise Refused("--each-move does not go with --format csv; `discmax run` writes the table moves")
        return output


@announcing_compilation()
def print_answers(path: str | None, settings: Settings, output: PrintOptions) -> bool:
    """Returns whether every answer was proved, and printed whole."""
    if output.wipe_out:  # nothing is stored, so any N may be left out
        settings = replace(settings.for_wipe_outs(settings.n), reads_any_kind=True)
    selections = _read(path, settings)
    searcher = search_of(settings.kind).own_searcher()
    table, all_proved = None, True
    if output.as_csv:
        from .csv_output import CsvOutput  # only now, since it needs pandas

        table = CsvOutput(settings)
    for selection in selections:
        if table:
            table.begin(selection)
        questions = new_questions(selection.keys, settings.time_limit or math.inf)
        if table and settings.is_perfect:  # for the column `loss`
            questions["also_prove"] = selection.played_moves
        for question in questions.reshape(-1, 1):
            finished = _finished(question, settings, searcher, table)
            all_proved &= _print_answer(finished, settings, output, table)
    if table:
        table.flush()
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


def _print_answer(
    question: Questions, settings: Settings, output: PrintOptions, table: "CsvOutput | None"
) -> bool:
    if table:
        table.write_answer(question)
        return bool(solved(question, settings.goal)[0])
    answer, words = answer_to(question, settings), words_of(settings.kind)
    moves = first_moves_of(question, settings) if settings.goal.each_move else {}
    if output.all_lines and answer.status == "exact":
        return _print_all_lines(question)
    line = answer.line if output.with_line or output.all_lines else ()
    values = (
        f"{move}:{'-' if bounds[1] is None else words.printed(*bounds)}" for move, bounds in moves.items()
    )
    print(words.printed_answer(answer), *line, *values, flush=True)
    return answer.status != "bounded" and all(lower == upper for lower, upper in moves.values())


def _finished(
    question: Questions, settings: Settings, searcher: Searcher, table: "CsvOutput | None"
) -> Questions:
    split = started(question, settings.goal, searcher, _SECONDS_BETWEEN_BOUNDS)
    try:
        while not split.over:
            if table:
                table.flush()
            split.search_here(searcher, _SECONDS_BETWEEN_BOUNDS)
    except KeyboardInterrupt:
        answer = answer_to(split.question, settings)
        bounds = words_of(settings.kind).printed_answer(answer)
        which = f", for N={answer.n}," if settings.asks_for_an_n else ""
        note(f"Stopped with the next answer{which} in {bounds}. --time-limit prints such bounds.")
        raise
    return split.question


def _print_all_lines(question: Questions) -> bool:
    printed, maximum = 0, read_answer(question).max_discs
    try:
        for printed, line in enumerate(best_lines(question, own_searcher()), 1):
            if printed > MAX_LINES:
                note(f"There are more lines than these {MAX_LINES:,}.")
                return False
            print(maximum, " ".join(line))
    except OutOfTime:
        if not printed:
            print(maximum, *read_answer(question).line)
        note("Time ran out before every best line was listed.")
        return False
    return True
