// Othello on text boards: 64 of X (black), O (white) and -, row by row from a1.

/** @typedef {"X" | "O"} Side */
/** @typedef {{ board: string, side: Side, move: number | null }} Position `move` is the one that led to it. */

export const PASS = 64;
export const START = "---------------------------OX------XO---------------------------";
export const SIDE_NAMES = { X: "Black", O: "White" };

const SQUARES = Array.from({ length: 64 }, (_, square) => square);
const DIRECTIONS = [-1, 0, 1]
  .flatMap((down) => [-1, 0, 1].map((right) => [down, right]))
  .filter(([down, right]) => down || right);

/** @type {(side: Side) => Side} */
export const other = (side) => (side === "X" ? "O" : "X");

/** @type {(board: string, side: Side) => number} */
export const discs = (board, side) => board.split(side).length - 1;

/** @type {(move: number) => string} */
export const moveName = (move) => (move === PASS ? "pass" : `${"abcdefgh"[move % 8]}${(move >> 3) + 1}`);

/** @type {(name: string) => number} */
export const moveNamed = (name) =>
  name === "pass" ? PASS : "abcdefgh".indexOf(name[0]) + 8 * (Number(name[1]) - 1);

/** @type {(margin: number) => string} */
export const signed = (margin) => (margin < 0 ? `${margin}` : `+${margin}`);

/** @type {(board: string, side: Side, square: number) => number[]} */
function flips(board, side, square) {
  if (board[square] !== "-") return [];
  const flipped = [];
  for (const [down, right] of DIRECTIONS) {
    const run = [];
    let [row, column] = [(square >> 3) + down, (square % 8) + right];
    while (row >= 0 && row < 8 && column >= 0 && column < 8) {
      const cell = board[8 * row + column];
      if (cell === side) flipped.push(...run);
      if (cell !== other(side)) break;
      run.push(8 * row + column);
      [row, column] = [row + down, column + right];
    }
  }
  return flipped;
}

/** @type {(board: string, side: Side) => number[]} */
export const legalMoves = (board, side) => SQUARES.filter((square) => flips(board, side, square).length);

/** @type {(position: Position, move: number) => Position} */
export function after({ board, side }, move) {
  const cells = [...board];
  if (move !== PASS) {
    for (const square of [move, ...flips(board, side, move)]) cells[square] = side;
  }
  return { board: cells.join(""), side: other(side), move };
}

/** @type {(position: Position) => boolean} */
export const mustPass = ({ board, side }) =>
  !legalMoves(board, side).length && legalMoves(board, other(side)).length > 0;

/** @type {(position: Position) => boolean} */
export const isOver = ({ board }) => !legalMoves(board, "X").length && !legalMoves(board, "O").length;

/**
 * Return the start and the position after each ply of a line whose passes are written out.
 * @type {(start: Position, line: number[]) => Position[]}
 */
export function alongLine(start, line) {
  const positions = [start];
  for (const move of line) positions.push(after(positions[positions.length - 1], move));
  return positions;
}

/**
 * Return the start and the position after each move of a game whose passes are left out.
 * Each position has the side that really moves next.
 * @type {(start: Position, moves: number[]) => Position[]}
 */
export function alongGame(start, moves) {
  const positions = [start];
  for (const move of moves) {
    const next = after(positions[positions.length - 1], move);
    positions.push(mustPass(next) ? { ...next, side: other(next.side) } : next);
  }
  return positions;
}
