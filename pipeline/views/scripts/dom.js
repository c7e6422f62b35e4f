// These helpers make and find elements. Text only ever goes in as text, never as markup.

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes?: Record<string, string>, ...content: (Node | string)[]) => HTMLElementTagNameMap[Tag]} */
export function element(tag, attributes = {}, ...content) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...content);
  return made;
}

/** @type {(label: string, action: () => void, attributes?: Record<string, string>) => HTMLButtonElement} */
export function button(label, action, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", action);
  return made;
}

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
export const inputById = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * Mark a control as usable or not. One that is really disabled would drop the keyboard's focus.
 * @type {(control: HTMLElement, isUsable: boolean) => void}
 */
export const setUsable = (control, isUsable) => control.setAttribute("aria-disabled", String(!isUsable));

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** @type {() => any} */
export const pageData = () => JSON.parse(byId("data").textContent ?? "");
