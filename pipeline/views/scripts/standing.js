// The state of a puzzle after the reader's moves, and what the page says of it.

import { counted } from "./dom.js";
import { alongLine, discs, legalMoves, moveNamed, other, SIDE_NAMES } from "./rules.js";

/** @import { Position, Side } from "./rules.js" */
/**
 * @typedef {{ [move: string]: [margin: number, reply: string[], next?: Strategy] }} Strategy
 * A strategy says what each move leads to. The reply to a move that wins is the defence, up to the reader's
 * next move. The reply to any other is best play to the end.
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
 * @typedef {object} Standing
 * @property {string[]} line All plies so far, the page's own among them.
 * @property {"open" | "solved" | "missed"} state
 * @property {string} message
 * @property {string} [hint]
 * @property {boolean} [hasMoreToShow] A refutation goes on.
 */

/** @type {(puzzle: Puzzle, line: string[]) => Position} */
export const reached = ({ board, side }, line) =>
  alongLine({ board, side, move: null }, line.map(moveNamed))[line.length];

/**
 * Tell the plies of a line from one of them on, each in a sentence.
 * @type {(puzzle: Puzzle, line: string[], from: number) => string[]}
 */
function told(puzzle, line, from) {
  const sentences = line.map((move, ply) => {
    const side = SIDE_NAMES[ply % 2 ? other(puzzle.side) : puzzle.side];
    return move === "pass" ? `${side} has no move, and passes.` : `${side} plays ${move}.`;
  });
  return sentences.slice(from);
}

/** @type {(puzzle: Puzzle, line: string[]) => string | undefined} */
const nextInTheSolution = (puzzle, line) =>
  line.every((move, at) => move === puzzle.line[at]) ? puzzle.line[line.length] : undefined;

/**
 * The reader plays both sides, and the page passes for a side that must.
 * @type {(puzzle: Puzzle, chosen: string[]) => Standing}
 */
export function standingInHelpmate(puzzle, chosen) {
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
  // Once the game is over both sides pass again and again, and each is named once.
  const passes = [...new Set(told(puzzle, line, line.findLastIndex((move) => move !== "pass") + 1))];
  if (line.length === puzzle.line.length) {
    const has = `${player} has ${counted(count, "disc")}`;
    if (count >= puzzle.target) return { line, state: "solved", message: [...passes, `${has}.`].join(" ") };
    return {
      line,
      state: "missed",
      message: [...passes, `${has}; the solution has ${puzzle.target}.`].join(" "),
    };
  }
  if (!hasMove())
    return { line, state: "missed", message: `${SIDE_NAMES[side]} has no move, and may not pass.` };
  const task = `Play for ${SIDE_NAMES[side]}: turn ${line.length + 1} of ${puzzle.line.length}.`;
  return { line, state: "open", message: [...passes, task].join(" "), hint: nextInTheSolution(puzzle, line) };
}

/** @type {(puzzle: Puzzle, margin: number) => string} */
function resultInWords({ side }, margin) {
  if (!margin) return "It is a draw, 32-32.";
  const winner = SIDE_NAMES[margin > 0 ? side : other(side)];
  return `${winner} wins ${32 + Math.abs(margin) / 2}-${32 - Math.abs(margin) / 2}.`;
}

/**
 * Return the standing after a move that does not win, with so many moves of its refutation on the board.
 * @type {(puzzle: Puzzle, line: string[], margin: number, reply: string[], movesShown: number) => Standing}
 */
function refuted(puzzle, line, margin, reply, movesShown) {
  const ends = [0, ...reply.flatMap((move, at) => (move === "pass" ? [] : [at + 1]))];
  const shown = [...line, ...reply.slice(0, ends[movesShown])];
  const hasMoreToShow = movesShown < ends.length - 1;
  const sentences = movesShown
    ? told(puzzle, shown, line.length + ends[movesShown - 1])
    : [`Against the best defence, ${line.at(-1)} ${margin ? `loses by ${-margin}` : "only draws"}.`];
  sentences.push(hasMoreToShow ? "Why? shows the next move." : resultInWords(puzzle, margin));
  return { line: shown, state: "missed", message: sentences.join(" "), hasMoreToShow };
}

/**
 * The page answers each winning move with the best defence.
 * @type {(puzzle: Puzzle, chosen: string[], refutingMoves: number) => Standing}
 */
export function standingInEndgame(puzzle, chosen, refutingMoves) {
  /** @type {string[]} */
  const line = [];
  let [choices, lead, beforeTheDefence] = [puzzle.strategy ?? {}, 0, 0];
  for (const move of chosen) {
    const [margin, reply, next = {}] = choices[move];
    beforeTheDefence = line.push(move);
    if (margin <= 0) return refuted(puzzle, line, margin, reply, refutingMoves);
    line.push(...reply);
    [choices, lead] = [next, margin];
  }
  const [moves, defence] = [Object.keys(choices), told(puzzle, line, beforeTheDefence)];
  if (!moves.length)
    return { line, state: "solved", message: [...defence, resultInWords(puzzle, lead)].join(" ") };
  const best = moves.reduce((one, another) => (choices[another][0] > choices[one][0] ? another : one));
  const praise = chosen.length ? [`${chosen.at(-1)} wins.`] : [];
  const message = [...praise, ...defence, `Play for ${SIDE_NAMES[puzzle.side]}.`].join(" ");
  return { line, state: "open", message, hint: nextInTheSolution(puzzle, line) ?? best };
}
