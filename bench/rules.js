import { costOf } from "../tests/kit/cache.js";
import { call, ROOT } from "../tests/kit/index.js";
import { contenders, show, startAll, target, times, withBoxes } from "./harness.js";

const BODY = "Keep each handler small, validate its input, and name the error that it can return. ".repeat(9);
const header = (index) =>
  index % 4 === 3 ? `commands: tool${index} run` : `paths: [area${index}/**/*.ts, "*.x${index}"]`;
const rules = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`agent/rules/r${index}.md`, `---\n${header(index)}\n---\n${BODY}`]),
  );

/** Thirty steps with 40 rules, of which three apply: one to a read and two to writes. Output costs five times input. */
export function rulesCost() {
  const source = "export const value = compute(1);\n".repeat(120);
  return withBoxes(
    { ours: [ROOT], all: contenders().bare },
    { files: { "work/plain.ts": source, "work/area0/a.ts": source } },
    async (boxes) => {
      boxes.ours.box.write(rules(40));
      boxes.all.box.write({ "work/AGENTS.md": Object.values(rules(40)).join("\n") });
      const write = (path) => call("write", { path, content: source });
      const step = (index) =>
        ({ 3: call("read", { path: "area0/a.ts" }), 10: write("area1/b.ts"), 20: write("area2/c.ts") })[index] ??
        (index % 3 ? call("read", { path: "plain.ts" }) : write("out.ts"));
      const cost = {};
      for (const [name, pi] of Object.entries(await startAll(boxes))) {
        let [done, output] = [0, 0];
        pi.provider.fallback = ({ turns }) => {
          if (turns.at(-1).text.includes("This call did not run")) done--;
          const reply = done < 30 ? step(done++) : { text: "Done." };
          output += JSON.stringify(reply).length / 4;
          return reply;
        };
        await pi.prompt("Do the task.");
        cost[name] = costOf(pi.provider.requests) + 5 * output;
        show(name, { requests: pi.provider.requests.length, "cost in input tokens": Math.round(cost[name]) });
      }
      target("cost over loading them all", cost.ours / cost.all, 1, times);
    },
  );
}
