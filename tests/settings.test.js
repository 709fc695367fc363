// A broken settings file never falls back to the defaults.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { rmSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import {
  assertExtends,
  CONTROLS,
  count,
  globalItems,
  HOSTED,
  profiles,
  sandbox,
  section,
  skill,
  Tui,
  trailing,
  WORKFLOW,
} from "./kit/index.js";

const FILE = "agent/pi-brief.json";
const FILES = {
  ...globalItems(section("token", "SECRET-1"), trailing("key", "SECRET-2")),
  ...profiles("agent", { house: "@house" }, { defaultProfile: "house" }),
  ...WORKFLOW,
  "agent/rules/mine.md": "@mine",
};
const UNSURE = "Kümmere dich darum";
const BROKEN = {
  "a missing comma": '{ "facts": { "saved": false } "rules": {} }',
  "a quoted false": { facts: { saved: "false" } },
  "a misspelt saved": { facts: { save: false } },
  "a misspelt group around saved": { fact: { saved: false } },
  "saved outside its group": { saved: false },
  "another encoding": Buffer.from('{ "facts": { "saved": false } } // f\xfcr', "latin1"),
};

async function assertNothingStored(box, pi) {
  await pi.stop();
  const { stdout } = spawnSync("grep", ["-rl", "SECRET", "."], { cwd: box.path("agent"), encoding: "utf8" });
  assert.equal(stdout, "./pi-persist.json\n");
}

test("an item with a misspelt saved is skipped, and not stored", async (t) => {
  const items = [trailing("a", "SECRET-1", { save: false }), section("b", "SECRET-2", { Saved: false })];
  const box = await sandbox(t, { files: globalItems(...items, trailing("c", "PLAIN", { why: "a note" })) });
  const pi = await box.pi();
  const { text } = await pi.prompt("hello");
  assert.deepEqual([count(text, "SECRET"), count(text, "PLAIN")], [0, 1]);
  assert.match((await box.cli("pi-brief", "check")).stdout, /"save" \(did you mean "saved"\?\); the item is skipped/);
  await assertNothingStored(box, pi);
});

for (const [fault, content] of Object.entries(BROKEN)) {
  test(`with ${fault} at the start, nothing is stored or spent, and everything arrives`, async (t) => {
    const box = await sandbox(t, { files: { ...FILES, [FILE]: content } });
    const pi = await box.pi({ target: "hosted", before: [HOSTED] });
    await pi.prompt(UNSURE);
    const last = await pi.prompt("two");
    await pi.command("/brief");
    assert.deepEqual(
      ["SECRET", "@house", "@mine", "The operator, who set up"].map((it) => count(last.text, it)),
      [2, 1, 1, 1],
    );
    assert.deepEqual(
      [count(last.head, "SECRET"), box.provider.asides, count(pi.notices.join(), "no side call is made")],
      [0, [], 1],
    );
    await assertNothingStored(box, pi);
    assertExtends(box.provider.requests);
  });

  test(`${fault} in a running session leaves its last good settings`, async (t) => {
    const box = await sandbox(t, {
      files: {
        ...FILES,
        [FILE]: {
          facts: { saved: false, omit: ["shell", "platform", "arch"] },
          rules: { enabled: false },
          routing: { enabled: false },
        },
      },
    });
    const pi = await box.pi({ after: [CONTROLS] });
    await pi.prompt("one");
    box.write({ [FILE]: content });
    await pi.prompt("two");
    await pi.command("/do-reload");
    const last = await pi.prompt("three");
    assert.deepEqual([count(last.turns.at(-1).text, "SECRET"), count(last.text, "@mine")], [2, 0]);
    assert.match(pi.notices.join(), /pi-brief.json:\d/);
    await assertNothingStored(box, pi);
  });
}

test("an unknown key, and a broken file that was never approved, are only reported", async (t) => {
  const box = await sandbox(t, {
    files: { ...FILES, [FILE]: { facts: { colour: 1 } }, "work/.pi/pi-brief.json": "{ oops" },
  });
  const pi = await box.pi();
  assert.match((await pi.prompt("one")).head, /SECRET-1/);
  assert.match(pi.notices.join(), /unknown key "facts.colour".*invalid JSON/s);
  assert.doesNotMatch(pi.notices.join(), /no side call/);
});

test("a project's approved settings do not fall open when they break", async (t) => {
  const box = await sandbox(t, { files: { ...FILES, "work/.pi/pi-brief.json": { facts: { saved: false } } } });
  await box.cli("pi-brief", "allow");
  box.write({ "work/.pi/pi-brief.json": BROKEN["a missing comma"] });
  const pi = await box.pi();
  await pi.prompt("one");
  await assertNothingStored(box, pi);
});

for (const broken of [FILE, "agent/prompt-suggester/config.json"]) {
  test(`with ${broken} broken, the suggester calls no model`, async (t) => {
    const box = await sandbox(t, {
      files: { "agent/prompt-suggester/config.json": {}, "work/README.md": "x", [broken]: "{ oops" },
    });
    const tui = await Tui.start(box, { target: "hosted", before: [HOSTED], columns: 160 });
    await tui.see(/suggester calls no model/);
    box.provider.script.push({ text: "One." }, { text: "Shall I run the tests?" });
    await tui.enter("hello");
    await tui.see(/One\./);
    await tui.enter("again");
    await tui.see(/Yes, go ahead/);
    assert.deepEqual(box.provider.asides, []);
  });
}

test("a bad route costs that route alone", async (t) => {
  const good = { skill: "release", examples: ["Cut a release"] };
  const routes = [{ description: "no skill" }, "text", { skill: "other", requires: "a.md" }, good];
  const pi = await (await sandbox(t, { files: { ...skill("release"), [FILE]: { routes } } })).pi();
  assert.match((await pi.prompt("Cut a release")).latest("routing_note"), /release\/SKILL.md/);
  assert.deepEqual([count(pi.notices.join(), "the route is skipped"), pi.notices.length], [3, 1]);
});

test("a blanked file keeps its settings, and a dead link or a null never means the default", async (t) => {
  const secret = globalItems(trailing("token", "s3cret"));
  const box = await sandbox(t, { files: { ...secret, "agent/pi-brief.json": { facts: { saved: false } } } });
  const running = await box.pi();
  await running.prompt("one");
  box.write({ "agent/pi-brief.json": "" });
  await running.prompt("two");
  await running.notice(/is empty now/);

  box.write({ "agent/pi-brief.json": { facts: { saved: null } } });
  await (await box.pi()).prompt("one");
  rmSync(box.path("agent/pi-brief.json"));
  symlinkSync(box.path("home/moved.json"), box.path("agent/pi-brief.json"));
  const linked = await box.pi();
  await linked.prompt("one");
  await linked.notice(/links to .*moved\.json, which does not exist/);
  assert.ok(!box.has("agent/pi-brief/ledger"));
});
