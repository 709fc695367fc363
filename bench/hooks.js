// A hook as a whole process, beside an empty Node script, in a session whose log is small or large.
import { spawnSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { exe, nativeDir } from "../bin/native.js";
import { Sandbox } from "../tests/kit/sandbox.js";
import { interleave, mapValues, median, ms, show, target, times } from "./harness.js";

/** In a shell, as the agents start a hook. Starting a program from Node would add a millisecond of Node's own. */
const STOPWATCH = 'began=$EPOCHREALTIME; "$@"; echo "$began $EPOCHREALTIME" >&2';
const PROSE = "Keep each change small, and say in the commit why it was made rather than what it does. ";
const SOURCE =
  "export function total(rows: Row[]): number {\n  return rows.reduce((sum, row) => sum + row.cost, 0);\n}\n";

/** Six in ten have paths, and the rest are on commands, prompts, content and output. Each has about 1 KB of text. */
function rules(count) {
  const headers = [
    (at) => `paths: packages/area${at}/**/*.ts`,
    (at) => `paths: [services/svc${at}/**, "docs/svc${at}/*.md"]`,
    (at) => `paths: "**/*.kind${at}.{ts,tsx}"`,
    (at) => `paths: db/schema${at}/*.sql`,
    (at) => `paths: generated/api${at}/**\naction: block`,
    (at) => `paths: apps/app${at}/src/**\nrequire: npm run check:${at}`,
    (at) => `commands: tool${at} deploy --force\naction: ask`,
    (at) => `prompt: topic${at}`,
    (at) => `paths: "**/*.ts"\ncontent: 'legacyCall${at}\\('`,
    (at) => `output: ERR_CODE_${at}`,
  ];
  const rule = (_, at) => [
    `work/.pi/rules/rule-${at}.md`,
    `---\n${headers[at % 10](at)}\n---\n${at}. ${PROSE.repeat(11)}`,
  ];
  return Object.fromEntries(Array.from({ length: count }, rule));
}

/** Writes the log as the agent would, in the shapes that the tests with the real programs have shown. */
class Conversation {
  rows = 0;

  constructor(box, agent) {
    Object.assign(this, { box, agent, log: box.path(`${agent}.jsonl`) });
    this.env = { ...box.env, TZ: undefined };
    this.append({ type: "session_meta", payload: {} }, { type: "user", message: { content: "go" } });
  }

  append(ofCodex, ofClaude) {
    const place = { parentUuid: `row-${this.rows}`, uuid: `row-${++this.rows}`, promptId: "p" };
    appendFileSync(this.log, `${JSON.stringify(this.agent === "codex" ? ofCodex : { ...place, ...ofClaude })}\n`);
  }

  call(input) {
    const payload = {
      type: "custom_tool_call",
      call_id: `c${this.rows}`,
      name: "exec",
      input: `text(await tools.run(${JSON.stringify(input)}))`,
    };
    this.append(
      { type: "response_item", payload },
      { type: "assistant", message: { content: [{ type: "tool_use", input }] } },
    );
  }

  result(output) {
    const payload = { type: "custom_tool_call_output", output };
    this.append(
      { type: "response_item", payload },
      { type: "user", message: { content: [{ type: "tool_result", content: output }] } },
    );
  }

  /** Gives the milliseconds that it took. */
  hook(hook_event_name, fields, command = [`${nativeDir}pi-brief${exe}`, "hook", this.agent]) {
    const common = { session_id: "s", prompt_id: "p", transcript_path: this.log, cwd: this.box.path("work") };
    const input = JSON.stringify({ hook_event_name, ...common, ...fields });
    const options = { input, env: this.env, encoding: "utf8" };
    const { stdout, stderr } = spawnSync("bash", ["-c", STOPWATCH, "bash", ...command], options);
    const [began, ended] = stderr.split(" ").map(Number);
    const took = (ended - began) * 1000;
    this.answer = stdout ? JSON.parse(stdout) : {};
    const text = this.answer.hookSpecificOutput?.additionalContext;
    if (/no rule was applied/.test(stdout)) throw new Error(stdout);
    if (text) {
      const payload = { type: "message", role: "developer", content: [{ text }] };
      this.append(
        { type: "response_item", payload },
        { type: "attachment", attachment: { type: "hook_additional_context", content: [text] } },
      );
    }
    return took;
  }

  edit(round) {
    const path = `packages/area${(round % 5) * 10}/src/file${round}.ts`;
    if (this.agent === "claude")
      return {
        tool_name: "Write",
        tool_input: { file_path: this.box.path(`work/${path}`), content: SOURCE.repeat(20) },
      };
    const lines = SOURCE.repeat(20).replace(/^/gm, "+");
    return {
      tool_name: "apply_patch",
      tool_input: { command: `*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch` },
    };
  }

  /** One call with its hooks. Gives the time of each. */
  round(call) {
    const fields = { ...call, tool_use_id: `c${this.rows}` };
    const tool_response = SOURCE.repeat(40);
    this.call(call.tool_input);
    const took = { before: this.hook("PreToolUse", fields) };
    took.after = this.hook("PostToolUse", { ...fields, tool_response });
    this.result(tool_response);
    if (this.agent === "claude")
      took.round = this.hook("PostToolBatch", { tool_calls: [{ ...fields, tool_response }] });
    return took;
  }
}

async function measure(agent, ruleCount, logMegabytes) {
  const box = await Sandbox.create({ files: { ...rules(ruleCount), "empty.js": "" } });
  try {
    box.commit();
    const conversation = new Conversation(box, agent);
    for (let bytes = 0; bytes < logMegabytes * 1e6; bytes += 1e4) conversation.result(SOURCE.repeat(96));
    const start = conversation.hook("SessionStart", { source: "resume" });
    const prompt = conversation.hook("UserPromptSubmit", { prompt: "Add a total to the report" });
    const shell = {
      tool_name: "Bash",
      tool_input: { command: "npm test -- --run report | tail -20 && git diff --stat" },
    };
    const subjects = {
      edit: (round) => conversation.round(conversation.edit(round)),
      shell: () => conversation.round(shell),
      node: () => ({ script: conversation.hook("", {}, [process.execPath, box.path("empty.js")]) }),
    };
    const samples = await interleave(subjects, { rounds: 60, warmUp: 6 }, (subject, _, round) => subject(round));
    const medians = mapValues(samples, (all) => mapValues(all[0], (_, key) => median(all.map((took) => took[key]))));
    console.log(`  ${agent}, ${ruleCount} rules, a log of ${logMegabytes} MB`);
    for (const [name, figures] of Object.entries(medians)) show(`  ${name}`, mapValues(figures, ms));
    show("  once", { start: ms(start), prompt: ms(prompt) });
    return {
      slowest: Math.max(...Object.values(medians.edit), ...Object.values(medians.shell)),
      node: medians.node.script,
    };
  } finally {
    await box.dispose();
  }
}

export async function hookProcess() {
  for (const agent of ["claude", "codex"]) {
    await measure(agent, 30, 0);
    for (const megabytes of [0, 50]) {
      const { slowest, node } = await measure(agent, 300, megabytes);
      target("the slowest tool hook", slowest, 5, ms);
      target("over an empty Node script", slowest / node, 1 / 3, times);
    }
    await measure(agent, 3000, 0);
  }
}
