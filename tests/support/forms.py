"""Write random questions in a random form, with notes and extra columns, and say what must be read back."""

import bz2
import contextlib
import csv
import gzip
import io
import json
import lzma
import textwrap
import zipfile
from pathlib import Path
from typing import NamedTuple

import openpyxl
import pandas as pd

from discmax.pipeline.inputs.archives import zstd
from discmax.pipeline.inputs.selection import select
from discmax.pipeline.inputs.sources import find_sources
from discmax.pipeline.options.settings import Settings
from discmax.pipeline.support.errors import Refused
from discmax.solver.rules.notation import SIDES, format_boards
from tests.support import boards, oracle, writers

S, T = boards.START, "------------------X--------XX------OXX-----O--------------------"
AFTER_F5 = "---------------------------OX------XXX--------------------------"
AFTER_D6 = "---------------------------OX------OXX-----O--------------------"
BLACK_S, WHITE_T, BLACK_T = (S, "black"), (T, "white"), (T, "black")

HARMLESS = ["ErrorRow 7", "from the club's evening", "eval +4, depth 22", "Black: 12 White: 9", "see page 3"]
ALPHABETS = ["XO-", "XO.", "xo-", "BW-", "bw.", "*O-"]
DRAWN = [*ALPHABETS, "●○+", "●○·", "@O.", "ＸＯ－", "●○・", "XO_"]  # noqa: RUF001
PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zst": zstd.compress}


class Asked(NamedTuple):
    """A game that leads to this position starts at `start`, with `plies` as (board, side, move)."""

    board: str
    side: str
    plies: list


def random_asked(rng, from_the_start):
    game = writers.random_game(rng, rng.choice([5, 12, 30, 50]))
    board, side, move = game[-1]
    after, mover = oracle.successors(board, side, False)[move], oracle.OTHER[side]
    if not oracle.successors(after, mover, False) and oracle.successors(after, side, False):
        mover = side
    first = 0 if from_the_start else rng.choice([at for at, ply in enumerate(game[:-1]) if ply[2] != "pass"])
    return Asked(after, mover, game[first:])


def side_remark(rng, side):
    letter = oracle.DISC[side]
    forms = [
        "{0} to move",
        "{0} ({2}) to play:",
        "To move: {0}",
        "{0}'s turn",
        "{1} to move",
        "Current player: {0}",
    ]
    return rng.choice(forms).format(side.title(), letter, letter.lower())


def spelt(board, alphabet):
    return board.translate(str.maketrans("XO-", alphabet))


def fen(board):
    rows = [spelt(row, "pP-") for row in reversed(writers.rows(board))]
    for empties in range(8, 0, -1):
        rows = [row.replace("-" * empties, str(empties)) for row in rows]
    return "/".join(rows)


def bits(board, disc):
    return sum(1 << square for square, cell in enumerate(board) if cell == disc)


def one_a_line(rng, asked):
    alphabet, note = rng.choice(ALPHABETS), rng.choice(HARMLESS)
    form = rng.choice(
        [
            "{board} {letter}",
            "{board} {letter}; G8:+18; H1:-2;",
            "{board}{letter}",
            "{board} {letter}; {note}",
            "{board} +12 % {remark}",
            "{board}\n{remark}",
            "% {remark}\n{board} 0",
            "name;{board};{letter};{note};",
            "{fen} {initial} - - 0 1",
        ]
    )
    return "a.txt", "".join(
        form.format(
            board=spelt(board, alphabet),
            letter=alphabet[SIDES.index(side)],
            initial=side[0],
            fen=fen(board),
            note=note,
            remark=side_remark(rng, side),
        )
        + "\n"
        for board, side, _ in asked
    )


def grids(rng, asked):
    alphabet, gap, first = (
        rng.choice(DRAWN),
        rng.choice(["", " ", " ", "  ", " | "]),
        rng.choice([None, 0, 1]),
    )
    form = rng.choice(["{cells}"] if first is None else ["{0} {cells}", "{0} |{cells}|", "{0} {cells} {0}"])
    where, lines = rng.choice(["above", "below", "beside"]), []
    for board, side, _ in asked:
        rows = [
            form.format(at, cells=gap.join(spelt(row, alphabet)))
            for at, row in enumerate(writers.rows(board), first or 0)
        ]
        rows[5] += rng.choice(["", f"    {rng.choice(HARMLESS)}"])
        remark = side_remark(rng, side)
        rows[1] += f"    {remark}" * (where == "beside")
        heading = (
            []
            if first is None
            else ["  " + " ".join(rng.choice(["abcdefgh", "0123456789"[first : first + 8]]))]
        )
        lines += [*[remark] * (where == "above"), *heading, *rows, *[remark] * (where == "below"), ""]
    return "a.txt", "\n".join(lines)


def digits(rng, asked):
    form = rng.choice(["{}", "[{}],"])
    blocks = [
        [side_remark(rng, side), *(form.format(", ".join(spelt(row, "120"))) for row in writers.rows(board))]
        for board, side, _ in asked
    ]
    return "a.txt", "".join(f"{line}\n" for block in blocks for line in block)


def wrapped(rng, text):
    width = rng.randrange(20, 80)
    if rng.random() < 0.5:
        return "\n".join(text[start : start + width] for start in range(0, len(text), width))
    return "\n".join(textwrap.wrap(text, width))


def transcripts(rng, asked):
    result = rng.choice(["", " 1", " 0", " -1", " 40-24", " +12"])
    write = rng.choice(
        [
            lambda game: "".join(writers.squares(game)) + result,
            lambda game: " ".join(writers.squares(game, "pass")).upper() + result,
            lambda game: (
                "".join("+-"[side == "white"] + move for _, side, move in game if move != "pass") + ": +04 10"
            ),
            lambda game: wrapped(
                rng, writers.numbered(writers.squares(game), 999).strip() + " 40-24" * bool(result)
            ),
        ]
    )
    return "a.txt", "".join(f"{write(plies)}\n" for _, _, plies in asked)


def games_from_boards(rng, asked):
    form = rng.choice(["{} {};{}", "{} {}; {};", "{} {} {}"])
    lines = [
        form.format(plies[0][0], oracle.DISC[plies[0][1]], "".join(writers.squares(plies)))
        for _, _, plies in asked
    ]
    return "a.txt", "\n".join(lines)


def pgn(rng, asked):
    dates = rng.choice(['[Date "2026.??.??"]\n[Date "0.0.0"]\n', ""])
    games = [
        f'[Event "e"]\n{dates}[FEN "{fen(plies[0][0])} {plies[0][1][0]} - - 0 1"]\n\n'
        f"{writers.numbered(writers.squares(plies), 9)}{{{rng.choice(HARMLESS)}}} *\n"
        for _, _, plies in asked
    ]
    return "a.pgn", "\n".join(games)


def sgf(rng, asked):
    def square(name):
        return name if style == "f5" or name == "pass" else name[0] + "abcdefgh"[int(name[1]) - 1]

    style, passed, games = rng.choice(["f5", "fe"]), rng.choice([None, "", "PA"]), []
    for _, _, plies in asked:
        start = plies[0][0]
        set_up = [
            name + "".join(f"[{square(oracle.name(at))}]" for at in range(64) if start[at] == disc)
            for name, disc in (("AB", "X"), ("AW", "O"))
        ]
        nodes = [
            f";{side[0].upper()}[{passed if move == 'pass' else square(move)}]"
            for _, side, move in plies
            if move != "pass" or passed is not None
        ]
        nodes[-1] = rng.choice([nodes[-1], f"({nodes[-1]}C[a \\] B[a1\\]])(;B[h8])"])
        games.append(f"(;GM[2]FF[4]SZ[8]{''.join(set_up)}\n{''.join(nodes)})\n")
    return "a.sgf", "".join(games)


def ggf(rng, asked):
    return "a.ggf", "".join(writers.ggf(plies) for _, _, plies in asked)


def wthor(rng, asked):
    return "a.wtb", writers.wthor([plies for _, _, plies in asked])


def rows_of_positions(rng, asked):
    names, kind = (
        rng.choice([("board", "to_move"), ("OBF", "Side to move")]),
        rng.choice(["text", "bits", "fen"]),
    )
    # A file is in doubt if floating point could have given all of its large numbers.
    numbers = [bits(board, disc) for board, _, _ in asked for disc in "XO"]
    if kind == "bits" and max(numbers) >= 2**53 and all(float(number) == number for number in numbers):
        kind = "text"
    return [
        {"black_bits": bits(board, "X"), "white_bits": bits(board, "O"), names[1]: side}
        if kind == "bits"
        else {
            names[0]: fen(board) if kind == "fen" else board,
            names[1]: rng.choice([side, oracle.DISC[side]]),
        }
        for board, side, _ in asked
    ]


def rows_of_games(rng, asked):
    join = rng.choice([list, "".join, " ".join])
    return [{"moves": join(writers.squares(plies))} for _, _, plies in asked]


def table(rng, rows):
    extras = {
        "winner": SIDES,
        "a1": (0, 1),
        "h8": (0, 1),
        "score": (-4, 0, 12),
        "note": HARMLESS,
        "game_id": "abc",
    }
    names = [*rows[0], *rng.sample(sorted(extras), rng.randrange(5))]
    rng.shuffle(names)
    rows = [{name: row[name] if name in row else rng.choice(extras[name]) for name in names} for row in rows]
    suffix = rng.choice([".csv", ".csv", ".jsonl", ".json", ".parquet", ".xlsx"])
    if suffix == ".parquet":
        unsigned = {name: "uint64" for name in names if name.endswith("_bits")}
        return "a.parquet", pd.DataFrame(rows, dtype=object).astype(unsigned).to_parquet()
    if suffix in (".json", ".jsonl"):
        text = (
            json.dumps(rows, indent=rng.choice([None, 1]))
            if suffix == ".json"
            else "\n".join(map(json.dumps, rows))
        )
        return f"a{suffix}", text
    cells = [
        *[["Our collection"], []] * rng.randrange(2),
        names,
        *([str(cell) for cell in row.values()] for row in rows),
    ]
    if suffix == ".csv":
        csv.writer(
            text := io.StringIO(), delimiter=rng.choice(",;\t"), quoting=rng.randrange(2), lineterminator="\n"
        ).writerows(cells)
        return "a.csv", text.getvalue()
    return "a.xlsx", workbook(Boards=cells)


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tables_of_positions(rng, asked):
    return table(rng, rows_of_positions(rng, asked))


def tables_of_games(rng, asked):
    return table(rng, rows_of_games(rng, asked))


FROM_ANYWHERE = (games_from_boards, pgn, sgf)
FORMS = (
    one_a_line,
    grids,
    digits,
    transcripts,
    ggf,
    wthor,
    tables_of_positions,
    tables_of_games,
    *FROM_ANYWHERE,
)


def random_file(rng, form):
    """Return a random file's name, its bytes, and the (board, side) that it asks about."""
    asked = [random_asked(rng, form not in FROM_ANYWHERE) for _ in range(rng.randint(1, 4))]
    name, content = form(rng, asked)
    if isinstance(content, str):
        if name.endswith(".txt"):
            content = rng.choice(["", "", "Our collection\n\n", "# Black Forest club\n"]) + content
        content = content.replace("\n", rng.choice(["\n", "\r\n"])).encode(
            rng.choice(["utf-8", "utf-8-sig", "utf-16"])
        )
    return name, content, [each[:2] for each in asked]


def packed(rng, name, content):
    suffix = rng.choice([None] * 10 + [".zip", *PACKERS])
    if suffix == ".zip":
        return "a.zip", zipped({f"sub/{name}": content, "README.md": "Boards"})
    return (name + suffix, PACKERS[suffix](content)) if suffix else (name, content)


def read(*inputs, **options):
    """Return the (board, side) of each question, and the errors' messages."""
    settings = Settings.of(**{"n": 1, "plies": "last"} | options)
    found, messages = [], []
    for selection in select(find_sources(inputs, lambda *_: False).files, settings):
        keys = selection.keys
        found += [
            (board.decode(), SIDES[side])
            for board, side in zip(format_boards(keys.black, keys.white), keys.to_move, strict=True)
        ]
        messages += [error_row.message for error_row in selection.error_rows]
    return found, messages


def round_trip(rng, form):
    """Check that the file's own questions come back, whatever --to-move says. Return any errors."""
    name, content, expected = random_file(rng, form)
    name, data = packed(rng, name, content)
    Path(name).write_bytes(data)
    found, messages = read(name, to_move=rng.choice([None, *SIDES]))
    rest = iter(expected)
    assert found == expected or (messages and all(each in rest for each in found)), (name, content, messages)
    return messages


def edited_round(rng, form):
    """Random edits give rows or errors, or a refusal."""
    name, content, _ = random_file(rng, form)
    may_be_skipped = name.endswith(".json")  # in an archive, once it is no table
    name, data = packed(rng, name, content) if rng.random() < 0.3 else (name, content)
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 3, 30])):
        at, source = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        new = rng.choices(b'\n ;,:"[](){}|-+*.%#\\/0189ahXO\xff', k=rng.randrange(3))
        data[at : at + rng.choice([0, 1, 1, 9, 400])] = rng.choice(
            [new, new, data[source : source + 40] * rng.choice([1, 500])]
        )
    Path(name).write_bytes(data)
    with contextlib.suppress(Refused):
        assert any(read(name)) or (may_be_skipped and name == "a.zip")
