// The board that both pages show. It knows no rules: it draws what it is given, and reports clicks.

import { button, element, setUsable } from "./dom.js";
import { discs, moveName, moveNamed, SIDE_NAMES } from "./rules.js";

/** @import { Position } from "./rules.js" */
/**
 * @typedef {object} Marks Each mark has a shape of its own, and words for a screen reader.
 * @property {number[]} [playable]
 * @property {Map<number, string>} [values]
 * @property {number | null} [best]
 * @property {number | null} [winning] It wins, but is not known to be best.
 * @property {number | null} [played]
 * @property {number | null} [hint]
 */

/** @type {Record<string, string>} */
const CELL_NAMES = { X: "black", O: "white", "-": "empty" };
/** @type {Record<string, number>} */
const ARROW_STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -8, ArrowDown: 8 };

export class Board {
  /**
   * @param {string} label
   * @param {(square: number) => void} onSquare
   * @param {boolean} walksByArrows If it is true, the arrow keys move the focus from square to square.
   *   Otherwise they are left to the page, and Tab finds the playable squares.
   */
  constructor(label, onSquare, walksByArrows) {
    this.walksByArrows = walksByArrows;
    this.squares = Array.from({ length: 64 }, (_, square) =>
      button("", () => onSquare(square), { "data-square": moveName(square), tabindex: "-1" }),
    );
    const heading = (/** @type {string} */ text) => element("span", { "aria-hidden": "true" }, text);
    const rows = [..."12345678"].flatMap((row, at) => [
      heading(row),
      ...this.squares.slice(8 * at, 8 * at + 8),
    ]);
    const grid = element("div", { class: "squares", role: "group", "aria-label": label });
    grid.append(...[..." abcdefgh"].map(heading), ...rows);
    this.counts = element("p", { class: "counts" });
    this.root = element("div", { class: "board" }, grid, this.counts);
    if (walksByArrows) {
      this.squares[moveNamed("d4")].tabIndex = 0;
      grid.addEventListener("keydown", (event) => this.walk(event));
    }
  }

  /** @param {KeyboardEvent} event */
  walk(event) {
    if (!(event.key in ARROW_STEPS)) return;
    event.preventDefault();
    const from = this.squares.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const to = from + ARROW_STEPS[event.key];
    const staysInLine = to >> 3 === from >> 3 || to % 8 === from % 8;
    if (to < 0 || to > 63 || !staysInLine) return;
    for (const [at, square] of this.squares.entries()) square.tabIndex = at === to ? 0 : -1;
    this.squares[to].focus();
  }

  /**
   * @param {Position} position
   * @param {Marks} marks
   * @param {string} turn These words stand beside the counts of discs.
   */
  show({ board, side, move }, marks, turn = `${SIDE_NAMES[side]} to move`) {
    const { best, winning, played, hint } = marks;
    const squareOfMark = { last: move, best, winning, played, hint };
    for (const [at, square] of this.squares.entries()) {
      const value = marks.values?.get(at) ?? "";
      const isPlayable = marks.playable?.includes(at) ?? false;
      const marksHere = Object.entries(squareOfMark)
        .filter(([, where]) => where === at)
        .map(([mark]) => mark);
      square.className = [CELL_NAMES[board[at]], ...marksHere, isPlayable ? "playable" : ""].join(" ");
      square.textContent = value;
      const words = [moveName(at), CELL_NAMES[board[at]]];
      if (value) words.push(`value ${value}`);
      if (isPlayable) words.push("playable");
      square.ariaLabel = [...words, ...marksHere.map((mark) => `${mark} move`)].join(", ");
      setUsable(square, isPlayable);
      if (!this.walksByArrows) square.tabIndex = isPlayable ? 0 : -1;
    }
    this.counts.replaceChildren(
      element("span", { class: "count black" }, `Black ${discs(board, "X")}`),
      " ",
      element("span", { class: "count white" }, `White ${discs(board, "O")}`),
      " ",
      element("b", {}, turn),
    );
  }
}
