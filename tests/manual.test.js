// The manual's examples do what it shows. PAGE=rules runs only docs/rules.md; kit/manual.js has the notation.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./kit/index.js";
import { followPage } from "./kit/manual.js";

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
