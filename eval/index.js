// `npm run eval -- --model PROVIDER/ID [NAME…]` has a real model read pi-brief's texts, and scores its replies.
import "./patience.js";
import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { parseArgs } from "node:util";
import { ROOT } from "../tests/kit/index.js";
import { Draw } from "./draw.js";
import * as calls from "./scenarios/calls.js";
import * as facts from "./scenarios/facts.js";
import * as instructions from "./scenarios/instructions.js";
import * as sideCalls from "./scenarios/side-calls.js";
import { findModel, Trial } from "./trial.js";

const USAGE = `npm run eval -- --model PROVIDER/ID [NAME…] [options]
  NAME           Only these scenarios
  --cases N      Cases for each scenario (20)
  --seed N       Draws other cases (1)
  --only A,B     Only these contenders: bare, system, ours, after, other
  --other DIR    Also run the pi-brief that is built in DIR
  --replies FILE Append each reply and its score to FILE, as JSON lines
  --yes          Do not ask before spending money`;
const SCENARIOS = { ...facts, ...instructions, ...calls, ...sideCalls };
/** Generous for one request. Pi's prompt with its tools is about 1,500 tokens. */
const GUESS = { input: 2_500, output: 400 };

function fail(message) {
  console.error(message);
  process.exit(2);
}

function readOptions() {
  const text = { type: "string" };
  const options = { model: text, only: text, other: text, replies: text, yes: { type: "boolean" } };
  const numbers = { cases: { ...text, default: "20" }, seed: { ...text, default: "1" } };
  try {
    const { values, positionals } = parseArgs({ options: { ...options, ...numbers }, allowPositionals: true });
    if (!values.model?.includes("/")) throw new Error("Name a model as PROVIDER/ID.");
    if (![values.cases, values.seed].every((it) => /^[1-9]\d*$/.test(it)))
      throw new Error("N is a whole number from 1.");
    return { ...values, names: positionals, cases: Number(values.cases), seed: Number(values.seed) };
  } catch (error) {
    return fail(`${error.message}\n\n${USAGE}`);
  }
}

function contendersOf(scenario, model, { only, other }) {
  const isClaude = model.api === "anthropic-messages" || /claude/i.test(model.id);
  const all = [
    scenario.baselines.includes("bare") && { name: "bare", packages: [] },
    scenario.baselines.includes("system") && { name: "system", packages: [], usesSystemPrompt: true },
    { name: "ours", packages: [ROOT] },
    scenario.followsTools &&
      isClaude && { name: "after", packages: [ROOT], settings: { delivery: { afterToolResults: true } } },
    other && { name: "other", packages: [resolve(other)] },
  ];
  return all.filter((it) => it && (!only || only.split(",").includes(it.name)));
}

function plan(model, options) {
  const isWanted = ([name]) => options.names.length === 0 || options.names.includes(name);
  const wanted = Object.entries(SCENARIOS).filter(isWanted);
  const unknown = options.names.find((name) => !Object.hasOwn(SCENARIOS, name));
  if (unknown) fail(`There is no scenario "${unknown}". There are: ${Object.keys(SCENARIOS).join(", ")}`);
  return wanted.map(([name, scenario]) => {
    const draw = new Draw(`${name} ${options.seed}`);
    const length = Math.min(options.cases, scenario.mostCases ?? options.cases);
    const cases = Array.from({ length }, (_, index) => scenario.make(draw, index));
    return { name, scenario, cases, contenders: contendersOf(scenario, model, options) };
  });
}

async function agreeOnCost(runs, model, { yes }) {
  const requestsOf = ({ scenario, cases, contenders }) => cases.length * contenders.length * (scenario.requests ?? 1);
  const requests = runs.reduce((sum, run) => sum + requestsOf(run), 0);
  const isOnThisMachine = ["127.0.0.1", "localhost", "[::1]"].includes(URL.parse(model.baseUrl)?.hostname);
  const dollars = (requests * (GUESS.input * model.cost.input + GUESS.output * model.cost.output)) / 1e6;
  if (dollars === 0 && isOnThisMachine) return console.log(`About ${requests} requests, on this machine.`);
  const price = dollars === 0 ? "at a price that Pi does not know" : `for about $${dollars.toFixed(2)}`;
  console.log(`About ${requests} requests of ${GUESS.input} tokens in and ${GUESS.output} out, ${price}.`);
  if (yes) return;
  if (!process.stdin.isTTY) fail("Nothing was spent. Add --yes to go ahead.");
  const terminal = createInterface(process.stdin, process.stdout);
  const answer = await terminal.question("Go ahead? [y/N] ");
  terminal.close();
  if (!/^y/i.test(answer)) fail("Nothing was spent.");
}

async function score({ name, scenario, cases }, contender, model, options) {
  const tally = { right: 0, empty: 0, echoes: 0, dollars: 0 };
  const trial = await Trial.open(model, contender, scenario.tools);
  try {
    for (const one of cases) {
      const reply = await trial.run(one);
      const isEmpty = reply.text.trim() === "" && reply.calls.length === 0;
      const echoes = reply.text.includes("pi_context");
      const isRight = !isEmpty && !echoes && Boolean(one.isRight(reply));
      tally.right += Number(isRight);
      tally.empty += Number(isEmpty);
      tally.echoes += Number(echoes);
      tally.dollars += reply.dollars;
      const line = { scenario: name, contender: contender.name, isRight, expected: one.expected, ...reply };
      if (options.replies) appendFileSync(options.replies, `${JSON.stringify(line)}\n`);
    }
  } finally {
    await trial.close();
  }
  return tally;
}

const options = readOptions();
const model = await findModel(options.model).catch((error) => fail(error.message));
const runs = plan(model, options);
await agreeOnCost(runs, model, options);
let dollars = 0;
for (const run of runs) {
  const cells = [];
  for (const contender of run.contenders) {
    const tally = await score(run, contender, model, options).catch((error) => fail(`${run.name}: ${error.message}`));
    const faults = [tally.empty && `${tally.empty} empty`, tally.echoes && `${tally.echoes} echoed`].filter(Boolean);
    const remark = faults.length > 0 ? ` (${faults.join(", ")})` : "";
    cells.push(`${contender.name} ${tally.right}/${run.cases.length}${remark}`.padEnd(14));
    dollars += tally.dollars;
  }
  console.log(`${run.name.padEnd(16)}${cells.join("  ")}`.trimEnd());
}
if (dollars > 0) console.log(`Spent $${dollars.toFixed(2)}.`);
