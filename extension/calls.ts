// Takes each tool call and its result to the core, and ends or extends a run as it decides.
import type {
  AgentEndEvent,
  ToolCallEvent,
  ToolCallEventResult,
  ToolResultEvent,
} from "@earendil-works/pi-coding-agent";
import type { PiHost } from "./host.ts";
import type { Edit, ToolInput } from "./protocol.js";

const FOLLOW_UP = "pi-brief";

const text = (value: unknown) => (typeof value === "string" ? value : undefined);
const isEdit = (value: Partial<Edit> | null): value is Edit =>
  typeof value?.oldText === "string" && typeof value.newText === "string";

export const textOf = (content: { type: string; text?: string }[]): string =>
  content.flatMap((block) => (block.type === "text" ? (block.text ?? "") : [])).join("\n");

/** Other extensions' tools may use these names for anything. */
function toolInput(input: Record<string, unknown>): ToolInput {
  return {
    path: text(input.path ?? input.file_path ?? input.filePath),
    command: text(input.command),
    code: text(input.code),
    content: text(input.content),
    edits: Array.isArray(input.edits) ? input.edits.filter(isEdit) : undefined,
  };
}

export class Calls {
  /** The model finished the run by itself. */
  isComplete = false;
  readonly #host: PiHost;
  #mustEnd = false;
  /** How many entries the session had when `userCommands` last looked. */
  #seen: number | undefined;

  constructor(host: PiHost) {
    this.#host = host;
  }

  async judge(event: ToolCallEvent): Promise<ToolCallEventResult | undefined> {
    const { core, pi } = this.#host;
    const { toolCallId: id, toolName: name } = event;
    const call = {
      id,
      name,
      input: toolInput(event.input as Record<string, unknown>),
      isReadOnly: pi.getAllTools().some((tool) => tool.name === name && tool.annotations?.readOnlyHint === true),
      scriptId: event.parentToolCallId?.replace(/(\/\d+)+$/, ""),
    };
    const refusal = await core.call("tool", { call });
    if (!refusal) return undefined;
    this.#mustEnd ||= refusal.endsRun;
    return { block: true, reason: refusal.reason, terminate: refusal.endsRun };
  }

  async ended({ toolCallId: id, isError, content }: ToolResultEvent): Promise<void> {
    await this.#host.core.call("result", { id, hasSucceeded: !isError, output: textOf(content) });
  }

  /** The `!` commands since the last call. Pi's event for one comes before it runs, and its entry afterwards. */
  userCommands(): string[] {
    // On every branch, since one that the user has left has changed the files too.
    const entries = this.#host.ctx.sessionManager.getEntries();
    // Those of a resumed session's earlier runs came before it was opened.
    this.#seen ??= entries.findLastIndex((it) => it.type === "message" && it.message.role === "assistant") + 1;
    const fresh = entries.slice(this.#seen);
    this.#seen = entries.length;
    return fresh.flatMap((it) =>
      it.type === "message" && it.message.role === "bashExecution" ? it.message.command : [],
    );
  }

  /** Pi ends a run only if every call of the reply asks for that, which a script's calls cannot. */
  beforeRequest(hasNewPrompt: boolean): void {
    if (this.#mustEnd && !hasNewPrompt) this.#host.ctx.abort();
    this.#mustEnd = false;
  }

  /** A `turn_end` or `agent_before_settle` handler would stop Pi's cache warming, so this is for `agent_end`. */
  async beforeEnd({ messages }: AgentEndEvent): Promise<void> {
    const { core, pi, ctx } = this.#host;
    const last = messages.at(-1);
    this.#mustEnd = false;
    this.isComplete = last?.role === "assistant" && last.stopReason === "stop" && !ctx.signal?.aborted;
    const content = this.isComplete && (await core.call("ending", {}));
    if (content) pi.sendMessage({ customType: FOLLOW_UP, content, display: true }, { deliverAs: "followUp" });
  }
}
