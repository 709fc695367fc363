// Slips that a newcomer makes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { sandbox, skill } from "./kit/index.js";

test("/persist add keeps a note as typed, or refuses it", async (t) => {
  const box = await sandbox(t, { files: { "agent/pi-persist.json": { items: [] } } });
  const pi = await box.pi();
  assert.match(await pi.command("/persist add a Never push --force on main"), /unknown option --force on.*quotes/);
  await pi.command('/persist add b "Never push --force on main" --channel "section"');
  await pi.command(`/persist add c Don't use "var" here --priority 1`);
  assert.deepEqual(
    JSON.parse(box.read("agent/pi-persist.json")).items.map(({ content }) => content),
    ["Never push --force on main", `Don't use "var" here`],
  );
});

test("check names broken fences, misplaced files and odd values", async (t) => {
  const findings = [
    ["agent/rules/a.md", "paths: *.sql\n---\ntext", "a.md:1: front matter needs"],
    ["agent/rules/b.md", "----\nglobs: *.sql\n----\ntext", "b.md:2: front matter needs"],
    ["agent/rules/c.md.txt", "text", "c.md.txt: not read: its name must end in .md"],
    ["agent/system-prompts/d.md", "text", "d.md: not read: a profile belongs in profiles/"],
    ["work/.pi/pi_persist.json", "{}", "its name must be pi-persist.json"],
    ["work/pi-brief.json", "{}", "it belongs in .pi/"],
    ["agent/pi-persist.json", "{\n“items”: []}", "pi-persist.json:2: invalid JSON: quotes must be straight"],
    ["agent/pi-brief.json", '{"rules": {"budget": "9k"}}', "must be a whole number"],
  ];
  const box = await sandbox(t, { files: Object.fromEntries(findings) });
  const { stdout } = await box.cli("pi-brief", "check");
  for (const [, , message] of findings) assert.ok(stdout.includes(message), `${message} in ${stdout}`);
  assert.match(stdout, /^4 errors, 4 warnings/);
});

test("/brief check names the routes and the classifier that would fail", async (t) => {
  const routes = [{ skill: "gone" }, { skill: "release", requires: ["list.md"] }, { skill: "release" }];
  const files = { ...skill("release"), "agent/pi-brief.json": { routes, routing: { model: "haiku" } } };
  const shown = await (await (await sandbox(t, { files })).pi()).command("/brief check");
  assert.match(shown, /^3 error.*gone skill.*does not list it.*list.md is missing.*no model "haiku"/s);
});

test("on a fresh installation /route feature says that routing is idle, and audit finds nothing", async (t) => {
  const box = await sandbox(t);
  assert.match((await box.cli("pi-brief", "audit")).stdout, /^0 session/);
  assert.match(await (await box.pi()).command("/route feature"), /Routing is idle/);
});

test("bash completes the verbs of a command", async (t) => {
  const script = (await (await sandbox(t)).cli("pi-brief", "completions", "bash")).stdout;
  const input = `${script}
    COMP_WORDS=(pi-brief sp un); COMP_CWORD=2; _pi__brief pi-brief un sp; echo "\${COMPREPLY[@]}"`;
  assert.equal(execFileSync("bash", { input, encoding: "utf8" }), "unbind unset\n");
});
