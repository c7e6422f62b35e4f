// The rows of a page, as views/browse.py packs them.

import { pageData } from "./dom.js";
import { alongGame, SIDE_NAMES, START, signed } from "./rules.js";

/** @import { Position, Side } from "./rules.js" */
/**
 * @typedef {object} Data Columns. A text is an index into `texts`; a missing number is -1.
 * @property {"maximum" | "perfect" | "wipe_out"} kind
 * @property {string} letters One for each number from 0 to 64, and then for "no line".
 * @property {string[]} texts
 * @property {Record<"source" | "record" | "label" | "black" | "white" | "event" | "date" | "firstPly", number[]> & Record<"start" | "moves", string[]>} records
 * @property {Record<"of" | "ply" | "n" | "sides" | "status" | "lower" | "upper" | "discs" | "loss", number[]> & Record<"board" | "line" | "values", string[]> & { played: string }} rows
 */

/** @type {Data} */
export const { kind, letters, texts, records, rows } = pageData();
export const ROW_COUNT = rows.of.length;
export const STATUSES = ["exact", "no_line", "bounded"];
export const NO_LINE_MARK = "–";
const NO_LINE = 65;
/** @type {Position} */
const OPENING = { board: START, side: "X", move: null };

/** @type {(packed: string) => number[]} */
export const numbersIn = (packed) => [...packed].map((letter) => letters.indexOf(letter));

/** @type {(row: number) => Side} */
export const sideToMove = (row) => (rows.sides[row] & 1 ? "O" : "X");

/** @type {(row: number) => Side} */
export const countedPlayer = (row) => (rows.sides[row] & 2 ? "O" : "X");

/**
 * A letter holds three squares, in base 3. After the 64 squares comes the side to move.
 * @type {(packed: string) => Position}
 */
function unpackedPosition(packed) {
  const cells = numbersIn(packed).flatMap((three) =>
    [9, 3, 1].map((place) => "-XO"[Math.floor(three / place) % 3]),
  );
  return { board: cells.slice(0, 64).join(""), side: /** @type {Side} */ (cells[64]), move: null };
}

/**
 * By ply. A folder of an older format has only a stretch of each game, or nothing.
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
 * The rows of this row's game that have its N, by ply.
 * @type {(row: number) => Map<number, number>}
 */
export function rowsOfGame(row) {
  const found = new Map();
  for (let each = rows.of.indexOf(rows.of[row]); rows.of[each] === rows.of[row]; each++) {
    if (kind !== "maximum" || rows.n[each] === rows.n[row]) found.set(rows.ply[each], each);
  }
  return found;
}

/** @type {(discs: number) => number} */
const asValue = (discs) => (kind === "perfect" ? 2 * discs - 64 : discs);

/** @type {(value: number) => string} */
export const printed = (value) => (kind === "perfect" ? signed(value) : `${value}`);

/**
 * The maximum, the margin or the N of the wipe-out; NaN unless it is proved.
 * @type {(row: number) => number}
 */
export function rowValue(row) {
  if (STATUSES[rows.status[row]] !== "exact") return Number.NaN;
  return kind === "wipe_out" ? rows.n[row] : asValue(rows.lower[row]);
}

/** @type {(row: number) => number} */
export const rowGain = (row) =>
  kind !== "wipe_out" && STATUSES[rows.status[row]] === "exact"
    ? rows.lower[row] - rows.discs[row]
    : Number.NaN;

/**
 * Of the first moves that are proved.
 * @type {(row: number) => Map<number, string>}
 */
export function moveValues(row) {
  const [pairs, values, played] = [numbersIn(rows.values[row]), new Map(), movePlayed(row)];
  if (rows.loss[row] >= 0 && played !== null) {
    const change = sideToMove(row) === countedPlayer(row) ? -rows.loss[row] : rows.loss[row];
    values.set(played, printed(rowValue(row) + change));
  }
  for (let at = 0; at < pairs.length; at += 2) {
    values.set(pairs[at], pairs[at + 1] === NO_LINE ? NO_LINE_MARK : printed(asValue(pairs[at + 1])));
  }
  return values;
}

/** @type {(row: number) => string} */
export function answerInWords(row) {
  const [player, status, n] = [SIDE_NAMES[countedPlayer(row)], STATUSES[rows.status[row]], rows.n[row]];
  const [lower, upper, moves] = [rows.lower[row], rows.upper[row], `${n} move${n === 1 ? "" : "s"}`];
  if (kind === "wipe_out") {
    if (status === "exact") return `${player} can take every disc in ${moves}, and no sooner.`;
    if (status === "no_line") return `${player} cannot take every disc within ${moves}.`;
    return `Not proved: ${player} needs at least ${moves} to take every disc.`;
  }
  if (kind === "perfect") {
    if (status !== "exact") {
      return `Not proved: ${player}'s margin is from ${signed(asValue(lower))} to ${signed(asValue(upper))}.`;
    }
    const outcome = ["loses", "draws", "wins"][Math.sign(lower - 32) + 1];
    return `With perfect play, ${player} ${outcome} ${lower}-${64 - lower} (${signed(asValue(lower))}).`;
  }
  if (status === "exact") return `With help, ${player} can have ${lower} discs after ${moves}.`;
  if (status === "no_line") return `There is no line of ${moves}: a side always runs out of moves first.`;
  return `Not proved: after ${moves}, ${player} has at most ${upper} discs${lower < 0 ? "" : `. This line reaches ${lower}`}.`;
}
