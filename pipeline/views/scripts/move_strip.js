// A row of moves that can be chosen. On a narrow screen it scrolls sideways, so that its height never changes.

import { button, element } from "./dom.js";

/**
 * @typedef {object} Item
 * @property {string} text
 * @property {number} [target] What choosing it gives. An item without it is no button.
 * @property {string} [sort] A class.
 * @property {string} [title]
 */

export class MoveStrip {
  /**
   * @param {HTMLElement} list
   * @param {(target: number) => void} onChoice
   */
  constructor(list, onChoice) {
    this.list = list;
    this.onChoice = onChoice;
    this.shown = "";
  }

  /**
   * @param {Item[]} items
   * @param {number | null} current The target to highlight.
   */
  show(items, current) {
    // Buttons that stay keep the focus, and their place under a finger.
    if (JSON.stringify(items) !== this.shown) {
      this.shown = JSON.stringify(items);
      this.list.replaceChildren(...items.map((item) => element("li", {}, this.content(item))));
      this.list.scrollLeft = 0;
    }
    for (const [at, { target }] of items.entries()) {
      const chosen = /** @type {HTMLElement} */ (this.list.children[at].firstChild);
      chosen.removeAttribute("aria-current");
      if (target === current) this.highlight(chosen);
    }
  }

  /** @param {Item} item */
  content({ text, target, sort = "", title = "" }) {
    if (target === undefined) return element("span", { class: "pass", title }, text);
    return button(text, () => this.onChoice(target), { class: sort, title });
  }

  /** @param {HTMLElement} item */
  highlight(item) {
    item.setAttribute("aria-current", "step");
    const [box, strip] = [item.getBoundingClientRect(), this.list.getBoundingClientRect()];
    const isPartlyInView = box.right > strip.left + 8 && box.left < strip.right - 8;
    if (!isPartlyInView) this.list.scrollLeft += box.left - strip.left - (strip.width - box.width) / 2;
  }
}
