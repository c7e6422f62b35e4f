// The list of rows: searched, filtered, sorted, and shown a page at a time.

import { button, byId, element, inputById, setUsable } from "./dom.js";
import {
  keptNames,
  movePlayed,
  printed,
  ROW_COUNT,
  records,
  rowGain,
  rowN,
  rowStatus,
  rows,
  rowValue,
  STATUSES,
  sideToMove,
  texts,
} from "./results.js";
import { moveName, SIDE_NAMES, signed } from "./rules.js";

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: number) => number} key It is NaN for a row that has no value in the column.
 * @property {(key: number) => string} [text]
 * @property {boolean} [isText] If it is true, the key is an index into `texts`.
 */

const PAGE_SIZE = 20;

/** @type {(text: string) => string} */
const folded = (text) => text.normalize("NFKC").toLowerCase();
const FOLDED_TEXTS = texts.map(folded);

/** @type {(number: number) => number} */
const missingAsNaN = (number) => (number < 0 ? Number.NaN : number);

/** @type {(title: string, column: (row: number) => number[]) => Column} */
const textColumn = (title, column) => ({
  title,
  isText: true,
  key: (row) => column(row)[rows.of[row]] || Number.NaN,
});

/** @type {Record<string, Column>} */
const COLUMNS = {
  source: textColumn("Source", () => records.source),
  record: { title: "Record", key: (row) => records.record[rows.of[row]] },
  ply: { title: "Ply", key: (row) => missingAsNaN(rows.ply[row]) },
  n: { title: "N", key: rowN },
  side: { title: "To move", key: (row) => rows.sides[row] & 1, text: (key) => SIDE_NAMES[key ? "O" : "X"] },
  value: { title: "Value", key: rowValue, text: printed },
  played: { title: "Played", key: (row) => movePlayed(row) ?? Number.NaN, text: moveName },
  loss: {
    title: "Loss",
    key: (row) => missingAsNaN(rows.loss[row]),
    text: (loss) => (loss ? `${loss}?` : "0"),
  },
  gain: { title: "Gain", key: rowGain, text: signed },
  status: { title: "Status", key: rowStatus, text: (key) => STATUSES[key] },
  player: textColumn("Player", (row) => (sideToMove(row) === "X" ? records.black : records.white)),
  opponent: textColumn("Opponent", (row) => (sideToMove(row) === "X" ? records.white : records.black)),
  event: textColumn("Event", () => records.event),
  label: textColumn("Label", () => records.label),
  ...Object.fromEntries(
    keptNames.map((name, at) => [`kept-${at}`, textColumn(name, () => records.kept[at])]),
  ),
};

/**
 * Return a test of whether a row's record has the words in one of these columns.
 * Each text is searched once, however many rows have it.
 * @type {(words: string, ...columns: number[][]) => (row: number) => boolean}
 */
function holds(words, ...columns) {
  const fits = FOLDED_TEXTS.map((text) => text.includes(words));
  return (row) => columns.some((column) => fits[column[rows.of[row]]]);
}

/** @type {() => ((row: number) => boolean)[]} */
function chosenFilters() {
  const typed = (/** @type {string} */ id) => folded(inputById(id).value).trim();
  const { source, label, black, white, event, date, kept } = records;
  const words = typed("search").split(/\s+/).filter(Boolean);
  const filters = words.map((word) => holds(word, source, label, black, white, event, date, ...kept));
  if (typed("player")) {
    const [isBlack, isWhite] = [holds(typed("player"), black), holds(typed("player"), white)];
    const isToMove = (/** @type {number} */ row) => (sideToMove(row) === "X" ? isBlack(row) : isWhite(row));
    filters.push(inputById("own-moves").checked ? isToMove : (row) => isBlack(row) || isWhite(row));
  }
  if (typed("event")) filters.push(holds(typed("event"), event));
  if (typed("source")) filters.push(holds(typed("source"), source));
  const status = STATUSES.indexOf(typed("status"));
  if (status >= 0) filters.push((row) => rowStatus(row) === status);
  for (const name of ["ply", "n", "value", "gain", "loss"]) {
    const from = inputById(`${name}-from`).valueAsNumber;
    const to = inputById(`${name}-to`).valueAsNumber;
    const { key } = COLUMNS[name];
    if (!Number.isNaN(from)) filters.push((row) => key(row) >= from);
    if (!Number.isNaN(to)) filters.push((row) => key(row) <= to);
  }
  return filters;
}

/** @type {number[] | undefined} */
let alphabeticalPlaces;

/** @type {(text: number) => number} */
function alphabeticalPlace(text) {
  if (!alphabeticalPlaces) {
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    const order = [...texts.keys()].sort((one, another) => compare(texts[one], texts[another]));
    alphabeticalPlaces = new Array(texts.length);
    for (const [place, each] of order.entries()) alphabeticalPlaces[each] = place;
  }
  return alphabeticalPlaces[text];
}

/** @type {(column: Column, row: number) => string} */
function cellText({ key, isText, text = String }, row) {
  if (Number.isNaN(key(row))) return "";
  return isText ? texts[key(row)] : text(key(row));
}

export class List {
  /** @param {(row: number) => void} onRow */
  constructor(onRow) {
    this.onRow = onRow;
    this.order = Array.from({ length: ROW_COUNT }, (_, row) => row);
    this.matches = this.order;
    this.page = this.chosen = 0;
    this.columns = Object.values(COLUMNS).filter(({ key }) =>
      this.order.some((row) => !Number.isNaN(key(row))),
    );
    this.headings = this.columns.map((column) =>
      element(
        "th",
        { scope: "col", class: column.isText ? "text" : "" },
        button(column.title, () => this.sortBy(column)),
      ),
    );
    byId("headings").append(...this.headings);
    for (const [name, column] of Object.entries(COLUMNS)) {
      document
        .querySelector(`[data-column=${name}]`)
        ?.toggleAttribute("hidden", !this.columns.includes(column));
    }
    byId("filters").addEventListener("input", () => this.filter());
    byId("filters").addEventListener("reset", () => setTimeout(() => this.filter()));
    byId("filters").addEventListener("submit", (event) => event.preventDefault());
    byId("earlier-page").addEventListener("click", () => this.turnTo(this.page - 1));
    byId("later-page").addEventListener("click", () => this.turnTo(this.page + 1));
  }

  /**
   * Sort upwards at the first click, and downwards at the second. Rows that have no value go last.
   * @param {Column} column
   */
  sortBy(column) {
    const heading = this.headings[this.columns.indexOf(column)];
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const each of this.headings) each.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const keys = Float64Array.from({ length: ROW_COUNT }, (_, row) => {
      const key = column.key(row);
      if (Number.isNaN(key)) return Number.MAX_VALUE;
      return sign * (column.isText ? alphabeticalPlace(key) : key);
    });
    this.order = [...this.order].sort((one, another) => keys[one] - keys[another] || one - another);
    this.filter();
  }

  filter() {
    const filters = chosenFilters();
    this.matches = this.order.filter((row) => filters.every((fits) => fits(row)));
    this.turnTo(0);
  }

  /** @param {number} row */
  choose(row) {
    this.chosen = row;
    const place = this.matches.indexOf(row);
    this.turnTo(place < 0 ? this.page : Math.floor(place / PAGE_SIZE));
  }

  /** @param {number} page */
  turnTo(page) {
    const total = this.matches.length;
    const hadFocus = byId("rows").contains(document.activeElement);
    const lastPage = Math.max(Math.ceil(total / PAGE_SIZE) - 1, 0);
    this.page = Math.min(Math.max(page, 0), lastPage);
    const first = this.page * PAGE_SIZE;
    const shown = this.matches.slice(first, first + PAGE_SIZE);
    byId("rows").replaceChildren(...shown.map((row) => this.rowElement(row)));
    if (hadFocus)
      byId("rows").querySelector("[aria-current]")?.querySelector("button")?.focus({ preventScroll: true });
    const [from, to, all] = [first + 1, first + shown.length, total].map((number) =>
      number.toLocaleString("en"),
    );
    byId("matches").textContent = total ? `Rows ${from} to ${to} of ${all}` : "No row fits";
    setUsable(byId("earlier-page"), this.page > 0);
    setUsable(byId("later-page"), this.page < lastPage);
  }

  /** @param {number} row */
  rowElement(row) {
    const cells = this.columns.map((column, at) => {
      const words = cellText(column, row);
      // The first cell is a button, so that the keyboard can reach the row.
      const content =
        at === 0
          ? element("button", { type: "button", "aria-label": `Show row ${row + 1}, ${words}` }, words)
          : words;
      return element("td", column.isText ? { class: "text", title: words } : {}, content);
    });
    const made = element("tr", { class: rows.loss[row] > 0 ? "mistake" : "" }, ...cells);
    if (row === this.chosen) made.ariaCurrent = "true";
    made.addEventListener("click", () => this.onRow(row));
    return made;
  }
}
