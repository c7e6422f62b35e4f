"""Each move and game of a review, judged and put into words. A move's number is its row's ply plus one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...array_rules import discs_by_turn, legal_squares
from ...kinds.kind import Kind
from ...kinds.perfect import margin_of
from ...kinds.perfect.judging import NO_PLY, Judged, Numbers, Scores, Verdicts, judge, verdicts
from ...plain_rules import OTHER
from ...tables.folder import Folder
from .records import Records

_UNKNOWN = 2  # in place of an outcome
_THROWN_AWAY = {1: "the win", 0: "the draw", _UNKNOWN: "a draw or better"}
_KEPT = {1: "keeps the win", 0: "keeps the draw", -1: "loses, as every move does"}


class Judgement(NamedTuple):
    """What is proved about a move that was played. Many moves share one."""

    is_forced: bool
    least_loss: int
    is_exact: bool  # The loss is no more than that.
    turns: bool  # It changes the outcome.
    outcome_before: int  # for the mover: 1, 0, -1 or _UNKNOWN
    outcome_after: int

    @property
    def sort(self) -> str:
        if self.turns:
            return "turning"
        if self.least_loss:
            return "slip"
        return "perfect" if self.is_exact or self.is_forced else "unproved"

    @property
    def mark(self) -> str:
        return {"turning": "??", "slip": "?"}.get(self.sort, "")

    @property
    def loss(self) -> str:
        if self.sort == "unproved":
            return "not proved"
        return (
            f"at least {self.least_loss}" if self.least_loss and not self.is_exact else f"{self.least_loss}"
        )

    @property
    def words(self) -> str:
        """These go on from "It", or from the move's name."""
        gives_away = f"gives away {self.loss} discs of the final margin"
        if self.turns:
            return f"throws {_THROWN_AWAY[self.outcome_before]} away, and {gives_away}"
        if self.least_loss:
            return gives_away
        if self.sort == "perfect":
            return "is the only move" if self.is_forced else "is perfect"
        if self.outcome_before == self.outcome_after != _UNKNOWN:
            return f"{_KEPT[self.outcome_before]}; whether it is best is not proved"
        return "is not proved good or bad"


def judgements_in(rows: pd.DataFrame) -> Iterator[Judgement]:
    return map(Judgement._make, zip(*(rows[name].tolist() for name in Judgement._fields), strict=True))


def judged_if_needed(folder: Folder, kind: Kind, records: Records) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the games and the rows of any kind. `is_judged` marks those that have a `Judgement`."""
    if kind.needs_move_played:
        games, rows = reviewed(folder, records)
        return games, rows.assign(is_judged=rows.played.notna())
    games, rows = records.frames()
    return games, rows.assign(is_judged=False)


def reviewed(folder: Folder, records: Records) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the games and the rows of perfect play, with more columns.

    A row gets the fields of `Judgement`, and `margin_after`: the mover's margin after the move played, if it
    is proved. A game gets its `verdict`. Its plies are worked out again, since older formats lack them.
    """
    games, rows = records.frames()
    judged = _judged(folder, rows)
    rows = rows.assign(
        is_forced=np.bitwise_count(legal_squares(*discs_by_turn(rows))) == 1,
        least_loss=judged.least_loss,
        is_exact=judged.has_exact_loss,
        turns=judged.changes_the_outcome,
        outcome_before=_outcomes(judged.before),
        outcome_after=_outcomes(judged.after),
        margin_after=pd.arrays.IntegerArray(margin_of(judged.after.lower), ~judged.after.is_exact),
    )
    own = rows[rows.game >= 0]
    game, ply = own.game.to_numpy(), own.ply.to_numpy(np.int64)
    found = verdicts(games.moves.to_numpy(), game, ply, own.outcome.notna().to_numpy(), own.turns.to_numpy())
    return games.assign(**found._asdict(), verdict=_verdicts_in_words(games, own, found)), rows


def _outcomes(scores: Scores) -> Numbers:
    return np.where(scores.has_outcome, scores.best_outcome, _UNKNOWN)


def _judged(folder: Folder, rows: pd.DataFrame) -> Judged:
    own = Scores(rows.lower_bound.to_numpy(np.int64), rows.upper_bound.to_numpy(np.int64))
    to_move, player = (rows[name].to_numpy(object) == "black" for name in ("to_move", "player"))
    is_followed = ((rows.game == rows.game.shift(-1)) & (rows.ply + 1 == rows.ply.shift(-1))).to_numpy(
        bool, na_value=False
    )
    # A `loss` gives the move's score, and so does the next row where the run asked only who wins.
    has_loss, loss = rows.loss.notna().to_numpy(), rows.loss.to_numpy(np.int64, na_value=0)
    score = own.lower - np.where(player == to_move, loss, -loss) // 2
    of_the_move = Scores(np.where(has_loss, score, 0), np.where(has_loss, score, 64))
    next_row_will_do = is_followed & (rows.status == "outcome") & (rows.status.shift(-1) != "bounded")
    lacking = rows[rows.played.notna() & ~has_loss & ~next_row_will_do]
    if len(lacking):
        moves = folder.moves_of(lacking.board.tolist()).rename(columns={"move": "played"})
        found = lacking[["board", "to_move", "played"]].reset_index().merge(moves)
        of_the_move.lower[found["index"]], of_the_move.upper[found["index"]] = (
            found.lower_bound,
            found.upper_bound,
        )
    return judge(own, of_the_move, to_move, player, is_followed)


class _Position(NamedTuple):
    to_move: str
    outcome: int  # for that side

    @property
    def winner(self) -> str:
        return {1: self.to_move, 0: "draw", -1: OTHER[self.to_move]}[self.outcome]


def _verdicts_in_words(games: pd.DataFrame, rows: pd.DataFrame, found: Verdicts) -> list[str]:
    def positions_at(plies: Numbers) -> dict[int, _Position]:
        own = rows[rows.ply.to_numpy() == plies[rows.game]]
        return dict(zip(own.game, map(_Position, own.to_move, own.outcome_before), strict=True))

    turning, proved, analysed = (
        positions_at(found.turning_ply),
        positions_at(found.proved_from),
        set(rows.game),
    )
    words = []
    plies = zip(found.turning_ply.tolist(), found.proved_from.tolist(), strict=True)
    for game, ((turning_ply, proved_from), moves) in enumerate(zip(plies, games.moves, strict=True)):
        if game in turning:
            side, outcome = turning[game]
            text = f"{side.title()} threw {_THROWN_AWAY[outcome]} away at move {turning_ply + 1}"
            if proved_from == NO_PLY or proved_from > turning_ply + 1:
                text += "; not all later moves are proved"
        elif game in proved:
            text = _already_decided(proved[game].winner, proved_from, moves)
        else:
            text = "No verdict: it is not proved to its end" if game in analysed else "Not analysed"
        words.append(text)
    winners = games.winner.fillna("").tolist()
    for game, last in positions_at(games.moves.to_numpy()).items():
        if last.outcome != _UNKNOWN and winners[game] not in ("", last.winner):
            result = "a draw" if winners[game] == "draw" else f"a win for {winners[game].title()}"
            truth = "that of the board" if games.finished.iloc[game] else "what perfect play would give"
            words[game] += f". The recorded result, {result}, is not {truth}"
    return words


def _already_decided(winner: str, ply: int, moves: int) -> str:
    subject, state = ("The game", "drawn") if winner == "draw" else (winner.title(), "winning")
    if not ply:
        return f"{subject} was {state} from the start"
    if ply == moves:
        return f"{subject} was {state} at the end; the last move was not analysed"
    return f"{subject} was already {state} at move {ply + 1}; earlier moves were not analysed"
