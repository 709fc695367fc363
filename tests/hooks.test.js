// `install`, and the hook as a program. What needs Claude Code or Codex themselves is in agents/.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import {
  chmodSync,
  cpSync,
  globSync,
  lstatSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { exe, nativeDir } from "../bin/native.js";
import { count, ROOT, sandbox, trailing } from "./kit/index.js";

const SETTINGS = { claude: "home/.claude/settings.json", codex: "home/.codex/hooks.json" };
const FILES = {
  "work/.pi/rules/sql.md": "---\npaths: db/*.sql\n---\nName each column.",
  "work/.pi/rules/lock.md": "---\npaths: '*.lock'\naction: block\n---\nUse the package manager.",
};
const PROGRAM = `'${nativeDir}pi-brief${exe}'`;

/** Runs a command line as an agent does, with neither Node nor the agent directory in its environment. */
function run(box, line, input, env = { PI_CODING_AGENT_DIR: box.path("agent") }) {
  return new Promise((resolve) => {
    const options = { cwd: box.path("work"), env: { PATH: "/usr/bin:/bin", HOME: box.path("home"), ...env } };
    const done = (error, stdout, stderr) => resolve({ code: error ? error.code : 0, stdout, stderr });
    execFile("/bin/sh", ["-c", line], options, done)
      .stdin.on("error", () => {})
      .end(input);
  });
}

const event = (box, hook_event_name, fields) =>
  JSON.stringify({ hook_event_name, session_id: "s", cwd: box.path("work"), ...fields });
const write = (box, path, fields) =>
  event(box, "PreToolUse", {
    tool_name: "Write",
    tool_input: { file_path: path, content: "x" },
    tool_use_id: path,
    ...fields,
  });

async function hook(box, input, words = "claude") {
  const { code, stdout, stderr } = await run(box, `${PROGRAM} hook ${words}`, input);
  assert.deepEqual([code, stderr], [0, ""]);
  const { hookSpecificOutput, ...rest } = stdout ? JSON.parse(stdout) : {};
  return { ...hookSpecificOutput, ...rest };
}

const stored = (box, pattern) => globSync(box.path(`agent/pi-brief/hooks/claude/${pattern}`));

for (const [agent, file] of Object.entries(SETTINGS)) {
  test(`install ${agent} keeps everything else, can be run twice, and is undone to the byte`, async (t) => {
    const own = { hooks: [{ type: "command", command: "my-pi-brief-notes.sh" }] };
    const settings = { model: "mine", hooks: { Stop: [], PreToolUse: [{ matcher: "Bash", ...own }] }, last: [1, 2] };
    for (const text of [`${JSON.stringify(settings, null, "\t")}\n`, '{\r\n    "model": "mine"\r\n}']) {
      const box = await sandbox(t, { files: { "home/dotfiles/settings": text, [`${file}.keep`]: "" } });
      symlinkSync(box.path("home/dotfiles/settings"), box.path(file));
      assert.match((await box.cli("pi-brief", "install", agent)).stdout, /now has pi-brief's hooks/);
      const installed = box.read(file);
      assert.equal(JSON.parse(installed).model, "mine");
      assert.match((await box.cli("pi-brief", "install", agent)).stdout, /already has/);
      assert.equal(box.read(file), installed);

      assert.match((await box.cli("pi-brief", "uninstall", agent)).stdout, /^Took/);
      assert.equal(box.read(file), text);
      assert.ok(lstatSync(box.path(file)).isSymbolicLink());
      assert.match((await box.cli("pi-brief", "uninstall", agent)).stdout, /has no hooks of pi-brief/);
    }
  });

  test(`uninstall ${agent} removes a file that it made, unless the user has added to it`, async (t) => {
    const box = await sandbox(t);
    await box.cli("pi-brief", "install", agent);
    await box.cli("pi-brief", "uninstall", agent);
    assert.ok(!box.has(file) && !box.has("agent/pi-brief/bin/pi-brief"));

    await box.cli("pi-brief", "install", agent);
    const settings = JSON.parse(box.read(file));
    const own = { type: "command", command: "mine" };
    settings.hooks.Stop[0].hooks.push(own);
    box.write({ [file]: settings });
    await box.cli("pi-brief", "uninstall", agent);
    assert.deepEqual(JSON.parse(box.read(file)), { hooks: { Stop: [{ hooks: [own] }] } });
  });

  test(`install ${agent} leaves a file alone that it cannot read`, async (t) => {
    for (const text of ['{ "hooks": ', '{ "hooks": [] }', '{ "hooks": { "Stop": 1 } }']) {
      const box = await sandbox(t, { files: { [file]: text } });
      const { code, stderr } = await box.cli("pi-brief", "install", agent);
      assert.equal(code, 1);
      assert.ok(stderr.includes(box.path(file)), stderr);
      assert.equal(box.read(file), text);
    }
  });
}

test("the hook outlives the package, in a folder of any name, and says when the package is newer", async (t) => {
  const box = await sandbox(t, { files: { ...FILES, "it's $HOME/rules/own.md": "Be brief." } });
  cpSync(`${nativeDir}pi-brief${exe}`, box.path("package/pi-brief"));
  await run(box, `${box.path("package/pi-brief")} install claude`, "", { PI_CODING_AGENT_DIR: box.path("it's $HOME") });
  const { command } = JSON.parse(box.read(SETTINGS.claude)).hooks.SessionStart[0].hooks[0];
  const start = async (session_id) => (await run(box, command, event(box, "SessionStart", { session_id }), {})).stdout;

  box.write({ "package/pi-brief": "another build" });
  assert.match(await start("one"), /has been upgraded, and its hooks have not/);
  rmSync(box.path("package"), { recursive: true });
  assert.match(await start("two"), /Be brief/);
});

test("check says which hooks are not current, and what failed", async (t) => {
  const box = await sandbox(t);
  const check = async () => (await box.cli("pi-brief", "check")).stdout;
  assert.doesNotMatch(await check(), /hooks/);
  await box.cli("pi-brief", "install", "claude");
  box.write({ "agent/pi-brief/bin/pi-brief": "an older build" });
  assert.match(await check(), /not current[\s\S]*they run another build of pi-brief; run `pi-brief install claude`/);

  const settings = JSON.parse(box.read(SETTINGS.claude));
  settings.hooks.PostToolBatch[0].hooks.pop();
  box.write({ [SETTINGS.claude]: { ...settings, disableAllHooks: true } });
  await hook(box, "{");
  assert.match(await check(), /3 warnings[\s\S]*lacks some of the hooks[\s\S]*disableAllHooks[\s\S]*one failed on/);

  await box.cli("pi-brief", "install", "claude");
  assert.match(await check(), /1 warning\nThe hooks of Claude Code are current/);
});

test("bad input blocks nothing, and the user is told", async (t) => {
  const box = await sandbox(t, { files: FILES });
  const inputs = [
    "",
    "{",
    "[1]",
    "null",
    Buffer.from([255, 254, 0]),
    "[".repeat(100_000),
    '{"hook_event_name":"Stop"}',
  ];
  for (const input of [...inputs, write(box, "a", { cwd: 7 })]) {
    const answer = await hook(box, input, "codex");
    assert.deepEqual(Object.keys(answer), ["systemMessage"]);
    assert.match(answer.systemMessage, /the input from Codex cannot be read/);
  }
  assert.match((await hook(box, "{}", "--wrong")).systemMessage, /names no agent/);
  assert.deepEqual(await hook(box, event(box, "beforeSubmitPrompt")), {});
});

test("a check sees a call whatever else its input holds", async (t) => {
  const box = await sandbox(t, { files: FILES });
  const odd = [{ tool_input: { file_path: "a.lock", content: "\ud83d" } }, { model: {} }, { session_id: "../../x" }];
  for (const fields of [...odd, { transcript_path: box.path("work") }, { transcript_path: null }]) {
    assert.equal((await hook(box, write(box, "a.lock", fields))).permissionDecision, "deny");
  }
  assert.equal(stored(box, "*.state.json").length, 2);
});

test("a broken file is named once, and the rest still applies", async (t) => {
  const broken = { "work/.pi/rules/bad.md": "---\npaths: a\naction: nope\n---\nx", "agent/pi-persist.json": "{ items" };
  const box = await sandbox(t, { files: { ...FILES, ...broken } });
  const { systemMessage } = await hook(box, event(box, "SessionStart"));
  for (const name of ["bad.md:3", "pi-persist.json:1"]) assert.equal(count(systemMessage, name), 1, systemMessage);
  assert.doesNotMatch(systemMessage, /\/brief /);
  assert.equal((await hook(box, event(box, "UserPromptSubmit", { prompt: "go" }))).systemMessage, undefined);
  assert.equal((await hook(box, write(box, "a.lock"))).permissionDecision, "deny");
});

test("facts outlast a slip in their file, and an unsaved one is named to the user", async (t) => {
  const items = [trailing("note", "plain"), trailing("token", "SECRET", { saved: false })];
  const box = await sandbox(t, { files: { "agent/pi-persist.json": { items } } });
  const first = await hook(box, event(box, "UserPromptSubmit", { prompt: "one" }));
  assert.match(first.systemMessage, /"token" is not sent to Claude Code: it may not be saved/);
  box.write({ "agent/pi-persist.json": "{ items" });
  assert.equal((await hook(box, event(box, "UserPromptSubmit", { prompt: "two" }))).additionalContext, undefined);
});

test("hooks that run side by side send a rule once", async (t) => {
  const box = await sandbox(t, { files: FILES });
  const shell = (at) => ({ tool_name: "Bash", tool_input: { command: `touch db/${at}.sql` }, tool_use_id: `c${at}` });
  const calls = Array.from({ length: 12 }, (_, at) => hook(box, event(box, "PreToolUse", shell(at)), "codex"));
  assert.equal(count(JSON.stringify(await Promise.all(calls)), "Name each column."), 1);
});

test("state is private, rebuilt if it is damaged, and pruned after a month", async (t) => {
  const box = await sandbox(t, { files: FILES });
  await hook(box, write(box, "db/a.sql"));
  await hook(box, event(box, "PostToolBatch"));
  const files = stored(box, "*");
  assert.deepEqual(
    files.map((file) => statSync(file).mode & 0o777),
    [0o600, 0o600, 0o600],
  );

  box.write({ "agent/pi-brief/hooks/claude/s.state.json": '{"version":1,"sta' });
  const answer = await hook(box, write(box, "a.lock"));
  assert.equal(answer.permissionDecision, "deny");
  assert.match(answer.systemMessage, /state was damaged/);

  for (const file of files) utimesSync(file, 0, 0);
  await hook(box, event(box, "SessionStart", { session_id: "next" }));
  assert.deepEqual(stored(box, "s.*"), []);
});

test("a panic blocks nothing and is told, and a damaged copy of the rules is made again", async (t) => {
  const box = await sandbox(t, { files: FILES });
  await hook(box, event(box, "SessionStart"));
  const [pack] = stored(box, "*.pack");
  writeFileSync(pack, readFileSync(pack).fill(255, 0, 40));
  const answer = await hook(box, write(box, "a.lock"));
  assert.deepEqual(Object.keys(answer), ["systemMessage"]);
  assert.match(answer.systemMessage, /no rule was applied to this step: internal error/);
  assert.equal((await hook(box, write(box, "a.lock"))).permissionDecision, "deny");
});

test("where nothing can be stored, checks apply and no call is held for ever", async (t) => {
  const box = await sandbox(t, { files: { ...FILES, "agent/pi-brief/hooks": "a file in the way" } });
  chmodSync(box.path("agent/pi-brief/hooks"), 0o444);
  assert.match((await hook(box, event(box, "UserPromptSubmit", { prompt: "go" }))).systemMessage, /cannot write in/);
  assert.deepEqual(await hook(box, write(box, "db/a.sql")), {});
  assert.equal((await hook(box, write(box, "a.lock"))).permissionDecision, "deny");
});

test("what hooks stored in its first format still opens", async (t) => {
  const box = await sandbox(t, { files: FILES });
  cpSync(join(ROOT, "tests/fixtures/hooks-1"), box.path("agent/pi-brief/hooks"), { recursive: true });
  const state = "agent/pi-brief/hooks/claude/s.state.json";
  box.write({ [state]: box.read(state).replaceAll("/sandbox", box.root) });
  assert.deepEqual(await hook(box, write(box, "db/b.sql")), {});
  assert.match((await box.cli("pi-brief", "check")).stdout, /The hooks of Claude Code are not current/);
});
