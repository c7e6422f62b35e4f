// Where the reader is: at which move of which record, and how far along one of its lines.

import { choicesOfN, linesAt, moveNumberOf, stopsOf } from "./game.js";
import { gameCount, judgementOf, records, rowN, rows } from "./results.js";

/** @import { Stop } from "./game.js" */
/** @typedef {"best" | "played"} LineName */
/**
 * @typedef {object} Wish A place as the address gives it. It need not exist.
 * @property {number} record
 * @property {number} [move]
 * @property {number} [n]
 * @property {string | null} [line]
 * @property {number} [step]
 */

/** @type {(number: number, lowest: number, highest: number) => number} */
export const clamped = (number, lowest, highest) => Math.min(Math.max(number, lowest), highest);

export class Place {
  /**
   * Take the nearest place that exists. With no move, that is where the game turned, or its first row.
   * @param {Wish} wish
   */
  constructor({ record, move, n, line, step = 0 }) {
    this.record = clamped(record, 0, records.record.length - 1);
    this.isGame = this.record < gameCount;
    this.choicesOfN = choicesOfN(this.record);
    /** @type {number | undefined} */
    this.n = this.choicesOfN.find((each) => each === n) ?? this.choicesOfN[0];
    this.stops = stopsOf(this.record, this.n);
    const numbers = [move, records.turningPly[this.record] + 1];
    const candidates = numbers.map((number) => this.stops.findIndex((stop) => stop.number === number));
    candidates.push(this.stops.findIndex((stop) => stop.row !== undefined));
    this.at = candidates.find((at) => at >= 0) ?? 0;
    this.stop = this.stops[this.at];
    this.lines = linesAt(this.stops, this.at);
    /** @type {LineName} */
    this.lineName = line === "played" ? "played" : "best";
    this.line = this.lines[this.lineName];
    // So many plies of that line have been played. At 0 the reader is in the game.
    this.step = clamped(step, 0, this.line.length);
  }

  /** @param {number} row */
  static ofRow(row) {
    return new Place({ record: rows.of[row], move: moveNumberOf(row), n: rowN(row) });
  }

  /** @param {URLSearchParams} address */
  static inAddress(address) {
    const [record, move, n, step] = ["record", "move", "n", "step"].map(
      (name) => Number.parseInt(address.get(name) ?? "", 10) || 0,
    );
    return new Place({ record: record - 1, move, n, line: address.get("line"), step });
  }

  get forAddress() {
    const { record, stop, n, step, lineName } = this;
    return { record: record + 1, move: this.isGame ? stop.number : 0, n, line: step ? lineName : "", step };
  }

  /** The buttons step along a line once the reader has entered one. A plain position has nothing else. */
  get followsALine() {
    return this.step > 0 || !this.isGame;
  }

  /** @param {Partial<Wish>} changes */
  with(changes) {
    return new Place({ record: this.record, move: this.stop.number, n: this.n, ...changes });
  }

  /** @param {number} plies */
  alongTheLine(plies) {
    return this.with({ line: this.step ? this.lineName : "best", step: this.step + plies });
  }

  /** @param {number} plies */
  further(plies) {
    if (this.followsALine) return this.alongTheLine(plies);
    return this.with({ move: this.stops[clamped(this.at + plies, 0, this.stops.length - 1)].number });
  }

  /**
   * The game's first mistake follows its last.
   * @returns {Stop | undefined}
   */
  get nextMistake() {
    const others = [...this.stops.slice(this.at + 1), ...this.stops.slice(0, this.at)];
    return others.find(({ row }) => row !== undefined && judgementOf(row)?.mark);
  }
}
