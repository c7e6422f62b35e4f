"""`discmax solve`: answer one file's questions here and now, as plain text."""

import math

from pipeline.errors import Refused
from pipeline.inputs.selection import select
from pipeline.inputs.sifting import Verdict
from pipeline.inputs.sources import STANDARD_INPUT, Source, no_input_files, with_members
from pipeline.settings import Settings
from pipeline.storage import Place
from pipeline.terminal import counted, note
from solver.answer import read_answer
from solver.campaign import Campaign
from solver.columns import Facts, keys_of, questions_of
from solver.lines import OutOfTime, best_lines
from solver.questions import MAX_LINES, Goal, Questions
from solver.search import own_searcher

_ERRORS_SHOWN = 20
_SECONDS_BETWEEN_BOUNDS = 0.25


def print_answers(path: str | None, settings: Settings, with_line: bool, all_lines: bool) -> bool:
    """Returns whether every answer was proved, and printed whole."""
    source = STANDARD_INPUT if path is None else Source(path, Place.of(path))
    source.place.check_access()
    members = [each for each in with_members(source) if each.verdict is not Verdict.SKIP]
    selections = list(select(members, settings))
    if not selections:
        raise no_input_files([source.name])
    if problems := [problem for selection in selections for problem in selection.problems]:
        note(*map(str, problems[:_ERRORS_SHOWN]))
        raise Refused(f"nothing was solved: the input has {counted(len(problems), 'error')}")
    if short_games := sum(selection.short_games for selection in selections):
        note(f"{counted(short_games, 'game')} ended before a requested ply.")
    all_proved = True
    for selection in selections:
        blank = Facts.blank(len(selection.rows))
        for question in questions_of(selection.keys, blank, settings.time_limit or math.inf).reshape(-1, 1):
            question = _finished(question, settings.goal)
            answer = read_answer(question)
            if all_lines and answer.status == "exact":
                all_proved &= _print_all_lines(question)
                continue
            value = str(answer.lower_bound or 0)  # the puzzle's judge expects 0 where there is no line
            if answer.status == "bounded":
                value, all_proved = answer.bounds, False
            print(value, *(answer.line if with_line or all_lines else ()), flush=True)
    return all_proved


def _finished(question: Questions, goal: Goal) -> Questions:
    searcher, campaign = own_searcher(), Campaign(question, None, goal)
    try:
        while not campaign.over:
            campaign.pursue(searcher, _SECONDS_BETWEEN_BOUNDS)
    except KeyboardInterrupt:
        n, bounds = keys_of(question).n[0], read_answer(campaign.question).bounds
        note(f"Stopped with the next answer, for N={n}, in {bounds}. --time-limit prints such bounds.")
        raise
    return campaign.question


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
