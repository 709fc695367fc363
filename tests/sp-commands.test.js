import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { profiles, ROOT, sandbox } from "./kit/index.js";

const CONFIG = "agent/system-prompts/config.json";
const PROJECT_CONFIG = "work/.pi/system-prompts/config.json";
const HOUSE = "agent/system-prompts/profiles/house.md";

async function begin(t, files) {
  const box = await sandbox(t, {
    files: { ...profiles("agent", { house: "House text.\n" }), ...profiles("work/.pi", { own: "Own." }), ...files },
  });
  return { box, pi: await box.pi(), json: (file = CONFIG) => JSON.parse(box.read(file).replace("// mine", "")) };
}

test("bind and unbind edit the right file, and keep what else it holds", async (t) => {
  const { box, pi, json } = await begin(t, { [CONFIG]: '{ // mine\n  "version": 1,\n  "extra": true\n}\n' });
  assert.match(await pi.command("/sp bind house --model other --colour red"), /^unknown option --colour red/);
  assert.match(await pi.command('/sp bind house --model "x-*" --priority=-2'), /current model does not match/);
  await pi.command("/sp bind own --provider claude");
  await pi.command("/sp bind global:house --scope project --provider claude --id own-claude-any");
  await pi.command(`/sp bind house --model ${"m".repeat(70)}`);
  assert.deepEqual(json().bindings[0], {
    id: "house-any-x--",
    profile: "global:house",
    priority: -2,
    match: [{ provider: "*", model: "x-*" }],
  });
  assert.deepEqual(
    [json().bindings[1].id.length, json().extra, box.read(CONFIG).includes("// mine")],
    [64, true, true],
  );
  assert.deepEqual(json(PROJECT_CONFIG), {
    version: 1,
    bindings: [{ id: "own-claude-any", profile: "global:house", match: [{ provider: "claude", model: "*" }] }],
  });
  assert.match(
    await pi.command("/sp why"),
    /binding: project:own-claude-any\ndiscarded rules:\n {2}global:house-any-x-- does not match.*\nwarning: .*"extra"/s,
  );

  const before = box.read(CONFIG);
  assert.match(await pi.command("/sp bind global:gone --model m"), /does not exist/);
  assert.match(await pi.command("/sp bind house --model m --priority high"), /"high": it must be a number/);
  assert.match(await pi.command("/sp unbind own-claude-any"), /^Removed 1/);
  assert.match(await pi.command("/sp unbind own-claude-any"), /no binding/);
  assert.deepEqual([box.read(CONFIG), json(PROJECT_CONFIG).bindings], [before, []]);
});

test("default, set, unset and config", async (t) => {
  const { box, pi, json } = await begin(t);
  for (const line of [
    "default global:house --scope project",
    "set SUBAGENTS off",
    "set selection.mode off",
    "set inheritglobalbindings false --scope project",
  ]) {
    await pi.command(`/sp ${line}`);
  }
  assert.deepEqual(json(), { version: 1, subagents: "off", selection: { mode: "off" } });
  assert.deepEqual(json(PROJECT_CONFIG), { version: 1, defaultProfile: "global:house", inheritGlobalBindings: false });
  assert.equal(pi.status("sp"), "SP: off");
  assert.match(
    await pi.command("/sp config"),
    /"subagents": "off".*selection: off .*defaultProfile: global:house \(project\).*position: top \(default\)/s,
  );
  await pi.command("/sp unset selection");
  assert.equal(pi.status("sp"), "SP: house [auto] · next run");
  assert.match(
    await pi.command("/sp preview"),
    /^global:house: 1 layer, 11 bytes\n.*sha256 [0-9a-f]{12}\n\nHouse text.$/,
  );
  for (const line of ["set subagents maybe", "set colour red", "set inheritGlobalBindings true", "nonsense"]) {
    await pi.command(`/sp ${line}`);
    assert.equal(pi.events.findLast((event) => event.method === "notify").notifyType, "error", line);
  }
  for (const unusable of ["{oops", '{"version": 2}']) {
    box.write({ [CONFIG]: unusable });
    await pi.command("/sp set subagents inherit");
    assert.equal(box.read(CONFIG), unusable);
  }
});

test("validate finds faults that the current model does not meet", async (t) => {
  const config = {
    profiles: { house: { extends: "house" } },
    bindings: [{ id: "b", profile: "gone", match: [{ provider: "other" }] }],
  };
  const { box, pi } = await begin(t, { [CONFIG]: config });
  assert.match(
    await pi.command("/sp validate"),
    /global: config.json present, 1 profile, 1 binding.*extending itself.*does not exist/s,
  );
  assert.equal((await box.cli("pi-brief", "sp", "validate")).code, 1);
});

test("new refuses an existing profile, and edit never overwrites a change made outside", async (t) => {
  const { box, pi } = await begin(t);
  assert.match(await pi.command("/sp new house"), /already exists/);
  assert.match(await pi.command("/sp new ../escape"), /cannot be an id/);
  box.write({ [HOUSE]: "From\r\ndisk.\r\n" });
  const { dialogs } = await pi.dialogue("/sp edit house", "New\ntext.");
  assert.deepEqual([dialogs[0].prefill, box.read(HOUSE)], ["From\ndisk.\n", "New\r\ntext.\r\n"]);

  const { shown } = await pi.dialogue("/sp edit house", () => box.write({ [HOUSE]: "Outside." }) ?? "Mine.");
  const [draft] = readdirSync(box.path("agent/pi-brief/drafts"));
  assert.match(shown, new RegExp(`${draft}.*changed by something else`));
  assert.deepEqual([box.read(HOUSE), box.read(`agent/pi-brief/drafts/${draft}`)], ["Outside.", "Mine.\r\n"]);
});

test("without custom UI the menu pages ten at a time", async (t) => {
  const many = Object.fromEntries(
    Array.from({ length: 25 }, (_, index) => [`p${String(index).padStart(2, "0")}`, "Text."]),
  );
  const { pi, json } = await begin(t, profiles("agent", many));
  const { dialogs } = await pi.dialogue("/sp", "Choose", "Next", "Next", "← Prev", "global:p12");
  assert.deepEqual(
    dialogs.map(({ options }) => options.filter((option) => !/page/.test(option)).length),
    [10, 10, 10, 8, 10],
  );
  assert.equal(pi.status("sp"), "SP: p12 [manual] · next run");
  await pi.dialogue("/sp bind house", "chat", "(any model");
  assert.deepEqual(json().bindings[0].match, [{ provider: "chat", model: "*" }]);
});

test("the verbs work from the shell and in print mode", async (t) => {
  const { box, json } = await begin(t);
  const sp = async (...args) => JSON.parse((await box.cli("pi-brief", "sp", ...args, "--json")).stdout);
  assert.deepEqual(
    (await sp("list")).profiles.map(({ ref }) => ref),
    ["global:house", "project:own"],
  );
  await sp("bind", "house", "--model", "x-*");
  assert.equal((await sp("why", "--model", "acme/x-1")).binding, "global:house-any-x--");
  await sp("use", "house");
  assert.deepEqual(json().selection, { mode: "manual", profile: "global:house" });
  box.write({ "home/editor.sh": 'sed -i s/House/Home/ "$1"; touch -d tomorrow "$1"' });
  await box.node([`${ROOT}/bin/pi-brief.js`, "sp", "edit", "house"], {
    env: { VISUAL: `sh ${box.path("home/editor.sh")}` },
  });
  assert.equal((await sp("preview")).text, "Home text.");
  assert.equal((await box.cli("pi-brief", "sp", "bind", "house")).code, 2);
  assert.match((await box.node(box.piArgs({ args: ["-p", "/sp status"] }))).stderr, /profile: global:house/);
});

test("models that read alike get a binding each, and default finds a project's profile", async (t) => {
  const { pi, json } = await begin(t);
  for (const model of ["qwen3:8b", "qwen3-8b", "qwen3:8b", "qwen3-8b"])
    await pi.command(`/sp bind house --model ${model}`);
  assert.deepEqual(
    json().bindings.map(({ match }) => match[0].model),
    ["qwen3:8b", "qwen3-8b"],
  );
  await pi.command("/sp default own");
  assert.equal(json(PROJECT_CONFIG).defaultProfile, "project:own");
});

test("each verb that changes something says when profiles are switched off", async (t) => {
  const { box, pi } = await begin(t, { "agent/pi-brief.json": { profiles: { enabled: false } } });
  const caveat = /no effect while profiles are switched off/;
  const lines = ["use house", "off", "auto", "default house", "bind house --model m --id b", "unbind b", "new other"];
  for (const line of [...lines, "set position top", "unset position"]) {
    assert.match(await pi.command(`/sp ${line}`), caveat, line);
  }
  assert.match((await pi.dialogue("/sp edit house", "Changed.")).shown, caveat);
  assert.match((await box.cli("pi-brief", "sp", "use", "house")).stdout, caveat);
  assert.doesNotMatch(await pi.command("/sp list"), caveat);
  box.write({ "agent/pi-brief.json": {} });
  assert.doesNotMatch(await pi.command("/sp default house"), caveat);
});
