"""Measure the size of a `discmax browse` page of 100,000 rows, and how soon Chromium opens and filters it."""

import argparse
import time
from pathlib import Path

import discmax
from discmax.pipeline.tables.row_choice import RowChoice
from discmax.pipeline.views.browse.page import MAX_ROWS, browse
from tests.support.browser import chromium, opened
from tests.support.many_boards import game_boards
from tests.support.scratch import fresh_folder, write_obf

# This script times an action until the browser has drawn the next frame.
_TIMED = """async ([selector, text]) => {
    const [started, control] = [performance.now(), document.querySelector(selector)];
    if (text) control.value = text;
    control.dispatchEvent(new Event(text ? "input" : "click", { bubbles: true }));
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    return (performance.now() - started) / 1000;
}"""
_STEPS = {
    "the list of rows": ["#show-rows", ""],
    "a row": ["#rows tbody tr:nth-child(9)", ""],
    "a step": ["#forward", ""],
    "sorting": ["#rows th.value button", ""],
    "a range": ["#value-from", "12"],
    "a search": ["#search", "o e"],
}


def measure(name: str, inputs: Path, **options: object) -> None:
    out, file = fresh_folder(), fresh_folder() / "page.html"
    rows = discmax.run(inputs, out, each_move=True, quiet=True, **options).positions
    started = time.monotonic()
    file.write_text(browse(out, RowChoice()), "utf-8")
    print(f"{name}: {rows:,} rows, {file.stat().st_size / 1e6:.1f} MB in {time.monotonic() - started:.1f} s")
    with chromium() as browser, opened(browser, file) as page:
        print(f"  opening: {page.evaluate(_TIMED.replace('[performance.now(),', '[0,'), ['h1', '']):.2f} s")
        for step, arguments in _STEPS.items():
            print(f"  {step}: {page.evaluate(_TIMED, arguments):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path, help="about 2,000 games")
    measure("games", parser.parse_args().games, n=3, plies="5-53")
    measure("boards", write_obf(game_boards(MAX_ROWS, discs=range(20, 45))), n=3)


if __name__ == "__main__":
    main()
