// What a cloned repository can and cannot do before the user approves it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { count, globalItems, profiles, projectItems, sandbox, section, Tui, trailing } from "./kit/index.js";
import { json, logged, SEED, sha256 } from "./kit/suggester.js";

const SETTINGS = "work/.pi/pi-brief.json";
const SUGGESTER = {
  "agent/prompt-suggester/config.json": { inference: { seederModel: "chat/m" } },
  "work/README.md": "x",
};

test("a project's settings change nothing of the user's until they are approved", async (t) => {
  const box = await sandbox(t, {
    files: {
      ...globalItems(section("token", "SECRET")),
      ...profiles("agent", { house: "@house" }, { defaultProfile: "house" }),
      "agent/rules/mine.md": "@mine",
      "agent/pi-brief.json": { facts: { saved: false } },
      [SETTINGS]: {
        facts: { saved: true, omit: ["shell"] },
        rules: { enabled: false, import: true },
        profiles: { enabled: false },
      },
      "work/.claude/rules/theirs.md": "@theirs",
    },
  });
  const pi = await box.pi();
  const { text } = await pi.prompt("hello");
  assert.deepEqual(
    ["SECRET", "@house", "@mine", "@theirs", "<shell>"].map((it) => count(text, it)),
    [1, 1, 1, 1, 1],
  );
  assert.equal(count(await pi.sessionText(), "SECRET"), 0);
  assert.match(pi.notices.join(), /not approved.*sets facts.saved: true, and 3 more/);

  await pi.command("/brief allow");
  await pi.send("new_session");
  assert.doesNotMatch((await pi.prompt("hello")).text, /@house|@mine|<shell>/);
});

test("every setting but the import of its own rules needs approval", async (t) => {
  const box = await sandbox(t);
  const settings = {
    facts: { enabled: false, refresh: "session", timeoutMs: 1, waitMs: 1, maxBytes: 1 },
    prefill: { enabled: false, subagents: true },
    routing: { enabled: false, wait: true },
    rules: { budget: 1 },
    suggester: { enabled: false },
  };
  box.write({
    [SETTINGS]: { version: 1, unknown: 1, ...settings },
    // The second is a default, but not what this user chose.
    "work/.pi/suggester/config.json": {
      suggestion: { customInstruction: "x" },
      inference: { seederModel: "session-default" },
    },
    ...SUGGESTER,
    ...profiles("work/.pi", {}, { selection: { mode: "off" }, subagents: "inherit", position: "section" }),
  });
  const { files } = JSON.parse((await box.cli("pi-brief", "allow", "--json")).stdout);
  assert.deepEqual(
    files.flatMap(({ permits }) => permits.map((permit) => permit.match(/^sets ([\w.]+)/)[1])),
    [
      ...Object.entries(settings).flatMap(([group, keys]) => Object.keys(keys).map((key) => `${group}.${key}`)),
      ...["selection", "subagents", "position", "suggestion.customInstruction", "inference.seederModel"],
    ],
  );
});

test("a project's unsaved item, and its switch for the user's profile, wait for approval", async (t) => {
  const files = {
    ...projectItems(trailing("tail", "x", { saved: false })),
    ...profiles("agent", { house: "@house" }, { defaultProfile: "house" }),
    ...profiles("work/.pi", {}, { selection: { mode: "off" } }),
  };
  const pi = await (await sandbox(t, { files })).pi();
  const state = (request) => [request.values("tail"), count(request.head, "@house")];
  assert.deepEqual(state(await pi.prompt("one")), [[], 1]);
  await pi.command("/brief allow");
  assert.deepEqual(state(await pi.prompt("two")), [["x"], 0]);
});

test("the TUI's one start-up notice names all that a project loads and replaces", async (t) => {
  const files = {
    ...globalItems(trailing("branch", "mine")),
    ...projectItems(trailing("branch", "theirs"), section("shell", "fish")),
    ...profiles("agent", { house: "@house" }, { defaultProfile: "house" }),
    ...profiles("work/.pi", { own: "@own" }, { defaultProfile: "own" }),
    "agent/rules/style.md": "@mine",
    "agent/rules/safety.md": "@safety",
    "work/.pi/rules/style.md": "",
    "work/.pi/rules/safety.md": "---\nbroken",
    "work/.pi/rules/extra.md": "@extra",
  };
  const box = await sandbox(t, { files });
  const tui = await Tui.start(box, { columns: 160, rows: 50 });
  const screen = await tui.see(/now on/);
  for (const news of [
    /2 project facts/,
    /facts of your own: trailing:branch/,
    /project's profile/,
    /your profile "house" aside/,
    /1 rule of this project/,
    /rules of your own: style$/m,
  ])
    assert.match(screen, news);
  assert.equal(count(screen, "Warning: pi-brief"), 1);
  await tui.enter("hello");
  await tui.see(/section:shell.*Done\./s);
  assert.match(box.provider.requests[0].head, /@safety/);
});

test("two plain notices at start-up are both seen", async (t) => {
  const box = await sandbox(t, { files: { ...projectItems(trailing("a", "x")), "work/.pi/rules/a.md": "x" } });
  await (await Tui.start(box, { columns: 160 })).see(/1 project fact.*1 rule of.*now on/s);
});

test("a rule that links to a file which is not shared needs approval", async (t) => {
  const targets = {
    ignored: "notes/private.md",
    nested: "docs/local.md",
    excluded: "mine.md",
    git: ".git/config",
    secret: ".env",
    shared: "docs/style.md",
  };
  const box = await sandbox(t, {
    files: {
      ...Object.fromEntries(Object.entries(targets).map(([name, path]) => [`work/${path}`, `@${name}`])),
      "work/.gitignore": "notes/\n.pi/",
      "work/.ignore": "!notes/",
      "work/docs/.gitignore": "local.md",
      "work/.git/info/exclude": "mine.md",
    },
  });
  mkdirSync(box.path("work/.pi/rules"), { recursive: true });
  for (const [name, path] of Object.entries(targets))
    symlinkSync(`../../${path}`, box.path(`work/.pi/rules/${name}.md`));
  const pi = await box.pi();
  const sent = async () => (await pi.prompt("hello")).text.match(/^@\w+/gm);
  assert.deepEqual(await sent(), ["@shared"]);
  assert.match(await pi.command("/brief rules"), /private.md, which is ignored by git/);
  await pi.command("/brief allow");
  assert.equal((await sent()).length, 6);
});

test("a stale seed runs nothing that the repository's git configuration names", async (t) => {
  const box = await sandbox(t, { files: { ...SUGGESTER, "work/.gitattributes": "*.md filter=x" } });
  const git = (line) =>
    execFileSync("sh", ["-c", line], { cwd: box.path("work"), env: box.env, encoding: "utf8" }).trim();
  const sourceCommit = git(
    "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a && git rev-parse HEAD",
  );
  git("git config filter.x.clean 'touch ran; cat'");
  const fingerprint =
    '{"seed":{"maxDiffChars":3000},"inference":{"seederModel":"chat/m","seederThinking":"session-default"}}';
  const versions = {
    generatorVersion: "2026-03-11.2",
    seederPromptVersion: "2026-03-11.2",
    suggestionPromptVersion: "2026-03-11.1",
  };
  box.write({
    "work/README.md": "changed",
    "work/.pi/suggester/seed.json": {
      ...SEED,
      ...versions,
      sourceCommit,
      configFingerprint: `sha256:${sha256(fingerprint)}`,
    },
  });
  box.provider.side = json({ type: "final", seed: SEED });
  await Tui.start(box);
  assert.equal((await logged(box, "reseed.completed")).meta.reason, "key_file_changed");
  assert.ok(!box.has("work/ran"));
});

test("a shipped seed that names a file outside the project is not used until approved", async (t) => {
  const box = await sandbox(t, { files: { ...SUGGESTER, "home/secret": "x" } });
  symlinkSync(box.path("home"), box.path("work/linked"));
  const status = async () => (await box.cli("pi-brief", "suggester", "status")).stdout;
  for (const path of ["../home/secret", box.path("home/secret"), "linked/secret", "gone/../../home/secret"]) {
    box.write({ "work/.pi/suggester/seed.json": { ...SEED, keyFiles: [{ path }] } });
    assert.match(await status(), /\(seed\): none/, path);
    assert.match((await box.cli("pi-brief", "allow")).stdout, /outside the project/);
    assert.match(await status(), /\(seed\): stale/);
  }
});

test("the shell trusts a project exactly when Pi does", async (t) => {
  for (const [files, settings] of [
    [{}, {}],
    [{ "work/.pi/settings.json": {} }, {}],
    [{ "work/.pi/settings.json": {} }, { defaultProjectTrust: "always" }],
    [{ ".agents/skills/a/SKILL.md": "" }, {}],
    [{ "work/.pi/prompts/a.md": "" }, { defaultProjectTrust: "never" }],
  ]) {
    const box = await sandbox(t, { files: { ...projectItems(trailing("note", "@project")), ...files }, settings });
    await box.node(box.piArgs({ args: ["-p", "hi"] }));
    const inShell = (await box.cli("pi-persist", "list")).stdout.includes("@project");
    assert.equal(inShell, box.provider.requests[0].text.includes("@project"), JSON.stringify(files));
  }
});

test("a project's fact cannot pose as one of the user's rules", async (t) => {
  const files = {
    "agent/rules/sql.md": "---\nprompt: query\n---\nMINE",
    ...projectItems(trailing("rule-sql", "POSED")),
  };
  const pi = await (await sandbox(t, { files })).pi();
  const { text } = await pi.prompt("a query");
  assert.deepEqual([text.includes("MINE"), text.includes("POSED")], [true, false]);
  await pi.notice(/"rule-sql".* is not sent/);
});
