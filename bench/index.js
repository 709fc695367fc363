// `npm run bench [NAME…]` runs the benchmarks whose names contain a NAME, or all. It fails when a target is missed.
import { cpus } from "node:os";
import * as facts from "./facts.js";
import * as inspector from "./inspector.js";
import * as llama from "./llama.js";
import * as profiles from "./profiles.js";
import * as routing from "./routing.js";
import * as rules from "./rules.js";
import * as suggester from "./suggester.js";
import * as whole from "./whole.js";

const wanted = process.argv.slice(2);
console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);
for (const [name, run] of Object.entries({
  ...facts,
  ...profiles,
  ...routing,
  ...suggester,
  ...inspector,
  ...rules,
  ...llama,
  ...whole,
})) {
  if (wanted.length > 0 && !wanted.some((part) => name.includes(part))) continue;
  console.log(`\n${name}`);
  await run();
}
