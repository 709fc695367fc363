import assert from "node:assert/strict";
import { test } from "node:test";
import { ROOT, sandbox, skill, Tui } from "./kit/index.js";
import { BUG, begin, FEATURE, notes, UNSURE, verdict, WAITING } from "./kit/routing.js";

const RELEASE = {
  files: skill("release"),
  config: { ...WAITING, routes: [{ skill: "release", description: "Publishing a new version" }] },
};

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

test("/route explains the last decision, and overrides the next ones", async (t) => {
  const { pi, asides } = await begin(t);
  await pi.prompt(FEATURE);
  await pi.prompt("ok");
  assert.match(
    await pi.command("/route"),
    /last prompt: continuation, decided by a local rule.*\nit continues: lightweight feature, decided by the local classifier/,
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

test("beside a route of the user's, plain prompts cost no call unless they could belong to it", async (t) => {
  const { pi, asides } = await begin(t, { ...RELEASE, side: () => verdict("release") });
  for (const prompt of ["thanks", "push it", "What does this function do?"])
    assert.deepEqual([notes(await pi.prompt(prompt)), asides], [[], []], prompt);
  for (const prompt of ["push the release tag", "how do we publish?"])
    assert.match((await pi.prompt(prompt)).latest("routing_note"), /release\/SKILL.md/, prompt);
  assert.equal(asides.length, 2);
});

test("/route SKILL forces that route, also after a resume", async (t) => {
  const { box, pi, asides } = await begin(t, RELEASE);
  assert.match(await pi.command("/route relase"), /no route "relase"; did you mean "release"/);
  assert.match(await pi.command("/route release"), /mode: skill release/);
  await pi.prompt(BUG);
  await pi.stop();
  const resumed = await box.pi({ args: ["--continue"] });
  assert.match((await resumed.prompt(FEATURE)).latest("routing_note"), /release\/SKILL.md/);
  await resumed.command("/route auto");
  assert.deepEqual([(await resumed.prompt("thanks")).latest("routing_note"), asides], [null, []]);
});

test("/route completes the skills of routes", async (t) => {
  const box = await sandbox(t, { files: { ...RELEASE.files, "agent/pi-brief.json": RELEASE.config } });
  const tui = await Tui.start(box);
  await tui.see(/pi-brief.ts/);
  await tui.type("/route rel");
  await tui.see(/→ release/);
  await tui.press("Tab");
  await tui.see(/\/route release/);
});
