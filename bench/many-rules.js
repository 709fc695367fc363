// Thousands of rules and checks, long texts, and a large repository.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { bash, call, ROOT } from "../tests/kit/index.js";
import { longestBlockDuring, PROFILER } from "./blocks.js";
import {
  enterToRequest,
  interleave,
  mapValues,
  median,
  ms,
  show,
  startAll,
  target,
  timed,
  times,
  withBoxes,
} from "./harness.js";

const BODY = "Keep each handler small, validate its input, and name the error that it can return. ".repeat(9);
/** Real code, in which the patterns' common words do turn up. */
const SOURCE = readFileSync(
  join(ROOT, "node_modules/@earendil-works/pi-coding-agent/dist/core/agent-session.js"),
  "utf8",
);
const sourceOf = (length) => SOURCE.repeat(Math.ceil(length / SOURCE.length)).slice(0, length);
const WORDS = [...new Set(SOURCE.match(/\b[a-z]{5,9}\b/g))];
const word = (index) => WORDS[index % WORDS.length];
const us = (value) => `${value.toFixed(0)} µs`;

const HEADERS = {
  paths: (index) => `paths:\n  - "area${index}/**/*.{ts,tsx}"\n  - "*.x${index}"`,
  commands: (index) => `commands: tool${index} run --force`,
  words: (index) => `prompt: ${word(index)} * topic${index}`,
  expressions: (index) => `prompt: '(drop|delete)\\s+${word(index)}_${index}\\b'`,
  checks: (index) =>
    `paths: src/**/*.ts\ncontent: '${index ? `\\b${word(index)}Legacy${index}\\(` : ":\\s*any\\b"}'\naction: block`,
};
const KINDS = Object.keys(HEADERS);
const mixed = (index) => HEADERS[KINDS[index % KINDS.length]](index);
const rules = (count, header) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `work/.pi/rules/r${index}.md`,
      `---\n${header(index)}\n---\n${index} ${BODY}`,
    ]),
  );

function timeInRust(count, header) {
  return withBoxes(
    { ours: [ROOT] },
    { files: { ...rules(count, header), "work/source.txt": sourceOf(1e6) } },
    ({ ours }) => {
      const folders = ["agent", "work"].map((folder) => ours.box.path(folder));
      const args = ["run", "--quiet", "--release", "--example", "time_rules", "--", ...folders];
      return JSON.parse(execFileSync("cargo", args, { cwd: ROOT }));
    },
  );
}

export async function rulesMatching() {
  for (const [kind, header] of Object.entries({ ...HEADERS, mixed })) {
    const { read, load, command } = await timeInRust(5000, header);
    target(`5,000 rules, ${kind}: loading (${ms(load / 1000)}) over reading their files`, load / read, 5, times);
    target("  parsing and judging a command", command, 100, us);
  }
  const { edit, write } = await timeInRust(1000, HEADERS.checks);
  target("1,000 checks: a 10 KB edit", edit, 200, us);
  target("1,000 checks: a 1 MB write", write / 1000, 5, ms);
}

export function rulesBlocking() {
  return withBoxes({ ours: [ROOT] }, { files: rules(5000, mixed) }, async ({ ours }) => {
    const pi = await ours.start({ after: [PROFILER] });
    const cases = {
      "a 60 KB prompt": () => pi.prompt(`Explain:\n${sourceOf(60_000)}`),
      "a 60 KB heredoc": () => pi.prompt("go", bash(`cat > src/a.ts <<'END'\n${sourceOf(60_000)}\nEND`)),
      "a 1 MB write": () => pi.prompt("go", call("write", { path: "src/b.ts", content: sourceOf(1e6) })),
    };
    const samples = await interleave(cases, { rounds: 5, warmUp: 0 }, async (run) => {
      await pi.send("new_session");
      await pi.prompt("hello");
      return longestBlockDuring(pi, ours.box, run);
    });
    const { "a 1 MB write": large, ...others } = mapValues(samples, median);
    for (const [name, block] of Object.entries(others)) target(`longest block with ${name}`, block, 5, ms);
    show("longest block", { "with a 1 MB write": ms(large) });
    await pi.send("new_session");
    const prompts = { short: "hello", "60 KB": `Explain:\n${sourceOf(60_000)}` };
    const delays = await interleave(prompts, { rounds: 5 }, (text) => enterToRequest(pi, text));
    show(
      "Enter to request",
      mapValues(delays, (all) => ms(median(all))),
    );
  });
}

/** 200,000 files in 20,000 folders, beside the same rules with no files. */
export function rulesLargeRepository() {
  const files = { ...rules(40, mixed), "work/.git/HEAD": "" };
  return withBoxes({ empty: [ROOT], large: [ROOT] }, { files }, async (boxes) => {
    const { box } = boxes.large;
    for (let folder = 0; folder < 20_000; folder++) {
      const path = box.path(`work/area${folder % 200}/module${folder}`);
      mkdirSync(path, { recursive: true });
      for (let file = 0; file < 10; file++) writeFileSync(join(path, `${file}.ts`), "");
      if (folder % 100 === 0) writeFileSync(join(path, "AGENTS.md"), `Rule ${folder}`);
    }
    const ratio = ({ empty, large }) => median(large) / median(empty);
    const startUp = await interleave(boxes, { rounds: 21 }, async ({ start, box }) => {
      const took = await timed(start);
      await box.running.pop().stop();
      return took;
    });
    target("start-up over an empty repository's", ratio(startUp), 1.05, times);
    const pis = await startAll(boxes);
    await setTimeout(500);
    target(
      "Enter over an empty repository's",
      ratio(await interleave(pis, { rounds: 41 }, (pi) => enterToRequest(pi))),
      1.1,
      times,
    );
    let listed;
    const took = await timed(async () => (listed = JSON.parse((await box.cli("pi-brief", "rules", "--json")).stdout)));
    show("pi-brief rules", { rules: listed.rules.length, took: ms(took) });
  });
}

/** Sessions as real Pi wrote them, with reads, edits, searches and writes of real code. */
export function rulesReplay() {
  const files = {
    ...rules(40, mixed),
    "work/src/a.ts": sourceOf(8000),
    "agent/pi-brief.json": { rules: { enabled: false } },
  };
  return withBoxes({ ours: [ROOT] }, { files }, async ({ ours }) => {
    const { box } = ours;
    const pi = await ours.start();
    for (let round = 0; round < 10; round++) {
      const written = call("write", { path: `src/b${round}.ts`, content: sourceOf(3000) });
      const search = bash(`cd src && grep -n ${word(round)} a.ts | head -20`);
      await pi.prompt(
        `Work on ${word(round)}`,
        call("read", { path: "src/a.ts" }),
        search,
        written,
        bash("git status --short; ls"),
      );
    }
    const [header, ...lines] = (await pi.sessionText()).trimEnd().split("\n");
    const session = `${header}\n${`${lines.join("\n")}\n`.repeat(15)}`;
    box.write({ "agent/pi-brief.json": {} });
    for (let index = 0; index < 40; index++) box.write({ [`sessions/${index}.jsonl`]: session });
    const program = join(ROOT, `native/${process.platform}-${process.arch}/pi-brief`);
    const run = (words) =>
      timed(() => execFileSync(program, [...words, box.path("sessions")], { cwd: box.path("work"), env: box.env }));
    const { audit, replay } = mapValues(
      await interleave({ audit: ["audit"], replay: ["rules", "replay"] }, { rounds: 7 }, run),
      median,
    );
    show(`${Math.round((session.length * 40) / 1e6)} MB`, { audit: ms(audit), replay: ms(replay) });
    target("replay's time over audit's", replay / audit, 2, times);
  });
}
