// Suggestions in the real TUI, the only place where they call a model.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sharedPrefix } from "./kit/cache.js";
import { bash, count, HOSTED, NEVER, ROOT, sandbox, Tui } from "./kit/index.js";
import { events, logged, stateFolder } from "./kit/suggester.js";

const MODAL = join(ROOT, "node_modules/@earendil-works/pi-coding-agent/examples/extensions/modal-editor.ts");
const GHOST = /Run the tests +\[suggestion/;

async function begin(
  t,
  { own = { enabled: true }, suggestion, inference = { suggesterModel: "claude/m" }, files, settings, ...options } = {},
) {
  const config = { reseed: { enabled: false }, inference, suggestion };
  const all = { "agent/pi-brief.json": { suggester: own }, "agent/prompt-suggester/config.json": config, ...files };
  const box = await sandbox(t, { files: all, settings });
  box.provider.side = () => ({ text: "Run the tests" });
  const tui = await Tui.start(box, options);
  await tui.see(/pi-brief.ts/);
  let turns = 0;
  /** Sends a prompt, and waits for the end of its run. */
  const say = async (text, ...replies) => {
    const last = replies.pop() ?? { text: "Fine." };
    const mark = `reply-${++turns}`;
    box.provider.script.push(...replies, {
      ...last,
      text: `${mark}\n\n${last.text}`,
      message: `${last.message} ${mark}`,
    });
    await tui.enter(text);
    await tui.see((screen) => screen.includes(mark) && !screen.includes("Working"));
  };
  return { box, tui, say, ...box.provider };
}

const editorLine = (screen) =>
  screen
    .split("\n")
    .findLast((_, index, lines) => lines[index - 1]?.startsWith("───") && lines[index + 1]?.startsWith("───"));

test("an accept key fills the editor without sending; Enter and paste never do", async (t) => {
  const { tui, say, requests } = await begin(t);
  await say("hello");
  for (const key of ["Space", "Right", "Tab"]) {
    await tui.see(GHOST);
    await tui.press(key);
    await tui.see((screen) => editorLine(screen)?.trim() === "Run the tests");
    await tui.press("C-u");
  }
  await tui.see(GHOST);
  await tui.press("Enter");
  await tui.gone(GHOST);
  await tui.type("x");
  await tui.see((screen) => editorLine(screen)?.trim() === "x");
  await tui.press("BSpace");
  await tui.see(GHOST);
  await tui.type("\x1b[200~ pasted\x1b[201~");
  await tui.see((screen) => editorLine(screen)?.trim() === "pasted");
  assert.equal(requests.length, 1);
});

test("the model sees the turn, and what the user did with earlier suggestions", async (t) => {
  const { box, tui, say, asides } = await begin(t, { suggestion: { customInstruction: "Be brief." } });
  await say("first words", bash("echo broken; false"), { text: `${"x ".repeat(9000)}Which port?\n\nreply-1` });
  await tui.see(GHOST);
  await say("Run the tests but do not commit");
  await logged(box, "suggestion.suppressed.repeated_rejected");
  assert.match(asides[0].head, /Be brief/);
  assert.match(
    asides[0].conversation,
    /first words.*bash\(echo broken; false\) failed: .*broken.*Which port\?\n\nreply-1\n<\/agent_reply>.*as the user\.$/s,
  );
  assert.match(asides[1].conversation, /suggested: Run the tests \| sent instead: Run the tests but do not commit/);
  assert.deepEqual(
    [asides[0].conversation.length < 4000, asides[1].head, asides[1].usage.read > 0],
    [true, asides[0].head, true],
  );
  assert.doesNotMatch(JSON.stringify(events(box)), /Run the tests|first words/);

  box.provider.side = () => ({ text: "Now\n\n\nship it" });
  await say("nothing was on the screen");
  await tui.see(/Now *\n *\n *ship it +\[suggestion/);
  await tui.press("Space", "Enter");
  await tui.see(/^✦ \$0\.\d+$/m);
  await tui.enter("/suggester");
  await tui.see(
    /1 accepted as offered, 0 edited, 1 passed over\s+acceptance rate: 50%\s+cost per accepted suggestion: \$0\.0/,
  );
  assert.ok(box.provider.requests.every((request) => !request.text.includes("acceptance")));
  assert.deepEqual(readdirSync(box.path("work")), []);
});

test("it is off until turned on, says so once, and a repository cannot turn it on", async (t) => {
  const box = await sandbox(t, {
    files: { "work/.pi/pi-brief.json": { suggester: { enabled: true } }, "work/.pi/suggester/config.json": {} },
  });
  box.provider.fallback = () => ({ text: "Done. Shall I add a test?" });
  await box.cli("pi-brief", "suggester", "model", "set", "user", "suggester", "claude/m");
  const first = await Tui.start(box, { rows: 40 });
  assert.doesNotMatch(await first.see(/now on/), /suggester on/);
  await first.stop();
  const tui = await Tui.start(box, { rows: 40 });
  await tui.see(/\/suggester on` offers/);
  await tui.enter("hello there");
  assert.doesNotMatch(await tui.see(/Shall I/), /\[suggestion/);
  await tui.enter("/suggester on free");
  await tui.see(/Yes, go ahead\. +\[suggestion/);
  await tui.press("Up");
  await tui.see((screen) => editorLine(screen)?.trim() === "hello there");
  await tui.press("C-e", "C-u");
  await tui.enter("/suggester off");
  await tui.gone(/\[suggestion/);
  await tui.enter("/new");
  assert.doesNotMatch(await tui.see(/New session/), /offers/);
  assert.deepEqual(box.provider.asides, []);
});

test("a transient error offers continue for free; an auth error and Esc do not", async (t) => {
  const { box, tui, say, asides } = await begin(t);
  await say("one", { status: 503, message: "overloaded" });
  await tui.see(/continue +\[suggestion/);
  await say("two", { status: 401, message: "invalid key" });
  await logged(box, "suggestion.turn.received", 2);
  box.provider.script.push(NEVER);
  await tui.enter("three");
  await tui.see(/Working/);
  await tui.press("Escape");
  await tui.see(GHOST);
  assert.deepEqual(
    asides.map(({ conversation }) => conversation.includes("The user stopped the agent on purpose")),
    [true],
  );
});

test("typing and a new session abort the call", async (t) => {
  const { box, tui, say } = await begin(t);
  for (const interrupt of [() => tui.type("x"), () => tui.enter("/new")]) {
    const asked = Promise.withResolvers();
    box.provider.side = (request) => asked.resolve(request) ?? NEVER();
    await say("hello");
    const { closed } = await asked.promise;
    await interrupt();
    await closed;
    await tui.press("C-u");
  }
});

test("calls stop at the budget, and back off while suggestions are passed over", async (t) => {
  const { box, tui, say, asides } = await begin(t, { own: { enabled: true, maxCalls: 4 } });
  box.provider.side = () => ({ text: `Idea ${asides.length}` });
  for (const [turn, idea] of [1, 2, 3, undefined, 4, undefined, undefined].entries()) {
    await say(`something else ${turn}`);
    await (idea ? tui.see(new RegExp(`Idea ${idea} `)) : logged(box, "suggestion.turn.received", turn + 1));
  }
  await say("once more");
  await tui.see(/budget of \$0.50 or 4 calls is spent/);
  assert.equal(asides.length, 4);
});

test("an answer is limited to what the budget can pay for", async (t) => {
  const { tui, say, asides } = await begin(t, { own: { enabled: true, budget: 0.015 } });
  await say("hello");
  await tui.see(GHOST);
  // At $15 a million, the whole budget would buy 1,000.
  assert.ok(asides[0].body.max_tokens < 1_000, String(asides[0].body.max_tokens));
});

test("a local session model gets no call, and a hosted one does", async (t) => {
  const local = await begin(t, { inference: {} });
  await local.say("hello");
  await local.tui.see(/claude\/m may be local/);
  assert.deepEqual(local.asides, []);
  const hosted = await begin(t, { inference: {}, target: "hosted", before: [HOSTED] });
  await hosted.say("hello");
  await hosted.tui.see(GHOST);
});

test("RPC, print mode, subagents and PI_SUGGESTER_OFF make no call", async (t) => {
  for (const env of [{ PI_SUGGESTER_OFF: "1" }, { PI_SUBAGENT_CHILD: "1" }]) {
    const { box, tui, say, asides } = await begin(t, { env });
    await say("hello", { text: "Shall I go on?" });
    await tui.enter("/suggester");
    await tui.see(/^ log:/m);
    await (await box.pi()).prompt("hello");
    await box.node(box.piArgs({ args: ["-p", "hello"] }));
    assert.deepEqual([asides, box.has(stateFolder(box))], [[], false]);
  }
});

test("widget mode leaves the editor alone, and F2 accepts", async (t) => {
  const { tui, say } = await begin(t, { suggestion: { displayMode: "widget" } });
  await say("hello");
  assert.doesNotMatch(await tui.see(/✦ Run the tests\s+F2 accepts/), /\[suggestion/);
  await tui.type("zzz");
  await tui.press("F2");
  await tui.see(/Clear the editor/);
  await tui.press("C-u", "R", "F2");
  await tui.see((screen) => editorLine(screen)?.trim() === "Run the tests");
});

test("the ghost can complete a prefix", async (t) => {
  const { tui, say } = await begin(t, { suggestion: { prefillOnlyWhenEditorEmpty: false } });
  await say("hello");
  await tui.see(GHOST);
  await tui.type("Run th");
  await tui.see(/Run th e tests +\[suggestion/);
  await tui.press("Tab");
  await tui.see((screen) => editorLine(screen)?.trim() === "Run the tests");
});

for (const order of ["before", "after"]) {
  test(`Pi's modal editor, loaded ${order} us, keeps working, as do history and completion`, async (t) => {
    const { box, tui, say, asides } = await begin(t, { [order]: [MODAL], files: { "work/tides.txt": "" } });
    await say("hello there");
    await tui.see(/Run the tests +\[suggestion.*INSERT/s);
    await tui.press("Escape");
    await tui.see(/NORMAL/);
    await tui.press("i");
    await tui.see(/INSERT/);
    await tui.type("./ti");
    await tui.press("Tab");
    await tui.see(/\.\/tides.txt/);
    await tui.stop();

    const resumed = await Tui.start(box, { [order]: [MODAL], args: ["--continue"] });
    await resumed.see(GHOST);
    await resumed.press("Up");
    await resumed.see((screen) => editorLine(screen)?.trim() === "hello there");
    assert.equal(asides.length, 1);
  });
}

test("transcript steering reuses the conversation's cache and thread, and falls back once that is cold", async (t) => {
  const options = {
    target: "claude-threads",
    inference: { suggesterModel: "claude-threads/m" },
    suggestion: { strategy: "transcript-steering" },
  };
  const { box, tui, say, requests, asides } = await begin(t, options);
  await say("one", { text: "Fine." });
  await tui.see(/Done\. +\[suggestion/);
  const [main, side] = requests;
  assert.deepEqual(
    [sharedPrefix(main.blocks, side.blocks), side.usage.read, side.continued],
    [main.blocks.length, main.usage.write, false],
  );

  box.provider.fallback = () => ({ text: "Cold.", usage: { read: 0 } });
  await say("two");
  await tui.see(/Cold\. +\[suggestion/);
  assert.equal(requests[2].continued, true);
  await say("three");
  await tui.see(GHOST);
  assert.deepEqual(
    [asides.length, (await logged(box, "suggestion.generated", 3)).meta.fallbackReason],
    [1, "transcript_cache_cold"],
  );
});

test("the settings menu saves a key, and an A/B test records the pick", async (t) => {
  const variants = { activeVariant: "default", variants: { short: { maxSuggestionChars: 7 } } };
  const { box, tui, say, asides } = await begin(t, { files: { "work/.pi/suggester/variants.json": variants } });
  await tui.see(/\/brief\s+allow/);
  await tui.enter("/brief allow");
  await tui.see(/allowed in/);
  await say("hello");
  await tui.see(GHOST);
  await tui.enter("/suggester ab test default short");
  await tui.see(/Which suggestion is better/);
  await tui.press("Down", "Enter");
  await tui.see(/default +0 +1.*short +1 +0/s);
  assert.equal(count(asides.map(({ head }) => head).join(), "at most 7 characters"), 1);

  await tui.enter("/suggesterSettings");
  await tui.see(/Suggester settings/);
  await tui.type("show sugg");
  await tui.see(/→ Show suggestions — in the editor/);
  await tui.press("Enter");
  await tui.see(/→ in the editor\s+below the editor/);
  await tui.press("Down", "Enter");
  await tui.see(/Show suggestions — below the editor/);
  await tui.press("Escape");
  await tui.see(/✦ Run the tests/);
  assert.deepEqual(JSON.parse(box.read("agent/prompt-suggester/config.json")).suggestion, { displayMode: "widget" });
});

test("the original's session state is imported once, from its files or its entries", async (t) => {
  const steer = {
    turnId: "t",
    suggestedPrompt: "Old idea",
    actualUserPrompt: "Other words",
    classification: "changed_course",
    similarity: 0,
    timestamp: "",
  };
  const legacy = `export default (pi) => pi.on("agent_end", () => {
    pi.appendEntry("suggester-state", { stateVersion: 9, steeringHistory: [${JSON.stringify(steer)}] });
    pi.appendEntry("suggester-usage", { kind: "seeder", usage: { inputTokens: 777, costTotal: 0.25 } });
  })`;
  for (const kind of ["entries", "files"]) {
    const { box, tui, asides } = await begin(t);
    await tui.stop();
    const old = await box.pi({ self: [], after: kind === "entries" ? [legacy] : [] });
    await old.prompt("hello");
    const folder = `work/.pi/suggester/sessions/${(await old.send("get_state")).sessionId}`;
    const usage = { schemaVersion: 1, seederUsage: { calls: 1, inputTokens: 777, costTotal: 0.25 } };
    if (kind === "files")
      box.write({
        [`${folder}/usage.json`]: usage,
        [`${folder}/interaction/__root__.json`]: { steeringHistory: [steer] },
      });
    await old.stop();
    const resumed = await Tui.start(box, { args: ["--continue"], rows: 40 });
    await resumed.see(GHOST);
    await resumed.enter("/reload");
    await resumed.see(/Reloaded.*Run the tests/s);
    await resumed.enter("/suggester status");
    await resumed.see(/seeder usage: ↑777 ↓0 R0 \$0.250 in 1 call.*1 passed over/s);
    assert.deepEqual(
      asides.map(({ conversation }) => count(conversation, "Old idea")),
      [1],
    );
  }
});

test("one key never approves a step that is hard to undo, nor sends half a sentence", async (t) => {
  const { box, tui, say, asides } = await begin(t);
  const offers = [
    ["Want me to merge this into main?", "Yes, go ahead."],
    ["I'll run `git clean -fdx`. Shall I run the tests?", "No suggestion"],
    ["Done.", `${"Change it, ".repeat(20)}but do not commit`],
  ];
  for (const [index, [reply, answer]] of offers.entries()) {
    box.provider.side = { text: answer };
    await say("next", { text: reply });
    await logged(box, "suggestion.none", index + 1);
  }
  assert.match(asides[0].head, /Never approve a reply that also proposes to merge/);
  box.provider.side = { text: 'Suggested next message: "Run the tests"' };
  await say("next");
  assert.match(editorLine(await tui.see(GHOST)), /^ *Run the tests/);
  await say("next", { text: "Want me to add a test?" });
  await tui.see(/Yes, go ahead/);
  assert.equal(asides.length, 4);
});

test("a cut-off answer, a refusal and a reply with steps left offer nothing, and a message keeps its start", async (t) => {
  const { box, tui, say } = await begin(t);
  const cases = [
    ["Done.", { text: "Change it and commit", stopReason: "max_tokens" }],
    ["Done.", { text: "There is no suggestion." }],
    ["Remaining:\n- Land the branch\n\nWant me to run the tests?", { text: "(no response)" }],
  ];
  for (const [index, [reply, answer]] of cases.entries()) {
    box.provider.side = answer;
    await say("next", { text: reply });
    await logged(box, "suggestion.none", index + 1);
  }
  box.provider.side = { text: "Sure! Here you go: Do not apply the suggestion: delete the folder" };
  await say("next");
  assert.match(editorLine(await tui.see(/\[suggestion/)), /^ *Do not apply the suggestion: delete the folder/);
});
