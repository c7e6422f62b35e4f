// This script makes each puzzle of a sheet playable. On paper, and without scripts, its picture stays.

import { Board } from "./board.js";
import { button, counted, element, pageData, setUsable } from "./dom.js";
import {
  alongLine,
  discs,
  legalMoves,
  moveName,
  moveNamed,
  other,
  PASS,
  SIDE_NAMES,
  signed,
} from "./rules.js";

/** @import { Position, Side } from "./rules.js" */
/**
 * @typedef {{ [move: string]: [margin: number, defence?: string[], next?: Strategy] }} Strategy
 * A strategy says what each move leads to. Only a move that wins has more than a margin.
 *
 * @typedef {object} Puzzle
 * @property {string} board
 * @property {Side} side
 * @property {string[]} line The solution.
 * @property {Strategy} [strategy] Only a puzzle to win has it. Only a helpmate has the next three.
 * @property {Side} player
 * @property {number} target
 * @property {boolean} passes
 *
 * @typedef {object} Standing The state of a puzzle after the reader's moves.
 * @property {string[]} line All plies so far, the page's own among them.
 * @property {boolean} isOver
 * @property {string} message
 * @property {string} [hint]
 */

/** @type {(puzzle: Puzzle, line: string[]) => Position} */
const reached = ({ board, side }, line) =>
  alongLine({ board, side, move: null }, line.map(moveNamed))[line.length];

/**
 * The reader plays both sides, and the page passes for a side that must.
 * @type {(puzzle: Puzzle, chosen: string[]) => Standing}
 */
function standingInHelpmate(puzzle, chosen) {
  /** @type {string[]} */
  const line = [];
  const hasMove = () => legalMoves(reached(puzzle, line).board, reached(puzzle, line).side).length > 0;
  const passWhileForced = () => {
    while (puzzle.passes && line.length < puzzle.line.length && !hasMove()) line.push("pass");
  };
  passWhileForced();
  for (const move of chosen) {
    line.push(move);
    passWhileForced();
  }
  const { board, side } = reached(puzzle, line);
  const [count, player] = [discs(board, puzzle.player), SIDE_NAMES[puzzle.player]];
  const standing = { line, isOver: true };
  if (line.length === puzzle.line.length) {
    const message =
      count >= puzzle.target
        ? `Solved! ${player} has ${counted(count, "disc")}.`
        : `Missed. ${player} has ${counted(count, "disc")}; the solution has ${puzzle.target}.`;
    return { ...standing, message };
  }
  if (!hasMove())
    return { ...standing, message: `Missed. ${SIDE_NAMES[side]} has no move, and may not pass.` };
  const isOnTrack = line.every((move, at) => move === puzzle.line[at]);
  const message = `Play for ${SIDE_NAMES[side]}: ply ${line.length + 1} of ${puzzle.line.length}.`;
  return { ...standing, isOver: false, message, hint: isOnTrack ? puzzle.line[line.length] : undefined };
}

/**
 * The page answers each winning move with the best defence.
 * @type {(puzzle: Puzzle, chosen: string[]) => Standing}
 */
function standingInEndgame(puzzle, chosen) {
  const [player, opponent] = [SIDE_NAMES[puzzle.side], SIDE_NAMES[other(puzzle.side)]];
  const standing = { line: /** @type {string[]} */ ([]), isOver: true };
  let choices = puzzle.strategy ?? {};
  let lead = 0;
  let lastExchange = "";
  for (const move of chosen) {
    const [margin, defence = [], next = {}] = choices[move];
    standing.line.push(move, ...defence);
    if (margin <= 0) {
      const outcome = margin ? `loses (${signed(margin)})` : "only draws";
      return { ...standing, message: `Missed. Against the best defence, ${move} ${outcome}.` };
    }
    const replies = defence.filter((reply) => reply !== "pass");
    [choices, lead] = [next, margin];
    const reaction = replies.length ? `answers ${replies.join(" and ")}` : "must pass";
    lastExchange = `${move} wins. ${opponent} ${reaction}. `;
  }
  const moves = Object.keys(choices);
  if (!moves.length)
    return { ...standing, message: `Solved! ${player} wins ${32 + lead / 2}-${32 - lead / 2}.` };
  const hint = moves.reduce((best, move) => (choices[move][0] > choices[best][0] ? move : best));
  return { ...standing, isOver: false, message: `${lastExchange}Play for ${player}.`, hint };
}

/** @type {(puzzle: Puzzle, figure: Element, number: number) => void} */
function makePlayable(puzzle, figure, number) {
  const standingAfter = puzzle.strategy ? standingInEndgame : standingInHelpmate;
  // The page plays every pass, and in a puzzle to win also the odd plies, which are the defence.
  const isPlayedByReader = (/** @type {string} */ move, /** @type {number} */ ply) =>
    move !== "pass" && !(puzzle.strategy && ply % 2);
  /** @type {string[]} */
  let chosen = [];

  function playable() {
    const { line, isOver } = standingAfter(puzzle, chosen);
    const { board, side } = reached(puzzle, line);
    return isOver ? [] : legalMoves(board, side);
  }

  /** @type {(moves: string[], aid?: "hint" | "solution") => void} */
  function show(moves, aid) {
    chosen = moves;
    const { line, isOver, message, hint } = standingAfter(puzzle, chosen);
    const marks = { playable: playable(), hint: aid === "hint" && hint ? moveNamed(hint) : null };
    const last = line.map(moveNamed).findLast((move) => move !== PASS) ?? null;
    board.show({ ...reached(puzzle, line), move: last }, marks, isOver ? "" : undefined);
    const aids = {
      hint: hint ? `Hint: try ${hint}.` : "Hint: the goal cannot be reached from here. Undo a move.",
      solution: `Solution: ${line.join(" ")}. Undo steps back through it.`,
    };
    const isSolved = message.startsWith("Solved");
    status.textContent = !aid || (aid === "hint" && isSolved) ? message : aids[aid];
    status.classList.toggle("over", isOver && !aid);
    setUsable(undo, chosen.length > 0);
  }

  /** @type {(square: number) => void} */
  function play(square) {
    if (playable().includes(square)) show([...chosen, moveName(square)]);
  }

  const board = new Board(`Puzzle ${number}`, play, true);
  const status = element("p", { role: "status" });
  const undo = button("Undo", () => show(chosen.slice(0, -1)));
  const controls = [
    undo,
    button("Hint", () => show(chosen, "hint")),
    button("Solution", () => show(puzzle.line.filter(isPlayedByReader), "solution")),
    button("Restart", () => show([])),
  ];
  figure.classList.add("live");
  figure.prepend(board.root);
  figure.append(element("div", { class: "controls" }, ...controls, status));
  show([]);
}

/** @type {Puzzle[]} */
const puzzles = pageData();
for (const [at, figure] of document.querySelectorAll(".problems figure").entries()) {
  makePlayable(puzzles[at], figure, at + 1);
}
