import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { test } from "node:test";
import { projectItems, sandbox, trailing } from "./kit/index.js";

const rule = (header) => `---\n${header}\n---\nText.\n`;
const skill = (name) => `---\nname: ${name}\ndescription: Steps.\n---\nSteps.\n`;
const routes = (...skills) => ({ "work/.pi/pi-brief.json": { routes: skills.map((name) => ({ skill: name })) } });

async function clone(t, files, settings) {
  const box = await sandbox(t, { files, settings });
  box.commit();
  return box;
}

async function check(box, ...options) {
  const { code, stdout } = await box.cli("pi-brief", "check", "--json", ...options);
  return { code, ...JSON.parse(stdout) };
}

for (const defaultProjectTrust of ["ask", "never"]) {
  test(`a fresh clone passes, and its files are checked, with trust set to ${defaultProjectTrust}`, async (t) => {
    const files = {
      ...projectItems(trailing("a", "{{exec:touch ran}}")),
      ...routes("release"),
      "work/.pi/skills/release/SKILL.md": skill("release"),
    };
    const box = await clone(t, files, { defaultProjectTrust });
    const sound = await check(box, "--strict");
    assert.deepEqual([sound.code, sound.problems], [0, []]);
    assert.deepEqual([box.has("work/ran"), box.has("agent/pi-brief")], [false, false]);

    box.write({ "work/.pi/rules/bad.md": rule("action: maybe"), ...routes("release", "gone") });
    const { code, problems } = await check(box, "--strict");
    assert.deepEqual([code, problems.map((problem) => problem.code)], [1, ["invalid", "missing-skill"]]);
  });
}

test("only --strict fails on a warning, and saying no to the import ends that one", async (t) => {
  const box = await clone(t, { "work/.cursorrules": "Text." });
  assert.deepEqual([(await check(box)).code, (await check(box, "--strict")).code], [0, 1]);
  box.write({ "work/.pi/pi-brief.json": { rules: { import: false } } });
  assert.equal((await check(box, "--strict")).code, 0);
});

test("a pattern is dead unless a file matches it or none is meant to", async (t) => {
  const box = await clone(t, {
    "work/.gitignore": "dist/\n*.log\n",
    "work/src/a.ts": "",
    "work/web/b.ts": "",
    "agent/rules/own.md": rule("paths: elsewhere/**"),
    "work/.pi/rules/alive.md": rule("paths: src/**, *.ts, *.tsx, src/*.ts, src/*.js, !src/gone/**, /web/b.ts, web/"),
    "work/.pi/rules/absent.md": rule("paths: dist/**/*.js, *.log, node_modules/a/**, .git/**, ~/notes/**, module/a.c"),
    "work/.pi/rules/guard.md": rule("paths: .env*, secrets/**, yarn.lock, src/**/*.js, migrashuns/**\naction: block"),
    "work/.pi/rules/coming.md": rule("paths: db/*.sql\nfires: [db/1.sql]"),
    "work/.pi/rules/moved.md": rule("paths:\n  - src/**\n  - lib/**"),
    "work/.pi/rules/type.md": rule("paths: '*.py'\ncontent: print(\naction: block"),
    "work/web/.pi/rules/nested.md": rule("paths: b.ts, a.ts"),
  });
  mkdirSync(box.path("work/module"));
  const { code, problems } = await check(box, "--strict");
  const dead = problems.map(({ line, message }) => `${/pattern (\S+) matches no file/.exec(message)?.[1]}:${line}`);
  assert.deepEqual([code, dead.sort()], [1, ["*.py:2", "a.ts:2", "lib/**:4", "migrashuns/**:2"]]);
  assert.equal((await check(box)).code, 0);
});

test("the shell finds the same skills as Pi", async (t) => {
  const skills = {
    "agent/skills/group/folder/SKILL.md": "renamed",
    "agent/skills/group/folder/inner/SKILL.md": "inside-a-skill",
    "agent/skills/loose.md": "loose",
    "agent/skills/group/loose.md": "loose-below",
    "agent/skills/.hidden/SKILL.md": "hidden",
    "agent/skills/ignored/SKILL.md": "ignored",
    "agent/skills/off/SKILL.md": "off",
    "home/.agents/skills/a/SKILL.md": "shared",
    "home/.agents/skills/loose.md": "shared-loose",
    "work/.agents/skills/a/SKILL.md": "project-shared",
    "work/.claude/skills/a/SKILL.md": "of-another-agent",
    "work/extra/a/SKILL.md": "by-setting",
    "work/package/steps/a/SKILL.md": "by-manifest",
    "work/package/skills/a/SKILL.md": "not-in-manifest",
    "agent/npm/node_modules/@a/b/skills/a/SKILL.md": "from-npm",
    "agent/npm/node_modules/@a/b/skills/b/SKILL.md": "filtered",
    "agent/git/git.example/a/b/skills/a/SKILL.md": "from-git",
  };
  const names = [...Object.values(skills), "undescribed", "unnamed"];
  const files = {
    ...Object.fromEntries(Object.entries(skills).map(([path, name]) => [path, skill(name)])),
    ...routes(...names),
    "agent/skills/.gitignore": "ignored/",
    "agent/skills/undescribed/SKILL.md": "Steps.",
    "agent/skills/unnamed/SKILL.md": "---\ndescription: Steps.\n---\nSteps.",
    "agent/npm/node_modules/@a/b/package.json": { name: "@a/b", version: "1.0.0" },
    "work/.pi/settings.json": { skills: ["../extra"], packages: ["../package"] },
    "work/package/package.json": { pi: { skills: ["./steps"] } },
  };
  const packages = [{ source: "npm:@a/b@1.0.0", skills: ["skills/a"] }, "git:git.example/a/b"];
  const box = await clone(t, files, { skills: ["!off"], packages });

  const pi = await box.pi({ args: ["--approve"] });
  const listed = (await pi.send("get_commands")).commands.map(({ name }) => name);
  const { problems } = await check(box, "--strict");
  const missing = problems.map(({ message }) => /the (\S+) skill/.exec(message)[1]);
  assert.deepEqual(
    missing,
    names.filter((name) => !listed.includes(`skill:${name}`)),
  );
  assert.equal(missing.length, 10);
});

test("in a session --strict leaves an unapproved command unapproved", async (t) => {
  const box = await clone(t, projectItems(trailing("a", "{{exec:touch ran}}")));
  const pi = await box.pi();
  await pi.command("/brief check --strict");
  assert.equal(pi.entries("pi-brief.report").at(-1).passed, true);
  assert.deepEqual([(await pi.prompt("go")).values("a"), box.has("work/ran")], [[], false]);
});
