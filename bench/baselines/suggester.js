// The baseline for the suggester. Seeding takes one tool call a step and resends all earlier steps in one
// message. A suggestion is one message with the turn first, the whole reply, and the whole seed.
import { readdirSync, readFileSync } from "node:fs";

export default function (pi) {
  let seed;
  const ask = async ({ modelRegistry }, systemPrompt, content) => {
    const context = { systemPrompt, messages: [{ role: "user", content, timestamp: 0 }] };
    return (await modelRegistry.streamSimple(modelRegistry.find("claude", "m"), context).result()).content.at(-1).text;
  };
  const tools = {
    ls: ({ path }) =>
      readdirSync(path)
        .slice(0, 200)
        .map((name) => `${path}/${name}`)
        .join("\n")
        .slice(0, 8000),
    read: ({ path }) => readFileSync(path, "utf8").split("\n").slice(0, 220).join("\n").slice(0, 12_000),
  };
  pi.registerCommand("seed", {
    async handler(_, ctx) {
      const steps = ["Reason: initial_missing"];
      while (!seed && steps.length < 18) {
        const step = JSON.parse(
          await ask(ctx, "You summarise a software project, one tool call at a time.", steps.join("\n\n")),
        );
        seed = step.seed;
        if (!seed) steps.push(`${JSON.stringify(step)}\n${tools[step.tool](step.arguments)}`);
      }
    },
  });
  pi.on("agent_end", async ({ messages }, ctx) => {
    const prompts = ctx.sessionManager
      .getBranch()
      .filter((it) => it.message?.role === "user")
      .slice(-20)
      .reverse();
    const inputs = [
      "Status: success",
      JSON.stringify(seed, null, 2),
      ...prompts.map(({ message }) => message.content[0].text.slice(0, 500)),
      messages.at(-1).content.at(-1).text.slice(0, 100_000),
    ];
    await ask(ctx, "Predict the user's next message.", inputs.join("\n\n"));
  });
}
