import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import {
  ALL_TARGETS,
  assertExtends,
  bash,
  call,
  count,
  example,
  globalItems,
  NEVER,
  PATIENT,
  profiles,
  sandbox,
  section,
  TARGETS,
  trailing,
} from "./kit/index.js";

const step = (value) => bash(`echo ${value} > step`);
const twoCalls = (value) => ({ calls: [...bash("true").calls, ...step(value).calls] });

for (const [target, { compat, continues }] of Object.entries(TARGETS)) {
  test(`${target}: changing facts arrive, and every request extends the last`, async (t) => {
    const items = globalItems(trailing("step", "{{exec:cat step}}"), section("phase", "{{exec:cat step}}"));
    const box = await sandbox(t, { files: { ...PATIENT, ...items, "work/step": "0" } });
    const pi = await box.pi({ target });
    await pi.prompt("first words", step(1), twoCalls(2));
    box.write({ "work/step": "3" });
    await pi.prompt("second words", step(4));

    const { requests } = box.provider;
    assert.deepEqual(
      requests.map((request) => request.latest("step")),
      ["0", "1", "2", "3", "4"],
    );
    assert.deepEqual(
      requests.map((request) => request.latest("phase")),
      ["0", "0", "0", "3", "3"],
    );
    assertExtends(requests);
    assert.deepEqual(
      requests.map((request) => request.continued),
      [false, ...Array(4).fill(Boolean(continues))],
    );
    assert.match(requests[3].turns.findLast(({ role }) => role === "user").text, /^second words/);
    const isInstruction = ["system", "developer"].includes(requests[4].turns.at(-1).role);
    assert.equal(isInstruction, Boolean(compat?.supportsMidConvoSystemMessages) && target !== "claude-threads");
    assert.deepEqual(pi.notices, []);
  });

  test(`${target}: an unsaved item ends every request and is stored nowhere`, async (t) => {
    const items = globalItems(trailing("step", "secret-{{exec:cat step}}", { saved: false }));
    const box = await sandbox(t, { files: { ...PATIENT, ...items, "work/step": "0" } });
    const pi = await box.pi({ target });
    await pi.prompt("first words", step(1), bash("true"));

    const { requests } = box.provider;
    assert.deepEqual(
      requests.map((request) => request.values("step")),
      [["secret-0"], ["secret-1"], ["secret-1"]],
    );
    for (const { turns, blocks } of requests) {
      assert.match(turns.at(-1).text, /<\/pi_context>$/);
      assert.equal(turns.at(-1).role === "developer", ["chat-mid", "responses", "codex"].includes(target));
      assert.ok(!blocks.at(-1).marked, "the tail comes after Pi's cache marker");
    }
    assert.match(requests[0].turns.findLast(({ role }) => role === "user").text, /^first words/);
    if (requests[1].usage.write) assert.ok(requests[2].usage.read >= requests[1].usage.read + requests[1].usage.write);
    assert.equal(count(await pi.sessionText(), "secret-"), 0);
    assert.ok(!readdirSync(box.path("agent/pi-brief")).includes("ledger"));
  });
}

test("a virtual model gets both kinds of item on whichever API it picks", async (t) => {
  const router = `export default (pi) => pi.registerVirtualModel({
    provider: "router", id: "auto", name: "Auto",
    route: ({ messages }, ctx) => {
      const provider = messages.findLast((it) => it.role === "user").content[0].text;
      return { model: ctx.modelRegistry.getAll().find((it) => it.provider === provider), thinkingLevel: "off" };
    },
  })`;
  const box = await sandbox(t, {
    files: globalItems(trailing("kept", "a"), trailing("unsaved", "b", { saved: false })),
  });
  const pi = await box.pi({ after: [router] });
  await pi.send("set_model", { provider: "router", modelId: "auto" });
  for (const target of Object.keys(ALL_TARGETS)) {
    await pi.prompt(target, bash("true"));
    for (const request of box.provider.requests.splice(0))
      assert.deepEqual([request.target, request.values("kept"), request.values("unsaved")], [target, ["a"], ["b"]]);
  }
  assert.deepEqual(pi.notices, []);
});

for (const target of Object.keys(ALL_TARGETS).filter((name) => !TARGETS[name])) {
  test(`${target}: both kinds of item arrive after a prompt and after a tool, and are found there`, async (t) => {
    const box = await sandbox(t, {
      files: globalItems(trailing("kept", "a"), trailing("unsaved", "b", { saved: false })),
    });
    const pi = await box.pi({ target });
    await pi.prompt("hello", twoCalls(1));
    assert.deepEqual(
      box.provider.requests.map((it) => [...it.values("kept"), ...it.values("unsaved")].join("")),
      ["ab", "ab"],
    );
    assert.match(await pi.command("/brief"), /kept +facts +delivered.*unsaved +facts +delivered/s);
  });
}

for (const [stop, reply] of Object.entries({
  Esc: (pi) => void pi.write({ type: "abort" }) ?? NEVER(),
  "an error": () => ({ status: 500 }),
})) {
  test(`after ${stop}, a new prompt still reads a long paste from Claude's cache`, async (t) => {
    const box = await sandbox(t, { files: globalItems(trailing("a", "x")) });
    const pi = await box.pi({ target: "claude-threads" });
    const first = await pi.prompt("a long paste ".repeat(10_000), () => reply(pi));
    const second = await pi.prompt("no, the other way");
    const markers = (request) => request.blocks.filter(({ marked }) => marked).map(({ role }) => role);
    assert.deepEqual([first.turns.at(-1).role, markers(first)], ["system", ["tools", "head", "user"]]);
    assert.ok(second.usage.read > 0.99 * first.usage.total, JSON.stringify(second.usage));
  });
}

const BLANK = " \n\u00a0\u3000\ufeff\n";
for (const [name, files] of Object.entries({
  "an example": example("a"),
  "a blank question in an example": example("a", { "user.md": BLANK }),
  "a blank answer in an example": example("a", { "user.2.md": "more", "assistant.2.md": BLANK }),
})) {
  test(`no API refuses ${name}, a blank profile or fact, or a rule after an empty reply`, async (t) => {
    const box = await sandbox(t, {
      files: {
        ...files,
        ...PATIENT,
        ...profiles("agent", { blank: BLANK }, { defaultProfile: "blank" }),
        ...globalItems(trailing("a", "{{exec:echo ' '}}"), trailing("b", "{{exec:true}}", { saved: false })),
        "agent/prefills/config.json": { schemaVersion: 2, defaultProfileId: "a" },
        "agent/rules/sql.md": "---\npaths: '*.sql'\n---\nName each column.",
        "work/blank": " \n",
      },
    });
    const pi = await box.pi();
    for (const target of Object.keys(ALL_TARGETS)) {
      await pi.send("new_session");
      await pi.use(target);
      // Pi by itself drops an empty reply, which leaves Mistral a user after a tool.
      await pi.prompt("one", call("read", { path: "blank" }), { text: target === "mistral-local" ? "Read." : "" });
      const last = await pi.prompt("two", call("write", { path: "a.sql", content: "" }), twoCalls(1));
      assert.deepEqual([box.provider.refusals, box.provider.requests.splice(0).length], [[], 5], target);
      assert.match(last.text, /Name each column/, target);
    }
  });
}
