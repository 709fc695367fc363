// The baseline for routing: the run waits for the classifier, and a feature's note rewrites the system prompt.
export default function (pi) {
  pi.on("before_agent_start", async ({ prompt, systemPrompt }, { modelRegistry }) => {
    const context = {
      systemPrompt: "Classify this request.",
      messages: [{ role: "user", content: prompt.slice(0, 4096), timestamp: 0 }],
    };
    const reply = await modelRegistry.streamSimple(modelRegistry.find("chat", "m"), context).result();
    const { kind } = JSON.parse(reply.content[0].text);
    return kind.startsWith("feature")
      ? { systemPrompt: `${systemPrompt}\n\nRead the workflow skill first.` }
      : undefined;
  });
}
