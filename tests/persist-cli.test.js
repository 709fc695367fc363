import assert from "node:assert/strict";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { count, globalItems, projectItems, ROOT, sandbox, section } from "./kit/index.js";

const FILE = "agent/pi-persist.json";

test("add, list, remove and preset print what pi-persist printed", async (t) => {
  const box = await sandbox(t, { files: globalItems() });
  const [file, project] = [box.path(FILE), box.path("work/.pi/pi-persist.json")];
  const run = async (...args) => (await box.cli("pi-persist", ...args)).stdout;
  assert.equal(await run("ls"), `items file: ${file}\n\nno declarative items\n`);
  assert.equal(
    await run(
      "add",
      "branch",
      "on",
      "{{exec:echo main}}",
      "--priority",
      "-5",
      "--providers",
      "a, b",
      "--tools",
      "read",
    ),
    `added trailing item "branch" in ${file}\nTakes effect at the next prompt.\n`,
  );
  assert.match(await run("add", "--channel", "section", "branch", "- a list"), /^added section item/);
  assert.match(await run("add", "branch", "- 日本", "--channel", "section"), /^replaced section item/);
  await run("add", "local", "x", "--project");
  await run("add", "branch", "mine", "--channel", "section", "--project");
  assert.equal(
    await run("list"),
    `items file: ${file}
project file: ${project}
overriding global: section:branch

ID      CHANNEL   SOURCE   POLICY                                CONTENT
------  --------  -------  ------------------------------------  -------
branch  trailing  global   priority=-5 providers=a,b tools=read  on main
branch  section   project  -                                     mine
local   trailing  project  -                                     x
`,
  );
  assert.equal(JSON.parse(await run("list", "--json")).items[0].value, "on main");
  assert.equal(await run("rm", "branch"), `removed 2 item(s) named "branch" from ${file}\n`);
  assert.equal(await run("preset"), "preset written: current_datetime\n");
  assert.match(
    await run("list"),
    /current_datetime +trailing +global +priority=-100 +\w+day, \d+ [A-Z][a-z]+ \d{4}, [\d:]{8} UTC/,
  );
  assert.deepEqual(readdirSync(box.path("work/.pi")), ["pi-persist.json"]);
});

test("the first add in a fresh home keeps the clock, and a later one does not bring it back", async (t) => {
  const box = await sandbox(t);
  const ids = () => JSON.parse(box.read(FILE)).items.map((item) => item.id);
  await box.cli("pi-brief", "facts", "add", "lang", "x");
  assert.deepEqual(ids(), ["current_datetime", "lang"]);
  await box.cli("pi-brief", "facts", "remove", "current_datetime");
  await box.cli("pi-brief", "facts", "add", "tone", "x");
  assert.deepEqual(ids(), ["lang", "tone"]);
});

test("exit codes tell usage errors from file errors", async (t) => {
  const box = await sandbox(t);
  for (const args of [["help"], ["--help"], ["-h"], []]) {
    const { code, stdout } = await box.cli("pi-persist", ...args);
    assert.deepEqual([code, /Usage:/.test(stdout)], [args.length ? 0 : 1, true], args.join());
  }
  const wrong = [
    "nope",
    "add a",
    "add 9a b",
    "add a b --channel x",
    "add a b --priority x",
    "add a b --priority",
    "remove",
    "remove a",
    "add x y --scope project",
    "add a b --colour=red",
  ];
  for (const line of wrong) {
    const { code, stderr } = await box.cli("pi-persist", ...line.split(" "));
    assert.deepEqual([code, /^error: .*Usage:/s.test(stderr)], [2, true], line);
  }
  assert.ok(!box.has(FILE));

  const broken = '{"items": [\n{"id": "a"} {]}';
  box.write({ [FILE]: broken });
  for (const line of ["add a b", "remove a", "preset"]) {
    const { code, stderr } = await box.cli("pi-persist", ...line.split(" "));
    assert.deepEqual([code, /pi-persist.json:2: invalid JSON/.test(stderr), box.read(FILE)], [1, true, broken]);
  }
  const listed = await box.cli("pi-persist", "list");
  assert.deepEqual([listed.code, /1 problem\(s\) in the items files:/.test(listed.stdout)], [0, true]);
});

test("a write keeps comments, unknown keys, bad entries, the link and the mode", async (t) => {
  const box = await sandbox(t);
  box.write({
    "home/dotfile.json": `// mine
{
\t"owner": "me",
\t"items": [
\t\t{ "id": "a", "channel": "trailing", "content": "old", "why": "kept", "saved": false, "priority": 1 }, // first
\t\t{ "id": "gone", "channel": "trailing", "content": "x" }, // second
\t\t"not an item",
\t],
}
`.replaceAll("\n", "\r\n"),
  });
  chmodSync(box.path("home/dotfile.json"), 0o640);
  symlinkSync(box.path("home/dotfile.json"), box.path(FILE));
  await box.cli("pi-persist", "add", "a", "new");
  await box.cli("pi-persist", "remove", "gone");
  assert.equal(
    box.read("home/dotfile.json").replaceAll("\r\n", "|"),
    '// mine|{|\t"owner": "me",|\t"items": [|\t\t{ "id": "a", "channel": "trailing", "content": "new", "why": "kept", "saved": false }, // first|\t\t"not an item",|\t],|}|// second|',
  );
  assert.deepEqual([lstatSync(box.path(FILE)).isSymbolicLink(), statSync(box.path(FILE)).mode & 0o777], [true, 0o640]);
});

test("twenty writers at once lose nothing, approval included", async (t) => {
  const box = await sandbox(t);
  await Promise.all(
    Array.from({ length: 20 }, (_, index) =>
      box.cli("pi-persist", "add", `i${index}`, "{{exec:echo ok}}", "--project"),
    ),
  );
  const { items } = JSON.parse((await box.cli("pi-brief", "persist", "list", "--json")).stdout);
  assert.deepEqual(
    items.map((item) => item.value),
    Array(20).fill("ok"),
  );
});

test("/persist has the same verbs, and its edits apply at the next prompt", async (t) => {
  const box = await sandbox(t, { files: { ...globalItems(section("old", "x")), ...projectItems() } });
  const pi = await box.pi();
  await pi.prompt("one");
  assert.match(
    await pi.command("/persist add note don't {{exec:echo a b | awk '{print $2}'}} --project"),
    /^added trailing item "note".*\nTakes effect at the next prompt/,
  );
  assert.match(await pi.command("/persist rm old"), /^removed 1 item/);
  assert.match(await pi.command("/persist"), /note +trailing +project +- +don't b/);
  assert.match(await pi.command("/persist add"), /Usage: \/persist add/);
  const request = await pi.prompt("two");
  assert.deepEqual(
    [request.latest("note"), request.latest("old"), /items file/.test(request.text)],
    ["don't b", null, false],
  );
});

test("a short option is an error too, and nothing is written", async (t) => {
  const box = await sandbox(t);
  for (const words of [["-p"], ["-s", "project"], ["-project"]]) {
    const { code, stderr } = await box.cli("pi-persist", "add", "x", "y", ...words);
    assert.deepEqual([code, box.has("agent/pi-persist.json")], [2, false]);
    assert.match(stderr, /unknown option -/);
  }
});

test("add sets every field of the schema, from both programs and the slash command", async (t) => {
  const box = await sandbox(t, { files: globalItems() });
  const pi = await box.pi();
  const options = `--channel section --priority 2 --providers a --tools read --watch src/**,*.{ts,js} --watch !gen/
    --saved false --timeout-ms 9000 --wait-ms 0 --max-bytes 64`.split(/\s+/);
  await box.cli("pi-persist", "add", "a", "{{exec:echo x}}", ...options);
  await box.cli("pi-brief", "persist", "add", "b", "{{exec:echo x}}", ...options);
  await pi.command(`/persist add c {{exec:echo x}} ${options.join(" ")}`);
  const fields = {
    priority: 2,
    providers: ["a"],
    activeTools: ["read"],
    refresh: "change",
    watch: ["src/**", "*.{ts,js}", "!gen/"],
    saved: false,
    timeoutMs: 9000,
    waitMs: 0,
    maxBytes: 64,
  };
  const { items } = JSON.parse(box.read(FILE));
  assert.deepEqual(
    items,
    ["a", "b", "c"].map((id) => section(id, "{{exec:echo x}}", fields)),
  );
  const schema = JSON.parse(readFileSync(`${ROOT}/schemas/pi-persist.schema.json`));
  assert.deepEqual(
    Object.keys(items[0]).sort(),
    Object.keys((schema.$defs ?? schema.definitions).Item.properties).sort(),
  );
  const listed = "refresh=change watch=src/**,*.{ts,js},!gen/ saved=false timeoutMs=9000 waitMs=0 maxBytes=64  x";
  assert.equal(count((await box.cli("pi-persist", "list")).stdout, listed), 3);
});

test("add keeps an item's watch until it is told otherwise, and writes no wrong one", async (t) => {
  const box = await sandbox(t, { files: globalItems() });
  const add = async (...options) => {
    const { code } = await box.cli("pi-persist", "add", "a", "{{exec:true}}", ...options);
    const [{ refresh, watch }] = JSON.parse(box.read(FILE)).items;
    return [code, refresh, watch];
  };
  assert.deepEqual(await add("--watch", "*.rs"), [0, "change", ["*.rs"]]);
  assert.deepEqual(await add(), [0, "change", ["*.rs"]]);
  assert.deepEqual(await add("--watch", "[z-a]"), [2, "change", ["*.rs"]]);
  assert.deepEqual(await add("--watch", "*.ts", "--refresh", "prompt"), [2, "change", ["*.rs"]]);
  assert.deepEqual(await add("--refresh", "prompt"), [0, "prompt", undefined]);
  assert.deepEqual(await add("--watch", "*.ts"), [0, "change", ["*.ts"]]);
  assert.deepEqual(await add("--watch", ""), [0, "change", undefined]);
});
