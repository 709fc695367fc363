import assert from "node:assert/strict";
import { test } from "node:test";
import { example, sandbox } from "./kit/index.js";

const SELECTION = "agent/pi-assistant-prefill/selection.json";
const CONFIG = "agent/prefills/config.json";

async function begin(t, files, options) {
  const box = await sandbox(t, { files: { ...example("a"), ...files } });
  const pi = await box.pi(options);
  const run = async (text) => {
    await pi.command(`/prefill ${text}`);
    return pi.entries("pi-assistant-prefill.selector").at(-1);
  };
  const code = async (text) => {
    const { diagnostic } = await run(text);
    return `${diagnostic.category}/${diagnostic.code}`;
  };
  return { box, pi, run, code };
}

test("each subcommand writes its selector entry, and none calls the model", async (t) => {
  const { box, pi, run } = await begin(t, example("big", { "user.md": "x".repeat(16_384) }));
  const labels = { id: "a", name: "A", description: "About a" };
  assert.deepEqual((await run("")).profiles[0], labels);
  assert.deepEqual(await run("use \t a "), {
    kind: "selected",
    profileId: "a",
    combinedBytes: 18,
    exceedsOperationalLimit: false,
  });
  assert.deepEqual(JSON.parse(box.read(SELECTION)), { schemaVersion: 1, profileId: "a", disabled: false });
  assert.deepEqual(await run("status"), {
    kind: "status",
    pendingProfileId: "a",
    explicitOff: false,
    environment: "inactive",
    application: { kind: "none" },
  });
  assert.deepEqual(await run("preview a"), {
    kind: "preview",
    profile: { ...labels, userText: "a question", assistantText: "a answer" },
    combinedBytes: 18,
  });
  assert.deepEqual(await run("reload"), {
    kind: "reloaded",
    catalog: { status: "loaded", profileCount: 2, invalidCandidates: [] },
    configuration: { status: "loaded", defaultProfileId: null },
  });
  assert.deepEqual(box.provider.requests, []);

  await pi.prompt("hello");
  const { applicationId, revision, ...application } = (await run("status")).application;
  assert.match(`${applicationId} ${revision}`, /^[0-9a-f-]{36} [0-9a-f]{64}$/);
  assert.deepEqual(application, {
    kind: "committed",
    profileId: "a",
    combinedBytes: 18,
    source: "manual",
    bindingId: null,
    provider: "claude",
    model: "m",
    refreshes: 0,
  });
  assert.equal((await run("use big")).exceedsOperationalLimit, true);
  assert.equal(pi.events.findLast((event) => event.method === "notify").notifyType, "warning");
  assert.deepEqual(
    [await run("off"), JSON.parse(box.read(SELECTION))],
    [{ kind: "off" }, { schemaVersion: 1, profileId: null, disabled: true }],
  );
  assert.deepEqual([await run("auto"), box.has(SELECTION)], [{ kind: "automatic" }, false]);
});

test("wrong arguments and state get their codes, and change nothing", async (t) => {
  const { box, run, code } = await begin(t, {}, { env: { PI_PREFILL_OFF: "yes" } });
  const codes = {
    "command/unknown-subcommand": ["USE a", "help"],
    "command/unexpected-argument": ["list x", "off x", "status x", "reload x"],
    "command/invalid-id": [
      "use",
      'use "a"',
      "use a b",
      "use a--b",
      "preview con",
      "preview ../a",
      `use ${"a".repeat(65)}`,
    ],
    "catalog/profile-unavailable": ["preview gone"],
    "configuration/environment-invalid": ["use a"],
  };
  for (const [expected, lines] of Object.entries(codes)) {
    for (const line of lines) assert.equal(await code(line), expected, line);
  }
  assert.deepEqual(
    [box.has(SELECTION), (await run("status")).environment, (await run("off")).kind],
    [false, "invalid", "off"],
  );

  const states = {
    "invalid-json": "{",
    "not-object": "[]",
    "duplicate-key": '{"schemaVersion":1,"profileId":null,"disabled":true,"disabled":true}',
    "unknown-field": '{"schemaVersion":1,"profileId":null,"disabled":true,"x":1}',
    "missing-field": '{"schemaVersion":1,"disabled":true}',
    "invalid-field": '{"schemaVersion":1,"profileId":null,"disabled":1}',
    "unsupported-schema-version": '{"schemaVersion":2}',
    "conflicting-selection": '{"schemaVersion":1,"profileId":"a","disabled":true}',
  };
  for (const [expected, state] of Object.entries(states)) {
    box.write({ [SELECTION]: state });
    assert.deepEqual(
      [await code("off"), await code("auto"), box.read(SELECTION)],
      [`selection/${expected}`, `selection/${expected}`, state],
    );
  }
});

test("a bad profile is skipped with its path, line and code", async (t) => {
  const files = {
    ...example("Bad_Id"),
    ...example("blank", { "assistant.md": " \n" }),
    ...example("gap", { "user.3.md": "x", "assistant.3.md": "x" }),
    ...example("huge", { "user.md": "x".repeat(65_537) }),
    ...example("latin", { "user.md": Buffer.from("\xe9", "latin1") }),
    ...example("other", { "profile.json": { schemaVersion: 1, id: "a", name: "x", description: "" } }),
  };
  const { pi, run } = await begin(t, files);
  const { profiles, invalidCandidates } = await run("list");
  assert.deepEqual(
    profiles.map(({ id }) => id),
    ["a"],
  );
  assert.deepEqual(invalidCandidates.map(Object.values), [
    ["identity", "invalid-id", null, 1],
    ["text", "empty-body", "blank", null],
    ["file", "missing-file", "gap", null],
    ["size", "too-large", "huge", null],
    ["text", "invalid-utf8", "latin", null],
    ["identity", "id-mismatch", null, 7],
  ]);
  assert.match(pi.notices.at(-1), /gap\/user.2.md: the file is missing.*other\/profile.json:3: the id must be/s);
});

test("previews and labels are escaped reversibly, and the model gets the original", async (t) => {
  const text = "\u001b]0;x\u0007 \\u001B \u202e\u2028\u0085\tend\n";
  const { pi, run } = await begin(
    t,
    example("a", {
      "user.md": text,
      "profile.json": { schemaVersion: 1, id: "a", name: "a\\b\u202e", description: "" },
    }),
  );
  const { profile } = await run("preview a");
  assert.deepEqual(
    [profile.name, profile.userText],
    ["a\\\\b\\u202E", "\\u001B]0;x\\u0007 \\\\u001B \\u202E\\u2028\\u0085\tend\n"],
  );
  assert.ok(pi.notices[0].includes(profile.userText));
  await run("use a");
  assert.equal((await pi.prompt("hello")).turns[0].text, text);
});

test("subcommands set the default and bindings, from Pi and from the shell", async (t) => {
  const { box, run, code } = await begin(t, { [CONFIG]: '{"schemaVersion": 1} // mine' });
  const json = () => JSON.parse(box.read(CONFIG).replace("// mine", ""));
  await run("default a");
  const { binding } = await run("bind a acme");
  assert.match(binding.id, /^b-[0-9a-f]{8}$/);
  assert.deepEqual(json(), {
    schemaVersion: 2,
    defaultProfileId: "a",
    bindings: [{ id: binding.id, profileId: "a", provider: "acme", model: null }],
  });
  assert.equal(await code("bind a acme"), "configuration/duplicate-binding");

  const shell = (...args) => box.cli("pi-brief", "prefill", ...args);
  await shell("bind", "a", "acme", "x/1");
  await shell("unbind", binding.id);
  assert.match((await shell("default")).stdout, /^The default is "a"/);
  assert.deepEqual([(await run("default")).defaultProfileId, json().defaultProfileId], ["a", "a"]);
  await shell("default", "--clear");
  assert.deepEqual(JSON.parse((await shell("bindings", "--json")).stdout).bindings, json().bindings);
  assert.deepEqual(
    [json().bindings.map(({ model }) => model), json().defaultProfileId, box.read(CONFIG).includes("// mine")],
    [["x/1"], undefined, true],
  );
  assert.deepEqual(
    [(await shell("use", "a")).code, (await shell("use", "gone")).code, (await shell("apply", "a")).code],
    [0, 1, 1],
  );
});

test("each verb that changes something says when no example is sent anyway", async (t) => {
  const { box, pi, run } = await begin(t, { "agent/pi-brief.json": { prefill: { enabled: false } } });
  const caveat = /no effect while prefill is switched off/;
  await pi.prompt("hello");
  for (const line of ["use a", "off", "auto", "default a", "default --clear", "apply a", "remove", "bind a acme"]) {
    const shown = await pi.command(`/prefill ${line}`);
    assert.match(shown, caveat, line);
    assert.doesNotMatch(shown, /cache/, line);
  }
  assert.match(await pi.command(`/prefill unbind ${(await run("bindings")).bindings[0].id}`), caveat);
  assert.match((await box.cli("pi-brief", "prefill", "use", "a")).stdout, caveat);
  assert.doesNotMatch(await pi.command("/prefill list"), caveat);

  box.write({ "agent/pi-brief.json": {} });
  assert.doesNotMatch(await pi.command("/prefill use a"), /no effect/);
  const flagged = await box.pi({ args: ["--prefill-off"] });
  assert.match(await flagged.command("/prefill use a"), /no effect while --prefill-off is set/);
});

test("JSON mode writes an entry, and print mode does nothing", async (t) => {
  const box = await sandbox(t, { files: example("a") });
  const stderr = "/prefill does nothing in print mode. In a shell, use `pi-brief examples`.\n";
  assert.deepEqual(await box.node(box.piArgs({ args: ["-p", "/prefill use a"] })), { code: 0, stdout: "", stderr });
  assert.ok(!box.has(SELECTION));
  const { stdout } = await box.node(box.piArgs({ args: ["--mode", "json", "-p", "/prefill use a"] }));
  const events = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    events.slice(1).map(({ type, entry }) => [type, entry.data.kind]),
    [["entry_appended", "selected"]],
  );
});
