import assert from "node:assert/strict";
import { test } from "node:test";
import { sandbox } from "./kit/index.js";
import { stateFolder } from "./kit/suggester.js";

const PROJECT = "work/.pi/suggester/config.json";
const shell =
  (box) =>
  async (...args) =>
    JSON.parse((await box.cli("pi-brief", "suggester", ...args, "--json")).stdout);

test("both layouts are read in order, and a repository's keys need approval", async (t) => {
  const box = await sandbox(t);
  box.write({
    "home/.pi/suggester/config.json": {
      schemaVersion: 8,
      suggestion: { maxSuggestionChars: 1, maxToolSignals: 1, ghostAcceptKeys: ["tab"] },
    },
    "agent/prompt-suggester/config.json": {
      suggestion: { maxToolSignals: 2, maxTouchedFiles: 2 },
      inference: { seederThinking: "off" },
    },
    [`${stateFolder(box)}/config.json`]: { suggestion: { maxTouchedFiles: 3, strategy: "nonsense" } },
    [PROJECT]: { suggestion: { displayMode: "widget" }, inference: { suggesterModel: "dear/model" } },
  });
  const run = shell(box);
  const { suggestion, inference } = await run("config", "show");
  const { maxSuggestionChars, maxToolSignals, maxTouchedFiles, displayMode, ghostAcceptKeys, strategy } = suggestion;
  assert.deepEqual(
    [maxSuggestionChars, maxToolSignals, maxTouchedFiles, displayMode, ghostAcceptKeys, strategy],
    [1, 2, 3, "ghost", ["tab"], "compact"],
  );
  assert.equal(inference.suggesterModel, "session-default");
  assert.match(
    (await box.cli("pi-brief", "suggester", "status")).stdout,
    /^suggester: free .*config.json:4: "suggestion.strategy": it cannot be/s,
  );
  await box.cli("pi-brief", "allow");
  assert.equal((await run("config")).inference.suggesterModel, "dear/model");
});

test("settings are checked before they are written, and unknown keys survive", async (t) => {
  const box = await sandbox(t, { files: { [PROJECT]: { mine: 1 } } });
  const pi = await box.pi();
  for (const line of [
    'config set suggestion.ghostAcceptKeys ["space", "right"]',
    "model set suggester chat/m --project",
    "model project seeder chat/m",
    "model project seeder clear",
    "thinking suggester low",
    "instruction set project Be brief.",
    "config set user steering.acceptedThreshold 0.5",
  ]) {
    assert.match(await pi.command(`/suggester ${line}`), /config.json\.$/, line);
  }
  const written = {
    mine: 1,
    suggestion: { ghostAcceptKeys: ["space", "right"], customInstruction: "Be brief." },
    inference: { suggesterModel: "chat/m", seederModel: "session-default", suggesterThinking: "low" },
  };
  for (const line of [
    "config set schemaVersion 9",
    "config set suggestion.nope 1",
    "config set suggestion.maxSuggestionChars 0",
    'config set suggestion.ghostAcceptKeys ["enter"]',
    "thinking seeder huge",
    "model suggester no/such",
    "reseed",
    "config whatever",
    "variant whatever",
  ]) {
    await pi.command(`/suggester ${line}`);
    assert.equal(pi.events.findLast((event) => event.method === "notify").notifyType, "error", line);
  }
  assert.deepEqual(JSON.parse(box.read(PROJECT)), written);
  await pi.dialogue("/suggester instruction set user", "From the editor.");
  await pi.command("/suggester config reset project");
  assert.deepEqual([box.has(PROJECT), await pi.command("/suggester instruction")], [false, "From the editor."]);
  assert.match(await pi.command("/suggester whatever"), /has no command "whatever".*^suggester: off/ms);
  assert.doesNotMatch((await pi.prompt("hello")).text, /suggester/);
});

test("variants are created, changed, used and deleted", async (t) => {
  const run = shell(await sandbox(t));
  for (const line of [
    "create a",
    "set a strategy transcript-steering",
    "duplicate a b",
    "use b",
    "rename b c",
    "delete a",
  ])
    await run("variant", ...line.split(" "));
  assert.deepEqual(await run("variant"), {
    activeVariant: "c",
    variants: { c: { strategy: "transcript-steering" }, default: {} },
  });
  assert.equal((await run("config")).suggestion.strategy, "transcript-steering");
  assert.equal((await run("variant", "delete", "c")).activeVariant, "default");
});

test("a model replaces the one that the original kept for this folder, outside the repository", async (t) => {
  const box = await sandbox(t);
  box.write({ [`${stateFolder(box)}/config.json`]: { inference: { seederModel: "old/model" } } });
  const run = shell(box);
  await run("model", "seeder", "new/model");
  assert.deepEqual([(await run("model")).seederModel, box.has(PROJECT)], ["new/model", false]);
});
