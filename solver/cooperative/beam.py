"""A beam search, to find a strong line early. It proves nothing; it only raises the value to beat."""

from ..intrinsics import Bits, count, leading_zeros, signed
from ..jit import compiled, inlined
from ..rules.bitboard import NONE, ONE, branch_count, first_branch, moves_at, play, scramble, without_lowest
from .evaluation import NOISE, evaluate, quick_evaluate
from .proof import abandon, descend, is_under_way, start_proof
from .state import MAX_WIDTH, SearchState, value_of

_FIRST_WIDTH, _FIRST_WIDTH_IF_SHALLOW = 64, 16
_POSITIONS_PER_SECOND = 500_000  # a low estimate of how many a beam expands
_MOST_SEARCHED_TURNS = 5
_PLIES_FOR_A_DISC_COUNT, _PLIES_FOR_QUICK_EVALUATION = 5, 10


@inlined
def _width(beams_before: int, plies: int, seconds: float) -> int:
    """Return the next beam's width, cut to what `seconds` allow, since half a beam is worth nothing."""
    first = _FIRST_WIDTH_IF_SHALLOW if plies <= _PLIES_FOR_A_DISC_COUNT else _FIRST_WIDTH
    affordable = max(min(seconds * _POSITIONS_PER_SECOND / plies, MAX_WIDTH), first)
    return min(first << (2 * min(beams_before, 16)), int(affordable))


@inlined
def _met_bits(work: SearchState) -> int:
    return 64 - leading_zeros(Bits(min(8 * work.width, 256 * work.size + 1)))


@compiled
def _start_level(work: SearchState) -> None:
    work.cursor = work.made = work.cutoff = 0
    for slot in range(1 << _met_bits(work)):
        work.met[slot] = NONE


@compiled
def start_beam(
    work: SearchState, mine: Bits, theirs: Bits, plies: int, beams_before: int, seconds: float
) -> None:
    work.beam_top = work.beam_plies = plies
    work.width, work.size, work.salt = _width(beams_before, plies, seconds), 1, Bits(beams_before)
    # The last turns are searched as a proof would, but hastily. Once a good line is known, that costs less.
    last_turns = min(beams_before + 3, (plies - 1) // 2 - 2) if beams_before else min(2, (plies - 1) // 4)
    work.searched_plies = 2 * max(min(last_turns, _MOST_SEARCHED_TURNS), 1)
    work.top, work.beam_nodes = 0, 1
    abandon(work)
    work.beam[0, 0], work.beam[0, 1] = mine, theirs
    _start_level(work)


@compiled
def _keep_the_best(work: SearchState) -> None:
    """Drop all but the `work.width` children that evaluate best. A histogram finds the cutoff."""
    if work.made <= work.width:
        return
    cutoff = 0
    for child in range(work.made):
        work.histogram[work.evaluation[child]] += 1
        cutoff = max(cutoff, work.evaluation[child])
    ties = work.width
    while work.histogram[cutoff] < ties:
        ties -= work.histogram[cutoff]
        cutoff -= 1
    kept = 0
    for child in range(work.made):
        evaluation = work.evaluation[child]
        work.histogram[evaluation] = 0
        if evaluation > cutoff or (evaluation == cutoff and ties > 0):
            ties -= evaluation == cutoff  # Subtracting the comparison saves a branch.
            work.children[kept, 0], work.children[kept, 1] = work.children[child, 0], work.children[child, 1]
            work.evaluation[kept], work.origin[kept] = evaluation, work.origin[child]
            kept += 1
    work.made, work.cutoff = kept, cutoff


@compiled
def _trace_path(work: SearchState, index: int) -> None:
    for plies in range(work.beam_plies + 1, work.beam_top + 1):
        origin = signed(work.trail[plies * work.width + index])
        work.path[plies], index = origin & 0xFF, origin >> 8


@inlined
def _worth_a_pass(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> bool:
    return bool(
        work.passes
        and (value_of(work, mine, theirs) > work.best or moves_at(mine, theirs, plies + 1) != NONE)
    )


@inlined
def _evaluate(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> int:
    """Evaluate the position, more cheaply in a shallow question, where a good guess is worth less."""
    if work.beam_top <= _PLIES_FOR_A_DISC_COUNT:
        return (NOISE + 1) * (count(mine) + 1)
    if work.beam_top <= _PLIES_FOR_QUICK_EVALUATION:
        return quick_evaluate(work, mine, theirs, plies)
    work.nodes += 1  # The full evaluation costs as much as another node.
    return evaluate(work, mine, theirs, plies)


@inlined
def _consider(work: SearchState, mine: Bits, theirs: Bits, plies: int, origin: int) -> None:
    fingerprint = scramble(mine + work.salt, theirs) | ONE
    slot = fingerprint >> Bits(64 - _met_bits(work))
    if work.met[slot] == fingerprint:
        return
    work.met[slot] = fingerprint
    evaluation = _evaluate(work, mine, theirs, plies)
    if evaluation:  # A little noise breaks ties, and makes each beam differ from the last.
        evaluation += signed((fingerprint >> Bits(32)) & Bits(NOISE))
    if evaluation <= work.cutoff or not (
        moves_at(mine, theirs, plies) or _worth_a_pass(work, mine, theirs, plies)
    ):
        return
    work.children[work.made, 0], work.children[work.made, 1] = mine, theirs
    work.evaluation[work.made], work.origin[work.made] = evaluation, origin
    work.made += 1


@inlined
def _expand(work: SearchState, index: int) -> None:
    mine, theirs, plies = work.beam[index, 0], work.beam[index, 1], work.beam_plies
    legal = moves_at(mine, theirs, plies)
    for _ in range(branch_count(legal, work.passes)):
        square, legal = first_branch(legal), without_lowest(legal)
        work.nodes += 1
        mine_then, theirs_then = play(mine, theirs, plies, square)
        _consider(work, mine_then, theirs_then, plies - 1, (index << 8) | square)
    if work.made >= 2 * work.width:
        _keep_the_best(work)


@inlined
def _next_level(work: SearchState) -> None:
    _keep_the_best(work)
    for child in range(work.made):
        work.beam[child, 0], work.beam[child, 1] = work.children[child, 0], work.children[child, 1]
        work.trail[work.beam_plies * work.width + child] = work.origin[child]
    work.size = work.made
    work.beam_plies = work.beam_plies - 1 if work.size else 0
    _start_level(work)


@compiled
def continue_beam(work: SearchState) -> None:
    """Search until the beam ends or the nodes are spent."""
    while work.beam_plies and work.nodes < work.stop:
        index = work.cursor
        if is_under_way(work):
            descend(work)
        elif index == work.size:
            _next_level(work)
        elif (
            min(work.beam_plies, 65 - count(work.beam[index, 0] | work.beam[index, 1])) <= work.searched_plies
        ):
            work.cursor += 1
            _trace_path(work, index)
            start_proof(work, work.beam[index, 0], work.beam[index, 1], work.beam_plies, 64)
        else:
            work.cursor += 1
            _expand(work, index)
