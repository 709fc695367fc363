// Wires Pi's hooks to the core.
import { join, resolve } from "node:path";
import {
  type BeforeAgentStartEvent,
  type BuildSystemPromptOptions,
  CONFIG_DIR_NAME,
  type ExtensionAPI,
  type ExtensionContext,
  estimateTokens,
  getAgentDir,
  getShellConfig,
  SettingsManager,
  VERSION,
} from "@earendil-works/pi-coding-agent";
import { registerFlags } from "./flags.ts";
import { notify, PiHost } from "./host.ts";
import { applyPlan, excerpt, newPrompts, outline } from "./messages.ts";
import { Core, Native, packageDir } from "./native.ts";
import { applyEdit, shapeOf } from "./payload.ts";
import type { Entry, Prompt, Shell } from "./protocol.js";
import { wireSuggestions } from "./suggestions.ts";

const OLDEST_PI = "1.9.0";

export default function piBrief(pi: ExtensionAPI): void {
  const disable = (why: string) =>
    void pi.on("session_start", (_, ctx) => notify(ctx, "error", `pi-brief is off: ${why}`));
  if (VERSION.localeCompare(OLDEST_PI, "en", { numeric: true }) < 0) {
    disable(`it needs Pi ${OLDEST_PI} or later, and this is ${VERSION}. Run \`pi update\`.`);
    return;
  }
  // One session can load the package twice, say from npm and from a checkout.
  const earlier: unknown[] = [];
  pi.events.emit("pi-brief:loading", earlier);
  if (earlier.length > 0) return;
  try {
    wire(pi, new Native());
    pi.events.on("pi-brief:loading", (copies) => (copies as unknown[]).push(packageDir));
  } catch (error) {
    const cause = String(error).split("\n")[0];
    disable(`its addon did not load. Run \`npm run build\` in ${packageDir} and restart Pi. (${cause})`);
  }
}

function piShell(pi: ExtensionAPI): Shell {
  const shellPath = SettingsManager.inMemory(pi.getSettings()).getShellPath();
  try {
    return getShellConfig(shellPath);
  } catch {
    // Each command then fails, and its notice names the missing shell.
    return { shell: shellPath ?? "bash", args: ["-c"] };
  }
}

function sources(pi: ExtensionAPI): { sources: string[]; isLastExtension: boolean } {
  const { argv } = process;
  const onlyGiven = argv.includes("--no-extensions") || argv.includes("-ne");
  const { packages = [], extensions = [] } = onlyGiven ? {} : pi.getSettings();
  const given = argv.filter((_, index) => ["-e", "--extension"].includes(argv[index - 1] ?? ""));
  return {
    sources: [...given, ...extensions, ...packages.map((it) => (typeof it === "string" ? it : it.source))],
    isLastExtension: onlyGiven && resolve(given.at(-1) ?? "") === resolve(packageDir),
  };
}

const skillsOf = ({ skills = [] }: BuildSystemPromptOptions) =>
  skills.map(({ name, filePath }) => ({ name, path: filePath }));

function wire(pi: ExtensionAPI, native: Native): void {
  const { commands, entryTypes, recentTokens, promptCharacters } = native.manifest;
  let session: { core: Core; host: PiHost; shell: () => Shell } | undefined;
  /** Handlers that run after ours go on editing this object, so at a request it is the final prompt. */
  let options: BeforeAgentStartEvent["systemPromptOptions"] | undefined;
  let editsPayload = false;

  const prompt = (): Prompt => ({ sections: options?.sections ?? {}, forced: options?.forceSystemPrompt });
  const entries = (ctx: ExtensionContext) =>
    ctx.sessionManager
      .getBranch()
      .filter((it) => it.type === "custom" && entryTypes.includes(it.customType)) as Entry[];

  const flags = registerFlags(pi, native.manifest.flags);
  const refresh = async () => void (await session?.core.call("refresh", { situation: session.host.situation() }));

  // Commands are registered once all extensions are loaded, so that an original keeps its own.
  const ours = new Set<string>();
  const isTaken = (name: string) =>
    !ours.has(name) && pi.getCommands().some((it) => it.source === "extension" && it.name === name);
  function register(name: string, description: string): void {
    const input = (text: string, host: PiHost) => ({ situation: host.situation(), name, text });
    ours.add(name);
    pi.registerCommand(name, {
      description,
      getArgumentCompletions: async (text) => (await session?.core.call("complete", input(text, session.host))) ?? null,
      handler: async (text, ctx) => {
        await session?.core.call("command", {
          ...input(text, session.host),
          registries: session.host.contributions.read(),
          skills: skillsOf(ctx.getSystemPromptOptions()),
        });
        await refresh();
      },
    });
  }

  pi.on("session_start", async ({ reason }, ctx) => {
    await session?.core.close(true);
    const [host, config] = [new PiHost(pi, ctx, native), piShell(pi)];
    const shell = () => ({ ...config, env: process.env as Record<string, string> });
    const opening = {
      id: ctx.sessionManager.getSessionId(),
      agentDir: getAgentDir(),
      cwd: ctx.cwd,
      projectDir: join(ctx.cwd, CONFIG_DIR_NAME),
      mode: ctx.mode,
      saved: ctx.sessionManager.getSessionFile() !== undefined,
      defaultProjectTrust: pi.getSettings().defaultProjectTrust,
      machine: { platform: process.platform, arch: process.arch },
      shell: shell(),
      flags: flags.read(),
      taken: commands.map(([name]) => name).filter(isTaken),
      ...sources(pi),
      cli: `${packageDir}bin/pi-brief.js`,
    };
    for (const [name, description] of commands) if (!opening.taken.includes(name)) register(name, description);
    session = { core: new Core(native, opening, host), host, shell };
    await session.core.call("start", {
      situation: host.situation(),
      entries: entries(ctx),
      reason,
    });
  });

  pi.on("session_tree", async (_, ctx) => {
    if (session) session.host.request = undefined;
    await session?.core.call("move", { entries: entries(ctx) });
    await refresh();
  });

  pi.on("session_compact", async () => void (await session?.core.call("compacted", {})));

  pi.on("message_end", async ({ message }) => {
    if (message.role !== "assistant") return;
    const { provider, model, timestamp, usage } = message;
    await session?.core.call("usage", { reply: { provider, model, timestamp, usage } });
  });

  pi.on("model_select", refresh);

  pi.on("message_start", async ({ message }) => {
    if (message.role === "assistant") await session?.core.call("replied", {});
  });

  pi.on("before_agent_start", async ({ systemPromptOptions }) => {
    if (!session) return;
    const { core, host, shell } = session;
    options = systemPromptOptions;
    const registries = host.contributions.read();
    const skills = skillsOf(options);
    const edit = await core.call("run", {
      situation: host.situation(),
      shell: shell(),
      registries,
      prompt: prompt(),
      skills,
    });
    Object.assign(options.sections, Object.fromEntries(edit?.sections ?? []));
    if (edit?.forced) options.forceSystemPrompt = edit.forced;
  });

  pi.on("context_with_system", async ({ messages }, ctx) => {
    if (!session) return undefined;
    const { core, host } = session;
    host.payload = undefined;
    const plan = await core.call("request", {
      situation: host.situation(),
      registries: host.contributions.read(),
      prompt: prompt(),
      outline: outline(messages, ctx.sessionManager, recentTokens, estimateTokens),
      prompts: newPrompts(ctx.sessionManager, promptCharacters),
    });
    editsPayload = plan?.editsPayload ?? false;
    const sent = plan ? applyPlan(messages, plan) : messages;
    host.request = options?.forceSystemPrompt === undefined ? { messages: sent, at: Date.now() } : undefined;
    return { messages: sent };
  });

  pi.on("before_provider_request", async ({ payload }) => {
    if (!session) return undefined;
    const { core, host } = session;
    const edit = editsPayload && (await core.call("payload", { shape: shapeOf(payload) }));
    host.payload = edit ? applyEdit(payload, edit) : payload;
    return host.payload;
  });

  pi.on("agent_start", (_, { signal }) =>
    signal?.addEventListener("abort", () => void session?.core.call("abort", {})),
  );

  pi.on("tool_call", async ({ toolName: name, input, parentToolCallId }) => {
    const text = (value: unknown) => (typeof value === "string" ? excerpt(value, 16 * promptCharacters) : undefined);
    const { path, command } = input as Record<string, unknown>;
    const isReadOnly = pi.getAllTools().some((tool) => tool.name === name && tool.annotations?.readOnlyHint === true);
    const call = {
      name,
      path: text(path),
      command: text(command),
      isReadOnly,
      isNested: parentToolCallId !== undefined,
    };
    const reason = await session?.core.call("tool", { call });
    return reason ? { block: true, reason } : undefined;
  });

  pi.on("agent_settled", async ({ aborted }) => void (await session?.core.call("settled", { aborted })));

  wireSuggestions(pi, () => session, promptCharacters);

  pi.on("session_shutdown", async ({ reason }) => {
    const ending = session;
    session = undefined;
    await ending?.core.close(reason === "reload" || reason === "fork");
  });
}
