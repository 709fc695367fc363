import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { test } from "node:test";
import {
  assertExtends,
  bash,
  CONTROLS,
  call,
  count,
  HOSTED,
  NEVER,
  ROOT,
  sandbox,
  skill,
  TARGETS,
  Tui,
  WORKFLOW,
} from "./kit/index.js";

const FEATURE = "Add a button to export the chart as an image";
const BUG = "Fix the crash when the list is empty";
/** In a language that the local classifier leaves to a model. */
const UNSURE = "Kümmere dich um die Abrechnung";
const SKILL = "agent/skills/feature-development-workflow";
const verdict = (kind, reason = "Because.") => ({ text: JSON.stringify({ kind, reason }) });
/** What the classifier is shown, before the question. */
const subject = (turn) => JSON.parse(turn.text.split("\n")[0]);
const write = (path) => call("write", { path, content: "x" });
const notes = (request) => request.values("routing_note").filter(Boolean);
const statuses = (pi) => [
  pi.status("feature-category"),
  pi.status("feature-decision-output") && JSON.parse(pi.status("feature-decision-output")),
];

async function begin(t, { files, config, settings, side = () => verdict("feature_complex"), ...options } = {}) {
  const box = await sandbox(t, {
    files: { ...WORKFLOW, "agent/pi-brief.json": { routing: { model: "chat/m" }, ...config }, ...files },
    settings,
  });
  box.provider.side = side;
  const pi = await box.pi({ ...options, after: [CONTROLS, ...(options.after ?? [])] });
  return { box, pi, ...box.provider };
}

/** A classifier that answers when the test says so. */
function held(box) {
  const [asked, answer] = [Promise.withResolvers(), Promise.withResolvers()];
  box.provider.side = (request) => asked.resolve(request) ?? answer.promise;
  return { asked: asked.promise, answer: answer.resolve };
}

const decided = (pi, category) =>
  pi.until((event) => event.statusKey === "feature-category" && event.statusText === category, pi.events.length);

test("on every API, alternating feature and bug prompts never change what was sent", async (t) => {
  const { box, pi, requests, asides } = await begin(t);
  for (const target of Object.keys(TARGETS)) {
    await pi.send("new_session");
    await pi.use(target);
    for (const prompt of [FEATURE, BUG, FEATURE]) await pi.prompt(prompt, bash("touch changed"));
    assert.deepEqual(
      requests.map((request) => notes(request).length),
      [1, 1, 1, 1, 2, 2],
      target,
    );
    assertExtends(requests.splice(0));
  }
  assert.deepEqual([asides, box.has("work/changed"), pi.notices], [[], true, []]);
});

test("the request does not wait, reading goes on, and nothing changes before the note arrives", async (t) => {
  const { box, pi, requests } = await begin(t, { target: "claude-threads" });
  const classifier = held(box);
  const answerOnceAsked = async () => {
    await classifier.asked;
    classifier.answer(verdict("feature_complex", `SECRET\n${"x".repeat(600)}`));
    return { calls: [write("a"), bash("ls"), bash("touch b")].flatMap(({ calls }) => calls) };
  };
  const retry = () => (assert.deepEqual([box.has("work/a"), box.has("work/b")], [false, false]), write("a"));
  const last = await pi.prompt(UNSURE, bash("git status || ls"), answerOnceAsked, retry);

  assert.deepEqual(
    requests.map((request) => notes(request).length),
    [0, 0, 1, 1],
  );
  assert.deepEqual([count(last.text, "This call did not run"), box.has("work/a"), pi.notices], [2, true, []]);
  assert.ok(
    notes(last)[0].includes(
      `${box.path(SKILL)}/SKILL.md and ${box.path(SKILL)}/references/COMPLEX-FEATURE-CONTRACT.md`,
    ),
  );
  assert.deepEqual(statuses(pi), ["complex-feature", { kind: "feature_complex", reason: `SECRET ${"x".repeat(493)}` }]);
  assertExtends(requests);

  const session = await pi.sessionText();
  assert.deepEqual([count(last.text, "SECRET"), count(session, "SECRET"), count(session, "Abrechnung")], [0, 0, 1]);
  assert.deepEqual(pi.entries("pi-brief.route"), [{ version: 1, kind: "feature_complex", by: "model" }]);
  assert.match(session, /"type":"usage".*"kind":"routing"/);
});

test("the classifier is the session's model without thinking or tools, and gets a bounded request", async (t) => {
  const { box, pi } = await begin(t, { target: "hosted", before: [HOSTED], config: { routing: {} } });
  const classifier = held(box);
  await pi.prompt(`start "quoted" ${"x".repeat(100_000)} end`);
  const { body, head, turns } = await classifier.asked;
  assert.deepEqual(
    [body.tools, body.thinking?.type ?? "disabled", turns.length, count(head, "\nfeature_")],
    [undefined, "disabled", 1, 2],
  );
  const { untrusted_request: text } = subject(turns[0]);
  assert.deepEqual([text.length, /^start "quoted" .* end$/s.test(text)], [4096, true]);
});

test("a verdict that is no feature lets the change through", async (t) => {
  const { box, pi } = await begin(t, { side: () => ({ text: '```json\n{"kind": "bug", "reason": "r"}\n```' }) });
  assert.deepEqual(
    [notes(await pi.prompt(UNSURE, write("a"))), box.has("work/a"), statuses(pi)],
    [[], true, [undefined, undefined]],
  );
});

for (const [cause, side] of Object.entries({
  nonsense: () => ({ text: "It is a feature." }),
  "an unknown kind": () => verdict("epic"),
  429: () => ({ status: 429 }),
  "no answer in 3 s": NEVER,
})) {
  test(`after ${cause} the model gets the fallback text before it changes anything`, async (t) => {
    const { box, pi, asides } = await begin(t, { side });
    const last = await pi.prompt(UNSURE, write("a"), write("b"));
    assert.deepEqual(
      [/was not classified/.test(notes(last)), box.has("work/a"), box.has("work/b"), asides.length],
      [true, false, true, 1],
    );
    assert.equal(count(pi.notices.join(), "could not classify"), side === NEVER ? 0 : 1);
  });
}

test("the user hears of a blocked call that was never made again", async (t) => {
  const { pi } = await begin(t);
  await pi.prompt(UNSURE, write("a"), { text: "Written!" });
  assert.match(await pi.notice(/never ran/), /a call to write was held/);
});

test("tools marked read-only and nested calls pass, and their outer call is held", async (t) => {
  const tools = `export default (pi) => {
    const tool = (name, execute, more) => pi.registerTool({ name, label: name, description: name, parameters: { type: "object", properties: {} }, execute, ...more });
    const nest = async (_id, _args, _signal, _update, ctx) => (await ctx.executeTool("bash", { command: "echo >> ran" }), { content: [{ type: "text", text: "nested" }] });
    tool("look", nest, { annotations: { readOnlyHint: true } });
    tool("script", nest);
  }`;
  const { box, pi } = await begin(t, { after: [tools] });
  const classifier = held(box);
  const last = await pi.prompt(
    UNSURE,
    call("look", {}),
    () => classifier.answer(verdict("feature_lightweight")) ?? call("script", {}),
    call("script", {}),
  );
  assert.deepEqual([box.read("work/ran"), count(last.text, "This call did not run")], ["\n\n", 1]);
});

test("a late verdict sets the statuses, and its note goes only with a continuation", async (t) => {
  const { box, pi } = await begin(t);
  for (const [next, expected] of [
    [BUG, 0],
    ["go ahead", 1],
  ]) {
    const classifier = held(box);
    await pi.prompt(UNSURE);
    const set = decided(pi, "lightweight-feature");
    classifier.answer(verdict("feature_lightweight"));
    await set;
    assert.equal(notes(await pi.prompt(next)).length, expected);
  }
  const classifier = held(box);
  await pi.prompt(UNSURE);
  await pi.prompt(BUG, () => classifier.answer(verdict("feature_complex")) ?? write("a"));
  assert.deepEqual([box.has("work/a"), pi.status("feature-category")], [true, undefined]);
});

for (const [action, stop] of Object.entries({
  Esc: (pi) => pi.send("abort"),
  "a new session": (pi) => pi.send("new_session"),
  quitting: (pi) => pi.stop(),
})) {
  test(`${action} cancels the call`, async (t) => {
    const { box, pi } = await begin(t);
    const classifier = held(box);
    box.provider.script.push(action === "Esc" ? write("a") : { text: "ok" });
    await pi.send("prompt", { message: UNSURE });
    await pi.until(({ type }) => type === (action === "Esc" ? "tool_execution_start" : "agent_settled"));
    const { closed } = await classifier.asked;
    await stop(pi);
    await closed;
    assert.deepEqual([box.has("work/a"), pi.notices], [false, []]);
  });
}

test("with routing.wait the note goes with the first request", async (t) => {
  const { pi, requests, asides } = await begin(t, { config: { routing: { model: "chat/m", wait: true } } });
  await pi.prompt(UNSURE);
  assert.deepEqual([notes(requests[0]).length, asides[0].at < requests[0].at], [1, true]);
});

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

test("a local model gets the fallback text and no side call", async (t) => {
  const { box, pi, asides } = await begin(t, { config: { routing: {} } });
  assert.match(notes(await pi.prompt(UNSURE, write("a")))[0], /was not classified/);
  assert.deepEqual([asides, box.has("work/a"), pi.notices], [[], true, []]);
});

test("one of Pi's decision models can classify", async (t) => {
  const decider = `export default (pi) => pi.registerProvider("judge", {
    baseUrl: "http://127.0.0.1", apiKey: "unused",
    models: [{ type: "classifier", id: "j", name: "j", api: "judge", input: ["text"], contextWindow: 9000, cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } }],
    classifiers: { judge: { classify: async (model, { questions }) => ({
      api: "judge", provider: "judge", model: "j", stopReason: "stop", timestamp: 0,
      answers: { kind: { type: "choice", choice: Object.keys(questions.kind.criteria)[1], confidence: 0.9, probabilities: {} } },
    }) } },
  })`;
  const { pi } = await begin(t, { before: [decider], config: { routing: { model: "judge/j", wait: true } } });
  assert.match(notes(await pi.prompt(UNSURE))[0], /complex feature/);
});

test("routing is idle without its skill, in a subagent, and beside the original", async (t) => {
  const { box, asides } = await begin(t);
  box.write({ "pi-extension-feature-system-prompt.js": "export default () => {}" });
  const beside = { after: [box.path("pi-extension-feature-system-prompt.js")] };
  for (const options of [{ env: { PI_SUBAGENT_CHILD: "1" } }, beside, { args: ["--no-skills"] }]) {
    const pi = await box.pi(options);
    await pi.prompt(FEATURE);
    assert.deepEqual(
      [notes(await pi.prompt(UNSURE, write("a"))), asides, pi.notices.length],
      [[], [], Number(options === beside)],
    );
  }
});

test("a missing file fails closed, and a skill hidden from the model still works", async (t) => {
  const hidden = {
    [`${SKILL}/SKILL.md`]:
      "---\nname: feature-development-workflow\ndescription: d\ndisable-model-invocation: true\n---\nSteps.",
  };
  const { box, pi } = await begin(t, {
    files: { ...hidden, [`${SKILL}/references/COMPLEX-FEATURE-CONTRACT.md`]: " \n" },
  });
  assert.match(notes(await pi.prompt(FEATURE)).at(-1), /use the read tool on \S+SKILL.md,/);
  await pi.command("/route complex");
  assert.match(notes(await pi.prompt(BUG)).at(-1), /Configuration error.*CONTRACT.md is empty.*Do not implement/);
  assert.deepEqual([pi.status("feature-category"), count(pi.notices.join(), "is unavailable")], ["complex-feature", 1]);

  rmSync(box.path(SKILL), { recursive: true });
  box.write({ "agent/pi-brief.json": { routes: [{ skill: "feature-development-workflow" }] } });
  assert.match(notes(await (await box.pi()).prompt(FEATURE))[0], /Pi does not list it/);
});

test("routes lead to any skill, by their examples in any language or by the model", async (t) => {
  const routes = [
    {
      skill: "release",
      description: "Publishing a version",
      examples: ["Veröffentliche Version 1.0", "Publica una versión nueva"],
      requires: ["steps.md"],
    },
  ];
  const side = ({ turns }) => verdict(/nicht/.test(turns[0].text) ? "other" : "release");
  const { pi, asides } = await begin(t, {
    side,
    files: skill("release", { "steps.md": "Tag it." }),
    config: { routes, routing: { model: "chat/m", wait: true } },
  });
  const routed = async (prompt) => notes(await pi.prompt(prompt)).length;
  assert.deepEqual(
    [await routed("veröffentliche Version 2.3!"), await routed("Publica una versión nueva"), asides.length],
    [1, 2, 0],
  );
  assert.deepEqual(
    [await routed("Veröffentliche Version 2.3 nicht"), await routed("ship it to npm"), asides.length],
    [2, 3, 2],
  );
  assert.match(asides[0].head, /\nrelease: Publishing a version/);
  assert.match(notes(pi.provider.requests.at(-1))[0], /release\/SKILL.md and \S+release\/steps.md/);
});

test("a project cannot choose the classifier without approval", async (t) => {
  const files = { "work/.pi/pi-brief.json": { routing: { model: "gemini/gemini-3-flash-preview", wait: true } } };
  const { pi, asides } = await begin(t, { files });
  await pi.prompt(UNSURE);
  assert.match(await pi.command("/brief allow"), /sets routing.model/);
  await pi.prompt(UNSURE);
  assert.deepEqual(
    asides.map(({ target }) => target),
    ["chat", "gemini"],
  );
});

test("/route explains the last decision, and overrides the next ones", async (t) => {
  const { pi, asides } = await begin(t);
  await pi.prompt(FEATURE);
  await pi.prompt("ok");
  assert.match(
    await pi.command("/route"),
    /last prompt: continuation, decided by a local rule.*\nit continues: feature_lightweight, decided by the local classifier/,
  );
  const under = async (mode, prompt) => (await pi.command(`/route ${mode}`), notes(await pi.prompt(prompt)).length);
  assert.deepEqual(
    [
      await under("none", FEATURE),
      await under("feature", UNSURE),
      await under("off", FEATURE),
      await under("auto", FEATURE),
    ],
    [1, 2, 2, 3],
  );
  assert.deepEqual(asides, []);
});

test("the shell has a dry run, a batch mode and a starter skill", async (t) => {
  const box = await sandbox(t);
  assert.match((await box.cli("pi-brief", "route", BUG)).stdout, /^bug, decided by a local rule/);
  assert.match((await box.cli("pi-brief", "route", UNSURE)).stdout, /a model would be asked/);
  const input = [
    ["a", "ok"],
    ["a", FEATURE],
    ["b", UNSURE],
    ["a", "ok"],
  ]
    .map(([conversation, prompt]) => JSON.stringify({ conversation, prompt }))
    .join("\r\n");
  const batch = await box.node([`${ROOT}/bin/pi-brief.js`, "route", "--batch"], { input: `${input}\n{oops` });
  assert.equal(batch.stdout, '{"kind":null}\n{"kind":"feature_lightweight"}\n{"kind":null}\n{"kind":"continuation"}\n');
  assert.deepEqual([batch.code, /standard input:5/.test(batch.stderr)], [1, true]);

  assert.deepEqual(
    [(await box.cli("pi-brief", "init", "workflow")).code, (await box.cli("pi-brief", "init", "workflow")).code],
    [0, 1],
  );
  const pi = await box.pi();
  await pi.command("/route complex");
  assert.match(notes(await pi.prompt("anything"))[0], /use the read tool/);
});

test("the TUI says what a change is waiting for, and then shows the route", async (t) => {
  const box = await sandbox(t, { files: { ...WORKFLOW, "agent/pi-brief.json": { routing: { model: "chat/m" } } } });
  const classifier = held(box);
  const tui = await Tui.start(box);
  await tui.see(/pi-brief.ts/);
  box.provider.script.push(write("a"), write("a"));
  const arrived = once(box.provider, "request");
  await tui.enter(UNSURE);
  await arrived;
  await tui.see(/Checking which workflow applies/);
  classifier.answer(verdict("feature_complex"));
  await tui.see(/Done\..*complex-feature/s);
  assert.ok(box.has("work/a"));
});

const WAITING = { routing: { model: "chat/m", wait: true } };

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

test("the shell says that routing is switched off, and gives no verdict", async (t) => {
  const box = await sandbox(t, { files: { "agent/pi-brief.json": { routing: { enabled: false } } } });
  assert.equal((await box.cli("pi-brief", "route", BUG)).stdout, "Routing is switched off in pi-brief.json.\n");
  assert.deepEqual(JSON.parse((await box.cli("pi-brief", "route", BUG, "--json")).stdout), {
    kind: null,
    enabled: false,
  });
  const input = JSON.stringify({ prompt: BUG });
  const batch = await box.node([`${ROOT}/bin/pi-brief.js`, "route", "--batch"], { input });
  assert.deepEqual([batch.code, batch.stdout, /switched off/.test(batch.stderr)], [1, "", true]);
  assert.match((await box.cli("pi-brief", "init", "workflow")).stdout, /Routing is switched off/);
});
