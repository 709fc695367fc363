import assert from "node:assert/strict";
import { test } from "node:test";
import { assertExtends, bash, count, globalItems, PATIENT, sandbox, trailing } from "./kit/index.js";

const statusAt = (step) =>
  Array.from({ length: 60 }, (_, index) => `${index < step ? "M " : " M"} src/handlers/route-${index}.ts`).join("\n");
const wholeCopies = (request) => count(request.text, "route-59.ts");

async function begin(t, options) {
  const files = { ...PATIENT, ...globalItems(trailing("status", "{{exec:cat status}}")), "work/status": statusAt(0) };
  const box = await sandbox(t, { files, ...options });
  const set = (value) => box.write({ "work/status": value });
  const stepTo = (step) => () => set(statusAt(step)) ?? bash("true");
  return { box, set, stepTo, pi: await box.pi(), requests: box.provider.requests };
}

test("a long value stays current through its changed lines, and is sent whole once they outweigh it", async (t) => {
  const { pi, stepTo, requests } = await begin(t);
  await pi.prompt("one", ...Array.from({ length: 30 }, (_, index) => stepTo(index + 1)));
  assert.deepEqual(
    requests.map((request) => request.latest("status")),
    requests.map((_, step) => statusAt(step)),
  );
  assert.deepEqual([requests[20], requests[30]].map(wholeCopies), [1, 2]);
  assertExtends(requests);
  assert.deepEqual(pi.notices, []);
  assert.match(await pi.command("/brief"), /status +facts +delivered/);
});

test("lines that are added, removed and moved give the right value", async (t) => {
  const { pi, set } = await begin(t);
  const lines = statusAt(0).split("\n");
  await pi.prompt("first");
  for (const changed of [
    ["?? new.ts", ...lines],
    lines.toSpliced(7, 2),
    lines.toSpliced(30, 0, "Removed: a line that looks like ours", "", "</status>"),
    [...lines.slice(1), lines[0]],
    [...lines, lines[3]],
    lines.slice(0, 5),
  ]) {
    set(changed.join("\n"));
    assert.equal((await pi.prompt("next")).latest("status"), changed.join("\n").replace("</", "&lt;/"));
  }
});

test("after a compaction the value is sent whole, although some of its changes were kept", async (t) => {
  const { pi, set, stepTo } = await begin(t, { settings: { compaction: { keepRecentTokens: 50 } } });
  await pi.prompt("one");
  set(statusAt(1));
  await pi.prompt("two ".repeat(100), stepTo(2));
  await pi.send("compact");
  const request = await pi.prompt("three");
  assert.match(request.text, /in these lines only/);
  assert.ok(request.turns.at(-1).text.includes(statusAt(2)));
});

test("a resumed session keeps what was sent, and stays current", async (t) => {
  const { box, pi, set, stepTo, requests } = await begin(t);
  await pi.prompt("one", stepTo(1));
  await pi.stop();
  const resumed = await box.pi({ args: ["--continue"] });
  assert.equal(wholeCopies(await resumed.prompt("two")), 1);
  set(statusAt(2));
  const last = await resumed.prompt("three");
  assert.deepEqual([last.latest("status"), wholeCopies(last)], [statusAt(2), 1]);
  assertExtends(requests);
});
