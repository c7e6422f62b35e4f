"""How a game ended."""

import pandas as pd

from ...kinds.perfect.plain_search import final_score


def blacks_scores(games: pd.DataFrame) -> list[int | None]:
    """Return Black's score in each game that was decided on the board. Empty squares go to the winner."""
    scores: list[int | None] = []
    for black, white, is_finished, winner in zip(
        games.black_discs, games.white_discs, games.finished, games.winner, strict=True
    ):
        on_the_board = "draw" if black == white else "black" if black > white else "white"
        scores.append(final_score(black, white) if is_finished and winner == on_the_board else None)
    return scores


def results_in_words(games: pd.DataFrame) -> list[str]:
    """Return results such as "White won 40-24". The winner's score comes first."""
    words = []
    for score, winner, is_finished in zip(
        blacks_scores(games), games.winner.fillna(""), games.finished, strict=True
    ):
        text = "Drawn" if winner == "draw" else f"{winner.title()} won"
        if score is not None:
            text += f" {max(score, 64 - score)}-{min(score, 64 - score)}"
        elif not is_finished:
            text = f"{text}, unfinished" if winner else "Unfinished"
        words.append(text)
    return words
