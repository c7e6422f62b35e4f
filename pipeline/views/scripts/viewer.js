// The board, the lines and the game's moves, all drawn from one place.

import { Board } from "./board.js";
import { byId, element, inputById, setUsable } from "./dom.js";
import {
  aboutTheRecord,
  aboutTheValues,
  explanation,
  nameOfTheBestLine,
  turnInWords,
} from "./explanation.js";
import { numbersAlong } from "./game.js";
import { drawGraph } from "./graph.js";
import { MoveStrip } from "./move_strip.js";
import { judgementOf, moveValues, records, rowStatus, STATUSES, texts } from "./results.js";
import { alongLine, moveName, other, PASS, SIDE_NAMES } from "./rules.js";

/** @import { Stop } from "./game.js" */
/** @import { Item } from "./move_strip.js" */
/** @import { LineName, Place } from "./place.js" */

/** @type {LineName[]} */
const LINE_NAMES = ["best", "played"];

/** @type {(stop: Stop) => Item[]} */
function itemsOfStop({ number, played, row, position, followsAPass }) {
  if (played === null) return [{ text: "End", target: number }];
  const judgement = row === undefined ? undefined : judgementOf(row);
  const move = {
    text: `${number}.${moveName(played)}${judgement?.mark ?? ""}`,
    target: number,
    sort: row === undefined ? "unanalysed" : judgement?.sort,
    title: row === undefined ? "Not analysed" : judgement && `It ${judgement.words}`,
  };
  const pass = { text: "pass", title: `${SIDE_NAMES[other(position.side)]} had no move` };
  return followsAPass ? [pass, move] : [move];
}

/** @type {(stop: Stop, line: number[]) => Item[]} */
function itemsOfLine(stop, line) {
  const numbers = numbersAlong(stop, line);
  return line.map((move, at) => ({
    text: move === PASS ? "pass" : `${numbers[at]}.${moveName(move)}`,
    target: at + 1,
  }));
}

export class Viewer {
  /** @param {(change: (place: Place) => Place) => void} move It takes the reader from one place to the next. */
  constructor(move) {
    this.toMove = (/** @type {number} */ number) => move((place) => place.with({ move: number }));
    this.board = new Board("Board", (square) => move((place) => afterSquare(place, square)), false);
    byId("board").append(this.board.root);
    this.moves = new MoveStrip(byId("moves"), this.toMove);
    this.lines = LINE_NAMES.map(
      (line) => new MoveStrip(byId(`${line}-line`), (step) => move((place) => place.with({ line, step }))),
    );
    byId("n").addEventListener("change", () =>
      move((place) => place.with({ n: Number(inputById("n").value) })),
    );
    byId("copy").addEventListener("click", copyPosition);
  }

  /** @param {Place} place */
  show(place) {
    [byId("names").textContent, byId("origin").textContent] = aboutTheRecord(place.record);
    byId("verdict").textContent = texts[records.verdict[place.record]];
    const [headline, ...sentences] = explanation(place);
    byId("explanation").replaceChildren(element("b", {}, headline), " ", sentences.join(" "));
    byId("choice-of-n").hidden = place.choicesOfN.length < 2;
    byId("n").replaceChildren(
      ...place.choicesOfN.map((n) => new Option(`${n}`, `${n}`, false, n === place.n)),
    );
    for (const part of document.querySelectorAll(".of-a-game")) part.toggleAttribute("hidden", !place.isGame);
    const values = this.showBoard(place);
    this.showLines(place, values);
    this.moves.show(place.stops.flatMap(itemsOfStop), place.stop.number);
    drawGraph(place.stops, place.stop.number, this.toMove);
    const [at, last] = place.followsALine
      ? [place.step, place.line.length]
      : [place.at, place.stops.length - 1];
    for (const id of ["start", "back"]) setUsable(byId(id), at > 0);
    for (const id of ["forward", "end"]) setUsable(byId(id), at < last);
    setUsable(byId("next-mistake"), Boolean(place.nextMistake));
  }

  /**
   * Draw the board, and return the values of the stop's moves.
   * @param {Place} place
   */
  showBoard({ stop, line, lines, step }) {
    const position = alongLine(stop.position, line)[step];
    const values = stop.row === undefined ? new Map() : moveValues(stop.row);
    const onSquares = new Map([...values].filter(([move]) => move !== PASS));
    const [best, played] = [lines.best[0], stop.played];
    const isOnlyWinning = stop.row !== undefined && STATUSES[rowStatus(stop.row)] === "outcome";
    const frames = isOnlyWinning ? { winning: best, played } : { best, played };
    const marks = step
      ? { playable: [line[step]] }
      : { values: onSquares, ...frames, playable: [best, played].filter((move) => move !== null) };
    this.board.show(position, marks, turnInWords(position));
    byId("values").textContent =
      step || stop.row === undefined ? "" : aboutTheValues(stop.row, [...onSquares.values()]);
    inputById("obf").value = `${position.board} ${position.side};`;
    byId("copied").textContent = "";
    return values;
  }

  /**
   * @param {Place} place
   * @param {Map<number, string>} values
   */
  showLines({ stop, lines, lineName, step }, values) {
    for (const [at, name] of LINE_NAMES.entries()) {
      const line = lines[name];
      let label = "";
      if (line.length && stop.row !== undefined) {
        label = name === "best" ? nameOfTheBestLine(stop.row) : "Played";
        const nameSaysItAll = name === "best" && STATUSES[rowStatus(stop.row)] === "outcome";
        if (judgementOf(stop.row) && !nameSaysItAll) label += ` ${values.get(line[0]) ?? ""}`;
      }
      byId(`${name}-label`).textContent = label;
      this.lines[at].show(itemsOfLine(stop, line), name === lineName ? step : null);
    }
  }
}

/**
 * A click on the move that was played goes on in the game, and one on a line's next move goes on in that line.
 * @type {(place: Place, square: number) => Place}
 */
function afterSquare(place, square) {
  if (!place.step && square === place.stop.played) return place.further(1);
  const next = place.step ? place.line[place.step] : place.lines.best[0];
  return square === next ? place.alongTheLine(1) : place;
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
