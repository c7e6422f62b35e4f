"""The compiled search over an array of pieces. It returns after a set number of nodes, and can go on."""

from typing import Any

from solver.beam import continue_beam, start_beam
from solver.bitboard import play
from solver.intrinsics import Bits, leading_zeros, signed
from solver.jit import compiled, entry, inlined
from solver.pieces import lower_the_floor, value_to_beat
from solver.proof import abandon, descend, is_under_way, start_proof
from solver.questions import MAX_LINES, WHOLE
from solver.workspace import BEAM, PROVER, SCOUT, SCOUT_TABLE_BITS, TABLE_BITS, Workspace

_PROOF_PER_BEAM = 8  # nodes
_PLIES_WORTH_A_BEAM = 4
_MOST_BEAMS = 255
_MOVES_OF_A_QUESTION = 8  # as a rule
# A look-up near the leaves saves little, and in a large search it pushes out entries that save more.
_TABLE_FROM, _TABLE_FROM_IF_LARGE, _PLIES_OF_A_LARGE_SEARCH = 6, 8, 15
_FEWEST_NODES_AT_ONCE = 1000


@inlined
def _beam_is_due(work: Workspace, question: Any, target: int) -> bool:
    """The first beam comes before the proof. A wider one waits until the proof has earned it."""
    if work.counting or not (work.switches & BEAM) or question.plies < _PLIES_WORTH_A_BEAM:
        return False
    return bool(
        question.beams[target] == 0 or question.credit >= (_PROOF_PER_BEAM << question.beam_cost[target])
    )


@compiled
def _start_beam(work: Workspace, question: Any, target: int) -> None:
    mine, theirs, plies = question.mine, question.theirs, signed(question.plies)
    beams_before = signed(question.beams[target])
    question.beams[target] = min(beams_before + 1, _MOST_BEAMS)
    question.credit = 0
    if target != WHOLE:
        mine, theirs = play(mine, theirs, plies, target)
        plies -= 1
    start_beam(work, mine, theirs, plies, beams_before, question.time_left)


@compiled
def _keep_best_line(work: Workspace, question: Any, target: int) -> None:
    move = signed(work.best_path[question.plies]) if target == WHOLE else target
    question.lower[move] = max(question.lower[move], work.best)
    if work.best > question.best:
        question.best = work.best
        question.line[0] = move
        for ply in range(1, question.plies):
            question.line[ply] = work.best_path[question.plies - ply]


@inlined
def _prove(work: Workspace, question: Any, piece: Any) -> None:
    if piece.upper <= work.best or work.lines > MAX_LINES:
        abandon(work)
    elif not is_under_way(work):
        for plies in range(piece.plies + 1, question.plies + 1):
            work.path[plies] = piece.path[plies]
        start_proof(work, piece.mine, piece.theirs, piece.plies, piece.upper)
    descend(work)
    if not is_under_way(work):
        work.piece += 1


@inlined
def _take_up(work: Workspace, question: Any, to_beat: int) -> None:
    work.passes, work.counting, work.best = question.passes, question.counting, to_beat
    work.empties_are_mine = question.empties_are_mine
    work.lines = question.lines if question.counting else 0
    # A small search stays in a corner of the table that fits the processor's cache.
    work.table_bits = min(2 * question.plies, TABLE_BITS)
    work.table_from = _TABLE_FROM if question.plies < _PLIES_OF_A_LARGE_SEARCH else _TABLE_FROM_IF_LARGE
    work.nodes = 0


@entry
def advance(workspace: Any, questions: Any, pieces: Any, each_move: bool, nodes: int) -> None:
    """Spend about `nodes` more nodes on `pieces`, and write what is found into `questions`."""
    prover, scout = workspace[PROVER], workspace[SCOUT]
    while nodes > 0 and prover.piece < len(pieces) and pieces[prover.piece].question <= prover.last_question:
        piece = pieces[prover.piece]
        question = questions[piece.question]
        target = piece.move if each_move else signed(WHOLE)
        descend_after = prover.descend_after * (_MOVES_OF_A_QUESTION if each_move else 1)
        if question.nodes > descend_after and not (question.descending or question.counting):
            question.descending = True
            lower_the_floor(question, each_move)
        _take_up(prover, question, value_to_beat(question, piece.move, each_move))
        if not scout.beam_plies and piece.upper > prover.best and _beam_is_due(prover, question, target):
            _start_beam(scout, question, target)
        if scout.beam_plies:
            work = scout
            _take_up(scout, question, question.lower[target] if each_move else question.best)
            best_before = scout.best
            scout.stop, scout.table_bits = nodes, SCOUT_TABLE_BITS
            continue_beam(scout)
            scout.beam_nodes += scout.nodes
            question.beam_cost[target] = 64 - leading_zeros(Bits(scout.beam_nodes))
        else:
            work, best_before = prover, prover.best
            # Often enough to notice a beam fall due.
            prover.stop = min(nodes, max(_FEWEST_NODES_AT_ONCE, question.nodes // _PROOF_PER_BEAM))
            _prove(prover, question, piece)
            question.credit += prover.nodes
        question.nodes += work.nodes
        nodes -= work.nodes
        if question.counting:
            question.lines = work.lines
        elif work.best > best_before:
            _keep_best_line(work, question, target)
