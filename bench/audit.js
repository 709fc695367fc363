// `audit` beside ccusage and tokscale, which are fetched from npm. Linux x64 only.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { nativeDir } from "../bin/native.js";
import { ROOT } from "../tests/kit/index.js";
import { interleave, mapValues, median, ms, show, target, timed, times, withBoxes } from "./harness.js";
import { workSession } from "./work-session.js";

const PEERS = join(ROOT, "target/peers");
const SESSIONS = "home/.pi/agent/sessions";
/** Peak memory in MB is from Linux's accounting, by way of Python. */
const PEAK =
  "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], capture_output=True); print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss >> 10)";

function peer(name, version, program) {
  const path = join(PEERS, "node_modules", name, "bin", program);
  if (!existsSync(path)) execFileSync("npm", ["install", "--prefix", PEERS, "--ignore-scripts", `${name}@${version}`]);
  chmodSync(path, 0o755);
  return path;
}

/** Each is a whole process with an empty environment and no network. All must find as many cache reads. */
export async function inspectorAudit() {
  const ccusage = peer("@ccusage/ccusage-linux-x64", "20.0.24", "ccusage");
  const tokscale = [peer("@tokscale/cli-linux-x64-gnu", "4.17.0", "tokscale"), "--json", "-c", "pi", "--no-spinner"];
  const programs = {
    ours: { command: [`${nativeDir}pi-brief`, "audit", "--json"], total: (it) => it.readTokens },
    ccusage: { command: [ccusage, "pi", "daily", "--json", "--offline"], total: (it) => it.totals.cacheReadTokens },
    "tokscale at first": { command: tokscale, total: (it) => it.totalCacheRead, forgets: true },
    "tokscale cached": { command: tokscale, total: (it) => it.totalCacheRead },
  };
  for (const { files, megabytes } of [
    { files: 1, megabytes: 106 },
    { files: 26, megabytes: 106 },
    { files: 3_000, megabytes: 106 },
    { files: 200, megabytes: 1_000 },
  ]) {
    await withBoxes({ ours: [] }, {}, async ({ ours: { box } }) => {
      for (let index = 0; index < files; index++) {
        const { name, text } = workSession((megabytes * 1e6) / files, index % 300);
        box.write({ [`${SESSIONS}/--app-${index % 20}--/${name}`]: text });
      }
      const run = ({ forgets }, command) => {
        const settings = box.path(forgets ? "first" : "cached");
        const env = {
          PATH: box.env.PATH,
          HOME: box.env.HOME,
          TOKSCALE_CONFIG_DIR: settings,
          TOKSCALE_PRICING_CACHE_ONLY: "1",
        };
        return execFileSync("unshare", ["-rn", ...command], { cwd: box.path("work"), env, stdio: "pipe" });
      };
      const forget = () => rmSync(box.path("first"), { recursive: true, force: true });
      const totals = Object.values(programs).map((it) => it.total(JSON.parse(run(it, it.command))));
      assert.equal(new Set(totals).size, 1, `the totals differ: ${totals}`);

      const measure = (program) => forget() ?? timed(() => run(program, program.command));
      const took = mapValues(await interleave(programs, { rounds: 7, warmUp: 1 }, measure), median);
      const peak = (program) => forget() ?? Number(run(program, ["python3", "-c", PEAK, ...program.command]));
      show(
        `${megabytes} MB in ${files}`,
        mapValues(programs, (it, name) => `${ms(took[name])} in ${peak(it)} MB`),
      );
      target("time over tokscale's from its cache", took.ours / took["tokscale cached"], 1, times);
    });
  }
}
