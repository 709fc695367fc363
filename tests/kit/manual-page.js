// Reads the examples out of a page of the manual, and compares what they show with what was printed.
import assert from "node:assert/strict";

const BLOCK = /^(?<indent> *)(?:(?<fence>`{3,})(?<info>.*)\n(?<body>[\s\S]*?)^\1\2|<!-- pi\n(?<steps>[\s\S]*?)^-->)$/gm;

/** The page's fenced blocks, each with the words of its info string. A `<!-- pi` comment is a block of the kind `pi`. */
export function blocksOf(markdown) {
  return [...markdown.matchAll(BLOCK)].map((match) => {
    const { indent, steps, info = "pi", body = steps } = match.groups;
    const words = info.trim().split(/\s+/);
    return {
      words,
      file: words.find((word) => word.startsWith("file="))?.slice("file=".length),
      text: body.replace(new RegExp(`^${indent}`, "gm"), ""),
      line: markdown.slice(0, match.index).split("\n").length,
    };
  });
}

/** The `$ command` lines of a console block, each with its output. A backslash continues a command. */
export function commandsOf(text) {
  const [before, ...parts] = text.split(/^\$ /m);
  assert.equal(before, "", "a console block begins with `$ `");
  return parts.map((part) => {
    const [command] = part.match(/^(?:.*\\\n)*.*/);
    return { command, shown: part.slice(command.length) };
  });
}

const tidy = (text) => text.replace(/[ \t]+$/gm, "").replace(/^\n+|\n+$/g, "");

/** The width of a table's column depends on the sandbox's path, so padding and rulers may have any length. */
const unpadded = (text) => text.replace(/(?<=\S) {2,}/g, "  ").replace(/-{4,}/g, "----");

/** Whether `printed` is what the page shows. `…` stands for any text, and on a line of its own for any lines. */
export function isShown(shown, printed) {
  const lines = unpadded(tidy(shown)).split("\n");
  const patterns = lines.map((line) =>
    line.trim() === "…" ? "(?:.*\\n)*?" : `${line.split("…").map(RegExp.escape).join("[^]*?")}\\n`,
  );
  return new RegExp(`^${patterns.join("")}$`).test(`${unpadded(tidy(printed))}\n`);
}

/** Counts of tokens depend on the paths in Pi's prompt, and so do the bar and the costs that follow from them. */
const withoutCounts = (text) => text.replace(/~[\d.]+k?|[\d.]+k? tokens|\$\d[\d.]*|\d+%|[█▆░▓▒]{2,}/g, "N");

const linesOn = (screen) =>
  withoutCounts(screen)
    .split("\n")
    .map((line) => line.trim().replace(/ +/g, " "))
    .filter(Boolean)
    .join("\n");

/** Whether `shown` is a part of Pi's screen, apart from spacing and empty lines. */
export const isOnScreen = (shown, screen) => isShown(`…\n${linesOn(shown)}\n…`, linesOn(screen));
