"""Play Othello on a plain 8x8 array, visiting every line. This imports nothing from discmax."""

STEPS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
DISC = {"black": "X", "white": "O"}
OTHER = {"black": "white", "white": "black"}


def name(square):
    return "abcdefgh"[square % 8] + str(square // 8 + 1)


def flipped(board, side, square):
    if board[square] != "-":
        return []
    found = []
    for down, right in STEPS:
        run, row, column = [], square // 8 + down, square % 8 + right
        while 0 <= row < 8 and 0 <= column < 8 and board[8 * row + column] == DISC[OTHER[side]]:
            run.append(8 * row + column)
            row, column = row + down, column + right
        if 0 <= row < 8 and 0 <= column < 8 and board[8 * row + column] == DISC[side]:
            found += run
    return found


def successors(board, side, passes):
    """Return the board after each legal move, by the move's name."""
    boards = {}
    for square in range(64):
        if turned := flipped(board, side, square):
            cells = list(board)
            for changed in [square, *turned]:
                cells[changed] = DISC[side]
            boards[name(square)] = "".join(cells)
    return boards or ({"pass": board} if passes else {})


def plies_of(to_move, player, n):
    return 2 * n - (to_move == player)


def all_lines(board, to_move, n, passes=False, player=None):
    """Return every line, with its value."""
    player = player or to_move

    def walk(board, side, line):
        if len(line) == plies_of(to_move, player, n):
            yield line, board.count(DISC[player])
            return
        for move, after in successors(board, side, passes).items():
            yield from walk(after, OTHER[side], (*line, move))

    return dict(walk(board, to_move, ()))


def maximum(*question, **rules):
    return max(all_lines(*question, **rules).values(), default=None)


def replay(board, to_move, n, passes, player, line):
    """Return the value of a line, which must be legal and of the right length."""
    assert len(line) == plies_of(to_move, player, n)
    for move in line:
        board, to_move = successors(board, to_move, passes)[move], OTHER[to_move]
    return board.count(DISC[player])
