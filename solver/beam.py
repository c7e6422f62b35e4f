"""A beam search, to find a strong line early. It proves nothing; it only raises the value to beat."""

from solver.bitboard import NONE, ONE, PASS, RIM, moves_at, play, without_lowest
from solver.bounds import stable
from solver.intrinsics import Bits, count, leading_zeros, lowest, signed
from solver.jit import compiled, inlined
from solver.table import scramble
from solver.workspace import MAX_WIDTH, Workspace, score

_FIRST_WIDTH = 16


@inlined
def width_of(beams_before: int) -> int:
    return min(_FIRST_WIDTH << 2 * min(beams_before, 16), MAX_WIDTH)


@inlined
def cost_of(width: int, plies: int) -> int:
    """Roughly the nodes that a beam search takes."""
    return 8 * width * plies


@inlined
def _met_bits(work: Workspace) -> int:
    return 64 - leading_zeros(Bits(min(8 * work.width, 256 * work.size)))


@compiled
def _start_level(work: Workspace) -> None:
    work.cursor = work.made = work.cutoff = 0
    for slot in range(1 << _met_bits(work)):
        work.met[slot] = NONE


@compiled
def start_beam(work: Workspace, mine: Bits, theirs: Bits, plies: int, width: int) -> None:
    work.beam_top = work.beam_plies = plies
    work.width, work.size = width, 1
    work.beam[0, 0], work.beam[0, 1] = mine, theirs
    _start_level(work)


@compiled
def _keep_most_promising(work: Workspace) -> None:
    if work.made <= work.width:
        return
    cutoff = 0
    for child in range(work.made):
        work.histogram[work.promise[child]] += 1
        cutoff = max(cutoff, work.promise[child])
    ties = work.width
    while work.histogram[cutoff] < ties:
        ties -= work.histogram[cutoff]
        cutoff -= 1
    kept = 0
    for child in range(work.made):
        promise = work.promise[child]
        work.histogram[promise] = 0
        if promise > cutoff or (promise == cutoff and ties > 0):
            ties -= promise == cutoff
            work.children[kept, 0], work.children[kept, 1] = work.children[child, 0], work.children[child, 1]
            work.promise[kept], work.origin[kept] = promise, work.origin[child]
            kept += 1
    work.made, work.cutoff = kept, cutoff


@compiled
def _trace_path(work: Workspace, index: int) -> None:
    for plies in range(work.beam_plies + 1, work.beam_top + 1):
        origin = signed(work.trail[plies * work.width + index])
        work.path[plies], index = origin & 0xFF, origin >> 8


@inlined
def _consider(work: Workspace, mine: Bits, theirs: Bits, plies: int, origin: int) -> None:
    lost = count(stable(theirs, ~(mine | theirs)))
    promise = 512 + count(mine) - count(theirs & RIM) - 3 * lost
    if promise <= work.cutoff or min(count(mine | theirs) + plies, 64) - lost <= work.best:
        return
    fingerprint = scramble(mine, theirs) | ONE
    slot = fingerprint >> Bits(64 - _met_bits(work))
    if work.met[slot] == fingerprint or not (work.passes or moves_at(mine, theirs, plies)):
        return
    work.met[slot] = fingerprint
    work.children[work.made, 0], work.children[work.made, 1] = mine, theirs
    work.promise[work.made], work.origin[work.made] = promise, origin
    work.made += 1


@compiled
def continue_beam(work: Workspace) -> None:
    """Search until the beam ends or the nodes are spent."""
    while work.beam_plies and work.nodes < work.stop:
        plies, index = work.beam_plies, work.cursor
        if index == work.size:
            _keep_most_promising(work)
            for child in range(work.made):
                work.beam[child, 0], work.beam[child, 1] = work.children[child, 0], work.children[child, 1]
                work.trail[plies * work.width + child] = work.origin[child]
            work.size = work.made
            work.beam_plies = plies - 1 if work.size else 0
            if work.size:
                _start_level(work)
            continue
        work.cursor += 1
        mine, theirs = work.beam[index, 0], work.beam[index, 1]
        legal = moves_at(mine, theirs, plies)
        for _ in range(count(legal) if legal or not work.passes else 1):
            square = lowest(legal) if legal else PASS
            legal = without_lowest(legal)
            work.nodes += 1
            mine_then, theirs_then = play(mine, theirs, plies, square)
            if plies > 1:
                _consider(work, mine_then, theirs_then, plies - 1, index << 8 | square)
            elif count(mine_then) > work.best:
                _trace_path(work, index)
                work.path[1] = square
                score(work, count(mine_then))
        if work.made >= 2 * work.width:
            _keep_most_promising(work)
