"""The compiled search over an array of pieces. It returns after a set number of nodes, and can go on."""

from typing import Any

from solver.beam import continue_beam, cost_of, start_beam, width_of
from solver.bitboard import ALL, play
from solver.intrinsics import signed
from solver.jit import compiled, entry, inlined
from solver.proof import descend, enter
from solver.questions import MAX_LINES, MAX_PLIES, WHOLE
from solver.workspace import BEAM, TABLE_BITS, Workspace


@inlined
def _beam_is_due(work: Workspace, question: Any, target: int) -> bool:
    """The first beam comes before the proof. A wider one waits until the proof has cost as much."""
    if work.counting or not work.switches & BEAM or question.plies < 6:
        return False
    beams = question.beams[target]
    return bool(beams == 0 or question.credit >= cost_of(width_of(beams), question.plies))


@compiled
def _start_beam(work: Workspace, question: Any, target: int) -> None:
    mine, theirs, plies = question.mine, question.theirs, signed(question.plies)
    width = width_of(question.beams[target])
    question.beams[target] = min(question.beams[target] + 1, 255)
    question.credit = 0
    if target != WHOLE:
        mine, theirs = play(mine, theirs, plies, target)
        plies -= 1
    start_beam(work, mine, theirs, plies, width)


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
        work.plies = work.top + 1
    elif work.plies > work.top:
        for plies in range(piece.plies + 1, question.plies + 1):
            work.path[plies] = piece.path[plies]
        work.top, work.plies = piece.plies, piece.plies + 1
        enter(work, piece.mine, piece.theirs, piece.plies, ALL, piece.upper)
    descend(work)
    if work.plies > work.top:
        work.piece += 1


@entry
def advance(workspace: Any, questions: Any, pieces: Any, each_move: bool, nodes: int) -> None:
    """Spend about `nodes` more nodes on `pieces`, and write what is found into `questions`."""
    work = workspace[0]
    pause = work.nodes + nodes
    while work.nodes < pause and work.piece < len(pieces):
        piece = pieces[work.piece]
        if piece.question > work.last_question:
            return
        question = questions[piece.question]
        target = piece.move if each_move else signed(WHOLE)
        work.passes, work.counting, work.lines = question.passes, question.counting, 0
        work.best = question.lower[target] if each_move else question.best
        if question.counting:
            work.best, work.lines = question.best - 1, question.lines
        # A small search stays in a corner of the table that fits the processor's cache.
        work.table_bits = min(2 * question.plies, TABLE_BITS)
        nodes_before, best_before = work.nodes, work.best
        work.stop = pause
        if not work.beam_plies and piece.upper > work.best and _beam_is_due(work, question, target):
            _start_beam(work, question, target)
        if work.beam_plies:
            _swap_paths(work)
            continue_beam(work)
            _swap_paths(work)
        else:
            work.stop = min(pause, work.nodes + max(1000, question.nodes // 8))
            _prove(work, question, piece)
            question.credit += work.nodes - nodes_before
        question.nodes += work.nodes - nodes_before
        if question.counting:
            question.lines = work.lines
        elif work.best > best_before:
            _keep_best_line(work, question, target)


@inlined
def _swap_paths(work: Workspace) -> None:
    """The beam writes its lines where a paused proof keeps its own."""
    for plies in range(MAX_PLIES + 1):
        work.path[plies], work.spare_path[plies] = work.spare_path[plies], work.path[plies]
