"""Stored answers are told apart by their keys, and merged where those are the same."""

import numpy as np

from discmax.pipeline.store.answers import answers_of, merged, questions_in
from discmax.pipeline.store.keys import _mixed, distinct, key_table
from tests.support import boards
from tests.support.questions import ask


def keys(black, white):
    sides = {name: np.zeros(len(black), np.uint8) for name in ("to_move", "player", "kind")}
    discs = {"black": np.array(black, np.uint64), "white": np.array(white, np.uint64)}
    return key_table(
        {**discs, **sides, "n": np.full(len(black), 3, np.uint8), "passes": np.zeros(len(black), bool)}
    )


def test_questions_that_share_a_hash_are_told_apart():
    inner = _mixed(np.array([1, 2], np.uint64) ^ _mixed(np.array([3 << 3], np.uint64))).tolist()
    both = keys([inner[0], inner[1], inner[0]], [1, 2, 1])
    assert len(set(both["hash"].to_pylist())) == 1
    numbers, firsts = distinct(both)
    assert numbers[0] == numbers[2] != numbers[1]
    assert sorted(firsts) == [0, 1]


def test_any_number_of_rows_for_one_question_merge_into_one():
    question = ask(boards.START, "black", 3)
    copies = question.repeat(1001)
    copies["nodes"], copies["upper"][:, 19] = np.arange(1001), 64 - np.arange(1001) % 50
    (row,) = questions_in(merged(answers_of(copies)))
    assert (row["nodes"], row["upper"][19]) == (1000, 15)
