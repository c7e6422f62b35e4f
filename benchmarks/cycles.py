"""Estimate the cycles of the innermost routines with llvm-mca, for the vector width in force.

Run it on x86, or under qemu, with NUMBA_CPU_NAME set to the processor to model, such as skylake or znver3.
Nothing is executed. A figure is for many calls in a row that do not wait for each other.
"""

import re
import subprocess

import numba

from discmax.solver.cooperative import loose_game, sliced_game
from discmax.solver.lanes import LANES, transpose
from discmax.solver.rules import bitboard

_CALLS = 100
_WORD, _ROW = numba.uint64, numba.uint64[::1]
_NOT_COUNTED = re.compile(r"[.#]|\S+:|ret|vzeroupper")


def cycles(function, *argument_types) -> float:
    """A `cfunc` would add a wrapper, so this takes the first function of the assembly, which is the body."""
    compiled = numba.njit(argument_types, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)(
        function
    )
    body = compiled.inspect_asm(argument_types).partition(".Lfunc_end")[0]
    instructions = [line for line in map(str.strip, body.splitlines()) if not _NOT_COUNTED.match(line)]
    command = ["llvm-mca", "-mtriple=x86_64", f"-mcpu={numba.config.CPU_NAME}", f"-iterations={_CALLS}"]
    # Fresh arguments keep each call from waiting for the one before.
    arguments = [f"movq ${at}, %{name}" for at, name in enumerate(("rdi", "rsi", "rdx", "rcx", "r8", "r9"))]
    report = subprocess.check_output(command, input="\n".join(arguments + instructions), text=True)
    return int(re.search(r"Total Cycles:\s+(\d+)", report)[1]) / _CALLS


def main() -> None:
    all_moves, ends_and_flips = sliced_game._all_moves, loose_game._ends_and_flips
    found = {
        "`moves`": cycles(lambda mover, other: bitboard.moves(mover, other), _WORD, _WORD),
        "`flips`": cycles(lambda mover, other, at: bitboard.flips(mover, other, at), _WORD, _WORD, _WORD),
        "A turn of the loose game": cycles(lambda a, b, c: ends_and_flips((a, b, c)), _WORD, _WORD, _WORD),
        "A sliced turn, for each plan": cycles(lambda rows: all_moves(rows), numba.types.UniTuple(_ROW, 7))
        / LANES,
        "A transposition, for each plan": cycles(lambda rows: transpose(rows), numba.types.UniTuple(_ROW, 2))
        / LANES,
    }
    for name, count in found.items():
        print(f"| {name} | {count:.1f} |")


if __name__ == "__main__":
    main()
