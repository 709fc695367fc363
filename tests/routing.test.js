import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { assertExtends, bash, call, count, HOSTED, NEVER, sandbox, TARGETS, Tui, WORKFLOW } from "./kit/index.js";
import {
  BUG,
  begin,
  decided,
  FEATURE,
  held,
  notes,
  SKILL,
  statuses,
  subject,
  UNSURE,
  verdict,
  write,
} from "./kit/routing.js";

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
  assert.deepEqual([count(last.text, "This call did not run"), box.has("work/a")], [2, true]);
  assert.match(await pi.notice(/never ran/), /never ran: `touch b`\./);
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
  assert.match(await pi.notice(/never ran/), /the write of a\./);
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

test("a skill needs the contract only if it names it, and then check reports a missing one", async (t) => {
  const { box, pi } = await begin(t);
  rmSync(box.path(`${SKILL}/references`), { recursive: true });
  await pi.command("/route complex");
  const [note] = notes(await pi.prompt(FEATURE));
  assert.match(note, /use the read tool on \S+SKILL.md/);
  assert.doesNotMatch(note + (await pi.command("/brief check")), /CONTRACT|Do not implement/);

  box.write({ [`${SKILL}/SKILL.md`]: `${box.read(`${SKILL}/SKILL.md`)}Follow COMPLEX-FEATURE-CONTRACT.md.` });
  assert.match(await pi.command("/brief check"), /^1 error.*CONTRACT.md is missing/s);
  assert.match((await box.cli("pi-brief", "check")).stdout, /CONTRACT.md is missing/);
  await pi.command("/route complex");
  assert.match(notes(await pi.prompt(FEATURE)).at(-1), /CONTRACT.md is missing.*Do not implement/);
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
