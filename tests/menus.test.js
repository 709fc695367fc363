// Both menus in the real TUI.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { example, profiles, sandbox, Tui } from "./kit/index.js";

const WIDE = "日本語のプロフィールはとても長い説明を持っています 🙂 そして折り返されます";
const many = (make) => Array.from({ length: 30 }, (_, index) => make(`filler-${index}`));

/** Filters the open picker down to one row, and takes it. */
async function choose(tui, query, row) {
  await tui.type(query);
  await tui.see((screen) => screen.includes(`Search: ${query}`) && screen.includes(`→ ${row}`));
  await tui.press("Enter");
}

async function answer(tui, prompt, text) {
  await tui.see(prompt);
  await tui.type(text);
  await tui.press("Enter");
}

/** The title and the key hint are on the screen together, so the picker fits. */
const open = (tui, title) => tui.see(new RegExp(`^ ${title}.*^ Search:.*enter select`, "ms"));

for (const [columns, rows] of [
  [80, 24],
  [40, 12],
]) {
  test(`/sp at ${columns}x${rows}: filter, choose, create, edit and bind`, async (t) => {
    const texts = {
      ...Object.fromEntries(many((id) => [id, "Filler."])),
      日本語: `---\ndescription: ${WIDE}\n---\nプレビュー ${WIDE}`,
    };
    const box = await sandbox(t, { files: profiles("agent", texts, { defaultProfile: "filler-0" }) });
    const tui = await Tui.start(box, { columns, rows });
    const menu = async (query, row) => {
      await tui.enter("/sp");
      await open(tui, "System prompt profiles");
      await choose(tui, query, row);
    };
    await tui.see(/SP: filler-0 \[auto\] · next run/);

    await menu("cho", "Choose a profile");
    await open(tui, "Choose a profile");
    await tui.type("日本");
    await tui.see(/→ global:日本語 — 日本語の.*│ プレビュー/s);
    await tui.press("Enter");
    await tui.see(/SP: 日本語 \[manual\]/);

    await menu("create", "Create a profile");
    await answer(tui, /Id of the new profile/, "fresh");
    await open(tui, "Scope");
    await choose(tui, "proj", "project");
    await answer(tui, /not\s+sent/, "新しい text");
    await tui.see(/Saved/);
    await menu("edit", "Edit a profile");
    await open(tui, "Edit which");
    await choose(tui, "fresh", "project:fresh");
    await tui.see(/新しい text/);
    await answer(tui, /Edit fresh.md/, "More.");
    await tui.gone(/Edit fresh.md/);

    await menu("manage", "Manage bindings");
    await open(tui, "Bindings");
    await choose(tui, "add", "Add a binding");
    await open(tui, "Bind which");
    await choose(tui, "fresh", "project:fresh");
    await open(tui, "Provider");
    await choose(tui, "claude", "claude\n");
    await open(tui, "Model");
    await choose(tui, "any", "(any model of claude)");
    await tui.see(/→ claude · any model → fresh/);
    await tui.press("Escape");
    await open(tui, "System prompt profiles");
    await choose(tui, "auto", "Automatic");
    await tui.see(/SP: fresh \[auto\]/);

    await tui.enter("hello");
    await tui.see(/Done\./);
    assert.match(box.provider.requests[0].head, /^新しい text\nMore.\n\nYou are/);
  });

  test(`/prefill at ${columns}x${rows}: filter, create, edit, choose, bind and apply`, async (t) => {
    const wide = example("wide", {
      "profile.json": { schemaVersion: 1, id: "wide", name: "日本語", description: WIDE },
      "user.md": WIDE,
    });
    const box = await sandbox(t, { files: Object.assign(wide, ...many((id) => example(id))) });
    const tui = await Tui.start(box, { columns, rows });
    const menu = async (query, row) => {
      await tui.enter("/prefill");
      assert.match(await open(tui, "Prefill"), /1\/11/);
      await choose(tui, query, row);
    };
    await tui.see(/pi-brief.ts|claude/);

    await menu("create", "Create an example");
    await answer(tui, /Id of the new/, "cancelled");
    await tui.see(/^ Name/m);
    await tui.press("Escape");
    await tui.gone(/^ Name/m);
    await menu("create", "Create an example");
    await answer(tui, /Id of the new/, "Bad Id");
    for (const [prompt, text] of [
      [/not valid/, "mine"],
      [/^ Name/m, "私の"],
      [/^ Description/m, "d"],
      [/user's message/, "Q"],
      [/assistant's reply/, "A"],
    ]) {
      await answer(tui, prompt, text);
    }
    await tui.see(/use\s+mine/);
    assert.deepEqual(
      readdirSync(box.path("agent/prefills")).filter((name) => !name.startsWith("filler")),
      ["mine", "wide"],
    );

    await menu("edit", "Edit an example");
    await open(tui, "Edit which");
    await choose(tui, "私", "mine: 私の");
    await open(tui, "Edit mine");
    await choose(tui, "assist", "Assistant message");
    await answer(tui, /Edit assistant.md/, "nswer");
    await tui.see(/Saved "mine"/);

    await menu("manage", "Manage bindings");
    await open(tui, "Bindings");
    await choose(tui, "add", "Add a binding");
    await open(tui, "Bind which");
    await choose(tui, "mine", "mine");
    await open(tui, "Provider");
    await choose(tui, "anthropic", "anthropic (no credentials)");
    await open(tui, "Model");
    await choose(tui, "any model", "(any model of anthropic)");
    await tui.see(/→ anthropic · any model → mine/);
    await choose(tui, "back", "Back to the menu");
    await open(tui, "Prefill");
    await choose(tui, "choose", "Choose an example (32 available)");
    await open(tui, "Choose an example");
    await tui.type("wide");
    await tui.see(/→ wide: 日本語.*│ User:/s);
    await tui.press("Enter");
    await tui.see(/Recorded "wide"/);
    await tui.enter("hello");
    await tui.see(/Done\./);

    await tui.enter("/prefill apply mine");
    await tui.see(/misses the prompt/);
    await tui.press("Enter");
    await tui.see(/now has the\s+example/);
    box.provider.script.push({ text: "Finished." });
    await tui.enter("again");
    await tui.see(/Finished\./);
    assert.deepEqual(
      box.provider.requests.map(({ turns }) => turns[1].text),
      ["wide answer", "Answer\n"],
    );
  });
}

test("the picker ranks labels above details, and its keys move through the matches", async (t) => {
  const described = (description) => `---\ndescription: ${description}\n---\nText.`;
  const texts = { terse: described("for an audit"), "a-quiet-edit": "", audit: "", loud: described("a loud item") };
  const box = await sandbox(t, { files: profiles("agent", texts, { defaultProfile: "terse" }) });
  const tui = await Tui.start(box);
  await tui.see(/SP: terse/);
  await tui.enter("/sp");
  await open(tui, "System prompt profiles");
  await choose(tui, "choose", "Choose a profile");
  await open(tui, "Choose a profile");
  await tui.type("audit");
  await tui.see(/→ global:audit\n +global:a-quiet-edit\n +global:terse.*1\/3/s);
  await tui.press("Up");
  await tui.see(/→ global:terse.*│ Text\..*3\/3/s);
  await tui.type("z");
  await tui.see(/No match.*0\/0/s);
  await tui.press("Down", "Enter", "BSpace", "PageDown");
  await tui.see(/→ global:terse.*3\/3/s);
  await tui.press("Up", "Enter");
  await tui.see(/SP: a-quiet-edit \[manual\]/);
});

test("completion offers verbs, then profiles", async (t) => {
  const box = await sandbox(t, { files: profiles("agent", { "two words": "x" }, { defaultProfile: "two words" }) });
  const tui = await Tui.start(box);
  await tui.see(/SP: two words/);
  await tui.type("/sp us");
  await tui.see(/→ use +Pin a profile/);
  await tui.type("e tw");
  await tui.see(/→ global:two words/);
  await tui.press("Tab");
  await tui.see(/\/sp use "global:two words"/);
});

test("a long report scrolls by line and by page", async (t) => {
  const rules = Object.fromEntries(many((id) => [`agent/rules/${id}.md`, "A rule."]));
  const tui = await Tui.start(await sandbox(t, { files: rules }));
  await tui.see(/pi-brief.ts|claude/);
  await tui.enter("/brief rules");
  await tui.see(/^ 17\/\d+ · ↑↓ scroll/m);
  await tui.press("Down");
  await tui.see(/^ 18\/\d+ · /m);
  await tui.press("PageDown");
  await tui.see(/^ (3\d)\/\d+ · /m);
  await tui.press("Escape");
  await tui.gone(/↑↓ scroll/);
});
