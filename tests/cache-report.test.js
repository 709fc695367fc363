import assert from "node:assert/strict";
import { test } from "node:test";
import { getApiProviders } from "@earendil-works/pi-ai/compat";
import { ALL_TARGETS, bash, CONTROLS, globalItems, sandbox, trailing } from "./kit/index.js";

const LONG = bash("seq 2000");
const view = async (pi, name) => (await pi.command(`/brief ${name}`), pi.entries("pi-brief.report").at(-1));
const REWORDER = `export default (pi) => pi.on("context", ({ messages }) => {
  if (messages.at(-1).content?.[0]?.text === "reword") messages[0].content[0].text = "other words";
})`;

test("the test provider speaks every API that Pi has", () => {
  const spoken = new Set(Object.values(ALL_TARGETS).map(({ api }) => api));
  assert.deepEqual(
    [...spoken].sort(),
    getApiProviders()
      .map(({ api }) => api)
      .sort(),
  );
});

test("on every API a miss is traced to the message that changed", async (t) => {
  const pi = await (await sandbox(t, { files: globalItems() })).pi({ before: [REWORDER] });
  for (const target of Object.keys(ALL_TARGETS)) {
    await pi.send("new_session");
    await pi.use(target);
    const reading = (read) => ({ text: "ok", usage: { read, write: 0, input: 6000 - read, total: 6000 } });
    await pi.prompt("first", reading(5000));
    await pi.prompt("reword", reading(0));
    const { cause, diff } = (await view(pi, "cache")).requests[1];
    assert.match(cause ?? "", /changed or removed message 1 \(user(_input)?\)/, target);
    assert.deepEqual(
      diff.map((line) => line.slice(0, 5)),
      ["first", "other"],
      target,
    );
  }
});

test("after a resume it covers the whole branch, and its sums are Pi's and audit's", async (t) => {
  const box = await sandbox(t, { settings: { compaction: { keepRecentTokens: 1 } } });
  const pi = await box.pi({ after: [CONTROLS] });
  await pi.prompt("one", LONG);
  await pi.prompt("left behind");
  await pi.command("/do-move left behind");
  await pi.command("/do-tools read,bash");
  await pi.prompt("two");
  await pi.send("compact");
  await pi.stop();

  const resumed = await box.pi({ args: ["--continue"] });
  await resumed.prompt("three");
  const report = await view(resumed, "cache");
  assert.deepEqual(
    report.requests.map(({ number, request }) => [number, request]),
    [
      [1, null],
      [2, null],
      [3, null],
      [4, 1],
    ],
  );
  assert.equal(report.requests[2].cause, "the tools changed: edit, write");
  const audit = JSON.parse((await box.cli("pi-brief", "audit", "--json")).stdout);
  const { cost } = await resumed.send("get_session_stats");
  assert.deepEqual(
    [report.spentDollars, report.lostDollars, audit.spentDollars].map((it) => it.toFixed(9)),
    [cost, audit.lostDollars, cost].map((it) => it.toFixed(9)),
  );
  assert.match(await resumed.command("/brief cache"), /has spent \$0\.\d+\n.*summaries.*would have saved.*--tools/s);
});

test("Codex over SSE has no thread to lose", async (t) => {
  const files = globalItems(trailing("live", "x", { saved: false }));
  const pi = await (await sandbox(t, { files, settings: { transport: "sse" } })).pi({ target: "codex" });
  await pi.prompt("one", bash("true"));
  assert.deepEqual(
    (await view(pi, "cache")).requests.map((it) => it.lostContinuation),
    [false, false],
  );
});

test("the section of Pi's codemode is Pi's", async (t) => {
  const settings = { defaultTools: ["read", "codemode"], codemode: { mode: "only" } };
  const pi = await (await sandbox(t, { settings })).pi({ discover: true });
  await pi.prompt("hello");
  assert.equal((await view(pi, "")).parts.find(({ name }) => name === "codemode").author, "Pi's prompt");
});
