// `npm run bench [NAME…]` runs the benchmarks whose names contain a NAME, or all. It fails when a target is missed.
import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import * as audit from "./audit.js";
import * as commands from "./commands.js";
import * as facts from "./facts.js";
import * as hooks from "./hooks.js";
import * as inspector from "./inspector.js";
import * as llama from "./llama.js";
import * as manyRules from "./many-rules.js";
import * as profiles from "./profiles.js";
import * as routing from "./routing.js";
import * as rules from "./rules.js";
import * as suggester from "./suggester.js";
import * as whole from "./whole.js";
import * as workingDay from "./working-day.js";

const all = {
  ...workingDay,
  ...facts,
  ...profiles,
  ...routing,
  ...suggester,
  ...inspector,
  ...audit,
  ...rules,
  ...manyRules,
  ...commands,
  ...hooks,
  ...llama,
  ...whole,
};

const { BENCHMARK } = process.env;
if (BENCHMARK) await all[BENCHMARK]();
else {
  const wanted = process.argv.slice(2);
  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);
  for (const name of Object.keys(all).filter((it) => wanted.length === 0 || wanted.some((part) => it.includes(part)))) {
    console.log(`\n${name}`);
    // A process of its own, since starting a program takes longer from a heap that earlier benchmarks have filled.
    const options = { env: { ...process.env, BENCHMARK: name }, stdio: "inherit" };
    if (spawnSync(process.execPath, [import.meta.filename], options).status !== 0) process.exitCode = 1;
  }
}
