// The columns of the two lists, those that matter most first. An item is a game in one list, and a row in the other.

import { moveNumberOf } from "./game.js";
import {
  display,
  judgementOf,
  keptNames,
  movePlayed,
  playerOf,
  printed,
  records,
  rowGain,
  rowN,
  rowOutcome,
  rowStatus,
  rows,
  rowValue,
  sideToMove,
  texts,
} from "./results.js";
import { moveName, other, SIDE_NAMES, signed } from "./rules.js";

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(item: number) => number} key It sorts the items. It is NaN for one that has no value.
 * @property {(item: number) => string} text
 * @property {boolean} [isText] If it is true, the key is an index into `texts`.
 */

const STATUS_WORDS = ["proved", "no line", "not proved"];

/** @type {(title: string, textOf: (item: number) => number) => Column} */
const textColumn = (title, textOf) => ({
  title,
  isText: true,
  key: (item) => textOf(item) || Number.NaN,
  text: (item) => texts[textOf(item)],
});

/** @type {(title: string, key: (item: number) => number, inWords?: (key: number) => string) => Column} */
const numberColumn = (title, key, inWords = String) => ({
  title,
  key,
  text: (item) => (Number.isNaN(key(item)) ? "" : inWords(key(item))),
});

/** @type {(recordOf: (item: number) => number) => Record<string, Column>} */
const columnsOfRecords = (recordOf) => ({
  label: textColumn("Label", (item) => records.label[recordOf(item)]),
  event: textColumn("Event", (item) => records.event[recordOf(item)]),
  date: textColumn("Date", (item) => records.date[recordOf(item)]),
  source: textColumn("File", (item) => records.source[recordOf(item)]),
  record: numberColumn("Record", (item) => records.record[recordOf(item)]),
  ...Object.fromEntries(
    keptNames.map((name, at) => [`kept-${at}`, textColumn(name, (item) => records.kept[at][recordOf(item)])]),
  ),
});

/** @type {Record<string, Column>} */
export const GAME_COLUMNS = {
  black: textColumn("Black", (game) => records.black[game]),
  white: textColumn("White", (game) => records.white[game]),
  result: textColumn("Result", (game) => records.result[game]),
  verdict: textColumn("Verdict", (game) => records.verdict[game]),
  ...columnsOfRecords((game) => game),
};

/** @type {Column} */
const MOVE = {
  title: "Move",
  key: (row) => (rows.ply[row] < 0 ? Number.NaN : moveNumberOf(row)),
  text(row) {
    const played = movePlayed(row);
    if (played === null) return rows.ply[row] < 0 ? "" : "End";
    return `${moveNumberOf(row)}.${moveName(played)}${judgementOf(row)?.mark ?? ""}`;
  },
};

/** @type {Column} */
const LOSS = {
  title: "Discs given away",
  key: (row) =>
    judgementOf(row)?.sort === "unproved" ? Number.NaN : (judgementOf(row)?.leastLoss ?? Number.NaN),
  text: (row) => judgementOf(row)?.loss ?? "",
};

/** @type {Column} */
const VALUE = {
  title: `${display.whose} ${display.valueHeading}`,
  key: rowValue,
  text: (row) =>
    Number.isNaN(rowValue(row)) ? (rowOutcome(row) ?? STATUS_WORDS[rowStatus(row)]) : printed(rowValue(row)),
};

/** @type {Record<string, Column>} */
const ANSWER_COLUMNS = {
  player: textColumn("Player", (row) => playerOf(rows.of[row], sideToMove(row))),
  loss: LOSS,
  value: VALUE,
  n: numberColumn("N", rowN),
  gain: numberColumn("Gain", rowGain, signed),
  status: numberColumn("Status", rowStatus, (status) => STATUS_WORDS[status]),
};

/** @type {Record<string, Column>} */
export const ROW_COLUMNS = {
  move: MOVE,
  ...Object.fromEntries(display.columns.map((name) => [name, ANSWER_COLUMNS[name]])),
  side: numberColumn(
    "To move",
    (row) => rows.sides[row] & 1,
    (isWhite) => SIDE_NAMES[isWhite ? "O" : "X"],
  ),
  opponent: textColumn("Opponent", (row) => playerOf(rows.of[row], other(sideToMove(row)))),
  ...columnsOfRecords((row) => rows.of[row]),
};
