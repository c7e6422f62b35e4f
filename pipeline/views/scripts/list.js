// A list of games or rows: filtered, sorted, and shown a page at a time.

import { button, element, setUsable } from "./dom.js";
import { clamped } from "./place.js";
import { texts } from "./results.js";

/** @import { Column } from "./columns.js" */
/** @import { Filter } from "./filters.js" */
/**
 * @typedef {object} Contents
 * @property {string} noun What one item is called.
 * @property {number} size
 * @property {Record<string, Column>} columns
 * @property {() => Filter[]} filters
 * @property {(item: number) => string} classOf
 * @property {(item: number) => void} onItem
 * @property {() => void} onSort
 */

const PAGE_SIZE = 20;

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

export class List {
  /**
   * @param {HTMLElement} root
   * @param {Contents} contents
   */
  constructor(root, contents) {
    this.root = root;
    this.contents = contents;
    this.items = Array.from({ length: contents.size }, (_, item) => item);
    this.order = this.matches = this.items;
    this.page = 0;
    /** @type {number | undefined} */
    this.chosen = undefined;
    // This is a column's name, with a minus before it for the order downwards.
    this.sort = "";
    this.columns = Object.entries(contents.columns).filter(([, { key, text }]) =>
      this.items.some((item) => !Number.isNaN(key(item)) || text(item)),
    );
    this.headings = this.columns.map(([name, { title, isText }]) => {
      const sortByIt = () => {
        this.sortBy(this.sort === name ? `-${name}` : name);
        this.filter();
        contents.onSort();
      };
      return element("th", { scope: "col", class: isText ? `${name} text` : name }, button(title, sortByIt));
    });
    this.body = element("tbody");
    this.earlier = button("Previous page", () => this.turnTo(this.page - 1));
    this.later = button("Next page", () => this.turnTo(this.page + 1));
    this.status = element("span", { role: "status" });
    const table = element("table", {}, element("thead", {}, element("tr", {}, ...this.headings)), this.body);
    // The buttons are above the table, whose height changes from page to page.
    root.append(
      element("div", { class: "controls" }, this.earlier, this.later, this.status),
      element("div", { class: "scroll" }, table),
    );
  }

  /** @param {string} name */
  hasColumn(name) {
    return this.columns.some(([each]) => each === name);
  }

  /**
   * Items that have no value in the column go last, either way.
   * @param {string} sort
   */
  sortBy(sort) {
    if (sort === this.sort) return;
    const sign = sort.startsWith("-") ? -1 : 1;
    const at = this.columns.findIndex(([name]) => name === sort.replace(/^-/, ""));
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    [this.sort, this.order] = ["", this.items];
    if (at < 0) return;
    this.sort = sort;
    this.headings[at].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const { key, isText } = this.columns[at][1];
    const keys = Float64Array.from(this.items, (item) => {
      if (Number.isNaN(key(item))) return Number.MAX_VALUE;
      return sign * (isText ? alphabeticalPlace(key(item)) : key(item));
    });
    this.order = [...this.items].sort((one, another) => keys[one] - keys[another] || one - another);
  }

  filter() {
    const filters = this.contents.filters();
    this.matches = this.order.filter((item) => filters.every((fits) => fits(item)));
    this.turnTo(0);
  }

  /** @param {number | undefined} item */
  choose(item) {
    this.chosen = item;
    const place = item === undefined ? -1 : this.matches.indexOf(item);
    this.turnTo(place < 0 ? this.page : Math.floor(place / PAGE_SIZE));
  }

  /**
   * Return the match that is so many places after the item, if there is one.
   * @param {number} item
   * @param {number} places
   * @returns {number | undefined}
   */
  neighbour(item, places) {
    return this.matches[this.matches.indexOf(item) + places];
  }

  /** @param {number} page */
  turnTo(page) {
    const [total, { noun }] = [this.matches.length, this.contents];
    const hadFocus = this.body.contains(document.activeElement);
    const lastPage = Math.max(Math.ceil(total / PAGE_SIZE) - 1, 0);
    this.page = clamped(page, 0, lastPage);
    const first = this.page * PAGE_SIZE;
    const shown = this.matches.slice(first, first + PAGE_SIZE);
    this.body.replaceChildren(...shown.map((item) => this.itemElement(item)));
    if (hadFocus)
      this.body.querySelector("[aria-current]")?.querySelector("button")?.focus({ preventScroll: true });
    const [from, to, all] = [first + 1, first + shown.length, total].map((number) =>
      number.toLocaleString("en"),
    );
    this.status.textContent = total ? `${from} to ${to} of ${all}` : `No ${noun} fits`;
    setUsable(this.earlier, this.page > 0);
    setUsable(this.later, this.page < lastPage);
  }

  /** @param {number} item */
  itemElement(item) {
    const cells = this.columns.map(([name, { text, isText }], at) => {
      const words = text(item);
      const label = `Show ${this.contents.noun} ${item + 1}, ${words}`;
      // The first cell is a button, so that the keyboard can reach the item.
      const content =
        at === 0 ? element("button", { type: "button", "aria-label": label }, words || "–") : words;
      return element("td", isText ? { class: `${name} text`, title: words } : { class: name }, content);
    });
    const made = element("tr", { class: this.contents.classOf(item) }, ...cells);
    if (item === this.chosen) made.setAttribute("aria-current", "true");
    made.addEventListener("click", () => this.contents.onItem(item));
    return made;
  }
}
