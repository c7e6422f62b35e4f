"""A result as a picture: the start, the moves numbered as in Othello books, and the final board."""

import textwrap
from html import escape

from ..drawing import LEFT, PANEL_HEIGHT, PANEL_WIDTH, framed, panels
from ..result import Result


def as_svg(result: Result) -> str:
    drawn = panels(result)
    width, parts, y = PANEL_WIDTH * max(len(drawn), 2) + 8, [], 8

    def write(text: str, colour: str, most_lines: int | None = None) -> None:
        nonlocal y
        for line in textwrap.wrap(text, width // 10, max_lines=most_lines, placeholder="…"):
            y += 23
            parts.append(f'<text x="{LEFT}" y="{y}" font-size="18" fill="{colour}">{escape(line)}</text>')

    sentences = [result.question, result.answer] if result.caption is None else [result.caption]
    write(result.title, "#5b6470", most_lines=2)
    for sentence in sentences:
        write(sentence, "#17191c")
    parts += [
        f'<g transform="translate({PANEL_WIDTH * at} {y + 12})">{each}</g>' for at, each in enumerate(drawn)
    ]
    y += 12 + PANEL_HEIGHT
    write(result.line if result.caption is None else result.line.replace("pass", "--"), "#17191c")
    if result.move_values and result.caption is None:
        write(f"Yellow: {result.legend}.", "#5b6470")
    return framed("".join(parts), " ".join(sentences).strip(), width, y + 14) + "\n"
