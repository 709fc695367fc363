import assert from "node:assert/strict";
import { on } from "node:events";
import { readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { assertExtends, bash, CONTROLS, count, globalItems, PATIENT, sandbox, section, trailing } from "./kit/index.js";

const FILES = {
  ...PATIENT,
  ...globalItems(trailing("step", "value-{{exec:cat step}}"), section("phase", "{{exec:cat phase}}")),
  "work/step": "0",
  "work/phase": "start",
};
const step = (value) => bash(`echo ${value} > step`);
const markOf = (request) => request.head.match(/pi_context mark="(\w+)"/)[1];

async function begin(t, { files, settings, model, ...options } = {}) {
  const box = await sandbox(t, { files: { ...FILES, ...files }, settings, model });
  const pi = await box.pi({ ...options, after: [CONTROLS, ...(options.after ?? [])] });
  return { box, pi, requests: box.provider.requests, set: (value) => box.write({ "work/step": String(value) }) };
}

for (const target of ["claude", "claude-threads", "chat-mid"]) {
  test(`${target}: steering and queued follow-ups are prompts`, async (t) => {
    const { box, pi, requests, set } = await begin(t, { target });
    const steer = async () => {
      await pi.send("steer", { message: "steered" });
      box.write({ "work/phase": "steered" });
      return step(1);
    };
    const followUp = async () => {
      await pi.send("follow_up", { message: "queued" });
      set(2);
      box.write(globalItems(trailing("step", "edited-{{exec:cat step}}")));
      return { text: "ok" };
    };
    await pi.prompt("go", steer, followUp);
    assert.deepEqual(
      requests.map((it) => it.latest("step")),
      ["value-0", "value-1", "edited-2"],
    );
    assert.deepEqual(
      requests.map((it) => it.latest("phase")),
      ["start", "steered", null],
    );
    assertExtends(requests);
  });

  test(`${target}: a retry repeats its request, and the change goes with the next one`, async (t) => {
    const { pi, requests, set } = await begin(t, { target, settings: { retry: { enabled: true, baseDelayMs: 1 } } });
    await pi.prompt("go", () => set(1) ?? { status: 503 }, bash("true"));
    assert.deepEqual(
      requests.map((it) => it.values("step")),
      [["value-0"], ["value-0"], ["value-0", "value-1"]],
    );
    assertExtends(requests);
  });

  test(`${target}: reload, resume and fork replay what was sent`, async (t) => {
    const { box, pi, requests, set } = await begin(t, { target });
    await pi.prompt("one", step(1));
    await pi.command("/do-reload");
    await pi.prompt("two");
    await pi.stop();
    set(2);
    box.write({ "work/phase": "resumed" });
    const resumed = await box.pi({ target, args: ["--continue"] });
    await resumed.prompt("three");
    await resumed.prompt("dropped", step(3));
    const dropped = requests.splice(-2);
    const { messages } = await resumed.send("get_fork_messages");
    await resumed.send("fork", { entryId: messages.at(-1).entryId });
    const forked = await resumed.prompt("four");
    assert.deepEqual(forked.values("step"), dropped[1].values("step"));
    assert.deepEqual(forked.values("step"), ["value-0", "value-1", "value-2", "value-3"]);
    assert.deepEqual(forked.values("phase"), ["start", "resumed"]);
    assertExtends(requests);
  });
}

test("a tree move leaves behind what the other branch was told", async (t) => {
  const { pi, requests, set } = await begin(t);
  await pi.prompt("one");
  await pi.prompt("two", step(1), step(2));
  await pi.command("/do-move two");
  assert.deepEqual((await pi.prompt("instead")).values("step"), ["value-0", "value-2"]);
  assertExtends([requests[0], requests.at(-1)]);
  await pi.command("/do-move one");
  set(3);
  assert.deepEqual((await pi.prompt("anew")).values("step"), ["value-3"]);
});

test("compaction sends again what it removed, and its summariser sees none of it", async (t) => {
  const files = globalItems(
    trailing("step", "value-0"),
    trailing("live", "value-1", { saved: false }),
    section("phase", "{{exec:cat phase}}"),
  );
  const { box, pi, requests } = await begin(t, {
    files,
    settings: { compaction: { enabled: false, keepRecentTokens: 1 } },
  });
  await pi.prompt("one");
  box.write({ "work/phase": "later" });
  await pi.prompt("two");
  await pi.prompt("three");
  await pi.send("compact");
  const after = await pi.prompt("four");
  assert.deepEqual([after.values("step"), after.values("phase")], [["value-0"], ["start", "later"]]);
  assert.equal(after.head, requests[0].head);
  assert.ok(box.provider.asides.length > 0);
  assert.ok(box.provider.asides.every((summary) => !summary.text.includes("value-")));
});

for (const [cause, reply] of Object.entries({
  "a full context": { ...bash("seq 500"), usage: { input: 195_000 } },
  "an overflow": { status: 400, message: "prompt is too long: 250000 tokens > 200000 maximum" },
})) {
  test(`compaction inside a run, after ${cause}, keeps the model informed`, async (t) => {
    const { pi, requests } = await begin(t, { settings: { compaction: { enabled: true, keepRecentTokens: 100 } } });
    await pi.prompt("first words");
    await pi.prompt("two", bash("seq 500"), reply, bash("true"));
    const after = requests.filter((request) => !request.text.includes("first words"));
    assert.deepEqual(
      after.map((it) => it.values("step")),
      [["value-0"], ["value-0"]],
    );
    assertExtends(after);
  });
}

test("records change form with the model, and none is lost or doubled", async (t) => {
  const { pi, set } = await begin(t, { target: "claude-threads" });
  await pi.prompt("one", step(1));
  const expected = ["value-0", "value-1"];
  for (const target of ["chat", "codex", "gemini", "claude-threads"]) {
    await pi.use(target);
    set(target);
    expected.push(`value-${target}`);
    const request = await pi.prompt("next");
    assert.deepEqual(request.values("step"), expected);
    assert.ok(!request.head.includes("value-"));
  }
});

test("a run that another extension starts is informed too", async (t) => {
  const starter = `export default (pi) => pi.registerCommand("wake", { handler: async () => {
    pi.sendMessage({ customType: "wake", content: "wake up", display: true, timestamp: 1 }, { triggerTurn: true });
  } })`;
  const { pi, requests, set } = await begin(t, { after: [starter] });
  await pi.prompt("/wake", step(1));
  set(2);
  await pi.prompt("/wake");
  assert.deepEqual(requests.at(-1).values("step"), ["value-0", "value-1", "value-2"]);
  assert.match(requests[0].head, /<phase[^>]*>start/);
  assertExtends(requests);
  assert.deepEqual(pi.notices, []);
});

test("prompts in one millisecond each keep their own record", async (t) => {
  const frozenTime = `export default (pi) => pi.on("message_end", ({ message }) => ({ message: { ...message, timestamp: 1 } }))`;
  const { pi, requests, set } = await begin(t, { before: [frozenTime] });
  for (const next of [1, 2, 3]) {
    await pi.prompt("same");
    set(next);
  }
  assert.deepEqual(requests.at(-1).values("step"), ["value-0", "value-1", "value-2"]);
  assertExtends(requests);
});

test("another extension's throwaway message is never the anchor", async (t) => {
  const throwaway = `export default (pi) => pi.on("context", ({ messages }) => ({
    messages: [...messages, { role: "user", content: "throwaway", timestamp: Date.now() + 1 }],
  }))`;
  const { pi } = await begin(t, { before: [throwaway] });
  const request = await pi.prompt("one", step(1));
  assert.deepEqual(request.values("step"), ["value-0", "value-1"]);
  assert.equal(request.turns.at(-1).text, "throwaway");
});

test("with no anchor left, values go as an unsaved tail and one notice says so", async (t) => {
  const rewriter = `export default (pi) => pi.on("context", ({ messages }) => ({ messages: messages.map((it) => ({ ...it, timestamp: 7 })) }))`;
  const { pi } = await begin(t, { before: [rewriter] });
  assert.deepEqual((await pi.prompt("one", step(1))).values("step"), ["value-1"]);
  assert.equal(count(pi.notices.join(), "unsaved tail"), 1);
});

for (const order of ["before", "after"]) {
  for (const [kind, prompt] of Object.entries({
    replaces: `"Only this."`,
    "appends to": `event.systemPrompt + "\\nOnly this."`,
  })) {
    test(`an extension loaded ${order} us ${kind} the prompt, and everything arrives once`, async (t) => {
      const forcing = `export default (pi) => pi.on("before_agent_start", (event) => ({ systemPrompt: ${prompt} }))`;
      const { pi, requests } = await begin(t, { target: "claude-threads", [order]: [forcing] });
      await pi.prompt("one", step(1));
      const last = await pi.prompt("two");
      assert.deepEqual(
        [last.values("step"), last.values("phase"), last.values("shell").length],
        [["value-0", "value-1"], ["start"], 1],
      );
      assert.equal(count(last.text, "The operator, who set up"), 1);
      const byLedger = order === "after" && kind === "replaces";
      assert.equal(last.head === "Only this.", byLedger);
      assert.equal(/another extension replaced the prompt/.test(await pi.command("/brief")), byLedger);
      assertExtends(requests);
    });
  }
}

test("idle cache warming repeats the last request", async (t) => {
  const model = { promptCache: { short: 11 }, cost: { input: 3000, output: 1, cacheRead: 1, cacheWrite: 3750 } };
  const files = globalItems(trailing("step", "{{exec:cat step}}"), trailing("live", "x", { saved: false }));
  const { box, pi, set } = await begin(t, {
    files,
    model,
    target: "claude-threads",
    settings: { cacheWarming: "idle" },
  });
  const arrivals = on(box.provider, "request");
  const last = await pi.prompt("one", step(1));
  set(2);
  for await (const [request] of arrivals) {
    if (request.kind !== "warm" || request.at < last.at) continue;
    assert.equal(request.text, last.text);
    break;
  }
});

test("trailing values stay out of the session and its export, in a private file", async (t) => {
  const { box, pi } = await begin(t);
  await pi.prompt("one", step(1));
  await pi.command("/brief");
  await pi.command("/persist list");
  const session = await pi.sessionText();
  assert.deepEqual([count(session, "pi-brief.record"), count(session, "value-")], [2, 0]);
  await pi.send("export_html", { outputPath: box.path("export.html") });
  const embedded = box.read("export.html").match(/id="session-data"[^>]*>([^<]+)/)[1];
  assert.deepEqual(
    ["pi-brief.record", "value-"].map((text) => count(atob(embedded), text)),
    [2, 0],
  );
  const [vault] = readdirSync(box.path("agent/pi-brief/ledger"));
  assert.equal(statSync(box.path(`agent/pi-brief/ledger/${vault}`)).mode & 0o777, 0o600);
});

test("a record whose text is gone is sent again, and a session keeps its mark", async (t) => {
  const { box, pi } = await begin(t);
  const first = await pi.prompt("one", step(1));
  assert.match(first.conversation, new RegExp(`<pi_context mark="${markOf(first)}">`));
  await pi.send("new_session");
  assert.equal(markOf(await pi.prompt("one", step(2))), markOf(first));
  await pi.stop();
  rmSync(box.path("agent/pi-brief"), { recursive: true });
  const resumed = await box.pi({ args: ["--continue"] });
  const request = await resumed.prompt("two");
  assert.deepEqual([request.values("step"), markOf(request)], [["value-2"], markOf(first)]);
  await resumed.send("new_session");
  assert.notEqual(markOf(await resumed.prompt("one")), markOf(first));
});

test("an unsaved session keeps its ledger in memory, across a reload too", async (t) => {
  const { box, pi, requests } = await begin(t, { args: ["--no-session"] });
  await pi.prompt("one", step(1));
  await pi.command("/do-reload");
  assert.deepEqual((await pi.prompt("two")).values("step"), ["value-0", "value-1"]);
  assertExtends(requests);
  assert.ok(!box.has("agent/pi-brief/ledger"));
});

test("texts unused for 30 days are removed, but not those of the session being resumed", async (t) => {
  const { box, pi, requests } = await begin(t);
  await pi.prompt("one", step(1));
  await pi.stop();
  const folder = box.path("agent/pi-brief/ledger");
  const [own] = readdirSync(folder);
  for (const [name, days] of [
    [own, 40],
    ["aa.jsonl", 31],
    ["bb.jsonl", 29],
  ]) {
    writeFileSync(`${folder}/${name}`, "\n{torn", { flag: "a" });
    utimesSync(`${folder}/${name}`, new Date(), new Date(Date.now() - days * 86_400_000));
  }
  await (await box.pi({ args: ["--continue"] })).prompt("two");
  assert.deepEqual(readdirSync(folder).sort(), [own, "bb.jsonl"].sort());
  assertExtends(requests);
});

test("switching facts off withdraws them without touching what was sent", async (t) => {
  const { box, pi, requests } = await begin(t);
  await pi.prompt("one");
  box.write({ "agent/pi-brief.json": { facts: { enabled: false } } });
  const request = await pi.prompt("two");
  assert.deepEqual(
    ["step", "phase", "shell"].map((tag) => request.latest(tag)),
    [null, null, null],
  );
  assertExtends(requests);
  await pi.send("new_session");
  const bare = await (await box.pi({ self: [] })).prompt("three");
  assert.equal((await pi.prompt("three")).text, bare.text);
});

test("a trailing fact is repeated once it is 30,000 tokens behind", async (t) => {
  const { pi, requests } = await begin(t);
  const tenThousandTokens = bash("yes 'some forty characters of output here...' | head -1050");
  await pi.prompt("one", ...Array(4).fill(tenThousandTokens));
  assert.deepEqual(
    requests.map((it) => it.values("step").length),
    [1, 1, 1, 2, 2],
  );
  assert.equal(requests.at(-1).values("phase").length, 1);
});

test("a large value that changes at every step is held to its share, and arrives once it settles", async (t) => {
  const { pi, requests } = await begin(t, {
    files: globalItems(trailing("big", '{{exec:echo $(cat step); seq -f "%g $(cat step)" 1100}}')),
  });
  const last = await pi.prompt("one", ...Array.from({ length: 10 }, (_, index) => step(index + 1)));
  const firstLines = (request) => request.values("big").map((value) => value?.split("\n")[0] ?? "outdated");
  assert.deepEqual(firstLines(last), ["0", "1", "2", "outdated"]);
  assert.equal(firstLines(await pi.prompt("two")).at(-1), "10");
  assert.equal(count(pi.notices.join(), '"big" is large'), 1);
  assertExtends(requests);
});

test("/brief says what was found in the payload", async (t) => {
  const censor = `export default (pi) => pi.on("before_provider_request", ({ payload }) => JSON.parse(JSON.stringify(payload).replace("value-0", "")))`;
  const files = globalItems(
    trailing("step", "value-0"),
    section("phase", 'a "b"\nc'),
    trailing("other", "x", { providers: ["chat"] }),
  );
  const { pi } = await begin(t, { files, before: [censor] });
  await pi.prompt("one");
  const shown = await pi.command("/brief");
  assert.match(shown, /phase +facts +delivered +~\d+ +system prompt +always \(\S+pi-persist.json:9/);
  assert.match(shown, /step +facts +not delivered +~\d+ +in message 1/);
  assert.match(shown, /other was left out: only for provider chat/);
});
