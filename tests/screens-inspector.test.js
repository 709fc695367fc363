// The inspector's screens in the real TUI. THEME=light or dark, with SHOTS=<file>, collects them in colour.
import assert from "node:assert/strict";
import { test } from "node:test";
import { bash, CONTROLS, call, example, profiles, projectItems, sandbox, section, Tui, trailing } from "./kit/index.js";
import { assertSnapshot, nameAt, SIZES } from "./kit/snapshot.js";

const SQL_RULE = `Name each column in a query, and never write SELECT *.

A migration that has been merged is never edited. Add another, and give it a down step that restores the data as well as the schema.

- Use snake_case for tables and columns.
- Index each foreign key.
- Keep a transaction short.`;

const FILES = {
  ...projectItems(
    section("team", "We ship on Tuesdays."),
    trailing("local_hint", "Keep it short.", { providers: ["llama"] }),
  ),
  ...profiles("work/.pi", { house: "Answer in plain words.\nLead with the result." }, { defaultProfile: "house" }),
  ...example("review"),
  "agent/prefills/config.json": { schemaVersion: 2, defaultProfileId: "review" },
  "work/.pi/rules/db/sql.md": `---\npaths: "db/*.sql"\n---\n${SQL_RULE}`,
  "work/db/1.sql": "select 1;",
};
const MOOD = `export default (pi) => pi.on("before_agent_start", ({ prompt, systemPromptOptions: { sections } }) => {
  sections.mood = "The user is " + (prompt === "Hurry up" ? "in a hurry" : "calm") + ".";
})`;
const READ = call("read", { path: "db/1.sql" });

/** Estimates depend on the length of this machine's paths. */
const MASKS = [
  [/ +~[\d.]+k?(?= │)/g, (size) => "~N".padStart(size.length)],
  [/~[\d.]+k?/g, "~N"],
  [/^ [█▆░▓▒]+$/gm, (bar) => bar.replace(/(\S)\1*/g, "$1$1$1")],
];

async function begin(t, { files = FILES, ...options } = {}) {
  const box = await sandbox(t, { files, settings: { theme: process.env.THEME ?? "dark" } });
  const start = async (args = []) => {
    const tui = await Tui.start(box, { env: { COLORTERM: "truecolor" }, ...options, args: ["--approve", ...args] });
    await tui.see(/0\.0%|\d%\/\d/);
    return tui;
  };
  const tui = await start();
  let prompts = 0;
  /** The last reply is a text. */
  const prompt = async (text, ...replies) => {
    const answer = `Answer ${++prompts}.`;
    box.provider.script.push(...replies.slice(0, -1), { ...replies.at(-1), text: answer });
    await tui.enter(text);
    await tui.see((screen) => screen.includes(answer) && !screen.includes("Working"));
  };
  return { box, tui, start, prompt };
}

/** From its border to its hint, so both have to be in view. */
const ownPart = (screen) => screen.match(/^─+\n \S(?:.*\n)*?.* (?:back|clear) *$/m)[0];

for (const size of SIZES) {
  test(nameAt("the inspector's screens", size), async (t) => {
    const { tui, prompt } = await begin(t, { ...size, before: [MOOD] });
    const snapshot = async (name, wanted) => assertSnapshot(nameAt(name, size), ownPart(await tui.see(wanted)), MASKS);
    await prompt(
      "Tidy the first migration",
      { ...READ, usage: { read: 0, write: 1900, input: 0 } },
      { usage: { read: 1900, write: 300, input: 0 } },
    );
    await prompt("Hurry up", { usage: { read: 0, write: 2250, input: 40 } });

    await tui.enter("/brief");
    await tui.see(/Request 3 of 3.* back/s);
    await tui.press("Down", "Down");
    await snapshot("brief", /→ db\/sql.* 3\/\d+ .* back/s);
    await tui.press("Enter");
    await snapshot("brief-rule", /^ db\/sql\n Status.* back/ms);
    await tui.press("Escape");
    await tui.see(/→ db\/sql/);
    await tui.press("Left", "Left");
    await snapshot("brief-earlier", /Request 1 of 3.* → requests.* back/s);
    await tui.press("Right");
    await tui.see(/Request 2 of 3.*→ db\/sql +new rule/s);
    await tui.type("bash");
    await snapshot("brief-search", /→ bash.*Search: bash/s);
    await tui.press("Escape");
    await tui.gone(/Search:/);
    await tui.press("Escape");
    await tui.gone(/Request 2/);

    await tui.enter("/brief cache");
    await snapshot("brief-cache", /Cache: 1 miss.* back/s);
    await tui.press("Escape");
    await tui.gone(/Cache:/);

    await tui.enter("/brief timings");
    const [timings] = (await tui.see(/pi-brief added.*delivery\s*\n/s)).match(/^ *pi-brief added.*delivery/ms);
    assertSnapshot(nameAt("brief-timings", size), timings, [
      [/[\d.]+ ms/g, "N ms"],
      [/ {2,}/g, "  "],
      [/-{3,}/g, "---"],
    ]);
  });
}

/** Searches, and waits until the row of that name is highlighted. */
async function find(tui, name) {
  await tui.press("C-u");
  await tui.type(name);
  return tui.see(new RegExp(`→ .*${name}.*Search: ${name}`, "s"));
}

test("an earlier request shows each part as it was then, in each layout of payload", async (t) => {
  const censor = `export default (pi) => {
    let count = 0;
    const erase = (value) => {
      for (const [key, part] of Object.entries(value ?? {}))
        if (typeof part === "string") value[key] = part.replace("We ship", "");
        else erase(part);
    };
    pi.on("before_provider_request", ({ payload }) => void (count++ || erase(payload)));
  }`;
  for (const target of ["claude", "chat", "responses", "gemini", "bedrock"]) {
    const { tui, prompt } = await begin(t, { target, before: [MOOD, censor] });
    await prompt("Take your time");
    await prompt("Hurry up");
    await tui.enter("/brief");
    await tui.see(/Request 2 of 2/);
    assert.match(await find(tui, "team"), /Status delivered/, target);
    await tui.press("Left");
    await tui.see(/Request 1 of 2.*team +missing.*Status not delivered/s);
    assert.match(await find(tui, "mood"), /The user is calm\./, target);
    assert.match(await find(tui, "edit"), /Edit a single file/, target);
    assert.match(await find(tui, "preamble"), /You are a coding/, target);
    await find(tui, "messages");
    await tui.press("Enter");
    assert.doesNotMatch(await tui.see(/Messages.*3 user +Take your time/s), /Hurry up/, target);
    await tui.stop();
  }
});

test("after a resume the screen shows the next request, and says what cannot be known", async (t) => {
  const { box, tui, start, prompt } = await begin(t);
  await prompt("Look", READ, {});
  await tui.stop();
  const resumed = await start(["--continue"]);
  await resumed.enter("/brief");
  await resumed.see(/the next request.*before this session was opened cannot be shown.* back/s);
  assert.match(await find(resumed, "db/sql"), /Status sent earlier/);
  assert.match(await find(resumed, "preamble"), /You are a coding/);
  await resumed.press("C-c", "C-c");
  await resumed.gone(/the next request/);

  box.provider.script.push({ status: 401, message: "bad key" });
  await resumed.enter("Again");
  await resumed.see(/bad key/);
  await resumed.enter("/brief");
  await resumed.see(/Request 1 of 1 · failed.*cannot be shown.*Status not accepted/s);
});

test("after a move in the tree, the requests of the other branch are still there", async (t) => {
  const { tui, prompt } = await begin(t, { before: [CONTROLS] });
  await prompt("One");
  await prompt("Two", READ, {});
  await tui.enter("/do-move Two");
  // Pi puts that prompt back into the editor.
  await tui.see(/^─+\n *Two/m);
  await tui.press("C-u");
  await tui.enter("/brief");
  assert.doesNotMatch(await tui.see(/the next request.* ← requests/s), /db\/sql/);
  await tui.press("Left");
  await tui.see(/Request 3 of 3.*db\/sql.* ←→ requests/s);
});

test("a narrow terminal has the pane below the list, and no text can steer the terminal", async (t) => {
  const files = { "agent/rules/title.md": "\x1b]0;x\x07 wide 漢字" };
  const { tui, prompt } = await begin(t, { files, columns: 50, rows: 30 });
  await prompt("Print \u202e this", bash("seq 1500"), {});
  await tui.enter("/brief");
  await tui.see(/→ title.*\n ─+\s*\n title\s*\n Status delivered.*\\u001B\]0;x\\u0007 wide 漢字/s);
  await tui.type("messages");
  await tui.press("Enter");
  await tui.see(/→ 1 user +Print \\u202E this/);
  await tui.type("1499");
  await tui.see(/↓ 1\d{3} more lines/);
  await tui.press("Enter", "PageDown");
  await tui.see(/^ 46\/15\d\d · ↑↓ scroll/m);
});
