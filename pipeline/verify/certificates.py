"""Keep a confirmed claim's formula and proof, with a text that needs no discmax to follow."""

import hashlib
import re
import shutil
import textwrap
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from ..files import StoragePath
from ..plain_rules import DISC
from ..sat.claim import UNIQUENESS, Claim

_HOW_TO_CHECK = """\
THE PROOF
{name}.cnf is a formula in DIMACS form. Its solutions are the legal lines {denial}. {name}.drat shows that \
it has none. To check that with a DRAT checker, or to solve the formula again:

    drat-trim {name}.cnf {name}.drat
    cadical {name}.cnf

These print "s VERIFIED" and "s UNSATISFIABLE". The Python package dratify is another checker:

    from dratify import check_proof, parse_dimacs_file
    print(check_proof(parse_dimacs_file("{name}.cnf"), open("{name}.drat").read()).ok)

WHAT IS LEFT TO TRUST
That the formula says what the rules say. Comments at its top give the variable of each move at each ply, \
and how many of its clauses are the rules alone. With those clauses, any line that you play by hand must be \
satisfiable. The clauses after them are the target.
"""


def certificate_name(row: Any, claim: Claim) -> str:
    """Return a name that is safe in any shell and file system, and differs for different claims."""
    source = re.sub(r"[^A-Za-z0-9]+", "-", PurePath(row.source).stem)[:40].strip("-") or "input"
    ply = "" if pd.isna(row.ply) else f"-ply{row.ply}"
    n = (claim.plies + 1) // 2
    return f"{source}-{row.record}{ply}-n{n}-{hashlib.sha256(repr(claim).encode()).hexdigest()[:8]}"


def keep_certificates(claim: Claim, drafts: Path, folder: StoragePath, name: str) -> None:
    for part in claim.parts:
        for suffix in (".cnf", ".drat"):
            draft, place = drafts / f"certificate{part}{suffix}", folder / f"{name}{part}{suffix}"
            if place.is_remote:
                place.write(draft.read_bytes())
            else:  # A proof can be large, so it is not read into memory.
                Path(folder.path).mkdir(parents=True, exist_ok=True)
                shutil.copyfile(draft, place.path)
        (folder / f"{name}{part}.txt").write(_text(claim, part, name + part).encode())


def _text(claim: Claim, part: str, name: str) -> str:
    player = claim.player.title()
    rules = "passes, which is a ply too" if claim.passes else "ends the line, which then does not count"
    if part == UNIQUENESS:
        denial = f"other than the one below that end with at least {claim.value} discs for {player}"
    elif claim.denies_a_wipe_out:
        denial = f"of {claim.plies} plies that leave every disc with {player}"
    elif claim.upper < 0:
        denial = f"of {claim.plies} plies"
    else:
        denial = f"that end with more than {claim.upper} discs for {player}"
    rows = [f"  {row + 1} {' '.join(claim.board[8 * row : 8 * row + 8])}" for row in range(8)]
    sections = [
        f"THE CLAIM\nOthello, with {DISC['black']} for Black and {DISC['white']} for White. "
        f"{claim.to_move.title()} is to move, and a line has {claim.plies} plies. "
        f"A side with no move {rules}.",
        "\n".join(["    a b c d e f g h", *rows]),
        f"There are no legal lines {denial}.",
    ]
    if claim.line:
        sections.append(
            f"THE LINE\nPlay these moves out by hand. They leave {player} with {claim.value} discs.\n\n"
            + " ".join(claim.line)
        )
    sections.append(_HOW_TO_CHECK.format(name=name, denial=denial.replace("below", "above")))
    lines = "\n\n".join(sections).splitlines()
    return "".join(
        f"{line if line.startswith(' ') else textwrap.fill(line, 100, break_on_hyphens=False)}\n"
        for line in lines
    )
