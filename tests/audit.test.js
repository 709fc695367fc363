import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { bash, CONTROLS, example, profiles, sandbox } from "./kit/index.js";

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

/** `/plant` makes each later request differ in one way. */
const planter = (hook, change) => `export default (pi) => {
  let isPlanted = false;
  pi.registerCommand("plant", { handler: async () => void (isPlanted = true) });
  pi.on("${hook}", (event) => (isPlanted ? (${change})(event) : undefined));
}`;
const rewording = (word) =>
  planter(
    "context",
    `({ messages }) => ({ messages: JSON.parse(JSON.stringify(messages).replace('"${word}"', '"x"')) })`,
  );

for (const [what, { command = "/plant", extension, cause, explanation }] of Object.entries({
  "a prompt section": {
    extension: planter("before_agent_start", `(event) => void (event.systemPromptOptions.sections.mood = "calm")`),
    cause: "prompt-change",
    explanation: /mood/,
  },
  "a prompt that no entry records": {
    extension: planter(
      "before_provider_request",
      `({ payload }) => JSON.parse(JSON.stringify(payload).replace("You are", "Be"))`,
    ),
    cause: "prompt-change-or-loss",
    explanation: /^inferred/,
  },
  "the first message": { extension: rewording("one"), cause: "history-change", explanation: /^inferred/ },
  "a later message": { extension: rewording("two"), cause: "history-change", explanation: /after request 2 / },
  "the tools": { command: "/do-tools read,bash", cause: "tool-change", explanation: /edit, write/ },
  "the profile": { command: "/sp use strict", cause: "prompt-change", explanation: /system_profile/ },
  "the example": { command: "/prefill apply a", cause: "example-change", explanation: /example/ },
})) {
  for (const target of ["claude", "chat"]) {
    test(`${target}: a miss from a change of ${what} gets its cause`, async (t) => {
      const box = await sandbox(t, { files: { ...profiles("agent", { strict: "Be strict." }), ...example("a") } });
      const pi = await box.pi({ target, after: [CONTROLS, ...(extension ? [extension] : [])] });
      await pi.prompt("one", bash("seq 2000"));
      await pi.prompt("two", bash("seq 2000"));
      await pi.command(command);
      await pi.prompt("three");
      const { costliestMisses } = await audit(box);
      assert.deepEqual(
        costliestMisses.map((miss) => miss.cause),
        [cause],
      );
      assert.match(costliestMisses[0].explanation, explanation);
    });
  }
}

test("what was spent is Pi's own total, and its parts add up", async (t) => {
  const spender = `export default (pi) => {
    const usage = (total) => ({ input: 1, output: 1, cacheRead: 0, cacheWrite: 0, totalTokens: 2, cost: { input: total, output: 0, cacheRead: 0, cacheWrite: 0, total } });
    pi.on("agent_settled", () => pi.appendUsage({ kind: "side", provider: "claude", model: "m", usage: usage(0.5) }));
    pi.on("tool_result", () => ({ usage: usage(0.25) }));
  }`;
  const box = await sandbox(t, { settings: { compaction: { keepRecentTokens: 1 } } });
  const pi = await box.pi({ after: [spender] });
  await pi.prompt("one", bash("seq 2000"));
  await pi.prompt("two");
  await pi.send("compact");
  await pi.prompt("three");
  const { cost } = await pi.send("get_session_stats");
  const { spentDollars, bill } = await audit(box);
  const { other, ...parts } = bill;
  const sum = [...Object.values(parts), ...Object.values(other)].reduce((a, b) => a + b);
  assert.deepEqual([spentDollars.toFixed(9), sum.toFixed(9)], [cost.toFixed(9), cost.toFixed(9)]);
  assert.deepEqual(Object.keys(other), ["side", "summaries", "tools"]);
});

test("it takes several paths and --since, and names the costliest sessions with their times", async (t) => {
  const session = (day, dollars) => {
    const timestamp = `2026-03-${day}T10:00:00.000Z`;
    const usage = { input: 10, cost: { input: dollars, total: dollars } };
    const entries = [
      { type: "session", cwd: "/home/app" },
      { type: "message", timestamp, message: { role: "assistant", usage } },
    ];
    return entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  };
  const files = {
    "work/a/1.jsonl": session(10, 1),
    "work/b/2.jsonl": session(20, 4),
    "work/c/3.jsonl": session(30, 2),
  };
  const box = await sandbox(t, { files });
  const spent = async (...args) => (await audit(box, ...args)).spentDollars;
  assert.equal(await spent("a", "./a/1.jsonl", "c/3.jsonl"), 3);
  assert.equal(await spent(".", "--since", "2026-03-20"), 6);
  assert.equal(await spent(".", "--since", "2026-03-20T11:30+01:00"), 2);
  assert.deepEqual([await spent(".", "--since", "12h"), await spent(".", "--since", "100y")], [0, 7]);
  const refused = await box.cli("pi-brief", "audit", "--since", "lately");
  assert.deepEqual([refused.code, /such as 2027-01-31/.test(refused.stderr)], [2, true]);
  assert.match((await box.cli("pi-brief", "audit", ".")).stdout, /2026-03-20 10:00 +2 +\$4.00 .* app\n2026-03-30/);
});

test("a file of many megabytes is read whole, however long its lines are", async (t) => {
  const usage = { input: 10, cost: { input: 1, total: 1 } };
  const reply = (megabytes, index) => {
    const content = [{ type: "text", text: "x".repeat(megabytes * 1e6) }];
    return { type: "message", id: `m${index}`, message: { role: "assistant", content, api: "a", usage } };
  };
  const entries = [{ type: "session" }, ...[1, 3.5, 0, 9, 0, 2, 0].map(reply)];
  const box = await sandbox(t, { files: { "work/a.jsonl": entries.map((it) => JSON.stringify(it)).join("\n") } });
  const { sessions, spentDollars, damagedLines } = await audit(box, "a.jsonl");
  assert.deepEqual([sessions, spentDollars, damagedLines], [1, 7, 0]);
});

test("misses that no extension caused are not put down to one", async (t) => {
  const box = await sandbox(t);
  const pi = await box.pi();
  await pi.prompt("one", bash("seq 2000"));
  await pi.prompt("two", { calls: Array(12).fill(bash("true").calls[0]) });
  await pi.stop();
  rmSync(box.path("agent/pi-brief/ledger"), { recursive: true });
  await (await box.pi({ args: ["--continue"] })).prompt("three");
  const report = await audit(box);
  assert.deepEqual([causes(report).sort(), report.advice], [["many-calls 1", "records-lost 1"], []]);
});
