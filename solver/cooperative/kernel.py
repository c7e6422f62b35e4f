"""The compiled search over an array of subtrees. It returns after a set number of nodes, and can go on."""

from typing import Any

from ..intrinsics import Bits, leading_zeros, signed
from ..jit import compiled, entry, inlined
from ..questions.records import MAX_LINES, WHOLE
from ..rules.bitboard import play
from .beam import continue_beam, start_beam
from .proof import abandon, descend, is_under_way, start_proof
from .state import BEAM, BEAM_SEARCH, BEAM_TABLE_BITS, PROOF_SEARCH, TABLE_BITS, SearchState, keep_best_line
from .subtrees import lower_the_floor, value_to_beat

_PROOF_PER_BEAM = 8  # nodes of proof for each node of the beam before
_PLIES_WORTH_A_BEAM = 4
_MOST_BEAMS = 255
_MOVES_OF_A_QUESTION = 8  # a typical number of first moves
# A look-up near the leaves saves little, and in a large search it pushes out entries that save more.
_TABLE_FROM, _TABLE_FROM_IF_LARGE, _PLIES_OF_A_LARGE_SEARCH = 4, 6, 15
_FEWEST_NODES_AT_ONCE = 1000


@inlined
def _beam_is_due(work: SearchState, question: Any, target: int) -> bool:
    """Say whether a beam is due. The first precedes the proof; a wider one waits until that has earned it."""
    if work.counting or not (work.switches & BEAM) or question.plies < _PLIES_WORTH_A_BEAM:
        return False
    return bool(
        question.beams[target] == 0 or question.credit >= (_PROOF_PER_BEAM << question.beam_cost[target])
    )


@compiled
def _start_beam(work: SearchState, question: Any, target: int) -> None:
    mine, theirs, plies = question.mine, question.theirs, signed(question.plies)
    beams_before = signed(question.beams[target])
    question.beams[target] = min(beams_before + 1, _MOST_BEAMS)
    question.credit = 0
    if target != WHOLE:
        mine, theirs = play(mine, theirs, plies, target)
        plies -= 1
    start_beam(work, mine, theirs, plies, beams_before, question.time_left)


@inlined
def _prove(work: SearchState, question: Any, subtree: Any) -> None:
    if subtree.upper <= work.best or work.lines > MAX_LINES:
        abandon(work)
    elif not is_under_way(work):
        for plies in range(subtree.plies + 1, question.plies + 1):
            work.path[plies] = subtree.path[plies]
        start_proof(work, subtree.mine, subtree.theirs, subtree.plies, subtree.upper)
    descend(work)
    if not is_under_way(work):
        work.subtree += 1


@inlined
def _take_up(work: SearchState, question: Any, to_beat: int) -> None:
    work.passes, work.counting, work.best = question.passes, question.counting, to_beat
    work.empties_are_mine = question.empties_are_mine
    work.lines = question.lines if question.counting else 0
    # A small search stays in a corner of the table that fits the processor's cache.
    work.table_bits = min(2 * question.plies, TABLE_BITS)
    work.table_from = _TABLE_FROM if question.plies < _PLIES_OF_A_LARGE_SEARCH else _TABLE_FROM_IF_LARGE
    work.nodes, work.line_plies = 0, question.plies


@entry
def advance(states: Any, questions: Any, subtrees: Any, each_move: bool, nodes: int) -> None:
    """Spend about `nodes` more nodes on `subtrees`, and write what is found into `questions`."""
    proof, beam = states[PROOF_SEARCH], states[BEAM_SEARCH]
    while (
        nodes > 0
        and proof.subtree < len(subtrees)
        and subtrees[proof.subtree].question <= proof.last_question
    ):
        subtree = subtrees[proof.subtree]
        question = questions[subtree.question]
        target = subtree.move if each_move else signed(WHOLE)
        descend_after = proof.descend_after * (_MOVES_OF_A_QUESTION if each_move else 1)
        if question.nodes > descend_after and not (question.descending or question.counting):
            question.descending = True
            lower_the_floor(question, each_move)
        _take_up(proof, question, value_to_beat(question, subtree.move, each_move))
        if not beam.beam_plies and subtree.upper > proof.best and _beam_is_due(proof, question, target):
            _start_beam(beam, question, target)
        if beam.beam_plies:
            work = beam
            _take_up(beam, question, question.lower[target] if each_move else question.best)
            best_before = beam.best
            beam.stop, beam.table_bits = nodes, min(beam.table_bits, BEAM_TABLE_BITS)
            continue_beam(beam)
            beam.beam_nodes += beam.nodes
            question.beam_cost[target] = 64 - leading_zeros(Bits(beam.beam_nodes))
        else:
            work, best_before = proof, proof.best
            # The proof stops often enough to notice when a beam falls due.
            proof.stop = min(nodes, max(_FEWEST_NODES_AT_ONCE, question.nodes // _PROOF_PER_BEAM))
            _prove(proof, question, subtree)
            question.credit += proof.nodes
        question.nodes += work.nodes
        nodes -= work.nodes
        if question.counting:
            question.lines = work.lines
        elif work.best > best_before:
            keep_best_line(
                work, question, signed(work.best_path[question.plies]) if target == WHOLE else target
            )
