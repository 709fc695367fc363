import { execFileSync } from "node:child_process";
import { exe, nativeDir } from "../bin/native.js";
import { ROOT } from "../tests/kit/index.js";
import { interleave, mapValues, median, ms, show, target, timed, times, withBoxes } from "./harness.js";
import { history } from "./history.js";

export async function inspectorViews() {
  for (const messages of [500, 5000]) {
    await withBoxes({ ours: [ROOT] }, { model: { contextWindow: 10_000_000 } }, async ({ ours: { box, start } }) => {
      box.write({ "work/long.jsonl": history(messages, box.path("work")) });
      const pi = await start({ args: ["--session", "./long.jsonl"] });
      const { bytes } = await pi.prompt("hello");
      const lines = Object.fromEntries(
        ["/brief", "/brief cache", "/brief timings", "/brief check"].map((line) => [line, line]),
      );
      const first = await timed(() => pi.command("/brief"));
      const took = mapValues(await interleave(lines, { rounds: 11 }, (line) => timed(() => pi.command(line))), median);
      show(`${(bytes / 1e6).toFixed(1)} MB of context`, mapValues(took, ms));
      target("/brief, the first time", first, 50, ms);
    });
  }
}

/** Start-up is included on both sides. Peak memory is from Linux's accounting, by way of Python. */
export async function inspectorAudit() {
  for (const [files, words] of [
    [40, 200],
    [40, 2000],
    [1, 20_000],
  ]) {
    await withBoxes({ ours: [] }, {}, async ({ ours: { box } }) => {
      const text = history(500, "/", words).replaceAll("words of", 'words\\n\\"of\\"');
      for (let index = 0; index < files; index++)
        box.write({ [`work/${index}.jsonl`]: text.replace(/"m(\d+)"/g, `"m${index}-$1"`) });
      const programs = {
        ours: [`${nativeDir}pi-brief${exe}`, "audit", "."],
        baseline: [process.execPath, `${ROOT}/bench/baselines/audit.js`, "."],
      };
      const run = ([program, ...args]) =>
        execFileSync(program, args, { cwd: box.path("work"), env: box.env, stdio: "pipe" });
      const took = mapValues(
        await interleave(programs, { rounds: 5, warmUp: 1 }, (program) => timed(() => run(program))),
        median,
      );
      const peak =
        "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], capture_output=True); print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss >> 10)";
      show(
        `${files} file(s), ${((text.length * files) / 1e6).toFixed(0)} MB`,
        mapValues(
          took,
          (value, name) => `${ms(value)} in ${Number(run(["python3", "-c", peak, ...programs[name]]))} MB`,
        ),
      );
      target("time over the baseline's", took.ours / took.baseline, 0.5, times);
    });
  }
}
