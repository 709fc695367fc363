import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { sandbox } from "./kit/index.js";

const FILE = "agent/pi-persist.json";
const CLEAN = '{\n"items": [\n{"id": "a", "channel": "trailing", "content": "café"}\n]\n}\n';

test("a bad item is skipped with its file, line and cause, and the rest load", async (t) => {
  const lines = [
    ['{"id": "good", "channel": "trailing", "content": "first", "note": "mine"}'],
    ['{"id": "good", "channel": "trailing", "content": "second"}', "trailing:good is already on line 2"],
    ['{"id": "9x", "channel": "trailing", "content": "bad"}', '"9x" cannot be an id'],
    ['{"id": "b", "channel": "tail", "content": "bad"}', '"channel": it cannot be "tail"'],
    ['{"id": "c", "channel": "section"}', '"content" is missing'],
    ['{"id": "d", "channel": "trailing", "content": "bad", "saved": "no"}', '"saved": it must be true or false'],
    ["null", "an item must be an object"],
    ['{"id": " kept ", "channel": "trailing", "content": "x", "priority": "5"}', '"priority": it must be a number'],
    [
      '{"id": "typo", "channel": "trailing", "content": "x", "provider": ["a"]}',
      'unknown key "provider" is ignored; did you mean "providers"?',
    ],
  ];
  const files = {
    [FILE]: `{"items": [\n${lines.map(([line]) => line).join(",\n")}]}`,
    "agent/pi-brief.json": '{"$schema": "x", "version": 1, "facts": {\n"omit": ["arch"],\n"waitMs": -1}}',
  };
  const box = await sandbox(t, { files });
  const pi = await box.pi();
  await pi.prompt("one");
  const request = await pi.prompt("two");
  assert.deepEqual(
    ["good", "kept", "typo", "arch"].map((tag) => request.values(tag)),
    [["first"], ["x"], ["x"], []],
  );
  assert.doesNotMatch(request.conversation, /bad/);
  assert.deepEqual([pi.notices.length, /schema|version/.test(pi.notices[0])], [1, false]);
  assert.match(pi.notices[0], /pi-brief.json:3: "facts.waitMs": it must be a whole number/);
  for (const [index, [, cause]] of lines.entries()) {
    if (cause) assert.ok(pi.notices[0].includes(`${box.path(FILE)}:${index + 2}: ${cause}`), cause);
  }
});

test("files as editors save them read like the clean one", async (t) => {
  const box = await sandbox(t);
  const pi = await box.pi();
  const variants = {
    comments: `/* top */${CLEAN.replace("[", "[ // note")}`,
    "trailing commas": CLEAN.replace('"}', '",},').replace("]", "],"),
    CRLF: CLEAN.replaceAll("\n", "\r\n"),
    BOM: `\ufeff${CLEAN}`,
    "UTF-16LE": Buffer.from(`\ufeff${CLEAN}`, "utf16le"),
    "UTF-16BE": Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16(),
  };
  for (const [name, content] of Object.entries(variants)) {
    box.write({ [FILE]: content });
    assert.deepEqual((await pi.prompt("hello")).values("a"), ["café"], name);
    await pi.command("/persist add a café");
    await pi.command("/persist preset");
    assert.match(box.read(FILE), /café.*current_datetime/s, name);
  }
  assert.doesNotMatch(pi.notices.join(), /pi-brief:/);
});

test("a file that cannot be read gets one message that names the cause", async (t) => {
  const box = await sandbox(t);
  const pi = await box.pi();
  const cases = [
    [Buffer.from(CLEAN, "latin1"), /:3: this is not UTF-8/],
    [Buffer.from(CLEAN, "utf16le"), /:1: this is not UTF-8/],
    [CLEAN + " ".repeat(1 << 20), /over the limit of 1 MiB/],
    [`{"a":${"[".repeat(500_000)}`, /over the limit of 64 levels/],
    ["[]", /must hold a JSON object/],
    [CLEAN.replace("items", "Items"), /must be a list under the key "items"/],
    [CLEAN.replace('", "content', '" "content'), /:3: invalid JSON/],
  ];
  for (const [index, [content, cause]] of cases.entries()) {
    box.write({ [FILE]: content });
    assert.deepEqual((await pi.prompt("hello")).values("a"), []);
    assert.match(pi.notices[index], cause);
  }
  rmSync(box.path(FILE));
  execFileSync("mkfifo", [box.path(FILE)]);
  await pi.prompt("hello");
  assert.match(pi.notices[cases.length], /not a regular file/);
});
