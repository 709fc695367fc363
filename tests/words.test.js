// One set of words in Pi and in the shell, and what they print for people.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, sandbox, Tui } from "./kit/index.js";
import { BAD, BROKEN_FILES, EVERYTHING, GOOD, shellWords } from "./kit/words.js";

const WORDS = ["facts", "profiles", "examples", "routing", "rules", "suggester", "cache", "audit", "check", "init"];
const FAULTS = {
  "a plural in brackets": /\w\(s\)/,
  "an escaped line end": /\\n/,
  "an internal code": /\((catalog|command|configuration|manifest|identity|file|size)\/[a-z-]+\)|\[[a-z-]+\]$/m,
  "serde's words":
    /\b(usize|nonzero|[uif](8|32|64)|struct|enum|sequence)\b|(invalid|unknown|missing) (type|variant|field)/,
  "clap's words": /subcommand|unexpected argument|invalid (value|digit)|required arguments|For more information/,
  "the system's error number": /os error/,
  "compact JSON": /\{"|\["/,
};

function assertPlain(text, line) {
  assert.notEqual(text.trim(), "", line);
  for (const [fault, pattern] of Object.entries(FAULTS)) assert.doesNotMatch(text, pattern, `${fault} after ${line}`);
  if (line.startsWith("examples")) assert.doesNotMatch(text.replaceAll("profile.json", ""), /profile/i, line);
  if (line.endsWith("help")) for (const row of text.split("\n")) assert.ok(row.length <= 78, row);
}

/** Each gives a function from a line to what it printed, and whether it was refused. */
const DOORS = {
  async "/brief"(box) {
    const pi = await box.pi();
    return async (line) => ({
      text: await pi.command(`/brief ${line}`),
      isRefused: pi.events.findLast((event) => event.method === "notify").notifyType === "error",
    });
  },
  "pi-brief": (box) => async (line) => {
    const { stdout, stderr, code } = await box.cli("pi-brief", ...shellWords(line));
    return { text: stdout + stderr, isRefused: code !== 0 };
  },
};

for (const [door, open] of Object.entries(DOORS)) {
  test(`${door} names every word, speaks plainly, and offers a cure with each refusal`, async (t) => {
    const box = await sandbox(t, { files: EVERYTHING });
    const run = await open(box);
    const help = (await run("help")).text;
    for (const word of WORDS) assert.match(help, new RegExp(`^  ${word} `, "m"));
    for (const [line, cure] of Object.entries(BAD)) {
      const { text, isRefused } = await run(line);
      assertPlain(text, line);
      assert.match(text, cure, line);
      assert.ok(isRefused, line);
    }
    assert.deepEqual(readdirSync(box.path("work")), []);

    for (const line of GOOD) {
      const { text, isRefused } = await run(line);
      assertPlain(text, line);
      assert.ok(!isRefused, `${line}\n${text}`);
    }
    const written = (file) => JSON.parse(box.read(`work/.pi/${file}`));
    assert.deepEqual(written("pi-brief.json"), { rules: { import: true }, suggester: { enabled: false } });
    assert.deepEqual(written("system-prompts/config.json").selection, { mode: "off" });
    assert.equal(written("prefills/config.json").defaultProfileId, "terse");
    assert.deepEqual(written("suggester/config.json").inference, { seederThinking: "low" });
  });

  test(`${door} explains broken files in plain words`, async (t) => {
    const run = await open(await sandbox(t, { files: BROKEN_FILES }));
    for (const line of ["facts", "profiles validate", "examples reload", "examples status", "rules", "suggester"])
      assertPlain((await run(line)).text, line);
    const { text } = await run("check");
    assertPlain(text, "check");
    const names = "rules enabled waitMs examples prompt priority position model reviewer paths block terse maxSteps";
    for (const name of names.split(" ")) assert.ok(text.includes(`did you mean "${name}"?`), name);
  });
}

test("in the shell, a word that needs a session says what to type in Pi", async (t) => {
  const box = await sandbox(t, { files: EVERYTHING });
  for (const line of ["cache", "timings", "routing off", "routing deploy", "examples apply terse", "rules off x"]) {
    const { code, stderr } = await box.cli("pi-brief", ...line.split(" "));
    assert.deepEqual([code, stderr], [2, `error: this needs a running session: type /brief ${line} in Pi\n`]);
  }
});

test("--project pins a profile for later sessions too", async (t) => {
  const box = await sandbox(t, { files: EVERYTHING });
  await (await box.pi()).command("/brief profiles use reviewer --project");
  assert.match((await (await box.pi()).prompt("hello")).head, /Review\./);
});

test("beside an original, its word under /brief says who has the job", async (t) => {
  const original = `export default (pi) => pi.registerCommand("sp", { handler: async () => {} })`;
  const router = "home/pi-extension-feature-system-prompt.js";
  const box = await sandbox(t, { files: { ...EVERYTHING, [router]: "export default () => {}" } });
  const pi = await box.pi({ before: [original, box.path(router)] });
  assert.match(await pi.command("/brief routing"), /^mode: auto.*feature-system-prompt, has this job; remove it/s);
  assert.match(
    await pi.command("/brief profiles use reviewer"),
    /pi-prompt-profiles, has this job\. Use \/sp, or remove/,
  );
  assert.match(await pi.command("/brief examples"), /^terse: /);
});

test("the suggester's menu has no raw keys, keeps a model out of the repository, and returns it to the default", async (t) => {
  const box = await sandbox(t);
  const pi = await box.pi();
  const model = () => JSON.parse(box.read("agent/prompt-suggester/config.json")).inference.suggesterModel;
  const firstModel = ({ options }) => options[1];
  const { shown, dialogs } = await pi.dialogue("/brief suggester settings", "Model for sugg", firstModel, "Next page");
  for (const text of [shown.split("Saved")[0], ...dialogs.flatMap(({ title, options }) => [title, ...options])])
    assert.doesNotMatch(text, /[a-z][A-Z]|\["|session-default|\b(true|false)\b/);
  assert.equal(model(), firstModel(dialogs[1]));
  await pi.dialogue("/suggesterSettings", "Model for sugg", "Default");
  assert.equal(model(), "session-default");
  await pi.command("/suggester model suggester chat/m");
  assert.deepEqual([model(), readdirSync(box.path("work"))], ["chat/m", []]);
});

test("in the TUI every word completes, a table fits, and the examples' menu says example", async (t) => {
  const box = await sandbox(t, { files: EVERYTHING });
  const tui = await Tui.start(box, { rows: 40 });
  await tui.see(/pi-brief.ts/);
  for (const [typed, offered, completed] of [
    ["/brief prof", /→ profiles +Choose/, "/brief profiles"],
    ["/brief profiles us", /→ use +Pin/, "/brief profiles use"],
    ["/brief profiles use ", /→ global:reviewer\s+global:writer/, "/brief profiles use global:reviewer"],
    ["/brief rules off no", /→ no-force-push/, "/brief rules off no-force-push"],
    ["/brief facts add a b --proj", /→ --project/, "/brief facts add a b --project"],
    ["/brief suggester variant use d", /→ default/, "/brief suggester variant use default"],
  ]) {
    await tui.type(typed);
    await tui.see(offered);
    await tui.press("Tab");
    await tui.see(new RegExp(`^${completed} *$`, "m"));
    await tui.press("C-u");
    await tui.gone(/^\/brief/m);
  }
  // A paste opens no list, so this is Tab's own doing.
  await tui.type("\x1b[200~/brief profiles use \x1b[201~");
  await tui.press("Tab");
  await tui.see(/→ global:reviewer/);
  await tui.press("Down", "Tab");
  await tui.see(/^\/brief profiles use global:writer *$/m);
  await tui.press("C-u");

  await tui.enter("/brief facts");
  await tui.see(/^ style +trailing +global +- +Keep replies short.*\n {34}\S/m);
  await tui.enter("/brief examples");
  assert.doesNotMatch(await tui.see(/Choose an example \(1 available\)/), /profile/i);
});

test("a table fits the shell's terminal, and is whole in a pipe", async (t) => {
  const box = await sandbox(t, { files: EVERYTHING });
  assert.match((await box.cli("pi-brief", "rules")).stdout, /^no-force-push .*git push --force,.*git reset --hard$/m);

  const program = join(ROOT, "bin/pi-brief.js");
  box.piCommand = ["sh"];
  box.piArgs = () => ["-c", `"${process.execPath}" "${program}" rules; read line`];
  const screen = await (await Tui.start(box, { columns: 60 })).see(/--hard/);
  assert.match(screen, /^no-force-push +block +- +commands: git push\n {37}\S/m);
});

test("the approval dialog shows commands and settings without JSON", async (t) => {
  const items = [{ id: "a", channel: "trailing", content: "{{exec:git status\ngit log -1}}" }];
  const settings = { routes: [{ skill: "ship", examples: ["ship it"] }], facts: { omit: ["arch", "shell"] } };
  const files = { "work/.pi/pi-persist.json": { version: 1, items }, "work/.pi/pi-brief.json": settings };
  const screen = await (await Tui.start(await sandbox(t, { files }), { rows: 40 })).see(/Not now/);
  assertPlain(screen.slice(screen.indexOf("allow this project")), "the dialog");
  assert.match(screen, /sets facts.omit: arch, shell.*runs: git status ↵ git log -1/s);
});
