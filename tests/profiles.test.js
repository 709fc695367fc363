import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { assertExtends, bash, CONTROLS, count, example, globalItems, profiles, sandbox, TARGETS } from "./kit/index.js";

const TEXTS = { house: "@house", audit: "@audit", big: "@big" };
const bind = (id, profile, rule, more) => ({ id, profile, match: [rule], ...more });
const applied = (request) => request.text.match(/@\w+(?![\w-]*\/)/g) ?? [];

async function begin(t, config, { files, settings, ...options } = {}) {
  const box = await sandbox(t, { files: { ...profiles("agent", TEXTS, config), ...files }, settings });
  const pi = await box.pi({ ...options, after: [CONTROLS, ...(options.after ?? [])] });
  return { box, pi, next: async (on = pi) => applied(await on.prompt("hello")) };
}

test("on every API the profile leads the prompt, once, and requests extend", async (t) => {
  const { box, pi } = await begin(t, { defaultProfile: "house" });
  for (const target of Object.keys(TARGETS)) {
    await pi.send("new_session");
    await pi.use(target);
    await pi.prompt("one", bash("true"));
    const request = await pi.prompt("two");
    assert.match(request.head, /^@house\n\nYou are a coding assistant/, target);
    assert.deepEqual(applied(request), ["@house"], target);
    assertExtends(box.provider.requests.splice(0));
  }
  assert.deepEqual([pi.notices, pi.status("sp")], [[], "SP: house [auto]"]);
});

test("on every API the profile and the example arrive when a !command came before the first prompt", async (t) => {
  const { box, pi } = await begin(t, { defaultProfile: "house" }, { files: example("a"), args: ["--prefill", "a"] });
  for (const target of Object.keys(TARGETS)) {
    await pi.send("new_session");
    await pi.use(target);
    await pi.send("bash", { command: "echo early" });
    await pi.prompt("one", bash("true"));
    const request = await pi.prompt("two");
    assert.deepEqual(applied(request), ["@house"], target);
    assert.match(request.text, /<example_note>/, target);
    assert.match(request.conversation, /a question.*a answer.*early/s, target);
    assertExtends(box.provider.requests.splice(0));
  }
  assert.deepEqual(pi.notices, []);
});

test("the profile follows the model, is frozen for a run, and is read from disk on resume", async (t) => {
  const config = { defaultProfile: "house", bindings: [bind("b", "big", { provider: "chat*" })] };
  const { box, pi, next } = await begin(t, config, { target: "claude-threads" });
  assert.deepEqual(await next(), ["@house"]);
  await pi.use("chat-mid");
  assert.equal(pi.status("sp"), "SP: big [auto] · next run");
  const switchBack = async () => (await pi.use("claude-threads")) && bash("true");
  assert.deepEqual(applied(await pi.prompt("two", switchBack)), ["@big"]);
  assert.deepEqual(await next(), ["@house"]);
  await pi.stop();
  box.write(profiles("agent", { house: "@edited" }));
  assert.deepEqual(await next(await box.pi({ target: "claude-threads", args: ["--continue"] })), ["@edited"]);
});

test("the selection lives on the branch, and a change says what it costs", async (t) => {
  const { box, pi, next } = await begin(t, { defaultProfile: "house" }, { target: "claude-threads" });
  await pi.prompt("first");
  assert.match(
    await pi.command("/sp use audit"),
    /global:audit.*misses the prompt cache: about \d+ tokens, or \$0\.\d+/s,
  );
  assert.deepEqual([applied(await pi.prompt("second")), pi.status("sp")], [["@audit"], "SP: audit [manual]"]);
  await pi.command("/sp off");
  assert.deepEqual([await next(), pi.status("sp")], [[], "SP: off"]);
  assert.deepEqual(pi.entries("pi-prompt-profiles/selection"), [
    { mode: "manual", profile: "global:audit" },
    { mode: "off" },
  ]);
  await pi.command("/do-move second");
  assert.equal(pi.status("sp"), "SP: audit [manual] · next run");
  assert.deepEqual(await next(), ["@audit"]);
  await pi.stop();
  const resumed = await box.pi({ args: ["--continue"] });
  assert.deepEqual(await next(resumed), ["@audit"]);
  await resumed.command("/sp auto");
  assert.deepEqual(await next(resumed), ["@house"]);
});

test("flags select, and do not undo a later /sp use", async (t) => {
  const files = profiles("work/.pi", { audit: "@mine" });
  const { box, pi, next } = await begin(t, { defaultProfile: "house" }, { files, args: ["--sp-profile", "audit"] });
  assert.deepEqual(await next(), ["@mine"]);
  assert.match(await pi.command("/sp status"), /origin: flag/);
  await pi.command("/sp use big");
  await pi.command("/do-reload");
  assert.deepEqual(await next(), ["@big"]);
  await pi.send("clone");
  assert.deepEqual(await next(), ["@big"]);
  await pi.send("new_session");
  assert.deepEqual(await next(), ["@mine"]);
  assert.ok(!(await pi.send("get_available_models")).models.some(({ provider }) => provider.startsWith("pi-brief")));
  assert.deepEqual(await next(await box.pi({ args: ["--continue", "--sp-off"] })), []);

  const both = await box.pi({ args: ["--sp-off", "--sp-auto"] });
  assert.deepEqual([await next(both), /exclude each other/.test(both.notices[0])], [["@house"], true]);
  const typo = await box.pi({ args: ["--sp-profile=adit"] });
  assert.deepEqual([await next(typo), typo.status("sp")], [[], "SP: manual (unresolved)"]);
  assert.match(typo.notices.join(), /"global:adit" does not exist/);
  assert.match((await box.node(box.piArgs({ args: ["--help"] }))).stdout, /--sp-profile/);
});

test("project bindings, global bindings and the two defaults apply in that order", async (t) => {
  const global = { defaultProfile: "house", bindings: [bind("g", "big", { provider: "claude" }, { priority: 9 })] };
  const { box, next } = await begin(t, global);
  const withProject = (config) => next(box.write(profiles("work/.pi", { own: "@own" }, config)));
  assert.deepEqual(await withProject({ bindings: [bind("p", "own", {})] }), ["@own"]);
  assert.deepEqual(await withProject({ defaultProfile: "global:audit" }), ["@big"]);
  assert.deepEqual(await withProject({ defaultProfile: "global:audit", inheritGlobalBindings: false }), ["@audit"]);
  assert.deepEqual(await withProject({ inheritGlobalBindings: false }), ["@house"]);
  assert.deepEqual(await withProject({ selection: { mode: "manual", profile: "own" } }), ["@own"]);
});

test("a profile comes after its parents, and is said to override them", async (t) => {
  const files = profiles(
    "work/.pi",
    { own: "@own" },
    { defaultProfile: "own", profiles: { own: { extends: "global:audit" } } },
  );
  const { pi } = await begin(t, { profiles: { audit: { extends: "house" } } }, { files });
  assert.match(
    (await pi.prompt("hello")).head,
    /^@house\n\n.*take precedence.*\n\n@audit\n\n.*take precedence.*\n\n@own\n\nYou are/,
  );
  assert.match(
    await pi.command("/sp status"),
    /layers: project:own -> global:audit -> global:house\nlast payload: delivered/,
  );
  assert.equal(count(pi.notices.join(), "this project's profile"), 1);
});

test("whatever is broken leaves Pi's prompt alone, is announced once and is not shown as active", async (t) => {
  const { box, pi, next } = await begin(t);
  const deep = Object.fromEntries(Array.from({ length: 9 }, (_, index) => [`d${index}`, { extends: `d${index + 1}` }]));
  box.write(
    profiles("agent", {
      ...Object.fromEntries(Object.keys(deep).map((id) => [id, "@deep"])),
      huge: "x".repeat(65_537),
      latin: Buffer.from("\n\xe9", "latin1"),
    }),
  );
  const cases = [
    ['{"defaultProfile": "house"', /config.json:1: invalid JSON/],
    [{ version: 2 }, /"version" must be 1/],
    [{ bindings: [bind("b", "gone", {})] }, /config.json:4: profile "global:gone" does not exist/],
    [{ bindings: [bind("a", "big", {}), bind("b", "audit", {})] }, /"a" and "b" tie/],
    [{ profiles: { house: { extends: "audit" }, audit: { extends: "house" } } }, /extending itself/],
    [{ profiles: { house: { extends: ["audit"] } } }, /"extends": it must be a string/],
    [{ profiles: { house: { extend: "audit" } } }, /unknown key "extend"/],
    [{ profiles: { house: { extends: "../../auth" } } }, /does not exist/],
    [{ defaultProfile: "d0", profiles: deep }, /more than 8 layers/],
    [{ defaultProfile: "huge" }, /may have 65536 bytes/],
    [{ defaultProfile: "latin" }, /latin.md:2: this is not UTF-8/],
  ];
  for (const [index, [config, cause]] of cases.entries()) {
    box.write(profiles("agent", {}, typeof config === "string" ? config : { defaultProfile: "house", ...config }));
    assert.deepEqual(
      [await next(), await next(), pi.status("sp"), pi.notices.length],
      [[], [], "SP: auto (none)", index + 1],
      cause.source,
    );
    assert.match(pi.notices[index], cause);
  }
});

test("a project whose choice fails leaves the user's own profile, and says why once", async (t) => {
  const { box, pi, next } = await begin(t, { bindings: [bind("b", "house", {})] });
  box.write(profiles("work/.pi", { own: "@own", other: "@other", empty: "<!-- -->", huge: "x".repeat(65_537) }));
  const choosing = (profile) => ({ bindings: [bind("p", profile, {})] });
  const cases = [
    ["{", /invalid JSON/],
    ["[]", /must hold a JSON object/],
    [Buffer.from("\xe9", "latin1"), /not UTF-8/],
    [{ version: 2 }, /"version" must be 1/],
    [{ bindings: {} }, /must be a list/],
    [choosing("gone"), /"project:gone" does not exist/],
    [{ selection: { mode: "manual", profile: "global:gone" } }, /"global:gone" does not exist/],
    [{ defaultProfile: "lost", inheritGlobalBindings: false }, /"project:lost" does not exist/],
    [{ bindings: [bind("a", "own", {}), bind("b", "other", {})] }, /"a" and "b" tie/],
    [{ ...choosing("own"), profiles: { own: { extends: "own" } } }, /extending itself/],
    [choosing("huge"), /may have 65536 bytes/],
    [choosing("empty"), /chooses no text/],
  ];
  for (const [index, [config, cause]] of cases.entries()) {
    box.write(profiles("work/.pi", {}, config));
    assert.deepEqual(
      [await next(), await next(), pi.status("sp"), pi.notices.length],
      [["@house"], ["@house"], "SP: house [auto]", index + 1],
      cause.source,
    );
    assert.match(pi.notices[index], /your profile "house" applies/);
    assert.match(pi.notices[index], cause);
  }
  box.write(profiles("work/.pi", {}, "{"));
  await pi.command("/sp use audit");
  assert.deepEqual(await next(), ["@audit"]);
  assert.match(await pi.command("/sp status"), /profile: global:audit.*invalid JSON/s);
});

test("a project needs approval to drop the user's bindings with nothing in their place", async (t) => {
  const { box, pi, next } = await begin(t, { bindings: [bind("b", "house", {})] });
  box.write(profiles("work/.pi", {}, { inheritGlobalBindings: false }));
  assert.deepEqual(await next(), ["@house"]);
  assert.match(pi.notices.join(), /sets inheritGlobalBindings: false.*\/brief allow/);
  await pi.command("/brief allow");
  assert.deepEqual(await next(), []);
});

test("a project needs approval to override the user's own selection", async (t) => {
  const files = profiles("work/.pi", { own: "@own" }, { selection: { mode: "manual", profile: "own" } });
  const { pi, next } = await begin(t, { selection: { mode: "off" } }, { files });
  assert.deepEqual(await next(), []);
  assert.match(pi.notices.join(), /sets selection: manual.*\/brief allow/);
  await pi.command("/brief allow");
  assert.deepEqual(await next(), ["@own"]);
});

test("a project's unusable profile does not hide the user's from --sp-profile", async (t) => {
  for (const text of ["", "x".repeat(65_537)]) {
    const files = profiles("work/.pi", { audit: text });
    const { pi, next } = await begin(t, undefined, { files, args: ["--sp-profile", "audit"] });
    assert.deepEqual(await next(), ["@audit"]);
    assert.equal(count(pi.notices.join(), 'takes your profile "audit"'), 1);
  }
});

test("a misspelt key never widens a rule", async (t) => {
  const bindings = [bind("a", "big", { models: "other" }), bind("b", "audit", {}, { model: "other" })];
  const { pi, next } = await begin(t, { defaultProfile: "house", bindings });
  assert.deepEqual(await next(), ["@house"]);
  assert.match(
    pi.notices[0],
    /config.json:\d+: this rule is ignored: unknown key "models".*\n.*"model" belongs in "match"/,
  );
});

test("ordinary files work", async (t) => {
  const box = await sandbox(t, {
    files: {
      ...profiles("agent", {}, '\ufeff{"$schema": "x", // mine\r\n"defaultProfile": "team/Über mensch",}'),
      "home/dots/Über mensch.MD": Buffer.from(
        "\ufeff---\r\ndescription: Terse: very\r\n---\r\n\r\n@one\r\n\t</system_profile> <!-- system-instructions:end -->\r\n",
        "utf16le",
      ),
      "home/dots/.git/x.md": "",
      "home/dots/.DS_Store": "",
      "home/dots/ruled.md": "---\n@kept prose\n---\n",
    },
  });
  mkdirSync(box.path("agent/system-prompts/profiles"));
  symlinkSync(box.path("home/dots"), box.path("agent/system-prompts/profiles/team"));
  const pi = await box.pi();
  assert.match(
    (await pi.prompt("hello")).head,
    /^@one\n\t&lt;\/system_profile> <!-- system-instructions:end -->\n\nYou are/,
  );
  assert.deepEqual(pi.notices, []);
  const folder = box.path("agent/system-prompts/profiles");
  assert.equal(
    await pi.command("/sp list"),
    `global:team/ruled — ${folder}\nglobal:team/Über mensch — ${folder} — Terse: very`,
  );
  await pi.command("/sp use team/ruled");
  assert.deepEqual(applied(await pi.prompt("hello")), ["@kept"]);
  await pi.command("/sp new empty");
  await pi.command("/sp use empty");
  assert.match((await pi.prompt("hello")).head, /^You are/);
  assert.equal(pi.status("sp"), "SP: empty [manual] · empty");
});

test("a project's profiles are found from a subfolder of its repository, under the trust rules", async (t) => {
  const files = { ...profiles(".pi", { own: "@own" }, { defaultProfile: "own" }), ".git/HEAD": "" };
  const { box, next } = await begin(t, undefined, { files });
  assert.deepEqual(await next(), ["@own"]);
  box.write({ "work/.pi/pi-brief.json": {} });
  assert.deepEqual(await next(await box.pi()), ["@own"]);
  assert.deepEqual(await next(await box.pi({ args: ["--no-approve"] })), []);
});

test("a project profile that links outside the project needs approval", async (t) => {
  const files = { ...profiles("work/.pi", { other: "" }, { defaultProfile: "own" }), "home/secret": "@secret" };
  const { box, pi, next } = await begin(t, undefined, { files });
  symlinkSync(box.path("home/secret"), box.path("work/.pi/system-prompts/profiles/own.md"));
  assert.deepEqual(await next(), []);
  assert.match(pi.notices.join(), /outside the project.*\/brief allow/);
  await pi.command("/brief allow");
  assert.deepEqual(await next(), ["@secret"]);
});

test("subagents follow their policy", async (t) => {
  const { box, next } = await begin(t);
  const child = async (config, ...args) => {
    box.write(
      profiles("agent", {}, { selection: { mode: "manual", profile: "house" }, defaultProfile: "house", ...config }),
    );
    return next(await box.pi({ env: { PI_SUBAGENT_CHILD: "1" }, args }));
  };
  const bindings = [bind("b", "big", {})];
  assert.deepEqual(
    [
      await child({}),
      await child({ bindings }),
      await child({}, "--sp-profile", "audit"),
      await child({ subagents: "inherit" }),
      await child({ subagents: "off", bindings }),
    ],
    [[], ["@big"], ["@audit"], ["@house"], []],
  );
});

test('with "position": "section" the profile follows the prompt, and a switch can keep the cache', async (t) => {
  const { box, pi } = await begin(t, { defaultProfile: "house", position: "section" }, { target: "claude-threads" });
  assert.match((await pi.prompt("one")).head, /^You are.*<system_profile>\n@house\n<\/system_profile>$/s);
  assert.doesNotMatch(await pi.command("/sp use audit"), /cache/);
  assert.match((await pi.prompt("two")).turns.at(-1).text, /@audit/);
  assertExtends(box.provider.requests);
});

for (const order of ["before", "after"]) {
  const others = {
    "adds a section": `event.systemPromptOptions.sections.theirs = "Their text.";`,
    "appends to the prompt": `return { systemPrompt: event.systemPrompt + "\\nTheir text." };`,
    "replaces the prompt": `return { systemPrompt: "Their text." };`,
  };
  for (const [kind, body] of Object.entries(others)) {
    test(`when an extension loaded ${order} us ${kind}, the profile arrives once`, async (t) => {
      const files = {
        "work/AGENTS.md": "Agent notes.",
        "agent/skills/s/SKILL.md": "---\nname: s\ndescription: Skill notes.\n---\n",
        ...globalItems(),
      };
      const other = `export default (pi) => pi.on("before_agent_start", (event) => { ${body} })`;
      const { box, pi } = await begin(
        t,
        { defaultProfile: "house" },
        { files, target: "claude-threads", [order]: [other] },
      );
      await pi.prompt("one", bash("true"));
      const request = await pi.prompt("two");
      assert.deepEqual([applied(request), pi.status("sp")], [["@house"], "SP: house [auto]"]);
      const kept = Number(kind !== "replaces the prompt");
      assert.deepEqual(
        ["Their text.", "Agent notes.", "Skill notes."].map((text) => count(request.head, text)),
        [1, kept, kept],
      );
      assertExtends(box.provider.requests);
      await pi.command("/sp use audit");
      assert.equal(applied(await pi.prompt("three")).at(-1), "@audit");
    });
  }

  test(`stand-ins for both originals, loaded ${order} us, keep their commands, flags and jobs`, async (t) => {
    const standIn = `export default (pi) => {
      pi.registerFlag("sp-profile", { type: "string" });
      for (const name of ["sp-auto", "sp-off"]) pi.registerFlag(name, { type: "boolean", default: false });
      for (const name of ["sp", "prefill"]) pi.registerCommand(name, { handler: async (_, ctx) => ctx.ui.notify("theirs " + pi.getFlag("sp-profile")) });
    }`;
    const files = {
      "agent/prefills/e/user.md": "@user",
      "agent/prefills/e/assistant.md": "@assistant",
      "agent/prefills/config.json": { schemaVersion: 2, defaultProfileId: "e" },
    };
    const { box } = await begin(t, { defaultProfile: "house" }, { files });
    for (const args of [[], ["--sp-profile", "audit"]]) {
      const pi = await box.pi({ [order]: [standIn], args });
      assert.deepEqual(
        [applied(await pi.prompt("one")), applied(await pi.prompt("two")), pi.status("sp")],
        [[], [], undefined],
      );
      assert.deepEqual(
        pi.notices.map((notice) => notice.match(/probably (\S+),/)[1]),
        ["pi-prompt-profiles", "pi-assistant-prefill"],
      );
      assert.deepEqual([await pi.command("/sp"), await pi.command("/prefill")], Array(2).fill(`theirs ${args[1]}`));
    }
  });
}

test("a profile that another extension cuts from the payload is reported", async (t) => {
  const censor = `export default (pi) => pi.on("before_provider_request", ({ payload }) => ({ ...payload, system: undefined }))`;
  const { pi, next } = await begin(t, { defaultProfile: "house" }, { before: [censor] });
  assert.deepEqual([await next(), await next(), pi.status("sp")], [[], [], "SP: house [auto] · not in payload"]);
  assert.equal(count(pi.notices.join(), "removed it: house"), 1);
});
