// `npm start`: real Pi with pi-brief, the examples, a scratch agent directory and a loopback provider.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT, Sandbox } from "../tests/kit/sandbox.js";
import { AFTERWARDS, SCENES } from "./demo/tour.js";

const box = await Sandbox.create({ settings: { quietStartup: true, defaultThinkingLevel: "off" } });
cpSync(join(ROOT, "examples/agent"), box.path("agent"), { recursive: true });
cpSync(join(ROOT, "examples/project"), box.path("work"), { recursive: true });
box.env.PATH = process.env.PATH;
box.env.TZ = process.env.TZ;

box.provider.fallback = ({ turns }) => {
  const prompt = turns.findLast(({ role }) => role === "user").text;
  return SCENES.find((scene) => prompt.startsWith(scene.prompt))?.replies.shift() ?? AFTERWARDS;
};
const options = { target: "chat" };

async function interactive() {
  const terminal = Object.entries(process.env).filter(([name]) => /^(TERM|COLORTERM|LANG|LC_|TMUX)/.test(name));
  const env = { ...Object.fromEntries(terminal), ...box.env, PI_BRIEF_TOUR: JSON.stringify(SCENES) };
  const args = box.piArgs({ ...options, after: [join(ROOT, "scripts/demo/guide.js")] });
  const pi = spawn(process.execPath, args, { cwd: box.path("work"), env, stdio: "inherit" });
  [process.exitCode] = await once(pi, "close");
}

/** As the TUI would show it. */
function describe({ type, entry, toolName, args, isError, result, message }) {
  if (type === "entry_appended" && entry.customType === "pi-brief.line") return `[${entry.data.text}]`;
  if (type === "tool_execution_start") return `${toolName} ${args.path}`;
  if (type === "tool_execution_end" && isError) return result.content[0].text;
  if (type === "message_end" && message.role === "assistant") return message.content.find(({ text }) => text)?.text;
}

async function scripted() {
  const pi = await box.pi(options);
  for (const { title, prompt } of SCENES) {
    console.log(`── ${title}\n> ${prompt}`);
    const from = pi.events.length;
    if (prompt.startsWith("/")) console.log(await pi.command(prompt));
    else await pi.prompt(prompt);
    for (const text of pi.events.slice(from).map(describe)) if (text) console.log(text);
    console.log();
  }
  const blocks = box.provider.requests.at(-1).conversation.match(/<pi_context .*?<\/pi_context>/gs);
  console.log(`── what the model received beside the conversation\n${blocks.join("\n")}`);
}

try {
  await (process.stdin.isTTY && process.stdout.isTTY ? interactive() : scripted());
} finally {
  await box.dispose();
}
