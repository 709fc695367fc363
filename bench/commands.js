import { execFileSync } from "node:child_process";
import { exe, nativeDir } from "../bin/native.js";
import { example, globalItems, profiles, ROOT, trailing, WORKFLOW } from "../tests/kit/index.js";
import { interleave, mapValues, median, ms, show, timed, withBoxes } from "./harness.js";

const SHARED = ["persist list", "persist add a b", "sp list", "sp why", "prefill list", "suggester status"];
const SLASH = [...SHARED, "route", "brief", "brief cache", "brief timings", "brief check", "brief rules"];
const CLI = [...SHARED, "route hello", "show", "check", "rules"];

function library(size) {
  const ids = Array.from({ length: size }, (_, index) => `n${index}`);
  return Object.assign(
    { ...WORKFLOW, ...globalItems(...ids.map((id) => trailing(id, `About ${id}`))) },
    profiles("agent", Object.fromEntries(ids.map((id) => [id, `Be ${id}.`])), { defaultProfile: "n0" }),
    ...ids.map((id) => example(id)),
    ...ids.map((id) => ({ [`agent/rules/${id}.md`]: `---\npaths: ${id}/**\n---\nMind ${id}.` })),
  );
}

/** Each feature's commands, in Pi and in a shell. The shell's times include starting the program. */
export async function everyCommand() {
  for (const size of [30, 300]) {
    await withBoxes({ ours: [ROOT] }, { files: library(size) }, async ({ ours: { box, start } }) => {
      const pi = await start();
      await pi.prompt("hello");
      const inShell = (line) =>
        execFileSync(`${nativeDir}pi-brief${exe}`, line.split(" "), { cwd: box.path("work"), env: box.env });
      const inPi = (line) => pi.command(`/${line}`).then(() => pi.events.splice(0));
      for (const [where, lines, run] of [
        ["in Pi", SLASH, inPi],
        ["in a shell", CLI, inShell],
      ]) {
        const subjects = Object.fromEntries(lines.map((line) => [line, line]));
        const samples = await interleave(subjects, { rounds: 11 }, (line) => timed(() => run(line)));
        show(
          `${size} facts, profiles, examples and rules, ${where}`,
          mapValues(samples, (all) => ms(median(all))),
        );
      }
    });
  }
}
