// The records and rows of a page, as views/browse/packing.py packs them.

import { pageData } from "./dom.js";

/** @import { Position, Side } from "./rules.js" */
/**
 * @typedef {object} Display How values are shown.
 * @property {string} valueName
 * @property {number[]} valueOfDiscs The value that each count of discs stands for.
 * @property {Record<number, string>} printedValues
 * @property {string} valueHeading
 * @property {string[]} columns Those that a row's answer has in the list.
 * @property {Record<Side, Side>} graphSides The side in whose line the graph draws each side's values.
 * @property {boolean} hasRowForEachN A position may have several rows, which differ in N.
 * @property {boolean} isReview The rows are of perfect play, so the moves played are judged.
 * @property {string} whose It says whose values the rows have, as in "Black's".
 */
/**
 * @typedef {object} Records The games, and after them the plain positions. A text is an index into `texts`.
 * @property {number[]} source
 * @property {number[]} record
 * @property {number[]} label
 * @property {number[]} black
 * @property {number[]} white
 * @property {number[]} event
 * @property {number[]} date
 * @property {number[]} result
 * @property {number[]} verdict
 * @property {number[][]} kept A column for each of `keptNames`.
 * @property {number[]} firstPly The ply of `start`, or -1 if the record is no game.
 * @property {string[]} start A packed position. It is empty for the usual start.
 * @property {string[]} moves A letter for each move.
 * @property {number[]} turningPly Only games have this and the next. A missing number is -1.
 * @property {number[]} provedFrom
 */
/**
 * @typedef {object} Answers The distinct answers, which rows share. A missing number is null.
 * @property {string[]} sentence
 * @property {(number | null)[]} value
 * @property {(number | null)[]} n
 * @property {(number | null)[]} discs The counted player's discs at the end of an exact line.
 * @property {("win" | "draw" | "loss" | null)[]} outcome
 * @property {number[]} status An index into `STATUSES`.
 */
/**
 * @typedef {object} Judgement What is proved about a move that was played.
 * @property {"perfect" | "unproved" | "slip" | "turning"} sort
 * @property {string} mark It follows the move's name.
 * @property {string} words They go on from "It".
 * @property {string} loss
 * @property {number} leastLoss
 * @property {boolean} isExact
 */
/**
 * @typedef {object} Rows The rows of `positions`. A missing number is -1.
 * @property {number[]} of An index into `records`.
 * @property {number[]} answer An index into `answers`.
 * @property {number[]} judgement An index into `judgements`. Only a review has it.
 * @property {number[]} ply
 * @property {number[]} discs The counted player's discs at the start.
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
 * @property {Record<string, string>} plainLetters What a search takes letters such as ø for.
 * @property {string[]} keptNames The columns that `--keep` carried into the tables.
 * @property {string[]} texts
 * @property {number} gameCount
 * @property {Records} records
 * @property {Answers} answers
 * @property {Judgement[]} judgements
 * @property {Rows} rows
 */

/** @type {Data} */
export const {
  display,
  letters,
  plainLetters,
  keptNames,
  texts,
  gameCount,
  records,
  answers,
  judgements,
  rows,
} = pageData();
export const ROW_COUNT = rows.of.length;
export const STATUSES = ["exact", "no_line", "bounded", "outcome"];
export const NO_LINE_MARK = "–";
// These stand for no line, and for a win and a loss whose score is not proved.
const MARKS = [NO_LINE_MARK, "W", "L"];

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

/** @type {(row: number) => string | null} */
export const rowOutcome = (row) => answers.outcome[rows.answer[row]];

/** @type {(row: number) => Judgement | undefined} */
export const judgementOf = (row) => judgements[rows.judgement[row]];

/** @type {(row: number) => number | null} */
export const movePlayed = (row) => (rows.played[row] === " " ? null : letters.indexOf(rows.played[row]));

/** @type {(record: number, side: Side) => number} */
export const playerOf = (record, side) => (side === "X" ? records.black : records.white)[record];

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
export function unpackedPosition(packed) {
  const cells = numbersIn(packed).flatMap((three) =>
    [9, 3, 1].map((place) => "-XO"[Math.floor(three / place) % 3]),
  );
  return { board: cells.slice(0, 64).join(""), side: /** @type {Side} */ (cells[64]), move: null };
}

/**
 * Return the printed value of each first move that is proved.
 * @type {(row: number) => Map<number, string>}
 */
export function moveValues(row) {
  const values = new Map();
  const judgement = judgementOf(row);
  if (judgement?.isExact) {
    const change = judgement.leastLoss * (sideToMove(row) === countedPlayer(row) ? -1 : 1);
    values.set(movePlayed(row), printed(rowValue(row) + change));
  }
  const pairs = numbersIn(rows.values[row]);
  for (let at = 0; at < pairs.length; at += 2) {
    const [move, discsAfter] = [pairs[at], pairs[at + 1]];
    values.set(move, MARKS[discsAfter - 65] ?? printed(display.valueOfDiscs[discsAfter]));
  }
  const next = row + 1;
  const isFollowed = rows.of[next] === rows.of[row] && rows.ply[next] === rows.ply[row] + 1;
  if (judgement && isFollowed && !Number.isNaN(rowValue(next))) {
    const sign = countedPlayer(next) === countedPlayer(row) ? 1 : -1;
    values.set(movePlayed(row), printed(sign * rowValue(next)));
  }
  return values;
}
