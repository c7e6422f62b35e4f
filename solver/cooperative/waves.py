"""The search below a position that has plans: depth first, but by waves of nodes and a turn at a time.

That gives the loose game many plans at once, and the table time to fetch its entries.
"""

from ..intrinsics import Bits, count
from ..jit import compiled, inlined
from ..rules.bitboard import NONE, PASS, branch_count, first_branch, moves, play, without_lowest
from .listing import list_plans
from .plans import file_by_next_move, inherit_plans, read_plan, squares_still_planned
from .state import NO_WAVE, WAVE_PLANS, Node, SearchState, Wave, full_value, score, value_of
from .transpositions import is_for_the_table, is_twin, prefetch_entry, probe, store
from .trials import finish_trials, offer, scene_of


@inlined
def _add_node(wave: Wave, mine: Bits, theirs: Bits, parent: int, reply: int, move: int) -> Node:
    node: Node = wave.nodes[wave.size]
    node.mine, node.theirs, node.parent, node.reply, node.move = mine, theirs, parent, reply, move
    node.their_squares, node.lines, node.first_plan, node.end_of_plans = NONE, 0, 0, 0
    wave.size += 1
    return node


@inlined
def _clear(wave: Wave, plies: int) -> None:
    wave.plies, wave.size, wave.listed, wave.begun, wave.untried, wave.must_pass = plies, 0, 0, 0, NONE, False


@compiled
def trace_path(work: SearchState, depth: int, index: int) -> None:
    """Make `work.path` lead to the node at `index` in the wave at `depth`."""
    while depth:
        node, plies = work.waves[depth].nodes[index], work.waves[depth].plies
        work.path[plies + 2], work.path[plies + 1] = node.reply, node.move
        depth, index = depth - 1, node.parent


@inlined
def _score(work: SearchState, wave: Wave, value: int, reply: int, move: int) -> None:
    """Score the line that ends with `reply` and `move` from the node in hand, and then with passes."""
    if value > work.best:
        wave.nodes[wave.begun - 1].lines += work.counting
        if not work.counting:
            trace_path(work, work.wave, wave.begun - 1)
            for plies in range(1, wave.plies - 1):
                work.path[plies] = PASS
            work.path[wave.plies], work.path[wave.plies - 1] = reply, move
        score(work, value)


@inlined
def _slack(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> int:
    """Return how many discs they may end with, in a line that beats the best."""
    return int(full_value(work, count(mine | theirs) + plies) - work.best - 1)


@compiled
def _begin_next_node(work: SearchState, wave: Wave) -> None:
    node = wave.nodes[wave.begun]
    wave.begun += 1
    legal = moves(node.theirs, node.mine)
    if not legal and work.passes and not moves(node.mine, node.theirs):  # The game is over.
        _score(work, wave, value_of(work, node.mine, node.theirs), PASS, PASS)
    elif legal & node.their_squares or (work.passes and not legal):
        wave.my_squares = file_by_next_move(
            work, wave, node, _slack(work, node.mine, node.theirs, wave.plies)
        )
        if wave.my_squares or wave.filed[PASS, 0] < wave.filed[PASS, 1]:
            wave.untried, wave.must_pass = legal & node.their_squares, not legal


@compiled
def start_waves(work: SearchState, mine: Bits, theirs: Bits, plies: int, upper: int) -> bool:
    """Start the first wave from this position. Return False instead if it has too many plans."""
    wave = work.waves[0]
    _clear(wave, plies)
    _add_node(wave, mine, theirs, 0, PASS, PASS)
    work.ceiling_of_waves, work.most_empties = upper, count(~(mine | theirs))
    if not list_plans(work, scene_of(wave, 0)):
        return False
    work.wave = 0
    _begin_next_node(work, wave)  # Thus even a search that is paused at once makes progress.
    return True


@inlined
def _play_next_reply(work: SearchState, wave: Wave, heir: Wave) -> None:
    """Play their next reply and each of my moves after it. Positions that inherit plans join `heir`."""
    node, reply = wave.nodes[wave.begun - 1], first_branch(wave.untried)
    wave.untried, wave.must_pass = without_lowest(wave.untried), False
    mine, theirs = play(node.mine, node.theirs, 2, reply)
    slack = _slack(work, mine, theirs, wave.plies - 1)
    squares = wave.my_squares & squares_still_planned(wave, node, theirs, slack)
    work.nodes += 1
    if not squares and not work.passes:
        return
    legal = moves(mine, theirs)
    left = legal & squares
    for _ in range(branch_count(left, work.passes and not legal)):
        move, left = first_branch(left), without_lowest(left)
        mine_then, theirs_then = play(mine, theirs, 1, move)
        work.nodes += 1
        if not heir.plies:
            _score(work, wave, value_of(work, mine_then, theirs_then), reply, move)
            continue
        end = inherit_plans(wave, move, theirs_then, _slack(work, mine_then, theirs_then, heir.plies), heir)
        if end > heir.listed:
            child = _add_node(heir, mine_then, theirs_then, wave.begun - 1, reply, move)
            child.first_plan, child.end_of_plans, heir.listed = heir.listed, end, end
            if heir.plies >= work.table_from:
                prefetch_entry(work, mine_then, theirs_then, heir.plies)


@inlined
def _needs_no_search(work: SearchState, wave: Wave, heir: Wave, node: Node) -> bool:
    if not is_for_the_table(work, node.mine, node.theirs, heir.plies):
        return False
    lines_before = work.lines
    if probe(work, node.mine, node.theirs, heir.plies):
        wave.nodes[node.parent].lines += work.lines - lines_before
        return True
    return not work.counting and is_twin(work, node.mine, node.theirs, heir.plies)


@inlined
def _remember(work: SearchState, node: Node, plies: int) -> None:
    if is_for_the_table(work, node.mine, node.theirs, plies):
        store(work, node.mine, node.theirs, plies, node.lines)


@compiled
def _sift(work: SearchState, wave: Wave, heir: Wave) -> None:
    """Try the plans that the next wave has inherited, and keep the nodes that then have any.

    Both lists are rewritten in place, which is safe since no more is written than has been read.
    """
    work.nodes += heir.listed
    work.waves_made += 1
    heir.listed = tried = 0
    for index in range(heir.size):
        node = heir.nodes[index]
        if not _needs_no_search(work, wave, heir, node):
            # An end of 0 tells `offer` that none of the node's plans has been accepted yet.
            first, end, node.end_of_plans = node.first_plan, node.end_of_plans, 0
            heir.nodes[tried] = node
            scene, tried = scene_of(heir, tried), tried + 1
            for plan in range(first, end):
                squares, cover = read_plan(heir.plans, plan)
                offer(work, heir, scene, squares, cover, count(squares) if work.passes else scene.turns)
    finish_trials(work, heir)
    heir.size = 0
    for index in range(tried):
        if heir.nodes[index].end_of_plans:
            heir.nodes[heir.size] = heir.nodes[index]
            heir.size += 1
        else:
            _remember(work, heir.nodes[index], heir.plies)


@inlined
def _has_moves_left(wave: Wave) -> bool:
    return bool(wave.untried or wave.must_pass or wave.begun < wave.size)


@compiled
def step_waves(work: SearchState) -> None:
    """Make the next wave from the one in hand, or end the one in hand if it has no moves left."""
    wave, heir = work.waves[work.wave], work.waves[work.wave + 1]
    if work.ceiling_of_waves <= work.best:
        work.wave = NO_WAVE
    elif _has_moves_left(wave):
        _clear(heir, wave.plies - 2)
        while heir.listed < WAVE_PLANS and _has_moves_left(wave):
            if wave.untried or wave.must_pass:
                _play_next_reply(work, wave, heir)
            else:
                _begin_next_node(work, wave)
        _sift(work, wave, heir)
        work.wave += heir.size > 0  # Adding the comparison goes down to the next wave unless it is empty.
    else:
        work.wave -= 1
        for index in range(wave.size):
            _remember(work, wave.nodes[index], wave.plies)
            if work.wave != NO_WAVE:
                work.waves[work.wave].nodes[wave.nodes[index].parent].lines += wave.nodes[index].lines
