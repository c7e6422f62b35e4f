// The form above the lists: which games and rows fit it, and its values for the address.

import { ROW_COLUMNS } from "./columns.js";
import { byId, inputById } from "./dom.js";
import { plainLetters, playerOf, records, rowStatus, rows, sideToMove, texts } from "./results.js";

/** @typedef {(item: number) => boolean} Filter */

const SPECIAL_LETTER = new RegExp(`[${Object.keys(plainLetters).join("")}]`, "g");

/**
 * Return the text in lower case and without accents, as `--name` compares it.
 * @type {(text: string) => string}
 */
const plain = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(SPECIAL_LETTER, (letter) => plainLetters[letter]);

const PLAIN_TEXTS = texts.map(plain);

const fields = () => [...byId("filters").querySelectorAll("input, select")].map(({ id }) => inputById(id));

/** @type {(text: string) => string[]} */
const wordsOf = (text) => text.split(/[\s,]+/).filter(Boolean);

/** @type {(id: string) => string[]} */
const wordsIn = (id) => wordsOf(plain(inputById(id).value));

/**
 * Say for each text whether it has all the words. Each is searched once, however many records have it.
 * @type {(words: string[]) => boolean[]}
 */
const textsWith = (words) => PLAIN_TEXTS.map((text) => words.every((word) => text.includes(word)));

/**
 * Say for each text whether the field "Player" means it. As with `--name`, only the closest names count.
 * @type {() => boolean[]}
 */
function namesWanted() {
  const words = wordsIn("player");
  const fits = textsWith(words);
  if (!words.length) return fits;
  const ownWords = PLAIN_TEXTS.map((text, at) => (fits[at] ? wordsOf(text) : []));
  const hasThem = ownWords.map((own) => words.every((word) => own.includes(word)));
  const hasNoOthers = ownWords.map((own, at) => hasThem[at] && own.every((word) => words.includes(word)));
  /** @type {(chosen: boolean[]) => boolean} */
  const hasAPlayer = (chosen) =>
    [records.black, records.white].some((names) => names.some((at) => chosen[at]));
  return [hasNoOthers, hasThem].find(hasAPlayer) ?? fits;
}

/** @type {(fits: boolean[], ...columns: number[][]) => Filter} */
function inOneOf(fits, ...columns) {
  return (record) => columns.some((column) => fits[column[record]]);
}

/** @type {() => Filter[]} */
function recordFilters() {
  const { source, label, black, white, event, date, result, verdict, kept } = records;
  const everything = [source, label, black, white, event, date, result, verdict, ...kept];
  const filters = wordsIn("search").map((word) => inOneOf(textsWith([word]), ...everything));
  if (wordsIn("player").length) filters.push(inOneOf(namesWanted(), black, white));
  for (const [id, column] of Object.entries({ event, source })) {
    if (wordsIn(id).length) filters.push(inOneOf(textsWith(wordsIn(id)), column));
  }
  return filters;
}

/** @type {(game: number) => string} */
function sortOfVerdict(game) {
  if (records.turningPly[game] >= 0) return "turned";
  return records.provedFrom[game] >= 0 ? "decided" : "none";
}

/** @type {() => Filter[]} */
export function gameFilters() {
  const wanted = inputById("sort-of-verdict")?.value;
  return wanted ? [...recordFilters(), (game) => sortOfVerdict(game) === wanted] : recordFilters();
}

/** @type {() => Filter[]} */
export function rowFilters() {
  /** @type {Filter[]} */
  const filters = recordFilters().map((fits) => (row) => fits(rows.of[row]));
  if (inputById("own-moves").checked) {
    const fits = namesWanted();
    filters.push((row) => fits[playerOf(rows.of[row], sideToMove(row))]);
  }
  const status = inputById("status")?.value;
  if (status) filters.push((row) => rowStatus(row) === Number(status));
  for (const [name, { key }] of Object.entries(ROW_COLUMNS)) {
    const [from, to] = ["from", "to"].map((end) => inputById(`${name}-${end}`)?.valueAsNumber ?? Number.NaN);
    if (!Number.isNaN(from)) filters.push((row) => key(row) >= from);
    if (!Number.isNaN(to)) filters.push((row) => key(row) <= to);
  }
  return filters;
}

/** @type {() => Record<string, string>} */
export const filtersForAddress = () =>
  Object.fromEntries(
    fields().map(({ id, type, value, checked }) => [id, type === "checkbox" && !checked ? "" : value]),
  );

/** @param {URLSearchParams} address */
export function setFilters(address) {
  for (const field of fields()) {
    if (field.type === "checkbox") field.checked = address.has(field.id);
    else field.value = address.get(field.id) ?? "";
  }
}
