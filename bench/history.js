/** A session file of user and assistant messages, each about `words` long. */
export function history(messages, cwd, words = 56) {
  const usage = {
    input: 1,
    output: 1,
    cacheRead: 0,
    cacheWrite: 0,
    totalTokens: 2,
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 },
  };
  const reply = {
    role: "assistant",
    api: "anthropic-messages",
    provider: "claude",
    model: "m",
    stopReason: "stop",
    usage,
  };
  const timestamp = new Date(0).toISOString();
  const entry = (_, index) => {
    const content = [{ type: "text", text: `Message ${index}. ${"Some words of conversation. ".repeat(words / 4)}` }];
    const message = { ...(index % 2 ? reply : { role: "user" }), content, timestamp: index };
    return { type: "message", id: `m${index}`, parentId: index ? `m${index - 1}` : null, timestamp, message };
  };
  const header = { type: "session", version: 3, id: crypto.randomUUID(), timestamp, cwd };
  return [header, ...Array.from({ length: messages }, entry)].map((line) => `${JSON.stringify(line)}\n`).join("");
}
