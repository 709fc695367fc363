// Compares a screen with a text file in tests/snapshots. UPDATE_EXPECT=1 writes the files instead.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "./sandbox.js";

/** The terminals on which every screen has to work, as options for `Tui.start`. */
export const SIZES = [
  { columns: 80, rows: 24 },
  { columns: 140, rows: 40 },
];

const SPACES_AT_LINE_END = / +$/gm;
const fill = (character) => (found) => character.repeat(found.length);

/** What differs in each run. A mask keeps the length, so that columns stay aligned. */
const MASKS = [
  [/(?<=\/pi-brief-)\w{6}/g, fill("X")],
  [/(?<=mark=")[0-9a-f]{8}/g, fill("X")],
  [/\b\d{4}-\d\d-\d\d/g, "YYYY-MM-DD"],
  [/(?<!\d)\d\d:\d\d(:\d\d)?(?!\d)/g, (time) => time.replace(/\d/g, "0")],
];

/**
 * `masks` holds further `[pattern, replacement]` pairs. The file is `<name>.txt`, so a name carries the size, as
 * `nameAt` gives it.
 */
export function assertSnapshot(name, screen, masks = []) {
  let masked = screen;
  for (const [pattern, replacement] of [...MASKS, ...masks]) masked = masked.replace(pattern, replacement);
  const actual = `${masked.replace(SPACES_AT_LINE_END, "").trimEnd()}\n`;

  const file = join(ROOT, "tests/snapshots", `${name}.txt`);
  if (process.env.UPDATE_EXPECT) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, actual);
  }
  assert.ok(existsSync(file), `${name} has no snapshot. Run with UPDATE_EXPECT=1 to keep this one:\n${actual}`);
  assert.equal(actual, readFileSync(file, "utf8"), `${name} changed. If it should have, run with UPDATE_EXPECT=1`);
}

export const nameAt = (name, { columns, rows }) => `${name}.${columns}x${rows}`;
