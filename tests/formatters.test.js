import assert from "node:assert/strict";
import { test } from "node:test";
import { bash, sandbox } from "./kit/index.js";

test("a formatter writes the files that it is given, unless it only reports", async (t) => {
  const files = { "work/.pi/rules/gen.md": "---\npaths: gen/**\naction: block\n---\nNo.\n", "work/gen/a.ts": "" };
  const box = await sandbox(t, { files });
  for (const [isBlocked, line] of [
    [true, "prettier --write gen/a.ts"],
    [true, "npx prettier -w 'gen/*.ts'"],
    [true, "pnpm eslint gen/a.ts --fix"],
    [true, "biome check --write gen/a.ts"],
    [true, "uv run ruff format gen/a.py"],
    [true, "python -m black -l 100 gen/a.py"],
    [true, "gofmt -w gen/a.go"],
    [true, "rustfmt --edition 2024 gen/a.rs"],
    [true, "clang-format -i gen/a.c"],
    [false, "prettier --check gen/a.ts"],
    [false, "prettier --write ."],
    [false, "eslint --fix -c gen/config.js src/a.ts"],
    [false, "biome format gen/a.ts"],
    [false, "ruff check gen/a.py"],
    [false, "black --check gen/a.py"],
    [false, "terraform fmt -check gen/a.tf"],
    [false, "go test gen/a.go"],
  ]) {
    const { stdout } = await box.cli("pi-brief", "rules", "test", "--command", line);
    assert.equal(stdout.includes("the call is blocked"), isBlocked, line);
  }
});

test("what a required formatter writes does not call for it again", async (t) => {
  const rule = "---\npaths: src/**\nrequire: sh black\n---\nFormat.\n";
  const box = await sandbox(t, { files: { "work/.pi/rules/format.md": rule, "work/black": "" } });
  const pi = await box.pi();
  assert.doesNotMatch((await pi.prompt("go", bash("sh black src/a.py"))).text, /Before you finish/);
  assert.match((await pi.prompt("go", bash("sh ./black src/a.py; true"))).text, /Before you finish/);
});
