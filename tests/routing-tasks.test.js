import assert from "node:assert/strict";
import { test } from "node:test";
import { assertExtends, bash } from "./kit/index.js";
import { BUG, begin, FEATURE, held, notes, statuses, subject, UNSURE, verdict, WAITING, write } from "./kit/routing.js";

test("short replies keep the feature, across a side question, resume and compaction, and it follows the branch", async (t) => {
  const { box, pi, asides } = await begin(t, { settings: { compaction: { enabled: false, keepRecentTokens: 1 } } });
  await pi.prompt(FEATURE);
  const first = statuses(pi);
  assert.equal(first[0], "lightweight-feature");
  for (const [prompt, expected] of [
    ["ok", first],
    ["Why is this variable needed?", [undefined, undefined]],
    ["use option B", first],
    [BUG, [undefined, undefined]],
    ["go ahead", [undefined, undefined]],
  ]) {
    assert.deepEqual([notes(await pi.prompt(prompt)).length, statuses(pi)], [1, expected], prompt);
  }
  await pi.command(`/do-move ${BUG}`);
  await pi.prompt("go ahead");
  assert.equal(pi.status("feature-category"), "lightweight-feature");
  await pi.stop();

  const resumed = await box.pi({ args: ["--continue"] });
  assert.deepEqual(
    [notes(await resumed.prompt("ok")).length, resumed.status("feature-category"), asides],
    [1, "lightweight-feature", []],
  );
  await resumed.send("compact");
  assert.equal(notes(await resumed.prompt("ok")).length, 1);
});

test("a queued follow-up is routed, and steering leaves the work in hand routed", async (t) => {
  const { box, pi, requests } = await begin(t);
  await pi.prompt(BUG, async () => (await pi.send("follow_up", { message: FEATURE }), { text: "Fixed." }));
  assert.deepEqual(
    requests.map((request) => notes(request).length),
    [0, 1],
  );
  const classifier = held(box);
  const steer = async () => (await pi.send("steer", { message: "Why is this variable needed?" }), bash("ls"));
  const last = await pi.prompt(UNSURE, steer, () => classifier.answer(verdict("feature_complex")) ?? write("a"));
  assert.deepEqual([notes(last).length, box.has("work/a")], [2, false]);
});

for (const [earlier, goAhead] of [
  ["Plane den CSV-Export", "Implement the plan"],
  ["Research how we could export to CSV", "go ahead"],
  ["Review the export proposal", "ok, do it"],
  ["What is missing for CSV downloads?", "yes"],
]) {
  test(`"${goAhead}" after "${earlier}" gets a verdict of its own, also after a resume`, async (t) => {
    const side = ({ turns }) =>
      verdict(subject(turns[0]).untrusted_request === earlier ? "planning" : "feature_lightweight");
    const { box, pi, asides } = await begin(t, { side, config: WAITING });
    assert.deepEqual(notes(await pi.prompt(earlier)), []);
    await pi.stop();
    assert.equal(notes(await (await box.pi({ args: ["--continue"] })).prompt(goAhead)).length, 1);
    assert.deepEqual(subject(asides.at(-1).turns[0]).untrusted_earlier_requests, [earlier]);
  });
}

test("a go-ahead that a model takes for more planning gets the fallback note", async (t) => {
  const verdicts = [verdict("planning"), verdict("continuation")];
  const { pi } = await begin(t, { side: () => verdicts.shift(), config: WAITING });
  await pi.prompt(UNSURE);
  assert.match((await pi.prompt("Implement the plan")).latest("routing_note"), /was not classified/);
});

test("a note stands while its task does, returns with it, and is withdrawn when it ends", async (t) => {
  const { pi, requests, asides } = await begin(t);
  for (const [prompt, stands] of [
    [FEATURE, true],
    ["Why is this variable needed?", true],
    ["run the tests", false],
    ["continue", true],
    [BUG, false],
    ["continue", false],
    [FEATURE, true],
  ])
    assert.equal(Boolean((await pi.prompt(prompt)).latest("routing_note")), stands, prompt);
  await pi.command("/route none");
  assert.deepEqual([(await pi.prompt("go ahead")).latest("routing_note"), asides], [null, []]);
  assertExtends(requests);
});

for (const aside of ["Why does the login page crash?", "the server won't start", "commit this"]) {
  test(`"fix it" after a feature and "${aside}" gets a fresh verdict, also after a resume`, async (t) => {
    const { box, pi, asides } = await begin(t, { side: () => verdict("troubleshooting"), config: WAITING });
    await pi.prompt(FEATURE);
    await pi.prompt(aside);
    await pi.stop();
    const resumed = await box.pi({ args: ["--continue"] });
    assert.equal((await resumed.prompt("fix it")).latest("routing_note"), null);
    assert.deepEqual(subject(asides.at(-1).turns[0]), {
      previous_task_kind: "feature_lightweight",
      untrusted_earlier_requests: [FEATURE, aside],
      untrusted_request: "fix it",
    });
    assert.match(asides.at(-1).head, /turned to something else/);
  });
}

test("a feature survives each kind of chore, without a model call", async (t) => {
  const { pi, asides } = await begin(t);
  await pi.prompt(FEATURE);
  for (const chore of ["format the code", "install the dependencies", "update the README", "fix the failing test"]) {
    assert.equal((await pi.prompt(chore)).latest("routing_note"), null, chore);
    assert.match((await pi.prompt("continue")).latest("routing_note"), /lightweight feature/, chore);
  }
  assert.deepEqual(asides, []);
});
