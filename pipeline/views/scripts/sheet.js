// This script makes each puzzle of a sheet playable. On paper, and without scripts, its picture stays.

import { Board } from "./board.js";
import { button, element, pageData, setUsable } from "./dom.js";
import { legalMoves, moveName, moveNamed, PASS } from "./rules.js";
import { reached, standingInEndgame, standingInHelpmate } from "./standing.js";

/** @import { Puzzle, Standing } from "./standing.js" */

/** @type {(puzzle: Puzzle, figure: Element, number: number) => void} */
function makePlayable(puzzle, figure, number) {
  const standingAfter = puzzle.strategy ? standingInEndgame : standingInHelpmate;
  // The page plays every pass, and in a puzzle to win also the odd plies, which are the defence.
  const isPlayedByReader = (/** @type {string} */ move, /** @type {number} */ ply) =>
    move !== "pass" && !(puzzle.strategy && ply % 2);
  /** @type {string[]} */
  let chosen = [];
  let refutingMoves = 0;
  let hasSeenTheSolution = false;
  const standing = () => standingAfter(puzzle, chosen, refutingMoves);

  function playable() {
    const { line, state } = standing();
    const { board, side } = reached(puzzle, line);
    return state === "open" ? legalMoves(board, side) : [];
  }

  /** @type {(standing: Standing, wantsAHint: boolean) => string} */
  function statusOf({ line, state, message, hint }, wantsAHint) {
    if (state === "solved")
      return hasSeenTheSolution ? `Solution: ${line.join(" ")}. ${message}` : `Solved! ${message}`;
    if (wantsAHint)
      return hint ? `Hint: try ${hint}.` : "Hint: the goal cannot be reached from here. Undo a move.";
    return state === "missed" ? `Missed. ${message}` : message;
  }

  function show(wantsAHint = false) {
    const now = standing();
    const marks = { playable: playable(), hint: wantsAHint && now.hint ? moveNamed(now.hint) : null };
    const last = now.line.map(moveNamed).findLast((move) => move !== PASS) ?? null;
    board.show({ ...reached(puzzle, now.line), move: last }, marks, now.state === "open" ? undefined : "");
    status.textContent = statusOf(now, wantsAHint);
    status.classList.toggle("over", now.state !== "open");
    setUsable(undo, chosen.length > 0);
    setUsable(why, Boolean(now.hasMoreToShow));
  }

  /** @type {(moves: string[], isShown?: boolean) => void} */
  function choose(moves, isShown = hasSeenTheSolution) {
    [chosen, refutingMoves, hasSeenTheSolution] = [moves, 0, isShown];
    show();
  }

  /** @type {(square: number) => void} */
  function play(square) {
    if (playable().includes(square)) choose([...chosen, moveName(square)]);
  }

  function refuteFurther() {
    if (standing().hasMoreToShow) refutingMoves++;
    show();
  }

  const board = new Board(`Puzzle ${number}`, play, true);
  const status = element("p", { role: "status" });
  const undo = button("Undo", () => choose(chosen.slice(0, -1)));
  const why = button("Why?", refuteFurther);
  const controls = [
    undo,
    ...(puzzle.strategy ? [why] : []),
    button("Hint", () => show(true)),
    button("Solution", () => choose(puzzle.line.filter(isPlayedByReader), true)),
    button("Restart", () => choose([], false)),
  ];
  figure.classList.add("live");
  figure.prepend(board.root);
  figure.append(element("div", { class: "controls" }, ...controls, status));
  show();
}

/** @type {Puzzle[]} */
const puzzles = pageData();
for (const [at, figure] of document.querySelectorAll(".problems figure").entries()) {
  makePlayable(puzzles[at], figure, at + 1);
}
