"""`discmax solve`: answer one file's questions here and now, as plain text."""

from pipeline.outcomes import Refused
from pipeline.reading import Entry, Problem, read_source
from pipeline.settings import Settings
from pipeline.terminal import counted, note
from solver import solve

_ERRORS_SHOWN = 20


def print_answers(path: str | None, settings: Settings, with_line: bool) -> bool:
    """Returns whether every answer was proved."""
    all_proved = True
    items = list(read_source(path, settings))
    if problems := [item for item in items if isinstance(item, Problem)]:
        note(*map(str, problems[:_ERRORS_SHOWN]))
        raise Refused(f"nothing was solved: the input has {counted(len(problems), 'error')}")
    for position in (item.content for item in items if isinstance(item, Entry)):
        assert position.to_move
        for n in settings.n or [position.n or 0]:
            answer = solve(
                position.board,
                position.to_move,
                n,
                passes=settings.passes,
                player=settings.player,
                time_limit=settings.time_limit,
            )
            value = str(answer.lower_bound or 0)  # the puzzle's judge expects 0 where there is no line
            if answer.status == "bounded":
                value, all_proved = f"{value}..{answer.upper_bound}", False
            print(value, *(answer.line if with_line else ()), flush=True)
    return all_proved
