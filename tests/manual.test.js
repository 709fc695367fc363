// The manual's examples do what it shows. PAGE=rules runs only docs/rules.md; kit/manual.js has the notation.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./kit/index.js";
import { followPage } from "./kit/manual.js";
import { isOnScreen, isShown } from "./kit/manual-page.js";

const docs = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
const PAGES = ["README.md", ...docs.map((name) => `docs/${name}`)];
const isWanted = (page) => !process.env.PAGE || basename(page, ".md") === basename(process.env.PAGE, ".md");

test("the manual's examples", async (t) => {
  let examples = 0;
  for (const page of PAGES.filter(isWanted)) {
    await t.test(page, async (t) => {
      examples += await followPage(t, page, readFileSync(join(ROOT, page), "utf8"));
    });
  }
  assert.ok(examples > 0, "no page ran its examples to the end");
});

test("an output must be the one that the page shows", () => {
  assert.ok(isShown("a\n…\nd (…)", "a\nb\nc\nd (1)\n"));
  assert.ok(isShown("a\n…", "a\n"));
  assert.ok(!isShown("", "error\n"));
  assert.ok(!isShown("a", "a\nb\n"));
  assert.ok(!isShown("a.c", "abc\n"));
  assert.ok(isOnScreen("held by sql\nsql ~34", "top\n held by sql\n\n sql    ~35\nbottom"));
  assert.ok(!isOnScreen("held by sql\nrules: sql", " rules: sql\n held by sql"));
});
