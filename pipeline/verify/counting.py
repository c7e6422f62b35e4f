"""The answers that need no search to confirm, once their lines have been replayed."""

import pandas as pd


def plies_in(questions: pd.DataFrame) -> "pd.Series[int]":
    return 2 * questions.n - (questions.player == questions.to_move)


def settled_by_counting(questions: pd.DataFrame) -> "pd.Series[bool]":
    """A ply adds at most one disc, and under the strict rules it needs an empty square."""
    empties, plies = questions.board.str.count("-"), plies_in(questions)
    takes_all = questions.lower_bound == (64 - empties + plies).clip(upper=64)
    has_no_room = (questions.status == "no_line") & (questions.rules == "strict") & (empties < plies)
    return (takes_all.fillna(False) | has_no_room).astype(bool)
