// The page of `discmax browse`: it joins the lists, the viewer, the keys and the address.

import { readAddress, writeAddress } from "./address.js";
import { GAME_COLUMNS, ROW_COLUMNS } from "./columns.js";
import { byId, setUsable } from "./dom.js";
import { filtersForAddress, gameFilters, rowFilters, setFilters } from "./filters.js";
import { List } from "./list.js";
import { Place } from "./place.js";
import { gameCount, judgementOf, ROW_COUNT } from "./results.js";
import { Viewer } from "./viewer.js";

/** @type {Place | null} It is null while the reader has chosen no game. */
let place = null;
/** @type {"games" | "rows"} */
let listShown = "games";

const lists = {
  games: new List(byId("games"), {
    noun: "game",
    size: gameCount,
    columns: GAME_COLUMNS,
    filters: gameFilters,
    classOf: () => "",
    onItem: (record) => openFromAList(new Place({ record, n: place?.n })),
    onSort: () => updateAddress(false),
  }),
  rows: new List(byId("rows"), {
    noun: "position",
    size: ROW_COUNT,
    columns: ROW_COLUMNS,
    filters: rowFilters,
    classOf: (row) => judgementOf(row)?.sort ?? "",
    onItem: (row) => openFromAList(Place.ofRow(row)),
    onSort: () => updateAddress(false),
  }),
};
const viewer = new Viewer(goFurther);

/** @param {boolean} isAStep */
function updateAddress(isAStep) {
  const list = gameCount && listShown === "rows" ? "rows" : "";
  const sorts = { "sort-games": lists.games.sort, "sort-rows": lists.rows.sort };
  writeAddress({ ...place?.forAddress, list, ...sorts, ...filtersForAddress() }, isAStep);
}

function followAddress() {
  const address = readAddress();
  place = address.has("record") || !gameCount ? Place.inAddress(address) : null;
  listShown = address.get("list") === "rows" || !gameCount ? "rows" : "games";
  setFilters(address);
  for (const [name, list] of Object.entries(lists)) list.sortBy(address.get(`sort-${name}`) ?? "");
  showLists();
  showPlace();
}

function showLists() {
  for (const [name, list] of Object.entries(lists)) {
    byId(`show-${name}`).setAttribute("aria-pressed", String(name === listShown));
    list.root.hidden = name !== listShown;
    list.filter();
  }
  for (const field of byId("filters").querySelectorAll("[data-columns]")) {
    const columns = field.getAttribute("data-columns")?.split(" ") ?? [];
    field.toggleAttribute("hidden", !columns.some((name) => lists[listShown].hasColumn(name)));
  }
  showWaysToOtherGames();
}

/** @type {(places: number) => number | undefined} */
const otherGame = (places) => (place?.isGame ? lists.games.neighbour(place.record, places) : undefined);

function showWaysToOtherGames() {
  setUsable(byId("previous-game"), otherGame(-1) !== undefined);
  setUsable(byId("next-game"), otherGame(1) !== undefined);
}

function showPlace() {
  byId("record").hidden = !place;
  if (place) viewer.show(place);
  lists.games.choose(place?.record);
  lists.rows.choose(place?.stop.row);
  showWaysToOtherGames();
}

/** @param {Place | null} next */
function goTo(next) {
  place = next;
  showPlace();
  updateAddress(true);
}

/** @param {(place: Place) => Place} change */
function goFurther(change) {
  if (place) goTo(change(place));
}

/** @param {Place} next */
function openFromAList(next) {
  goTo(next);
  byId("record").scrollIntoView({ block: "start" });
}

/** @param {number} places */
function goToOtherGame(places) {
  const record = otherGame(places);
  if (record !== undefined) goTo(new Place({ record, n: place?.n }));
}

/** @param {"games" | "rows"} name */
function chooseList(name) {
  listShown = name;
  applyFilters();
}

function applyFilters() {
  showLists();
  updateAddress(false);
}

/** @type {Record<string, () => void>} */
const BUTTONS = {
  start: () => goFurther((here) => here.further(Number.NEGATIVE_INFINITY)),
  back: () => goFurther((here) => here.further(-1)),
  forward: () => goFurther((here) => here.further(1)),
  end: () => goFurther((here) => here.further(Number.POSITIVE_INFINITY)),
  "next-mistake": () =>
    goFurther((here) => (here.nextMistake ? here.with({ move: here.nextMistake.number }) : here)),
  "all-games": () => {
    listShown = "games";
    showLists();
    goTo(null);
  },
  "previous-game": () => goToOtherGame(-1),
  "next-game": () => goToOtherGame(1),
  "show-games": () => chooseList("games"),
  "show-rows": () => chooseList("rows"),
};
/** @type {Record<string, () => void>} */
const KEYS = {
  arrowleft: BUTTONS.back,
  arrowright: BUTTONS.forward,
  "shift+arrowleft": () => goFurther((here) => here.alongTheLine(-1)),
  "shift+arrowright": () => goFurther((here) => here.alongTheLine(1)),
  escape: () => goFurther((here) => here.with({})),
  m: BUTTONS["next-mistake"],
  p: BUTTONS["previous-game"],
  n: BUTTONS["next-game"],
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const key = event.key.toLowerCase();
  const action = (event.shiftKey && KEYS[`shift+${key}`]) || KEYS[key];
  const isTyping = /** @type {Element} */ (event.target).matches(
    "input:not([readonly], [type=checkbox]), select",
  );
  if (!action || !place || isTyping || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  action();
}

for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener("click", action);
byId("tabs").hidden = !gameCount;
byId("value-title").textContent = ROW_COLUMNS.value.title;
byId("filters").addEventListener("input", applyFilters);
byId("filters").addEventListener("reset", () => setTimeout(applyFilters));
byId("filters").addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", onKey);
window.addEventListener("popstate", followAddress);
followAddress();
