import assert from "node:assert/strict";
import { test } from "node:test";
import { bash, CONTROLS, sandbox } from "./kit/index.js";

const audit = async (box, ...args) => JSON.parse((await box.cli("pi-brief", "audit", ...args, "--json")).stdout);
const causes = (report) => report.causes.map(({ cause, misses }) => `${cause} ${misses}`);

test("it reads sessions made without pi-brief, follows branches, and counts a fork's requests once", async (t) => {
  const box = await sandbox(t);
  const pi = await box.pi({ self: [], after: [CONTROLS] });
  await pi.prompt("one", bash("seq 2000"));
  await pi.prompt("two");
  await pi.use("bedrock");
  await pi.prompt("three", bash("seq 4000"));
  await pi.command("/do-move two");
  await pi.use("claude");
  await pi.prompt("instead");
  await pi.command("/do-tools read");
  await pi.prompt("four");
  await pi.send("clone");
  await pi.prompt("five");

  const { requests } = box.provider;
  const report = await audit(box);
  const sum = (key) => requests.reduce((total, { usage }) => total + usage[key], 0);
  assert.deepEqual(
    [report.sessions, report.requests, report.hitRate],
    [2, requests.length, sum("read") / sum("total")],
  );
  assert.deepEqual(causes(report).sort(), ["model-switch 1", "tool-change 1"]);
  assert.ok(report.causes[0].dollars >= report.causes[1].dollars);
  assert.match(
    (await box.cli("pi-brief", "audit")).stdout,
    /hit rate \d+\.\d% █+░+\nlost to misses: \$0\.\d\d.*model switch +1 .*█/s,
  );
});

test("version 1 files have no ids, and a damaged line is counted and skipped", async (t) => {
  const reply = (minute, input, cacheRead) => ({
    type: "message",
    timestamp: new Date(minute * 60_000).toISOString(),
    message: {
      role: "assistant",
      provider: "p",
      model: "m",
      content: [],
      usage: { input, cacheRead, cost: { input: input / 1e4, cacheRead: cacheRead / 1e5 } },
    },
  });
  const lines = [
    { type: "session" },
    reply(0, 10_000, 0),
    reply(1, 0, 10_000),
    reply(20, 10_000, 0),
    { type: "compaction" },
    reply(21, 5000, 0),
    reply(22, 5000, 0),
  ];
  const text = lines
    .map((line) => JSON.stringify(line))
    .toSpliced(2, 0, '{"type":"mess', "")
    .join("\r\n");
  const box = await sandbox(t, { files: { "work/old.jsonl": `\ufeff${text}`, "work/other.jsonl": "hello" } });
  const report = await audit(box, ".");
  assert.deepEqual(
    [causes(report), report.damagedLines, report.skippedFiles],
    [["expiry 1", "compaction 1", "unknown 1"], 1, 1],
  );
  assert.equal(report.lostDollars.toFixed(2), "1.80");
  assert.deepEqual(
    [(await box.cli("pi-brief", "audit", "other.jsonl")).code, (await box.cli("pi-brief", "audit", "gone")).code],
    [1, 1],
  );
});
