// The rows of a page, as views/browse/packing.py packs them.

import { pageData } from "./dom.js";
import { alongGame, START } from "./rules.js";

/** @import { Position, Side } from "./rules.js" */
/**
 * @typedef {object} Display How values are shown.
 * @property {string} valueName
 * @property {number[]} valueOfDiscs The value that each count of discs stands for.
 * @property {Record<number, string>} printedValues
 * @property {boolean} hasRowForEachN A position may have several rows, which differ in N.
 * @property {boolean} plotsBlackOnly One side's value is the other's negated, so one line shows both.
 */
/**
 * @typedef {object} Records The games and boards that the rows come from. A name is an index into `texts`.
 * @property {number[]} source
 * @property {number[]} record
 * @property {number[]} label
 * @property {number[]} black
 * @property {number[]} white
 * @property {number[]} event
 * @property {number[]} date
 * @property {number[][]} kept A column for each of `keptNames`.
 * @property {number[]} firstPly The ply of `start`, or -1 if the record is no game.
 * @property {string[]} start A packed position. It is empty for the usual start.
 * @property {string[]} moves A letter for each move.
 */
/**
 * @typedef {object} Answers The distinct answers, which rows share. A missing number is null.
 * @property {string[]} sentence
 * @property {(number | null)[]} value
 * @property {(number | null)[]} n
 * @property {(number | null)[]} discs The counted player's discs at the end of an exact line.
 * @property {number[]} status An index into `STATUSES`.
 */
/**
 * @typedef {object} Rows The rows of `positions`. A missing number is -1.
 * @property {number[]} of An index into `records`.
 * @property {number[]} answer An index into `answers`.
 * @property {number[]} ply
 * @property {number[]} discs The counted player's discs at the start.
 * @property {number[]} loss
 * @property {number[]} sides Bit 0 is set if White is to move, and bit 1 if White is counted.
 * @property {string} played A letter for each row, or a space.
 * @property {string[]} board A packed position. It is empty if the record's moves lead to it.
 * @property {string[]} line A letter for each ply.
 * @property {string[]} values Two letters for each proved first move: the move, and its discs.
 */
/**
 * @typedef {object} Data
 * @property {Display} display
 * @property {string} letters A letter for each number from 0 to 64, and then one for each of `MARKS`.
 * @property {string[]} keptNames The columns that `--keep` carried into the tables.
 * @property {string[]} texts
 * @property {Records} records
 * @property {Answers} answers
 * @property {Rows} rows
 */

/** @type {Data} */
export const { display, letters, keptNames, texts, records, answers, rows } = pageData();
export const ROW_COUNT = rows.of.length;
export const STATUSES = ["exact", "no_line", "bounded", "outcome"];
export const NO_LINE_MARK = "–";
// These stand for no line, and for a win and a loss whose score is not proved.
const MARKS = [NO_LINE_MARK, "W", "L"];
/** @type {Position} */
const OPENING = { board: START, side: "X", move: null };

/** @type {(packed: string) => number[]} */
export const numbersIn = (packed) => [...packed].map((letter) => letters.indexOf(letter));

/** @type {(row: number) => Side} */
export const sideToMove = (row) => (rows.sides[row] & 1 ? "O" : "X");

/** @type {(row: number) => Side} */
export const countedPlayer = (row) => (rows.sides[row] & 2 ? "O" : "X");

/** @type {(row: number) => number} */
export const rowStatus = (row) => answers.status[rows.answer[row]];

/** @type {(row: number) => string} */
export const answerInWords = (row) => answers.sentence[rows.answer[row]];

// The next three return NaN for a row that has no such number.

/** @type {(row: number) => number} */
export const rowN = (row) => answers.n[rows.answer[row]] ?? Number.NaN;

/** @type {(row: number) => number} */
export const rowValue = (row) => answers.value[rows.answer[row]] ?? Number.NaN;

/** @type {(row: number) => number} */
export const rowGain = (row) => (answers.discs[rows.answer[row]] ?? Number.NaN) - rows.discs[row];

/** @type {(value: number) => string} */
export const printed = (value) => display.printedValues[value] ?? `${value}`;

/**
 * Unpack a position. A letter holds three squares, in base 3. After the 64 squares comes the side to move.
 * @type {(packed: string) => Position}
 */
function unpackedPosition(packed) {
  const cells = numbersIn(packed).flatMap((three) =>
    [9, 3, 1].map((place) => "-XO"[Math.floor(three / place) % 3]),
  );
  return { board: cells.slice(0, 64).join(""), side: /** @type {Side} */ (cells[64]), move: null };
}

/**
 * Return the positions of the row's game, by ply.
 * A folder of an older format has only a stretch of each game, or nothing.
 * @type {(row: number) => Map<number, Position>}
 */
export function gameOf(row) {
  const record = rows.of[row];
  if (records.firstPly[record] < 0) return new Map();
  const start = records.start[record] ? unpackedPosition(records.start[record]) : OPENING;
  const positions = alongGame(start, numbersIn(records.moves[record]));
  return new Map(positions.map((position, at) => [records.firstPly[record] + at, position]));
}

/** @type {(row: number) => Position} */
export const positionOf = (row) =>
  rows.board[row]
    ? unpackedPosition(rows.board[row])
    : /** @type {Position} */ (gameOf(row).get(rows.ply[row]));

/** @type {(row: number, ply?: number) => number | null} */
export function movePlayed(row, ply = rows.ply[row]) {
  const record = rows.of[row];
  const letter =
    ply === rows.ply[row] ? rows.played[row].trim() : records.moves[record][ply - records.firstPly[record]];
  return letter ? letters.indexOf(letter) : null;
}

/**
 * Return the rows of this row's game that have its N, by ply.
 * @type {(row: number) => Map<number, number>}
 */
export function rowsOfGame(row) {
  const found = new Map();
  // The rows of a record are consecutive.
  for (let each = rows.of.indexOf(rows.of[row]); rows.of[each] === rows.of[row]; each++) {
    if (!display.hasRowForEachN || rowN(each) === rowN(row)) found.set(rows.ply[each], each);
  }
  return found;
}

/**
 * Return the printed value of each first move that is proved.
 * @type {(row: number) => Map<number, string>}
 */
export function moveValues(row) {
  const values = new Map();
  const played = movePlayed(row);
  if (rows.loss[row] >= 0 && played !== null) {
    const change = sideToMove(row) === countedPlayer(row) ? -rows.loss[row] : rows.loss[row];
    values.set(played, printed(rowValue(row) + change));
  }
  const pairs = numbersIn(rows.values[row]);
  for (let at = 0; at < pairs.length; at += 2) {
    const [move, discsAfter] = [pairs[at], pairs[at + 1]];
    values.set(move, MARKS[discsAfter - 65] ?? printed(display.valueOfDiscs[discsAfter]));
  }
  return values;
}
