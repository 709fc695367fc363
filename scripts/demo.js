// `npm start`: real Pi with pi-brief, the examples, a scratch agent directory and a loopback provider.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { sharedPrefix } from "../tests/kit/cache.js";
import { bash } from "../tests/kit/provider.js";
import { ROOT, Sandbox } from "../tests/kit/sandbox.js";

const box = await Sandbox.create();
cpSync(join(ROOT, "examples/agent"), box.path("agent"), { recursive: true });
cpSync(join(ROOT, "examples/project"), box.path("work"), { recursive: true });
box.env.PATH = process.env.PATH;
box.env.TZ = process.env.TZ;

async function interactive() {
  box.provider.fallback = ({ conversation }) => {
    const latest = conversation.match(/<pi_context .*?<\/pi_context>/gs)?.at(-1) ?? "(none)";
    const advice = "Try `!touch todo.md` and another prompt, `/brief` or `/persist`.";
    return {
      text: `I am a stand-in for a model. My latest context block:\n\n\`\`\`xml\n${latest}\n\`\`\`\n\n${advice}`,
    };
  };
  const terminal = Object.entries(process.env).filter(([name]) => /^(TERM|COLORTERM|LANG|LC_|TMUX)/.test(name));
  const env = { ...Object.fromEntries(terminal), ...box.env };
  const pi = spawn(process.execPath, box.piArgs(), { cwd: box.path("work"), env, stdio: "inherit" });
  [process.exitCode] = await once(pi, "close");
}

async function scripted() {
  const pi = await box.pi();
  await pi.prompt("Start a to-do list.", bash("echo '- tidy up' > todo.md"), { text: "I made todo.md." });
  await pi.prompt("Thanks.");
  const { requests } = box.provider;
  console.log(
    `The system prompt ends with:\n\n${requests[0].head.slice(requests[0].head.indexOf("<environment_context>"))}`,
  );
  for (const [index, { blocks, turns }] of requests.entries()) {
    const previous = requests[index - 1] ?? { blocks: [], turns: [] };
    const isExtension = sharedPrefix(previous.blocks, blocks) === previous.blocks.length;
    console.log(`\n── Request ${index + 1}${index ? ` ${isExtension ? "extends" : "changes"} the one before` : ""}`);
    for (const { role, text } of turns.slice(previous.turns.length))
      console.log(`[${role}] ${text || "(calls a tool)"}`);
  }
  console.log(`\n── /brief\n${await pi.command("/brief")}`);
}

try {
  await (process.stdin.isTTY && process.stdout.isTTY ? interactive() : scripted());
} finally {
  await box.dispose();
}
