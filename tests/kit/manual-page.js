// Reads the examples out of a page of the manual, and compares what they show with what was printed.
import assert from "node:assert/strict";

const FENCED = /^( *)(`{3,})(.*)\n([^]*?)^\1\2$/gm;

/** The page's fenced blocks, each with the words of its info string and the line on which it begins. */
export function blocksOf(markdown) {
  return [...markdown.matchAll(FENCED)].map((match) => {
    const [, indent, , info, body] = match;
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
