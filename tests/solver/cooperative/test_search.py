import functools
import itertools
import random

import numpy as np
import pytest

import discmax
from discmax.pipeline.job.scheduler import SLICE
from discmax.solver.cooperative import checkpoint
from discmax.solver.cooperative.lines import best_lines
from discmax.solver.cooperative.loose_game import Scope, narrowed
from discmax.solver.cooperative.searcher import NODES_BEFORE_DESCENDING, CooperativeSearcher
from discmax.solver.cooperative.sliced_game import (
    FLIPPED,
    MINE,
    MY_FLIPS,
    MY_SQUARES,
    SLICED_GAME,
    THEIR_FLIPS,
    THEIR_SQUARES,
    THEIRS,
    play_trials,
)
from discmax.solver.cooperative.split_search import CooperativeSplit, CooperativeTask
from discmax.solver.cooperative.state import ALL_SWITCHES, SEARCH_STATE, SWITCHES
from discmax.solver.jit import entry
from discmax.solver.lanes import LANES
from discmax.solver.questions.columns import facts_of, keys_of, questions_of
from discmax.solver.questions.records import ILLEGAL, NO_LINE, Goal, solved
from discmax.solver.questions.search import finish
from discmax.solver.rules.bitboard import RAY
from discmax.solver.rules.notation import MOVE_NAMES, parse_boards
from tests.support import boards, oracle
from tests.support.questions import ask, read_answer


@functools.cache
def checked_questions(passes, waiting):
    """Questions with all their lines. The fewer the empty squares, the deeper the oracle can go."""
    depths = [
        (1, range(65)),
        (2, [*range(16), *range(54, 65)]),
        (3, range(4, 9)),
        (4, range(6, 9)),
        (6, range(8)),
    ]
    questions = [
        (board, side, n, passes, boards.counted_player(side, waiting))
        for n, empties in depths
        for board, side in boards.mixed(n, 30, empties)
    ]
    return [(question, oracle.all_lines(*question)) for question in questions]


def assert_right(question, lines, record):
    answer = read_answer(record)
    assert answer.max_discs == max(lines.values(), default=None), question
    assert answer.status == ("exact" if lines else "no_line")
    assert lines.get(answer.line) == answer.max_discs
    assert answer.best_lines in (None, list(lines.values()).count(answer.max_discs))


def move_values(lines, move):
    return max((value for line, value in lines.items() if line[0] == move), default=NO_LINE)


@pytest.mark.slow_unless(switches=ALL_SWITCHES)
@pytest.mark.slow_unless(passes=True, waiting=False)
@pytest.mark.parametrize(("passes", "waiting"), boards.RULE_SETS)
@pytest.mark.parametrize(
    "switches",
    [
        ALL_SWITCHES,
        0,
        SWITCHES["plans"] | SWITCHES["loose game"],
        SWITCHES["plans"] | SWITCHES["loose game"] | SWITCHES["slices"],
        SWITCHES["plans"] | SWITCHES["order"],
        *SWITCHES.values(),
        *(ALL_SWITCHES ^ switch for switch in SWITCHES.values()),
    ],
)
def test_answers_match_the_oracle_with_each_rule_on_and_off(passes, waiting, switches):
    searcher = CooperativeSearcher(switches)
    for question, lines in checked_questions(passes, waiting):
        record = finish(ask(*question), Goal(count_lines=True), searcher)
        assert record["counted"][0]
        assert_right(question, lines, record)


@pytest.mark.parametrize(("passes", "waiting"), boards.RULE_SETS)
def test_every_best_line_is_listed_once(passes, waiting):
    searcher = CooperativeSearcher()
    for question, lines in checked_questions(passes, waiting):
        if lines:
            best = max(lines.values())
            listed = best_lines(finish(ask(*question), Goal(), searcher), searcher)
            assert list(listed) == [line for line in lines if lines[line] == best]


def test_counting_stops_at_a_million():
    answer = discmax.solve(boards.MANY_LINES, "white", 8, count_lines=True)
    assert (answer.max_discs, answer.best_lines, answer.all_counted) == (55, 1_000_000, False)


@pytest.mark.parametrize(("passes", "waiting"), boards.RULE_SETS)
@pytest.mark.parametrize("each_move", [False, True])
def test_bounds_on_first_moves_are_true(passes, waiting, each_move):
    searcher = CooperativeSearcher()
    for question, lines in checked_questions(passes, waiting):
        record = finish(ask(*question), Goal(each_move), searcher)[0]
        bounds = {
            move: (lower, upper)
            for move, lower, upper in zip(MOVE_NAMES, record["lower"], record["upper"], strict=True)
            if upper != ILLEGAL
        }
        assert bounds.keys() == oracle.successors(*question[:2], passes).keys()
        for move, (lower, upper) in bounds.items():
            assert lower <= move_values(lines, move) <= upper
            assert lower == upper or not each_move


@pytest.mark.slow_unless(passes=True, waiting=False)
@pytest.mark.parametrize(("passes", "waiting"), boards.RULE_SETS)
@pytest.mark.parametrize("count_lines", [False, True])
def test_a_search_cut_to_pieces_and_shared_gives_the_same_answer(passes, waiting, count_lines):
    """Three workers, which pause after every few nodes, report in any order and sometimes lose their work."""
    rng, goal, splits = random.Random(4), Goal(count_lines=count_lines), 0
    workers = [CooperativeSearcher(ALL_SWITCHES ^ SWITCHES["shallow"], nodes_per_call=5) for _ in range(3)]
    for question, lines in checked_questions(passes, waiting)[60:]:
        record = finish(ask(*question), Goal(), small_steps()) if count_lines else ask(*question)
        result = workers[0].run(CooperativeTask(record, goal, 0))
        if result.subtrees is None:
            continue
        split, units_out = CooperativeSplit(result.questions, result.subtrees, goal), []
        splits += 1
        while not split.over:
            while split.can_hand_out and len(units_out) < 3:
                units_out.append(split.hand_out(0, workers=3 - len(units_out)))
            unit = units_out.pop(rng.randrange(len(units_out)))
            if rng.random() < 0.1:
                split.take_back(unit)
            else:
                split.absorb(unit, rng.choice(workers).run(unit.task))
            assert split.question["upper"].max() >= max(lines.values(), default=NO_LINE)
        assert solved(split.question, goal)[0]
        assert_right(question, lines, split.question)
    assert splits > 20


def total_nodes(switches, passes=False):
    positions = [(position, 4) for position in boards.mixed(5, 6, range(10, 16))]
    positions += [(position, 5) for position in boards.mixed(6, 10, [10])]
    searcher = CooperativeSearcher(switches)
    questions = (finish(ask(*position, n, passes), Goal(), searcher, 1e9) for position, n in positions)
    return sum(int(question["nodes"][0]) for question in questions)


@pytest.mark.parametrize("passes", [False, True])
@pytest.mark.parametrize("rule", sorted(SWITCHES.keys() - {"beam", "shallow", "slices", "order"}))
def test_each_rule_prunes(rule, passes):
    others = SWITCHES["plans"] if rule in ("reach", "loose game") else 0  # these only narrow plans
    assert total_nodes(others | SWITCHES[rule], passes) < total_nodes(others, passes)


@pytest.mark.parametrize("passes", [False, True])
def test_the_loose_game_holds_every_real_line(passes):
    """Even when each side may do nothing but what it does in that line."""
    rng, checked = random.Random(9), 0
    for board, side in boards.mixed(9, 300, range(8, 56)):
        mine, theirs = (int(discs[0]) for discs in parse_boards([board])[:: -1 if side == "black" else 1])
        done, turns = [[0, 0], [0, 0]], rng.randint(1, 8)
        for ply in range(2 * turns):
            if not (after := oracle.successors(board, side, passes)):
                break
            before, board = board, after[rng.choice(sorted(after))]
            for square, (old, new) in enumerate(zip(before, board, strict=True)):
                done[ply % 2][old != "-"] |= (old != new) << square
            side = "white" if side == "black" else "black"
        else:
            checked += 1
            their_scope, my_scope = (Scope(*map(np.uint64, bits)) for bits in done)
            assert play_loosely(np.uint64(mine), np.uint64(theirs), turns, my_scope, their_scope) == my_scope
    assert checked > 100


def test_the_sliced_game_is_the_loose_game():
    rng, states = np.random.default_rng(1), np.zeros(1, SEARCH_STATE)
    trials = states["trials"][0]
    SLICED_GAME.load()
    states["waiting"] = LANES
    for turns, has_idle_lines in itertools.product(range(1, 7), (False, True)):
        positions = boards.mixed(turns, LANES, range(8, 56))
        trials[MINE], trials[THEIRS] = parse_boards([board for board, _ in positions])
        empty, (one, other, third) = (
            ~(trials[MINE] | trials[THEIRS]),
            rng.integers(2**64, size=(3, LANES), dtype="u8"),
        )
        if has_idle_lines:  # No plan may play on the lines through two squares, so those lines are skipped.
            for square in rng.choice(64, 2, replace=False):
                empty &= ~(np.bitwise_or.reduce(RAY[square]) | np.uint64(1 << int(square)))
        trials[MY_SQUARES], trials[THEIR_SQUARES] = empty & one, empty & ~one
        trials[MY_FLIPS], trials[THEIR_FLIPS] = other | third, other | ~third
        expected = []
        for lane, (mine, theirs, squares, flips, *their_scope, _) in enumerate(trials.T):
            played, flipped = play_loosely(mine, theirs, turns, Scope(squares, flips), Scope(*their_scope))
            if lane % 4:  # few random plans can be played in full
                trials[MY_SQUARES, lane] = played
            expected.append(flipped if played == trials[MY_SQUARES, lane] else 0)
        play_sliced(states, turns)
        assert trials[FLIPPED].tolist() == expected
        assert len(set(expected)) > LANES // (4 if has_idle_lines else 2)
        assert 0 in expected


@entry
def play_sliced(states, turns):
    play_trials(states[0], turns)


@pytest.mark.parametrize("passes", [False, True])
def test_where_waves_are_wide_a_search_that_is_always_unwound_agrees_with_a_plainer_one(passes):
    """Too deep for the oracle, but deep enough to fill the lanes."""
    plain = CooperativeSearcher(
        ALL_SWITCHES & ~sum(map(SWITCHES.get, ("loose game", "order", "table", "last turns")))
    )
    fast, goal = CooperativeSearcher(nodes_per_call=3000), Goal(count_lines=True)
    for position, n in zip(boards.mixed(3, 16, range(12, 30)), itertools.cycle((4, 5)), strict=False):
        question = ask(*position, n, passes)
        ours, theirs = finish(question, goal, fast, seconds=0), finish(question, goal, plain)
        assert (ours["best"], ours["lines"]) == (theirs["best"], theirs["lines"]), position


def test_listing_in_order_saves_nodes():
    def nodes(switches):
        questions = np.concatenate([ask(*position, 4) for position in boards.mixed(5, 10, range(30, 50))])
        return CooperativeSearcher(switches).start(questions, Goal(), 1e9).questions["nodes"].sum()

    assert nodes(ALL_SWITCHES) < nodes(ALL_SWITCHES ^ SWITCHES["order"])


@entry
def play_loosely(mine, theirs, turns, my_scope, their_scope):
    return narrowed(mine, theirs, turns, my_scope, their_scope)


def test_the_fingerprint_of_the_search():
    """A refactoring leaves these alone. A change to the search gives the new totals in its commit."""
    positions = boards.mixed(8, 12, range(14, 50))
    totals = []
    for passes in (False, True):
        searcher = CooperativeSearcher()
        questions = [ask(*position, n, passes) for position in positions for n in (2, 4, 5)]
        totals.append(sum(int(finish(question, Goal(), searcher, 1e9)["nodes"][0]) for question in questions))
    assert totals == [2_880_145, 3_175_553]


@pytest.mark.parametrize(("passes", "waiting"), boards.RULE_SETS)
def test_running_out_of_time_gives_true_bounds(passes, waiting):
    bounded = 0
    for question, lines in checked_questions(passes, waiting):
        record = ask(*question)
        record["time_left"] = 1e-9  # one call of the kernel
        answer = read_answer(finish(record, Goal(), small_steps()))
        if answer.status == "bounded":
            bounded += 1
            assert answer.max_discs is None
            assert lines.get(answer.line) == answer.lower_bound
            assert max(lines.values(), default=NO_LINE) <= answer.upper_bound
        else:
            assert answer.max_discs == max(lines.values(), default=None)
    assert bounded > 10


@functools.cache
def small_steps():
    return CooperativeSearcher(nodes_per_call=40)


def test_the_beam_saves_nodes_where_the_best_line_is_rare():
    def nodes(switches):
        return finish(ask(boards.START, "black", 7), Goal(), CooperativeSearcher(switches), 1e9)["nodes"][0]

    assert nodes(ALL_SWITCHES) < nodes(ALL_SWITCHES ^ SWITCHES["beam"])


@pytest.mark.parametrize(("passes", "waiting"), boards.RULE_SETS)
def test_the_eight_symmetries_agree(passes, waiting):
    for board, side in boards.mixed(7, 8, range(10, 50)):
        player = boards.counted_player(side, waiting)
        images = list(boards.symmetric(board))
        assert len(set(images)) == 8
        assert (
            len({discmax.solve(image, side, 4, passes=passes, player=player).max_discs for image in images})
            == 1
        )


def test_known_answers():
    assert [discmax.solve(boards.START, "black", n).max_discs for n in range(1, 6)] == [
        4,
        6,
        8,
        10,
        13,
    ]
    assert discmax.solve(boards.MUST_PASS, "black", 1).status == "no_line"
    assert discmax.solve(boards.MUST_PASS, "black", 1, passes=True).line == ("pass",)
    assert [discmax.solve(boards.MUST_PASS, "black", n, passes=True).max_discs for n in (1, 2)] == [
        8,
        9,
    ]


def test_zero_is_an_answer_under_passes():
    answer = discmax.solve("O" * 10 + "-" * 54, "black", 64, passes=True, player="black")
    assert (answer.status, answer.max_discs, answer.line) == ("exact", 0, ("pass",) * 127)


def test_too_few_empty_squares_is_no_line_at_once():
    answer = discmax.solve(boards.START, "black", 31)
    assert (answer.status, answer.max_discs, answer.nodes) == ("no_line", None, 0)


@pytest.mark.parametrize("passes", [False, True])
def test_full_buffers(passes):
    """The widest beam, the longest line and the most plans, for the pass with bounds checks."""
    for board, n in ((boards.VERY_HARD, 12), (boards.HARD, 64), (boards.START, 30), (boards.START, 8)):
        question = ask(board, "black", n, passes)
        question["beams"], question["credit"], question["time_left"] = 6, 2**40, 1
        answer = read_answer(finish(question, Goal(), CooperativeSearcher()))
        assert (
            not answer.line
            or oracle.replay(board, "black", n, passes, "black", answer.line) == answer.lower_bound
        )


@pytest.mark.slow_unless(passes=True, waiting=False)
@pytest.mark.parametrize(("passes", "waiting"), boards.RULE_SETS)
@pytest.mark.parametrize("each_move", [False, True])
def test_a_descending_search_that_is_stored_after_every_step(passes, waiting, each_move):
    """Each step has another searcher, and only what a store would keep."""
    searchers, descended = [descending_searcher(number) for number in range(3)], 0
    goal = Goal(each_move, count_lines=True)
    for question, lines in checked_questions(passes, waiting)[::3]:
        record, left, upper = ask(*question), b"", 64
        for searcher in itertools.cycle(searchers):
            split = searcher.resume(questions_of(keys_of(record), facts_of(record), 1e-9), left, goal)
            if split.over:
                break
            split.search_here(searcher, 0)
            record, left = split.question, split.checkpoint
            assert max(lines.values(), default=NO_LINE) <= facts_of(record).upper[0] <= upper
            upper = facts_of(record).upper[0]
            descended += record["descending"][0]
        assert record["counted"][0]
        assert_right(question, lines, record)
        for move in map(int, (record["upper"][0] != ILLEGAL).nonzero()[0]):
            assert (
                record["lower"][0, move] <= move_values(lines, MOVE_NAMES[move]) <= record["upper"][0, move]
            )
    assert descended > 20


@functools.cache
def descending_searcher(_number):
    return CooperativeSearcher(nodes_per_call=40, descend_after=15)


def test_what_another_version_or_goal_left_is_ignored(monkeypatch):
    question = ask(boards.HARD, "black", 9)
    question["time_left"] = 1e-9
    split = CooperativeSplit(question, None, Goal())
    split.search_here(CooperativeSearcher(), 0)
    left = split.checkpoint
    assert len(checkpoint.restored(question.copy(), left, Goal())) > 1
    assert checkpoint.restored(question.copy(), left, Goal(each_move=True)) is None
    monkeypatch.setattr(checkpoint, "SOURCE_DIGEST", "0" * 16)
    assert checkpoint.restored(question.copy(), left, Goal()) is None


def test_when_time_runs_out_the_upper_bound_has_come_down(node_clock):
    bounds = []
    for searcher in (CooperativeSearcher(), CooperativeSearcher(descend_after=2**62)):
        question = ask(boards.HARD, "black", 9)
        question["time_left"] = 1
        bounds.append(read_answer(finish(question, Goal(), searcher)).upper_bound)
    assert bounds[0] < bounds[1]


def test_with_each_move_the_rounds_descend_although_no_slice_is_long_enough(node_clock):
    searcher, nodes_in_a_slice = CooperativeSearcher(), []
    split = searcher.resume(ask(boards.VERY_HARD, "black", 12), b"", Goal(each_move=True))
    while (nodes := split.question["nodes"][0]) < 10 * NODES_BEFORE_DESCENDING:
        split.search_here(searcher, SLICE)
        nodes_in_a_slice.append(split.question["nodes"][0] - nodes)
    assert max(nodes_in_a_slice) < 8 * NODES_BEFORE_DESCENDING
    assert split.question["descending"][0]
