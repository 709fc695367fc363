// The one benchmark with a real cache. It runs when LLAMA_SERVER names llama.cpp's server and LLAMA_MODEL a GGUF file.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { globalItems, profiles, trailing } from "../tests/kit/index.js";
import { contenders, show, target, times, withBoxes } from "./harness.js";

const { LLAMA_SERVER, LLAMA_MODEL } = process.env;
const FILES = {
  ...globalItems(trailing("step", "{{exec:echo >> steps; wc -l < steps}}")),
  ...profiles("agent", { a: "Be brief.", b: "Be very kind." }, { defaultProfile: "a" }),
};
const MOOD = `export default (pi) => pi.on("before_agent_start", (event) => { event.systemPromptOptions.sections.mood = event.prompt.startsWith("Cross") ? "cross" : "calm"; })`;
const note = (number) =>
  `Report ${number}. ${`Part ${number} was built, and each of its checks has passed. `.repeat(20)}Answer OK.`;

async function withServer(box, body) {
  // The recording provider is not needed, so its port is free to take.
  const { url } = box.provider;
  box.provider.stop();
  const server = spawn(
    LLAMA_SERVER,
    [
      "-m",
      LLAMA_MODEL,
      "--host",
      "127.0.0.1",
      "--port",
      new URL(url).port,
      "-c",
      "8192",
      "-np",
      "1",
      "--jinja",
      "--temp",
      "0",
      "--cache-ram",
      "0",
    ],
    { stdio: "ignore" },
  );
  try {
    for (
      let tries = 0;
      tries < 300 &&
      !(await fetch(`${url}/health`).then(
        ({ ok }) => ok,
        () => false,
      ));
      tries++
    )
      await setTimeout(100);
    box.write({
      "agent/models.json": {
        providers: {
          chat: {
            api: "openai-completions",
            baseUrl: `${url}/v1`,
            apiKey: "unused",
            models: [{ id: "m", contextWindow: 16_384, maxTokens: 4 }],
          },
        },
      },
    });
    return await body();
  } finally {
    server.kill();
    await once(server, "exit");
  }
}

export async function llama() {
  if (!LLAMA_SERVER || !LLAMA_MODEL) return console.log("  skipped: set LLAMA_SERVER and LLAMA_MODEL");
  await withBoxes(contenders(), { files: FILES }, async (boxes) => {
    const tokens = {};
    for (const [name, { box, start }] of Object.entries(boxes)) {
      await withServer(box, async () => {
        const pi = await start({ target: "chat", args: ["--no-tools"], before: [MOOD] });
        for (let number = 1; number <= 6; number++) await pi.prompt(note(number));
        const usages = pi.events
          .filter((event) => event.type === "message_end" && event.message.usage)
          .map(({ message }) => message.usage);
        const [processed, cached] = ["input", "cacheRead"].map((key) =>
          usages.reduce((sum, usage) => sum + usage[key], 0),
        );
        show(name, { processed, cached });
        tokens[name] = processed;
        if (name !== "ours") return;
        await pi.prompt("Cross now.");
        await pi.command("/sp use b");
        await pi.prompt("Cross still.");
        console.log(await pi.command("/brief cache"));
      });
    }
    target("tokens processed, over bare Pi's", tokens.ours / tokens.bare, 1.05, times);
  });
}
