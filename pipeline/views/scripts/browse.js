// The page of `discmax browse`. All that it shows on the board follows from the address.

import { Board } from "./board.js";
import { button, byId, counted, element, inputById, setUsable } from "./dom.js";
import { drawGraph } from "./graph.js";
import { List } from "./list.js";
import {
  answerInWords,
  countedPlayer,
  display,
  gameOf,
  movePlayed,
  moveValues,
  NO_LINE_MARK,
  numbersIn,
  positionOf,
  ROW_COUNT,
  records,
  rowStatus,
  rows,
  rowsOfGame,
  STATUSES,
  texts,
} from "./results.js";
import { alongLine, legalMoves, moveName, mustPass, PASS, SIDE_NAMES } from "./rules.js";

/** @import { Position } from "./rules.js" */
/**
 * @typedef {object} Place
 * @property {number} row
 * @property {number} step So many plies of the row's line have been played.
 * @property {number} ply The ply of the game. If it is not the row's own, the page has no row for it.
 */

/** @type {() => Place} */
function currentPlace() {
  const address = new URLSearchParams(location.hash.slice(1));
  const within = (/** @type {string} */ name, /** @type {number} */ lowest, /** @type {number} */ highest) =>
    Math.min(Math.max(Number.parseInt(address.get(name) ?? "", 10) || 0, lowest), highest);
  const row = within("row", 1, ROW_COUNT) - 1;
  const ply = Number(address.get("ply") ?? Number.NaN);
  if (ply !== rows.ply[row] && gameOf(row).has(ply)) return { row, step: 0, ply };
  return { row, step: within("step", 0, rows.line[row].length), ply: rows.ply[row] };
}

/** @type {(row: number, step?: number, ply?: number) => void} */
function goTo(row, step = 0, ply = rows.ply[row]) {
  const address = `#row=${row + 1}&${ply === rows.ply[row] ? `step=${step}` : `ply=${ply}`}`;
  if (address !== location.hash) history.pushState(null, "", address);
  showPlace();
}

/** @type {(step: number) => void} */
function goToStep(step) {
  const { row, ply } = currentPlace();
  if (ply === rows.ply[row]) goTo(row, Math.min(Math.max(step, 0), rows.line[row].length));
}

/** @type {(ply: number) => void} */
function goToPly(ply) {
  const { row } = currentPlace();
  const rowAtPly = rowsOfGame(row).get(ply);
  if (rowAtPly !== undefined) goTo(rowAtPly);
  else if (gameOf(row).has(ply)) goTo(row, 0, ply);
}

const bringBoardIntoView = () => byId("board").scrollIntoView({ block: "nearest" });

/** Go to the next mistake in the order of play that fits the filters. The first follows the last. */
function goToNextMistake() {
  const { row, ply } = currentPlace();
  const mistakes = list.matches.filter((each) => rows.loss[each] > 0).sort((one, another) => one - another);
  const isLater = (/** @type {number} */ each) =>
    rows.of[each] === rows.of[row] ? rows.ply[each] > ply : each > row;
  if (mistakes.length) goTo(mistakes.find(isLater) ?? mistakes[0]);
}

/** @type {(square: number) => void} */
function playSquare(square) {
  const { row, step, ply } = currentPlace();
  if (ply === rows.ply[row] && square === numbersIn(rows.line[row])[step]) goToStep(step + 1);
  else if (!step && square === movePlayed(row, ply)) goToPly(ply + 1);
}

/** @type {(row: number, ply: number) => void} */
function showNames(row, ply) {
  const record = rows.of[row];
  const [source, label, black, white, event, date] = /** @type {const} */ ([
    "source",
    "label",
    "black",
    "white",
    "event",
    "date",
  ]).map((name) => texts[records[name][record]]);
  const origin = `${source}, record ${records.record[record]}`;
  const players = black || white ? `${black || "Unknown"} (Black) v. ${white || "Unknown"} (White)` : "";
  byId("names").textContent = players || label || origin;
  const details = [event];
  if (!event.includes(date)) details.push(date);
  // The heading has only the first of the players, the label and the origin, so the rest go here.
  if (players) details.push(label);
  if (players || label) details.push(origin);
  if (ply >= 0) details.push(`after ${counted(ply, "move")}`);
  byId("origin").textContent = details.filter(Boolean).join(", ");
}

/** @type {(place: Place, best: number | null, played: number | null) => string} */
function verdict({ row, ply }, best, played) {
  const loss = ply === rows.ply[row] ? rows.loss[row] : -1;
  let judgement = "";
  if (loss === 0) judgement = ", which is perfect";
  if (loss > 0) judgement = `, which gives away ${loss}`;
  const bestWord = STATUSES[rowStatus(row)] === "exact" ? "Best" : "Best found";
  return [
    best === null ? "" : `${bestWord}: ${moveName(best)} (solid frame).`,
    played === null ? "" : `Played: ${moveName(played)} (dashed frame)${judgement}.`,
  ].join(" ");
}

/**
 * Show a button for each move, which leads to the position after it.
 * @type {(id: string, moves: [number, string][], current: number, onMove: (number: number) => void) => void}
 */
function showMoves(id, moves, current, onMove) {
  const hadFocus = byId(id).contains(document.activeElement);
  const buttons = moves.map(([number, name]) => {
    const made = button(name, () => onMove(number), { class: name.endsWith("?") ? "mistake" : "" });
    if (number === current) made.ariaCurrent = "step";
    return made;
  });
  byId(id).replaceChildren(...buttons.map((each) => element("li", {}, each)));
  if (hadFocus) (buttons.find((each) => each.ariaCurrent) ?? buttons[0])?.focus({ preventScroll: true });
}

/** @type {(place: Place, line: number[]) => void} */
function showLine({ step }, line) {
  showMoves(
    "line",
    line.map((move, at) => [at + 1, moveName(move)]),
    step,
    goToStep,
  );
  for (const id of ["line-start", "line-back"]) setUsable(byId(id), step > 0);
  for (const id of ["line-forward", "line-end"]) setUsable(byId(id), step < line.length);
}

/** @type {(place: Place, game: Map<number, Position>) => void} */
function showGame({ row, step, ply }, game) {
  byId("game").hidden = rows.ply[row] < 0;
  if (rows.ply[row] < 0) return;
  const rowsByPly = rowsOfGame(row);
  const isMistake = (/** @type {number} */ before) => rows.loss[rowsByPly.get(before) ?? -1] > 0;
  /** @type {[number, string][]} */
  const moves = [];
  for (const [number, { move }] of game) {
    if (move === null) continue;
    const mark = isMistake(number - 1) ? "?" : "";
    moves.push([number, `${number}.${moveName(move)}${mark}`]);
  }
  const showPly = (/** @type {number} */ chosen) => {
    goToPly(chosen);
    bringBoardIntoView();
  };
  showMoves("moves", moves, step ? -1 : ply, showPly);
  setUsable(byId("game-back"), game.has(ply - 1));
  setUsable(byId("game-forward"), game.has(ply + 1));
  drawGraph(rowsByPly, ply, showPly);
}

/** @type {(position: Position) => string} */
function turnInWords(position) {
  const { board, side } = position;
  if (legalMoves(board, side).length) return `${SIDE_NAMES[side]} to move`;
  return mustPass(position) ? `${SIDE_NAMES[side]} has no move` : "Game over";
}

function showPlace() {
  const place = currentPlace();
  const { row, step, ply } = place;
  const game = gameOf(row);
  const isAsked = ply === rows.ply[row];
  const line = isAsked ? numbersIn(rows.line[row]) : [];
  const position = isAsked ? alongLine(positionOf(row), line)[step] : /** @type {Position} */ (game.get(ply));
  const [best, played] = step ? [null, null] : [line[0] ?? null, movePlayed(row, ply)];
  const values = isAsked && !step ? moveValues(row) : new Map();
  values.delete(PASS);
  const playable = [line[step], played].filter((move) => move !== null);
  board.show(position, { values, best, played, playable }, turnInWords(position));

  showNames(row, ply);
  byId("answer").textContent = isAsked ? answerInWords(row) : "This page has no row for this position.";
  byId("verdict").textContent = step
    ? `Ply ${step} of ${line.length} in the line: ${moveName(line[step - 1])}.`
    : verdict(place, best === PASS ? null : best, played);
  const dash = [...values.values()].includes(NO_LINE_MARK) ? " A dash: no line begins there." : "";
  const whose = SIDE_NAMES[countedPlayer(row)];
  byId("legend").textContent = values.size
    ? `Numbers: ${whose}'s ${display.valueName} after each move.${dash}`
    : "";
  inputById("obf").value = `${position.board} ${position.side};`;
  byId("copied").textContent = "";
  showLine(place, line);
  showGame(place, game);
  list.choose(row);
}

async function copyPosition() {
  inputById("obf").select();
  try {
    await navigator.clipboard.writeText(inputById("obf").value);
    byId("copied").textContent = "Copied.";
  } catch {
    byId("copied").textContent = "The browser does not allow that. The text is selected, for you to copy.";
  }
}

/** @type {Record<string, () => void>} */
const ACTIONS = {
  "line-start": () => goToStep(0),
  "line-back": () => goToStep(currentPlace().step - 1),
  "line-forward": () => goToStep(currentPlace().step + 1),
  "line-end": () => goToStep(Number.POSITIVE_INFINITY),
  "game-back": () => goToPly(currentPlace().ply - 1),
  "game-forward": () => goToPly(currentPlace().ply + 1),
  "next-mistake": goToNextMistake,
  copy: copyPosition,
};
/** @type {Record<string, string>} */
const KEYS = {
  ArrowLeft: "line-back",
  ArrowRight: "line-forward",
  "Shift+ArrowLeft": "game-back",
  "Shift+ArrowRight": "game-forward",
  m: "next-mistake",
  M: "next-mistake",
  "Shift+M": "next-mistake",
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const action = ACTIONS[KEYS[`${event.shiftKey ? "Shift+" : ""}${event.key}`]];
  const isTyping = /** @type {Element} */ (event.target).matches(
    "input:not([readonly], [type=checkbox]), select",
  );
  if (!action || isTyping || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  action();
}

const board = new Board("Board", playSquare, false);
const list = new List((row) => {
  goTo(row);
  bringBoardIntoView();
});
byId("board").append(board.root);
for (const [id, action] of Object.entries(ACTIONS)) byId(id).addEventListener("click", action);
document.addEventListener("keydown", onKey);
window.addEventListener("popstate", showPlace);
showPlace();
