// A game's value by ply.

import { byId } from "./dom.js";
import { countedPlayer, display, printed, rows, rowValue } from "./results.js";

const [WIDTH, HEIGHT] = [360, 130];
const [LEFT, RIGHT, TOP, BOTTOM] = [34, 10, 16, 22]; // margins
const LABEL_HEIGHT = 12;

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
const seriesOf = (row) => (display.plotsBlackOnly ? "X" : countedPlayer(row));

/** @type {(row: number) => number} */
const plotted = (row) => (seriesOf(row) === countedPlayer(row) ? rowValue(row) : -rowValue(row));

/**
 * Return the distance between labels on an axis that spans so many plies.
 * @type {(span: number) => number}
 */
function pliesPerLabel(span) {
  if (span > 24) return 10;
  return span > 8 ? 2 : 1;
}

/**
 * @param {Map<number, number>} rowsByPly
 * @param {number} plyShown
 * @param {(ply: number) => void} onPly
 */
export function drawGraph(rowsByPly, plyShown, onPly) {
  const plies = [...rowsByPly.keys()];
  const points = [...rowsByPly].filter(([, row]) => !Number.isNaN(plotted(row)));
  const values = [0, ...points.map(([, row]) => plotted(row))];
  const [first, last] = [Math.min(...plies), Math.max(...plies)];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const plyWidth = (WIDTH - LEFT - RIGHT) / (last - first + 1);
  const x = (/** @type {number} */ ply) => LEFT + (ply - first + 0.5) * plyWidth;
  const y = (/** @type {number} */ value) =>
    TOP + ((high - value) / (high - low || 1)) * (HEIGHT - TOP - BOTTOM);

  const parts = [];
  if (plyShown >= first && plyShown <= last) {
    parts.push(
      shape("rect", {
        class: "shown",
        x: x(plyShown - 0.5),
        y: 0,
        width: plyWidth,
        height: HEIGHT - BOTTOM + 6,
      }),
    );
  }
  const clearOfZero = [low, high].filter((value) => Math.abs(y(value) - y(0)) > LABEL_HEIGHT);
  for (const value of [0, ...clearOfZero]) {
    parts.push(shape("path", { class: value ? "rule" : "zero", d: `M${LEFT} ${y(value)}H${WIDTH - RIGHT}` }));
    parts.push(
      shape("text", { x: LEFT - 4, y: y(value) + 4, "text-anchor": "end" }, value ? printed(value) : "0"),
    );
  }
  const plyStep = pliesPerLabel(last - first);
  for (let ply = Math.ceil(first / plyStep) * plyStep; ply <= last; ply += plyStep) {
    parts.push(shape("text", { x: x(ply), y: HEIGHT - 3, "text-anchor": "middle" }, `${ply}`));
  }
  for (const series of ["X", "O"]) {
    /** @type {number[][][]} The line breaks at a row that has no value. */
    const stretches = [[]];
    for (const [ply, row] of [...rowsByPly].filter(([, each]) => seriesOf(each) === series)) {
      if (Number.isNaN(plotted(row))) stretches.unshift([]);
      else stretches[0].push([x(ply), y(plotted(row))]);
    }
    for (const corners of stretches)
      parts.push(shape("polyline", { class: series, points: corners.join(" ") }));
  }
  for (const [ply, row] of points) {
    const [across, down] = [x(ply), y(plotted(row))];
    if (rows.loss[row] > 0) {
      parts.push(shape("path", { class: "mistake", d: `M${across} ${down - 7}l6 11h-12z` }));
    } else {
      parts.push(shape("circle", { class: seriesOf(row), cx: across, cy: down, r: 2.5 }));
    }
  }

  const graph = shape("svg", {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    role: "img",
    "aria-labelledby": "graph-caption",
  });
  graph.append(...parts);
  graph.addEventListener("click", (event) => {
    const box = graph.getBoundingClientRect();
    const across = ((event.clientX - box.left) / box.width) * WIDTH;
    const distance = (/** @type {number} */ ply) => Math.abs(x(ply) - across);
    onPly(plies.reduce((nearest, ply) => (distance(ply) < distance(nearest) ? ply : nearest)));
  });
  byId("graph").replaceChildren(graph);
}
