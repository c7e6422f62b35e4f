// One record as the viewer walks through it. A plain position is like a game with only one stop.

import {
  display,
  judgementOf,
  movePlayed,
  numbersIn,
  records,
  rowN,
  rows,
  unpackedPosition,
} from "./results.js";
import { alongGame, PASS, START } from "./rules.js";

/** @import { Position } from "./rules.js" */
/**
 * @typedef {object} Stop The position before a move of the game, or its last position.
 * @property {number} number The number of that move, as players count: from 1, and without passes.
 * @property {Position} position
 * @property {number | null} played
 * @property {number | undefined} row
 * @property {boolean} followsAPass The other side had no move, so this side moves again.
 */

/** @type {Position} */
const OPENING = { board: START, side: "X", move: null };

/** @type {(row: number) => number} */
export const moveNumberOf = (row) => Math.max(rows.ply[row], 0) + 1;

/**
 * Return the rows of a record, which are consecutive.
 * @type {(record: number) => number[]}
 */
export function rowsOf(record) {
  const found = [];
  for (let row = rows.of.indexOf(record); rows.of[row] === record; row++) found.push(row);
  return found;
}

/**
 * Return the values of N that the reader can choose among.
 * @type {(record: number) => number[]}
 */
export const choicesOfN = (record) => (display.hasRowForEachN ? [...new Set(rowsOf(record).map(rowN))] : []);

/**
 * Return a record's stops in order, with the rows that have this N.
 * A folder of an older format has only a stretch of each game, and the positions of its other rows.
 * @type {(record: number, n: number | undefined) => Stop[]}
 */
export function stopsOf(record, n) {
  /** @type {Map<number, Omit<Stop, "number" | "followsAPass">>} */
  const byNumber = new Map();
  if (records.firstPly[record] >= 0) {
    const start = records.start[record] ? unpackedPosition(records.start[record]) : OPENING;
    const moves = numbersIn(records.moves[record]);
    for (const [at, position] of alongGame(start, moves).entries()) {
      byNumber.set(records.firstPly[record] + at + 1, {
        position,
        played: moves[at] ?? null,
        row: undefined,
      });
    }
  }
  for (const row of rowsOf(record).filter((each) => n === undefined || rowN(each) === n)) {
    const position = byNumber.get(moveNumberOf(row))?.position ?? unpackedPosition(rows.board[row]);
    byNumber.set(moveNumberOf(row), { position, played: movePlayed(row), row });
  }
  const stops = [...byNumber].map(([number, stop]) => {
    return { ...stop, number, followsAPass: byNumber.get(number - 1)?.position.side === stop.position.side };
  });
  return stops.sort((one, another) => one.number - another.number);
}

/** @type {(stop: Stop | undefined) => number[]} */
const bestLineFrom = (stop) => (stop?.row === undefined ? [] : numbersIn(rows.line[stop.row]));

/**
 * Return the best line from a stop and, in a review, the best line after another move that was played there.
 * @type {(stops: Stop[], at: number) => { best: number[], played: number[] }}
 */
export function linesAt(stops, at) {
  const { played, row, number } = stops[at];
  const best = bestLineFrom(stops[at]);
  if (row === undefined || !judgementOf(row) || played === null || played === best[0])
    return { best, played: [] };
  const next = stops[at + 1]?.number === number + 1 ? stops[at + 1] : undefined;
  const rest = bestLineFrom(next);
  return { best, played: [played, ...(rest.length && next?.followsAPass ? [PASS] : []), ...rest] };
}

/**
 * Return the number of each ply of a line that begins at the stop. A pass has that of the move before it.
 * @type {(stop: Stop, line: number[]) => number[]}
 */
export function numbersAlong(stop, line) {
  let number = stop.number - 1;
  return line.map((move) => (move === PASS ? number : ++number));
}
