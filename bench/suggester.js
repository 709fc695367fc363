import { dirname } from "node:path";
import { costOf } from "../tests/kit/cache.js";
import { Tui } from "../tests/kit/index.js";
import { isSeeder, json, logged, SEED } from "../tests/kit/suggester.js";
import { contenders, interleave, mapValues, median, ms, show, target, times, withBoxes } from "./harness.js";

const prose = (words) => "The tide tables are computed from harmonic constants for each port. ".repeat(words / 11);
const lines = (count) => Array.from({ length: count }, () => prose(11)).join("\n");
/** The scripted model wants to have seen these. The last is one that no ranking by name would find. */
const NEEDED = [
  "README.md",
  "CONTRIBUTING.md",
  "package.json",
  "docs/architecture.md",
  "docs/vision.md",
  "src/index.ts",
  "src/core/engine.ts",
];
const LONG_SEED = { ...SEED, ...mapValues(Object.fromEntries(Object.entries(SEED).slice(0, 5)), () => prose(110)) };
const CONFIG = {
  "agent/prompt-suggester/config.json": { inference: { seederModel: "claude/m", suggesterModel: "claude/m" } },
};

function repository(count) {
  const filler = Array.from({ length: count - NEEDED.length }, (_, index) => [
    `work/packages/p${index % 50}/src/f${index}.ts`,
    "export {};\n",
  ]);
  return Object.fromEntries([...filler, ...NEEDED.map((path) => [`work/${path}`, `[seen ${path}]\n${lines(120)}`])]);
}

/** Lists its way down to each file and reads it, with as many calls a step as the protocol allows. */
function seeder({ head, conversation }) {
  const isKnown = (path) => path === "." || conversation.includes(path);
  const list = (folder) => (isKnown(folder) ? { tool: "ls", arguments: { path: folder } } : list(dirname(folder)));
  const isListed = (path) => isKnown(path) || conversation.includes(`=== ls ${dirname(path)}\n`);
  const calls = NEEDED.filter((path) => !conversation.includes(`[seen ${path}]`)).map((path) =>
    isListed(path) ? { tool: "read", arguments: { path } } : list(dirname(path)),
  );
  if (calls.length === 0) return json({ type: "final", seed: LONG_SEED });
  return json(head.includes('"calls"') ? { type: "tools", calls } : { type: "tool", ...calls[0] });
}

/** A first seed of a repository, then twenty suggestions after replies of 40 to 1,500 words. The cache is simulated. */
export async function suggesterCost() {
  for (const count of [500, 5000]) {
    const { ours, baseline } = contenders("suggester.js");
    await withBoxes({ ours, baseline }, { files: { ...CONFIG, ...repository(count) } }, async (boxes) => {
      for (const { box } of Object.values(boxes))
        box.provider.side = (request) => (isSeeder(request) ? seeder(request) : { text: "Go on." });
      const { box } = boxes.ours;
      const tui = await Tui.start(box);
      await logged(box, "reseed.completed");
      const pi = await boxes.baseline.start();
      await pi.command("/seed");
      const seeding = mapValues(boxes, (it) => it.box.provider.asides.splice(0));
      const tokens = mapValues(seeding, (calls) => calls.reduce((sum, { usage }) => sum + usage.total, 0));
      show(
        `${count} files, first seed`,
        mapValues(seeding, (calls, name) => `[${calls.length} calls, ${tokens[name]} input tokens]`),
      );
      target("calls over the baseline's", seeding.ours.length / seeding.baseline.length, 1 / 3, times);
      target("input tokens over the baseline's", tokens.ours / tokens.baseline, 1 / 3, times);

      for (let turn = 0; turn < 20; turn++) {
        const [prompt, reply] = [
          `Go on. Step ${turn}: ${prose([11, 44, 88][turn % 3])}`.trim(),
          { text: prose([44, 220, 550, 1500][turn % 4]) },
        ];
        box.provider.script.push(reply);
        await tui.enter(prompt);
        await logged(box, "suggestion.generated", turn + 1);
        await pi.prompt(prompt, reply);
      }
      const cost = mapValues(boxes, (it) => costOf(it.box.provider.asides));
      target("twenty suggestions' cost over the baseline's", cost.ours / cost.baseline, 0.5, times);
      await tui.enter("/new");
      target("staleness check", (await logged(box, "stale.check.completed", 4)).meta.latencyMs, 5, ms);
    });
  }
}

/** From the last reply until Pi is idle, by a probe in the TUI, with a suggesting model that takes 600 ms. */
export function suggesterReady() {
  const probe = `export default (pi) => {
    let began;
    pi.on("message_end", () => void (began = performance.now()));
    pi.on("agent_settled", (_, ctx) => ctx.ui.setStatus("probe", "ready " + (pi.runs = (pi.runs ?? 0) + 1) + " in " + (performance.now() - began)));
  }`;
  const files = {
    "agent/prompt-suggester/config.json": {
      ...CONFIG["agent/prompt-suggester/config.json"],
      reseed: { enabled: false },
    },
  };
  const selves = contenders("suggester.js");
  return withBoxes(selves, { files }, async (boxes) => {
    const tuis = {};
    for (const [name, { box }] of Object.entries(boxes)) {
      box.provider.side = () => new Promise((resolve) => setTimeout(resolve, 600, { text: "Go on." }));
      tuis[name] = await Tui.start(box, { self: selves[name], after: [probe] });
      await tuis[name].see(/\[Extensions\]/);
    }
    const samples = await interleave(tuis, { rounds: 15 }, async (tui, _, round) => {
      const ready = new RegExp(`ready ${round + 1} in ([\\d.]+)`);
      await tui.enter("hello");
      return Number(ready.exec(await tui.see(ready))[1]);
    });
    const took = mapValues(samples, median);
    show("reply to idle", mapValues(took, ms));
    target("added", took.ours - took.bare, 1, ms);
  });
}
