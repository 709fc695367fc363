import assert from "node:assert/strict";
import { test } from "node:test";
import { bash, call, example, globalItems, profiles, sandbox, trailing, WORKFLOW } from "./kit/index.js";
import { hasSlowDisk, slowDisk } from "./kit/slow-disk.js";

const FILES = {
  ...globalItems(trailing("clock", "{{datetime}}"), trailing("files", "{{exec:ls}}", { refresh: "write" })),
  ...profiles("agent", { house: "House style." }, { defaultProfile: "house" }),
  ...example("a"),
  ...WORKFLOW,
  "agent/prefills/config.json": { schemaVersion: 2, defaultProfileId: "a" },
  "work/.pi/rules/logging.md": "---\ncontent: debugger\n---\n%logging",
  "work/web/AGENTS.md": "%nested",
  "work/web/a.js": "",
};

test("once a session is open, Pi's event loop never waits for our files", { skip: !hasSlowDisk }, async (t) => {
  const box = await sandbox(t, { files: FILES, settings: { compaction: { enabled: false, keepRecentTokens: 1 } } });
  const pi = await box.pi({ env: slowDisk(box) });
  // Opening does read files there, which shows that the calls are seen.
  const atStart = box.read("on-event-loop");
  assert.notEqual(atStart, "");

  const steps = [call("read", { path: "web/a.js" }), bash("echo debugger > b.js; false"), bash("ls")];
  const { text } = await pi.prompt("Add a button to the chart", ...steps);
  for (const part of ["%nested", "%logging", "routing_note", "b.js", "House style."])
    assert.ok(text.includes(part), part);
  await pi.command("/brief");
  await pi.send("compact");
  await pi.prompt("Why is a.js empty?");
  await pi.prompt("Look at web/a.js");
  assert.equal(box.read("on-event-loop"), atStart);
});
