// The providers that the kit registers with Pi. "mid" models accept system messages mid-conversation.
const mid = { supportsMidConvoSystemMessages: true };
const recentClaude = {
  ...mid,
  supportsMidConvoToolChanges: true,
  supportsMidConvoEffort: true,
  forceAdaptiveThinking: true,
};
// Pi reads an account id out of a Codex key.
const codexKey = [
  "a",
  btoa(JSON.stringify({ "https://api.openai.com/auth": { chatgpt_account_id: "test" } })),
  "c",
].join(".");

export const TARGETS = {
  claude: { api: "anthropic-messages", wire: "anthropic" },
  "claude-threads": {
    api: "anthropic-messages",
    wire: "anthropic",
    compat: { ...recentClaude, supportsMessageThreads: true },
    continues: true,
  },
  chat: { api: "openai-completions", wire: "completions", path: "/v1", compat: { supportsDeveloperRole: false } },
  "chat-mid": {
    api: "openai-completions",
    wire: "completions",
    path: "/v1",
    compat: { ...mid, supportsDeveloperRole: true },
  },
  "chat-markers": {
    api: "openai-completions",
    wire: "completions",
    path: "/v1",
    compat: { cacheControlFormat: "anthropic" },
  },
  responses: { api: "openai-responses", wire: "responses", path: "/v1" },
  "responses-plain": {
    api: "openai-responses",
    wire: "responses",
    path: "/v1",
    compat: { supportsDeveloperRole: false },
  },
  codex: { api: "openai-codex-responses", wire: "responses", compat: mid, apiKey: codexKey, continues: true },
  gemini: { api: "google-generative-ai", wire: "gemini", path: "/v1beta", model: "gemini-3-flash-preview" },
  "mistral-local": { api: "mistral-conversations", wire: "mistral" },
  bedrock: { api: "bedrock-converse-stream", wire: "bedrock", model: "anthropic.claude-sonnet-4-6" },
};

/** Known to Pi too, for the tests that name them. */
export const ALL_TARGETS = {
  ...TARGETS,
  "bedrock-llama": { api: "bedrock-converse-stream", wire: "bedrock", model: "meta.llama4-maverick-17b-instruct-v1:0" },
  azure: { api: "azure-openai-responses", wire: "responses", path: "/v1" },
  vertex: { api: "google-vertex", wire: "gemini", path: "/v1", model: "gemini-3-flash-preview" },
  interactions: { api: "google-interactions", wire: "interactions", headers: { authorization: "Bearer unused" } },
  gateway: { api: "pi-messages", wire: "gateway" },
};

/** For the agents that pi-brief reaches through hooks. */
export const AGENT_TARGETS = {
  "claude-code": { wire: "anthropic", compat: mid },
  "codex-cli": { wire: "codexCli" },
};

export const modelOf = (target) => ALL_TARGETS[target]?.model ?? "m";

/** The content of Pi's `models.json`. `model` overrides fields of every model. */
export function modelsFile(url, model = {}) {
  const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
  const provider = ([name, { api, path = "", apiKey = "unused", compat, headers }]) => [
    name,
    {
      api,
      apiKey,
      headers,
      baseUrl: `${url}/${name}${path}`,
      models: [
        { id: modelOf(name), reasoning: true, contextWindow: 200_000, maxTokens: 32_000, cost, compat, ...model },
      ],
    },
  ];
  return { providers: Object.fromEntries(Object.entries(ALL_TARGETS).map(provider)) };
}
