import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import {
  assertExtends,
  bash,
  call,
  example,
  globalItems,
  PATIENT,
  profiles,
  sandbox,
  Tui,
  trailing,
  WORKFLOW,
} from "./kit/index.js";

const rule = (header, body) => `---\n${header}\n---\n${body}\n`;
const read = (path) => call("read", { path });
const write = (path) => call("write", { path, content: "x" });
const together = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });
const RULES = {
  "work/.pi/rules/migrations.md": rule("paths: db/*.sql", "Never edit an applied migration."),
  "work/.pi/rules/sql-style.md": rule("paths: '**/*.sql'", "Name each column."),
  "work/.pi/rules/no-force-push.md": rule("commands: git push --force", "Do not force a push."),
  "work/.pi/rules/lock.md": rule("paths: '*.lock'\naction: block", "Leave lock files alone."),
  "work/db/1.sql": "select 1",
};

async function begin(t, files, { settings, ...options } = {}) {
  const box = await sandbox(t, { files, settings });
  const pi = await box.pi(options);
  return { box, pi, linesOf: watchLines(pi) };
}

/** Gives the lines that a prompt adds. */
const watchLines =
  (pi) =>
  async (...prompt) => {
    const from = pi.entries("pi-brief.line").length;
    await pi.prompt(...prompt);
    return pi
      .entries("pi-brief.line")
      .slice(from)
      .map(({ text }) => text);
  };

test("each delivery and each stopped call gets one line", async (t) => {
  const { box, linesOf } = await begin(t, RULES);
  assert.deepEqual(await linesOf("look", read("db/1.sql"), read("db/1.sql")), [
    "rules: migrations, sql-style (db/1.sql)",
  ]);
  assert.deepEqual(await linesOf("ship", together(bash("git push --force"), bash("touch a"))), [
    "held by no-force-push",
    "rules: no-force-push",
  ]);
  assert.deepEqual(await linesOf("mend", write("a.lock")), ["blocked by lock"]);
  rmSync(box.path("work/.pi/rules/migrations.md"));
  assert.deepEqual(await linesOf("next"), ["rules: migrations (withdrawn)"]);
  assertExtends(box.provider.requests);
});

test("the first request's line names everything of the user's, and a later one only what changed", async (t) => {
  const { box, pi, linesOf } = await begin(t, {
    ...PATIENT,
    ...WORKFLOW,
    ...example("terse"),
    ...profiles("agent", { house: "Be plain.", strict: "Be strict." }, { defaultProfile: "house" }),
    ...globalItems(
      trailing("now", "{{datetime}}"),
      trailing("branch", "{{exec:cat branch}}"),
      trailing("token", "{{exec:cat token}}", { saved: false }),
    ),
    "agent/prefills/config.json": { schemaVersion: 2, defaultProfileId: "terse" },
    "agent/rules/always.md": "Be kind.",
    "work/branch": "VALUE-1",
    "work/token": "VALUE-2",
  });
  assert.deepEqual(await linesOf("hello", bash("true")), [
    "profile: house · facts: branch, token · rules: always · example: terse",
  ]);
  assert.deepEqual(await linesOf("thanks"), []);
  box.write({ "work/branch": "VALUE-3" });
  assert.deepEqual(await linesOf("Add a dark mode toggle to the settings page"), [
    "facts: branch · routing: feature-development-workflow",
  ]);
  await pi.command("/sp use strict");
  assert.deepEqual(await linesOf("ok"), ["profile: strict"]);
  assert.doesNotMatch(await pi.sessionText(), /VALUE-/);
});

test("a state that is only sent again says nothing, also after a compaction or a resume", async (t) => {
  const files = { ...globalItems(trailing("note", "Ship on Friday.")), "agent/rules/always.md": "Be kind." };
  const { box, pi, linesOf } = await begin(t, files, { settings: { compaction: { keepRecentTokens: 1 } } });
  await pi.prompt("one");
  await pi.prompt("two");
  await pi.send("compact");
  assert.deepEqual(await linesOf("three"), []);
  assert.match(box.provider.requests.at(-1).turns.at(-1).text, /Ship on Friday/);
  await pi.stop();
  assert.deepEqual(await watchLines(await box.pi({ args: ["--continue"] }))("four"), []);
});

test("a fact with a clock, or an unsaved one, gets a line when it changes and not when Pi resumes", async (t) => {
  const items = (day) =>
    globalItems(trailing("freeze", `It is {{datetime}}. Freeze on ${day}.`), trailing("live", "x", { saved: false }));
  const { box, pi, linesOf } = await begin(t, items("Friday"));
  assert.deepEqual(await linesOf("one"), ["facts: freeze, live"]);
  await pi.stop();
  const resumedLinesOf = watchLines(await box.pi({ args: ["--continue"] }));
  assert.deepEqual(await resumedLinesOf("two"), []);
  box.write(items("Monday"));
  assert.deepEqual(await resumedLinesOf("three"), ["facts: freeze"]);
});

test("a held script that is not repeated is lost work", async (t) => {
  const { pi } = await begin(t, RULES, { settings: { defaultTools: ["write", "codemode"] }, discover: true });
  await pi.prompt("go", call("codemode", { code: 'await tools.write({ path: "db/2.sql", content: "x" })' }));
  await pi.notice(/never ran: a call to codemode/);
});

test("a line waits until the provider has accepted the text", async (t) => {
  const { linesOf } = await begin(t, RULES);
  assert.deepEqual(await linesOf("Look at db/1.sql", { status: 500 }), []);
  assert.deepEqual(await linesOf("again"), ["rules: migrations, sql-style (db/1.sql)"]);
});

test("a held call's reason names its rules, and no tag", async (t) => {
  const { pi } = await begin(t, RULES);
  await pi.prompt("go", together(write("db/2.sql"), write("notes.txt")));
  const reasons = pi.events.filter(({ type }) => type === "tool_execution_end").map((it) => it.result.content[0].text);
  assert.equal(reasons.length, 2);
  for (const reason of reasons)
    assert.match(reason, /^This call did not run, [^<]*the rule migrations and the rule sql-style[^<]*$/);
});

test("the user is warned only of work that was lost", async (t) => {
  const { box, pi } = await begin(t, RULES);
  const edit = (oldText) => call("edit", { path: "db/1.sql", edits: [{ oldText, newText: "x" }] });
  for (const [replies, lost] of [
    [[bash("git push --force")], undefined],
    [[bash("git push --force"), bash("git push")], undefined],
    [[write("db/2.sql"), write("./db/../db/2.sql")], undefined],
    [[write("db/2.sql"), bash("echo x > db/2.sql")], undefined],
    [[write("db/2.sql"), write("db/0002_users.sql")], undefined],
    [[together(write("db/2.sql"), bash("git commit -m a")), write("db/2.sql"), bash("git commit -qm a")], undefined],
    [[edit("select 1"), edit("select")], undefined],
    [[edit("select 1"), write("db/2.sql")], undefined],
    [[write("db/2.sql")], "the write of db/2.sql"],
    [[write("db/2.sql"), call("write", { path: "db/3.sql", content: "drop other" })], "the write of db/2.sql"],
    [[write("db/2.sql"), edit("select 1"), bash("rm db/1.sql")], "the write of db/2.sql"],
    [[together(edit("select"), edit("1")), edit("1")], "an edit of db/1.sql"],
    [[together(bash("git push --force"), bash("npm run a | tail")), bash("npm run b | tail")], "`npm run a | tail`"],
    [[write("db/2.sql"), write("notes.txt"), bash("touch b")], "the write of db/2.sql"],
    [[together(write("db/2.sql"), write("db/3.sql")), write("db/2.sql"), write("db/2.sql")], "the write of db/3.sql"],
    [[together(write("db/2.sql"), bash("npm run migrate")), write("db/2.sql"), bash("touch b")], "`npm run migrate`"],
  ]) {
    rmSync(box.path("work/db"), { recursive: true });
    box.write(RULES);
    await pi.send("new_session");
    const from = pi.notices.length;
    await pi.prompt("go", ...replies);
    await pi.send("get_state");
    const warning = pi.notices
      .slice(from)
      .join()
      .match(/never ran: (.*)\. If/);
    assert.equal(warning?.[1], lost, JSON.stringify(replies));
  }
});

test("the TUI draws the lines in place, expands them, and does so after a resume unless they are off", async (t) => {
  const box = await sandbox(t, {
    files: { ...RULES, ...profiles("agent", { house: "Be plain." }, { defaultProfile: "house" }) },
  });
  const IN_PLACE = /look\s+profile: house\s.*read db\/1.sql\s+rules: migrations, sql-style \(db\/1.sql\)\s.*Done\./s;
  const EXPANDED = /profile: house\s+Be plain\..*\(db\/1.sql\).*Never edit an applied migration.*Name each column/s;
  const tui = await Tui.start(box, { rows: 80 });
  box.provider.script.push(read("db/1.sql"));
  await tui.see(/pi-brief.ts/);
  await tui.enter("look");
  assert.doesNotMatch(await tui.see(IN_PLACE), /Name each column/);
  await tui.press("C-o");
  await tui.see(EXPANDED);
  await tui.stop();

  const resumed = await Tui.start(box, { rows: 80, args: ["--continue"] });
  await resumed.see(IN_PLACE);
  await resumed.press("C-o");
  await resumed.see(EXPANDED);
  await resumed.stop();

  box.write({ "agent/pi-brief.json": { transcript: { enabled: false } } });
  const quiet = await Tui.start(box, { rows: 80, args: ["--continue"] });
  await quiet.see(/look\s+Considering\.\s+read db\/1.sql\s+Considering\.\s+Done\./);
  box.provider.script.push(write("a.lock"), { text: "Refused." });
  await quiet.enter("mend");
  assert.doesNotMatch(await quiet.see(/Refused\./), /blocked by lock/);
});
