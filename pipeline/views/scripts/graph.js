// A game's value before each move.

import { byId } from "./dom.js";
import { countedPlayer, display, judgementOf, printed, rowOutcome, rowValue } from "./results.js";
import { other } from "./rules.js";

/** @import { Stop } from "./game.js" */
/** @typedef {{ number: number, row: number }} Point */
/** @typedef {(value: number) => number} Scale */

const [WIDTH, HEIGHT] = [360, 140];
const [LEFT, RIGHT, TOP, BOTTOM] = [34, 10, 14, 38]; // margins
const [LABEL_HEIGHT, BAND_TOP, BAND_HEIGHT] = [12, HEIGHT - 27, 9];

/** @type {(tag: string, attributes: Record<string, string | number>, text?: string) => SVGElement} */
function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}

/**
 * Return the side in whose line a row is drawn. A margin is drawn as Black's, so it moves only at a mistake.
 * @type {(row: number) => string}
 */
const seriesOf = (row) => display.graphSides[countedPlayer(row)];

/** @type {(row: number) => number} */
const plotted = (row) => (seriesOf(row) === countedPlayer(row) ? rowValue(row) : -rowValue(row));

/**
 * Return the distance between labels on an axis that spans so many moves.
 * @type {(span: number) => number}
 */
function movesPerLabel(span) {
  if (span > 24) return 10;
  return span > 8 ? 2 : 1;
}

/** @type {(values: number[], y: Scale) => SVGElement[]} */
function rules(values, y) {
  const clearOfZero = values.filter((value) => Math.abs(y(value) - y(0)) > LABEL_HEIGHT);
  return [0, ...clearOfZero].flatMap((value) => [
    shape("path", { class: value ? "rule" : "zero", d: `M${LEFT} ${y(value)}H${WIDTH - RIGHT}` }),
    shape("text", { x: LEFT - 4, y: y(value) + 4, "text-anchor": "end" }, value ? printed(value) : "0"),
  ]);
}

/** @type {(points: Point[], x: Scale, y: Scale) => SVGElement[]} */
function curves(points, x, y) {
  return ["X", "O"].flatMap((series) => {
    /** @type {number[][][]} The line breaks at a row that has no value. */
    const stretches = [[]];
    for (const { number, row } of points.filter((point) => seriesOf(point.row) === series)) {
      if (Number.isNaN(plotted(row))) stretches.unshift([]);
      else stretches[0].push([x(number), y(plotted(row))]);
    }
    return stretches.map((corners) => shape("polyline", { class: series, points: corners.join(" ") }));
  });
}

/**
 * Return a row's dot, and its piece of the band. A mistake whose row has no value is marked on the band.
 * @type {(point: Point, x: Scale, y: Scale) => SVGElement[]}
 */
function marks({ number, row }, x, y) {
  const parts = [];
  const [outcome, judgement, hasValue] = [rowOutcome(row), judgementOf(row), !Number.isNaN(plotted(row))];
  if (outcome) {
    const winner = { win: countedPlayer(row), loss: other(countedPlayer(row)) }[outcome] ?? "draw";
    const width = x(1) - x(0);
    parts.push(
      shape("rect", { class: `band ${winner}`, x: x(number - 0.5), y: BAND_TOP, width, height: BAND_HEIGHT }),
    );
  }
  const [across, down] = [x(number), hasValue ? y(plotted(row)) : BAND_TOP + 6];
  if (judgement?.mark)
    parts.push(shape("path", { class: judgement.sort, d: `M${across} ${down - 7}l6 11h-12z` }));
  else if (hasValue) parts.push(shape("circle", { class: seriesOf(row), cx: across, cy: down, r: 2.5 }));
  return parts;
}

/**
 * @param {Stop[]} stops
 * @param {number} numberShown
 * @param {(number: number) => void} onMove
 */
export function drawGraph(stops, numberShown, onMove) {
  const points = stops.flatMap(({ number, row }) => (row === undefined ? [] : [{ number, row }]));
  byId("figure").hidden = points.length < 2;
  if (points.length < 2) return;
  const values = [0, ...points.map(({ row }) => plotted(row)).filter((value) => !Number.isNaN(value))];
  const [first, last] = [points[0].number, points[points.length - 1].number];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const moveWidth = (WIDTH - LEFT - RIGHT) / (last - first + 1);
  /** @type {Scale} */
  const x = (number) => LEFT + (number - first + 0.5) * moveWidth;
  /** @type {Scale} */
  const y = (value) => TOP + ((high - value) / (high - low || 1)) * (HEIGHT - TOP - BOTTOM);

  const graph = shape("svg", {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    role: "img",
    "aria-labelledby": "graph-caption",
  });
  if (numberShown >= first && numberShown <= last) {
    const height = BAND_TOP + BAND_HEIGHT + 4;
    graph.append(shape("rect", { class: "shown", x: x(numberShown - 0.5), y: 0, width: moveWidth, height }));
  }
  const labelled = stops.filter(({ number, played }) => number >= first && number <= last && played !== null);
  for (const { number } of labelled.filter((stop) => stop.number % movesPerLabel(last - first) === 0)) {
    graph.append(shape("text", { x: x(number), y: HEIGHT - 3, "text-anchor": "middle" }, `${number}`));
  }
  graph.append(
    ...rules([low, high], y),
    ...curves(points, x, y),
    ...points.flatMap((point) => marks(point, x, y)),
  );
  graph.addEventListener("click", (event) => {
    const box = graph.getBoundingClientRect();
    const across = ((event.clientX - box.left) / box.width) * WIDTH;
    const distance = (/** @type {Point} */ { number }) => Math.abs(x(number) - across);
    onMove(points.reduce((nearest, point) => (distance(point) < distance(nearest) ? point : nearest)).number);
  });
  byId("graph").replaceChildren(graph);
}
