// Wires Pi's hooks to the core.

import {
  CONFIG_DIR_NAME,
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  getShellConfig,
  SettingsManager,
  VERSION,
} from "@earendil-works/pi-coding-agent";
import { watchAncestry } from "./ancestry.ts";
import { registerFlags } from "./flags.ts";
import { notify, ownEntries, PiHost, sessionEnv } from "./host.ts";
import { drawLines } from "./lines.ts";
import { adviceOnLoading, Native, packageDir } from "./native.ts";
import type { Ancestry, Reason, SessionInfo, Shell } from "./protocol.js";

export default function piBrief(pi: ExtensionAPI): void {
  const disable = (why: string) =>
    void pi.on("session_start", (_, ctx) => notify(ctx, "error", `pi-brief is off: ${why}`));
  if (/^(0|1\.[0-8])\./.test(VERSION)) {
    disable(`it needs Pi 1.9.0 or later, and this is ${VERSION}. Run \`pi update\`.`);
    return;
  }
  try {
    wire(pi, new Native());
  } catch (error) {
    const cause = String(error).split("\n")[0];
    disable(`its addon did not load. ${adviceOnLoading(String(error))} Then restart Pi. (${cause})`);
  }
}

function piShell(configured: string | undefined): Omit<Shell, "sessionEnv"> {
  const shellPath = configured && SettingsManager.inMemory({ shellPath: configured }).getShellPath();
  const env = process.env as Record<string, string>;
  try {
    return { ...getShellConfig(shellPath), env };
  } catch {
    // Each command then fails, and its notice names the missing shell.
    return { shell: shellPath || "bash", args: ["-c"], env };
  }
}

function sessionInfo(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  flags: SessionInfo["flags"],
  commands: string[],
  ancestry: Ancestry,
): SessionInfo {
  const { defaultProjectTrust, shellPath, shellCommandPrefix, packages = [], extensions = [] } = pi.getSettings();
  const configured = [...extensions, ...packages.map((it) => (typeof it === "string" ? it : it.source))];
  return {
    id: ctx.sessionManager.getSessionId(),
    agentDir: getAgentDir(),
    cwd: ctx.cwd,
    configFolder: CONFIG_DIR_NAME,
    mode: ctx.mode,
    saved: ctx.sessionManager.getSessionFile() !== undefined,
    defaultProjectTrust,
    machine: { platform: process.platform, arch: process.arch },
    shell: { ...piShell(shellPath), prefix: shellCommandPrefix, sessionEnv: sessionEnv(ctx) },
    ancestry,
    flags,
    otherExtensions: { commands, configured, arguments: process.argv, packageDir },
  };
}

function wire(pi: ExtensionAPI, native: Native): void {
  const { commands, entryTypes } = native.manifest;
  const flags = registerFlags(pi, native.manifest.flags);
  const ancestry = watchAncestry(pi);
  /** The session that this copy of the package serves. */
  let served: unknown;
  // One session can load the package twice, say from npm and from a checkout, and two can share an event bus.
  pi.events.on("pi-brief:served", (sessions) => (sessions as unknown[]).push(served));
  let host: PiHost | undefined;
  /** The other extensions' commands, as they were when the first session opened. */
  let taken: string[] | undefined;

  drawLines(pi, () => host);

  const entries = (ctx: ExtensionContext) => ownEntries(ctx, entryTypes);
  const refresh = async () => void (await host?.core.call("refresh", { info: host.hookInfo() }));

  function register(name: string, description: string): void {
    pi.registerCommand(name, {
      description,
      getArgumentCompletions: async (text) =>
        (await host?.core.call("complete", { info: host.hookInfo(), name, text })) ?? null,
      handler: async (text, ctx) => {
        const requests = await host?.requests();
        const typed = { name, text, columns: process.stdout.columns ?? null };
        if (requests)
          await host?.core.call("command", { ...requests.commandInfo(ctx.getSystemPromptOptions()), ...typed });
        await refresh();
      },
    });
  }

  /** Pi may announce a session twice, and an earlier extension may begin a run before we hear of it at all. */
  async function open(ctx: ExtensionContext, reason?: Reason): Promise<void> {
    if (host?.sessionInfo.id === ctx.sessionManager.getSessionId() && host.sessionInfo.mode === ctx.mode) return;
    const sessions: unknown[] = [];
    if (!host) pi.events.emit("pi-brief:served", sessions);
    if (sessions.includes(ctx.sessionManager)) return;
    served = ctx.sessionManager;
    void host?.core.close("reload");
    // Only now are all extensions loaded, and an original keeps its own commands.
    taken ??= pi.getCommands().flatMap(({ source, name }) => (source === "extension" ? name : []));
    for (const [name, description] of commands) if (!taken.includes(name)) register(name, description);
    host = new PiHost(pi, ctx, native, sessionInfo(pi, ctx, flags.read(), taken, ancestry(ctx)));
    await host.core.call("start", { info: host.hookInfo(), entries: entries(ctx), reason: reason ?? null });
    // In the TUI the suggester has yet to open.
    if (ctx.mode !== "tui") await host?.core.call("opened", {});
  }

  pi.on("session_start", ({ reason }, ctx) => open(ctx, reason));

  // By now every extension has set its editor, and Pi has yet to fill the history.
  pi.on("resources_discover", async (_, { mode, ui }) => {
    if (mode !== "tui") return;
    const [{ Suggestions }, { withWordsOnTab }] = await Promise.all([
      import("./suggestions.ts"),
      import("./completion.ts"),
    ]);
    const own = commands.map(([name]) => name).filter((name) => !taken?.includes(name));
    if (host) ui.addAutocompleteProvider((current) => withWordsOnTab(current, own));
    if (host) host.suggestions ??= new Suggestions(host);
    await host?.suggestions?.open();
    await host?.core.call("opened", {});
  });

  pi.on("session_tree", async (_, ctx) => {
    const requests = await host?.requests();
    if (requests) requests.last = undefined;
    await host?.core.call("move", { entries: entries(ctx) });
    await refresh();
    host?.suggestions?.tell({ kind: "opened" });
  });
  pi.on("session_compact", async () => void (await host?.core.call("compacted", {})));
  pi.on("model_select", refresh);

  pi.on("input", ({ text, source }) => void (source !== "extension" && host?.suggestions?.sent(text)));
  pi.on("before_agent_start", async ({ systemPromptOptions }, ctx) => {
    if (!taken) await open(ctx);
    await (await host?.requests())?.beginRun(systemPromptOptions);
  });
  pi.on("agent_start", (_, { signal }) => {
    signal?.addEventListener("abort", () => void host?.core.call("abort", {}));
    // A prompt has already ended the suggestion; a run that an extension starts has not.
    host?.suggestions?.tell({ kind: "interrupted" });
  });
  pi.on("context_with_system", async ({ messages }) => (await host?.requests())?.plan(messages));
  pi.on("before_provider_request", async ({ payload }) => (await host?.requests())?.editPayload(payload));
  pi.on("message_start", async ({ message }) => {
    if (message.role === "assistant" && !["error", "aborted"].includes(message.stopReason))
      await (await host?.requests())?.replied(true);
  });
  pi.on("message_end", async ({ message }) => {
    if (message.role !== "assistant") return;
    const { provider, model, timestamp, usage } = message;
    if (message.stopReason === "error" && message.content.length === 0) await (await host?.requests())?.replied(false);
    const diagnostics = message.diagnostics?.map(({ type }) => type);
    await host?.core.call("usage", {
      reply: { provider, model, timestamp, usage, diagnostics, transport: host.transport },
    });
    await (await host?.requests())?.said(message.content);
  });
  pi.on("tool_call", async (event) => (await host?.requests())?.calls.judge(event));
  pi.on("tool_result", async (event) => (await host?.requests())?.calls.ended(event));
  pi.on("agent_end", async (event) => (await host?.requests())?.calls.beforeEnd(event));
  pi.on("agent_settled", async ({ aborted }) => {
    const isComplete = !aborted && (await host?.requests())?.calls.isComplete === true;
    await host?.core.call("settled", { aborted, isComplete });
    host?.suggestions?.tell({ kind: "settled" });
  });

  pi.on("session_shutdown", async ({ reason }) => {
    const ending = host;
    host = served = undefined;
    await ending?.core.close(reason);
  });
}
