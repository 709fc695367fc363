// `fixtures/1` is what version 1 of each stored format looks like. Never change it: add a folder for a new version.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { count, globalItems, profiles, projectItems, ROOT, sandbox, section, trailing, WORKFLOW } from "./kit/index.js";
import { sha256, stateFolder } from "./kit/suggester.js";

const FIXTURES = join(ROOT, "tests/fixtures/1");
const RESUME = { args: ["--session", "../session.jsonl"] };

async function restore(t, change = (text) => text) {
  const files = {
    ...globalItems(trailing("note", "stored value"), section("style", "frozen value")),
    ...projectItems(trailing("cmd", "{{exec:echo approved}}")),
    ...profiles("agent", { house: "Stored profile." }),
    ...WORKFLOW,
    "agent/rules/r.md": "---\nprompt: chart\n---\nStored rule.",
  };
  const box = await sandbox(t, { files });
  // An approval is tied to the file's place, which differs in each sandbox.
  const digest = sha256(`${box.path("work/.pi/pi-persist.json")}\n${box.read("work/.pi/pi-persist.json")}`);
  for (const entry of readdirSync(FIXTURES, { recursive: true, withFileTypes: true }).filter((it) => it.isFile())) {
    const name = relative(FIXTURES, join(entry.parentPath, entry.name));
    const text = readFileSync(join(FIXTURES, name), "utf8")
      .replaceAll("{root}", box.root)
      .replace(/(?<="pi-persist.json": ")\w+/, digest);
    box.write({ [name.replace(/^suggester/, stateFolder(box))]: name === "session.jsonl" ? change(text) : text });
  }
  return box;
}

test("every stored format opens whole", async (t) => {
  const box = await restore(t);
  const pi = await box.pi(RESUME);
  const request = await pi.prompt("go ahead");
  const { mark } = JSON.parse(box.read("agent/pi-brief/mark.json"));
  for (const text of ["Stored profile.", "a question", "frozen value", "stored value", "<cmd>approved", "Stored rule."])
    assert.equal(count(request.text, text), 1, text);
  assert.match(
    request.turns[2].text,
    new RegExp(`^Add a button.*mark="${mark}".*stored value.*routing_note.*Stored rule`, "s"),
  );
  assert.equal(pi.status("feature-category"), "lightweight-feature");
  assert.match(await pi.command("/suggester status"), /1 key file.*1 passed over/s);
  assert.match(await pi.command("/suggester ab stats"), /default +1 +0.*mine +0 +1/s);
  assert.match(await pi.command("/suggester variant"), /mine/);
  assert.match(await pi.command("/prefill status"), /^Choice: a/);
  assert.doesNotMatch(pi.notices.join(), /cannot|not approved/);
});

for (const [fault, change] of Object.entries({
  "of a newer version": (text) => text.replaceAll('"data":{"version":1', '"data":{"version":99'),
  "that are corrupt": (text) => text.replace(/"data":\{"version":1.*\}(?=,"id")/g, '"data":[null]'),
})) {
  test(`records ${fault} are announced, and the current values are sent again`, async (t) => {
    const pi = await (await restore(t, change)).pi(RESUME);
    const request = await pi.prompt("hello");
    assert.deepEqual([request.values("note"), request.values("style")], [["stored value"], ["frozen value"]]);
    assert.equal(count(pi.notices.join(), "a record in this session cannot be read"), 1);
  });
}
