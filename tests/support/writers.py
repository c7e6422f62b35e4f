"""Write games and positions in each input format, as other programs do."""

import random
import struct

from tests.support import boards, oracle


def random_game(rng, length):
    """Return each ply of a random game as (board, side, move), passes included."""
    board, side, plies = boards.START, "black", []
    while len(plies) < length and any(oracle.successors(board, each, False) for each in oracle.DISC):
        options = oracle.successors(board, side, True)
        # Wiping the other side out makes for passes.
        move = rng.choice(
            sorted(options, key=lambda move: options[move].count(oracle.DISC[oracle.OTHER[side]]))[:3]
        )
        plies.append((board, side, move))
        board, side = options[move], oracle.OTHER[side]
    while plies[-1][2] == "pass":
        plies.pop()
    return plies


def random_games(seed, count):
    rng = random.Random(seed)
    return [random_game(rng, rng.choice([3, 20, 99])) for _ in range(count)]


def squares(game, pass_word=None):
    return [move if move != "pass" else pass_word for _, _, move in game if move != "pass" or pass_word]


def numbered(moves, per_line):
    words = [f"{at // 2 + 1}. {move}" if at % 2 == 0 else move for at, move in enumerate(moves)]
    return "".join(
        " ".join(words[start : start + per_line]) + "\n" for start in range(0, len(words), per_line)
    )


def ggf(game):
    moves = "".join(f"{side[0].upper()}[{move.replace('pass', 'PA')}//0.5]" for _, side, move in game)
    return f"(;GM[Othello]PB[b]PW[w]KB[B3/2]TY[8]BO[8 {boards.START.replace('X', '*')} *]{moves};)\n"


def wthor(games, size=8, kind=0):
    data = bytearray(struct.pack("<4BIHH4B", 20, 25, 1, 1, len(games), 0, 2025, size, kind, 0, 0))
    for game in games:
        codes = bytes(10 * int(move[1]) + "abcdefgh".index(move[0]) + 1 for move in squares(game))
        data += struct.pack("<HHHBB60s", 1, 0, 1, 0, 0, codes)
    return bytes(data)


def rows(board):
    return [board[start : start + 8] for start in range(0, 64, 8)]


def labelled_grid(board, side):
    lines = [
        f"{number} {' '.join(row.replace('X', '*'))} {number}" for number, row in enumerate(rows(board), 1)
    ]
    lines[1] += f"  {side.title()} to move"
    return "\n".join(["  A B C D E F G H", *lines, "  A B C D E F G H\n"])


def boxed_grid(board, side):
    rule = "+---" * 8 + "+\n"
    return (
        f"{side} to play\n"
        + rule
        + "".join(f"| {' | '.join(row.replace('-', ' '))} |\n{rule}" for row in rows(board))
    )


def each(write, header=""):
    return lambda records: header + "".join(map(write, records))


# File name, and the text for a list of games.
GAME_FORMATS = {
    "compact.txt": each(lambda game: "".join(squares(game)) + "\n"),
    "named.txt": each(lambda game: " ".join(squares(game, "pass")).upper() + "   Pavlov's opening\n", "12\n"),
    "numbered.txt": each(lambda game: numbered(squares(game), 2)),
    "bare.pgn": each(lambda game: '[Event "e"]\n[Black "b"]\n' + numbered(squares(game), 2).upper()),
    "playok.txt": each(
        lambda game: '[Event "?"]\n\n' + numbered(squares(game, "--"), 17) + "{a1 (} 40-24\n\n"
    ),
    "games.GGF": each(ggf),
    "games.csv": each(lambda game: f"7,1,{''.join(squares(game))}\n", "game_id,winner,game_moves\n"),
}
# File name, and the text for a list of (board, side).
POSITION_FORMATS = {
    "boards.obf": boards.as_obf,
    "zebra.scr": each(lambda position: f"% a comment\n{position[0]}  {oracle.DISC[position[1]]}\n"),
    "board.txt": each(lambda position: f"{position[0]}\n{position[1].title()} to move\nfree text\n"),
    "grid.txt": each(lambda position: "\n".join(rows(position[0])) + f"\n{oracle.DISC[position[1]]}\n\n"),
    "labelled.txt": each(lambda position: labelled_grid(*position)),
    "boxed.txt": each(lambda position: boxed_grid(*position)),
    "boards.csv": each(lambda position: f"x,{position[0]},{position[1]}\n", "id,board,to_move\n"),
    "boards.tsv": each(
        lambda position: f"{position[0]} {oracle.DISC[position[1]]};\t3\n", "problem\tscore\n"
    ),
}
