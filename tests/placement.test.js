import assert from "node:assert/strict";
import { test } from "node:test";
import { assertExtends, bash, call, globalItems, PATIENT, sandbox, trailing } from "./kit/index.js";

const RULE = { "agent/rules/sql.md": "---\npaths: '*.sql'\n---\nName each column.", "work/a.sql": "select 1" };
const READ = call("read", { path: "a.sql" });
const rolesWith = (request, part) => request.turns.filter(({ text }) => text.includes(part)).map(({ role }) => role);

test("on Claude, instructions are system messages and command output is not", async (t) => {
  const items = globalItems(
    trailing("printed", "{{exec:cat printed}}"),
    trailing("written", "Ship on Friday."),
    trailing("unsaved", "{{exec:echo secret}}", { saved: false }),
  );
  const box = await sandbox(t, { files: { ...PATIENT, ...RULE, ...items, "work/printed": "out-0" } });
  const pi = await box.pi({ target: "claude-threads" });
  const last = await pi.prompt("one", { calls: [...READ.calls, ...bash("echo out-1 > printed").calls] });
  assert.deepEqual(last.values("printed"), ["out-0", "out-1"]);
  assert.deepEqual(
    ["out-0", "out-1", "secret", "Ship on Friday", "Name each column"].map((part) => [
      ...new Set(rolesWith(last, part)),
    ]),
    [["user"], ["user"], ["user"], ["system"], ["system"]],
  );
});

/** The kinds of block that the last message has on the wire. */
const lastBlocks = (request) => request.body.messages.at(-1).content.map(({ type }) => type);

test("afterToolResults puts a rule behind the results, and moves nothing that was sent", async (t) => {
  const other = { "agent/rules/css.md": "---\npaths: '*.css'\n---\nUse rem.", "work/a.css": "a {}" };
  const box = await sandbox(t, { files: { ...RULE, ...other } });
  const pi = await box.pi({ target: "claude" });
  assert.deepEqual(lastBlocks(await pi.prompt("one", READ)), ["tool_result"]);

  box.write({ "agent/pi-brief.json": { delivery: { afterToolResults: true } } });
  const after = await pi.prompt("two", call("read", { path: "a.css" }));
  assert.equal(lastBlocks(after).at(-1), "text");
  assert.match(after.turns.at(-1).text, /Use rem/);

  box.write({ "agent/pi-brief.json": {} });
  await pi.prompt("three");
  assertExtends(box.provider.requests);
  assert.deepEqual(pi.notices, []);
});

test("afterToolResults leaves command output in the result, and other models alone", async (t) => {
  const settings = { facts: PATIENT["agent/pi-brief.json"].facts, delivery: { afterToolResults: true } };
  const items = globalItems(trailing("printed", "{{exec:cat printed}}"));
  const box = await sandbox(t, { files: { "agent/pi-brief.json": settings, ...RULE, ...items, "work/printed": "0" } });
  const pi = await box.pi({ target: "claude" });
  const changed = await pi.prompt("one", bash("echo 1 > printed"));
  assert.deepEqual([changed.latest("printed"), lastBlocks(changed)], ["1", ["tool_result"]]);

  await pi.use("chat");
  const last = await pi.prompt("two", READ);
  assert.deepEqual(rolesWith(last, "Name each column"), ["tool"]);
});

test("on Claude, output that a change only quotes is in no system message either", async (t) => {
  const notes = `${"A line of the user's own.\n".repeat(20)}Last commit: {{exec:cat subject}}`;
  const box = await sandbox(t, {
    files: { ...PATIENT, ...globalItems(trailing("notes", notes)), "work/subject": "UNTRUSTED" },
  });
  const last = await (await box.pi({ target: "claude-threads" })).prompt("one", bash("rm subject"));
  assert.deepEqual(rolesWith(last, "Was: Last commit"), ["user"]);
});
