// The words beside the board.

import { numbersAlong } from "./game.js";
import {
  answerInWords,
  countedPlayer,
  display,
  judgementOf,
  NO_LINE_MARK,
  playerOf,
  records,
  rowStatus,
  STATUSES,
  texts,
} from "./results.js";
import { discs, isOver, moveName, mustPass, other, PASS, SIDE_NAMES } from "./rules.js";

/** @import { Place } from "./place.js" */
/** @import { Position, Side } from "./rules.js" */

/** @type {Record<string, string>} By the status of the line's row. */
const LINES_IN_WORDS = { exact: "the best line", outcome: "one way to win" };

/** @type {(record: number, side: Side) => string} */
function playerInWords(record, side) {
  const name = texts[playerOf(record, side)];
  // The isolates keep a name that runs from right to left from reordering the words around it.
  return name ? `\u2068${name}\u2069 (${SIDE_NAMES[side]})` : SIDE_NAMES[side];
}

/**
 * Return the record's heading, and the details below it.
 * @type {(record: number) => [string, string]}
 */
export function aboutTheRecord(record) {
  const [source, label, event, date, result] = /** @type {const} */ ([
    "source",
    "label",
    "event",
    "date",
    "result",
  ]).map((name) => texts[records[name][record]]);
  const hasNames = playerOf(record, "X") || playerOf(record, "O");
  const players = hasNames ? `${playerInWords(record, "X")} v. ${playerInWords(record, "O")}` : "";
  const [heading, ...others] = [players, label, `${source}, record ${records.record[record]}`].filter(
    Boolean,
  );
  return [heading, [result, event, event.includes(date) ? "" : date, ...others].filter(Boolean).join(", ")];
}

/** @type {(position: Position) => string} */
export function turnInWords(position) {
  if (isOver(position)) return "Game over";
  return `${SIDE_NAMES[position.side]} ${mustPass(position) ? "has no move" : "to move"}`;
}

/** @type {(row: number) => string} */
export function nameOfTheBestLine(row) {
  return { exact: "Best", outcome: "Winning" }[STATUSES[rowStatus(row)]] ?? "Best found";
}

/** @type {(place: Place) => string[]} */
function inALine({ stop, line, lineName, step, isGame }) {
  const side = SIDE_NAMES[step % 2 ? stop.position.side : other(stop.position.side)];
  const [move, number] = [line[step - 1], numbersAlong(stop, line)[step - 1]];
  // The line after the move played goes on with the next row's.
  const row = Number(stop.row) + (lineName === "best" ? 0 : 1);
  const sort = LINES_IN_WORDS[STATUSES[rowStatus(row)]] ?? "the best line found";
  const which = lineName === "best" ? sort : `${sort} after ${stop.number}.${moveName(line[0])}`;
  return [
    move === PASS ? `${side} has no move, and passes.` : `Move ${number}: ${side} plays ${moveName(move)}.`,
    isGame
      ? `This is ${which}, not the game. Go back to its start to return to the game.`
      : `This is ${which}.`,
  ];
}

/** @type {(place: Place) => string[]} */
function atTheEnd({ record, stop: { position, row }, isGame }) {
  const answer = row === undefined ? "" : answerInWords(row);
  if (!isOver(position)) return isGame ? ["The record of the game stops here.", answer] : ["", answer];
  const counts = `Black has ${discs(position.board, "X")} discs, and White ${discs(position.board, "O")}`;
  return [
    "The game is finished.",
    `${texts[records.result[record]] || counts}.`,
    display.isReview ? "" : answer,
  ];
}

/**
 * Return a headline for the place, and the sentences after it.
 * @type {(place: Place) => string[]}
 */
export function explanation(place) {
  if (place.step) return inALine(place);
  const { number, position, played, row, followsAPass } = place.stop;
  if (played === null) return atTheEnd(place);
  const sentences = [
    `Move ${number}: ${playerInWords(place.record, position.side)} played ${moveName(played)}.`,
  ];
  if (followsAPass) sentences.push(`${SIDE_NAMES[other(position.side)]} had to pass before it.`);
  if (row === undefined) return [...sentences, "This move was not analysed."];
  const judgement = judgementOf(row);
  if (judgement) sentences.push(`It ${judgement.words}.`);
  const answer = answerInWords(row).replace(/^(With|There|Not)/, (word) => word.toLowerCase());
  return [...sentences, `Before it: ${answer}`];
}

/**
 * Explain the marks on the board.
 * @type {(row: number, values: string[]) => string}
 */
export function aboutTheValues(row, values) {
  if (!values.length) return "";
  const words = [`On the squares: ${SIDE_NAMES[countedPlayer(row)]}'s ${display.valueName} after each move.`];
  if (values.includes(NO_LINE_MARK)) words.push("A dash: no line begins there.");
  if (values.includes("W") || values.includes("L"))
    words.push("W wins and L loses, by a margin that is not proved.");
  return words.join(" ");
}
