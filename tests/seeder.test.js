import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import { assertExtends, NEVER, sandbox, Tui } from "./kit/index.js";
import { events, isSeeder, json, logged, SEED, sha256, stateFolder } from "./kit/suggester.js";

const CONFIG = { inference: { seederModel: "chat/m", suggesterModel: "claude/m" } };
const FILES = {
  "agent/prompt-suggester/config.json": CONFIG,
  "work/README.md": "# Tides\nWhy it exists.\n",
  "work/src/main.rs": "fn tide() {}\n",
};
const tools = (...calls) => json({ type: "tools", calls: calls.map(([tool, args]) => ({ tool, arguments: args })) });
const final = (seed) => json({ type: "final", seed });

async function begin(t, files, ...steps) {
  const box = await sandbox(t, { files: { ...FILES, ...files } });
  box.provider.side = (request) => (isSeeder(request) ? (steps.shift() ?? NEVER()) : { text: "Next" });
  return { box, steps, asides: box.provider.asides, seed: () => JSON.parse(box.read(`${stateFolder(box)}/seed.json`)) };
}

test("the seeder starts from a digest, survives bad steps, and its seed grounds suggestions", async (t) => {
  const { box, asides, seed } = await begin(
    t,
    {},
    tools(
      ["ls", { path: "." }],
      ["find", { pattern: "*.rs" }],
      ["grep", { pattern: "fn t", path: "src" }],
      ["read", { path: "gone" }],
      ["grep", { pattern: "(" }],
    ),
    { text: "Here you go!" },
    final({
      ...SEED,
      categoryFindings: { vision: SEED.categoryFindings.vision, architecture: { found: true, rationale: "x" } },
    }),
    { text: `\`\`\`json\n${final(SEED).text}\n\`\`\`` },
  );
  const tui = await Tui.start(box, { rows: 40 });
  await logged(box, "reseed.completed");
  const answers = asides.map(({ turns }) => turns.at(-1).text);
  assert.match(answers[0], /^The project has 2 files.*=== README.md\n# Tides/s);
  assert.match(
    answers[1],
    /README.md\nsrc\/\n.*src\/main.rs\n.*src\/main.rs:1: fn tide.*Failed: there is no such file.*Failed: regex/s,
  );
  assert.match(answers[2], /Not accepted/);
  assert.match(answers[3], /architecture is found, but no key file.*lacks principles_guidelines/);
  assertExtends(asides);
  assert.deepEqual(
    [seed().seedVersion, seed().lastReseedReason, seed().keyFiles[0].hash],
    [3, "initial_missing", `sha256:${sha256(FILES["work/README.md"])}`],
  );
  assert.doesNotMatch(JSON.stringify(events(box)), /fn tide|Why it exists/);

  await tui.enter("hello");
  await tui.see(/Next +\[suggestion/);
  assert.match(asides.at(-1).head, /A tide calculator/);
  assert.match(
    (await box.cli("pi-brief", "suggester", "seed-trace")).stdout,
    /seeder.run.started.*seeder.validation.failed.*seeder.run.completed/s,
  );
});

test("it reads nothing ignored, secret or outside the project", async (t) => {
  const hidden = ["ignored.md", ".env", "src/.env.local", "deploy.pem", "notes.md", ".git/config"];
  const files = Object.fromEntries(
    [...hidden.map((name) => `work/${name}`), "home/README.md"].map((path) => [
      path,
      "-----BEGIN PRIVATE KEY----- HIDDEN".slice(path === "work/notes.md" ? 0 : -6),
    ]),
  );
  const paths = [...hidden, "../home/README.md", "link.md", "linked/README.md"];
  const { box, asides, steps } = await begin(t, { ...files, "work/.gitignore": "ignored.md" });
  symlinkSync(box.path("home/README.md"), box.path("work/link.md"));
  symlinkSync(box.path("home"), box.path("work/linked"));
  const reads = [...paths, box.path("home/README.md")].map((path) => ["read", { path }]);
  steps.push(
    tools(...reads.slice(0, 8)),
    tools(...reads.slice(8), ["grep", { pattern: "HID+EN" }], ["grep", { pattern: "--hidden", path: ".." }]),
    final(SEED),
  );
  await Tui.start(box);
  await logged(box, "reseed.completed");
  assert.deepEqual([asides.length, /HIDDEN/.test(asides.at(-1).text)], [3, false]);
});

test("the original's seed stays current, and a changed key file updates only what changed", async (t) => {
  const { box, asides, seed, steps } = await begin(t, { "work/DESIGN.md": "Unrelated design." });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...args], {
      cwd: box.path("work"),
      env: box.env,
    })
      .toString()
      .trim();
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "a"],
  ])
    git(...args);
  const old = {
    ...SEED,
    seedVersion: 3,
    sourceCommit: git("rev-parse", "HEAD"),
    generatorVersion: "2026-03-11.2",
    seederPromptVersion: "2026-03-11.2",
    suggestionPromptVersion: "2026-03-11.1",
    configFingerprint: `sha256:${sha256('{"seed":{"maxDiffChars":3000},"inference":{"seederModel":"chat/m","seederThinking":"session-default"}}')}`,
    keyFiles: [{ ...SEED.keyFiles[0], hash: `sha256:${sha256(FILES["work/README.md"])}` }],
  };
  box.write({ "work/.pi/suggester/seed.json": old });
  const tui = await Tui.start(box);
  assert.equal((await logged(box, "stale.check.completed")).meta.reason, null);

  box.write({ "work/README.md": "# Tides\nNow with waves.\n" });
  steps.push(final({ objectivesSummary: "Add waves." }));
  await tui.enter("/new");
  await logged(box, "reseed.completed");
  assert.deepEqual(
    [asides.length, /Now with waves/.test(asides[0].text), /Unrelated/.test(asides[0].text)],
    [1, true, false],
  );
  const { objectivesSummary, projectIntentSummary, lastReseedReason, lastChangedFiles } = seed();
  assert.deepEqual(
    [objectivesSummary, projectIntentSummary, lastReseedReason, lastChangedFiles],
    ["Add waves.", SEED.projectIntentSummary, "key_file_changed", ["README.md"]],
  );
  assert.deepEqual(JSON.parse(box.read("work/.pi/suggester/seed.json")), old);
});

test("one Pi seeds at a time, quitting ends its call, and a home directory is not seeded", async (t) => {
  const { box, asides } = await begin(t);
  const first = await Tui.start(box);
  await first.see(/seeding…/);
  const second = await Tui.start(box);
  await second.see(/pi-brief.ts/);
  await second.enter("/suggester reseed");
  await second.see(/another Pi is already at it/);
  await first.press("C-d");
  await asides[0].closed;

  const atHome = await Tui.start(box, { env: { HOME: box.path("work") } });
  await atHome.see(/pi-brief.ts/);
  await atHome.enter("/suggester reseed");
  await atHome.see(/home or root directory/);
  assert.equal(asides.length, 1);
});

test("a seeder that never finishes is stopped, reported, and not started again unasked", async (t) => {
  const { box, asides } = await begin(
    t,
    { "agent/prompt-suggester/config.json": { ...CONFIG, seed: { maxSteps: 2 } } },
    ...Array(9).fill(tools(["ls", {}])),
  );
  const tui = await Tui.start(box);
  await tui.see(/no valid seed in 2 steps/);
  assert.match(asides[2].turns.at(-1).text, /No steps are left/);
  await tui.enter("/new");
  await logged(box, "stale.check.completed", 2);
  await tui.enter("/suggester");
  await tui.see(/^ log:/m);
  assert.equal(asides.length, 3);
});

test("the seeder is told its limits, gets over a passing error, and may speak before its JSON", async (t) => {
  const { box, asides } = await begin(
    t,
    {},
    { status: 503 },
    tools(["ls", { path: "gone" }], ...Array(9).fill(["ls", {}])),
    { text: `I have seen {enough}. Here it is:\n${final(SEED).text}\nThat is all.` },
  );
  await Tui.start(box);
  await logged(box, "reseed.completed");
  assert.equal(asides.length, 3);
  assert.match(asides[0].head, /16 steps, of up to 8 calls/);
  assert.match(asides[2].turns.at(-1).text, /last 2 were dropped.*ls gone\nFailed: there is no such folder/s);
});

test("two equal failures end the run, and status says why", async (t) => {
  const { box, asides } = await begin(t, {}, { text: "Hm." }, { text: "Let me think.\nNo." });
  await Tui.start(box);
  await logged(box, "reseed.failed");
  assert.equal(asides.length, 2);
  assert.match((await box.cli("pi-brief", "suggester", "status")).stdout, /^last seeding failed: .*twice alike/m);
});

test("a failing tool call ends the run when it is made again in a later step", async (t) => {
  const missing = ["read", { path: "gone.md" }];
  const { box, asides } = await begin(
    t,
    {},
    tools(missing, missing),
    tools(["read", { path: "other.md" }]),
    json({ type: "tool", tool: "read", arguments: { path: "./gone.md", limit: 5 } }),
  );
  await Tui.start(box);
  assert.match((await logged(box, "reseed.failed")).meta.reason, /twice alike: a call of read failed/);
  assert.equal(asides.length, 3);
});

test("a final object counts, also when the prose after it quotes a tool call", async (t) => {
  const text = `${final(SEED).text}\nI had no need of ${tools(["ls", {}]).text}, so I sent ${final({}).text}.`;
  const { box, asides, seed } = await begin(t, {}, { text });
  await Tui.start(box);
  await logged(box, "reseed.completed");
  assert.deepEqual([asides.length, seed().projectIntentSummary], [1, SEED.projectIntentSummary]);
});
