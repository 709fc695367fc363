// Generated from the Rust types by `UPDATE_EXPECT=1 cargo test`.

export type AcceptKey = "space" | "right" | "tab";

export type Ancestry = { hasUi: boolean,
/**
 * The process inherited the variable that pi-brief exports.
 */
inheritsMarker: boolean,
/**
 * It began while another session of this process was working through tool calls.
 */
beganInToolCall: boolean, };

export type Ask = { "type": "chat", context: JsonValue, options: JsonValue, } | { "type": "continue", question: string, } | { "type": "decide", context: JsonValue, };

export type BilledEntries = {
/**
 * JSON lines as in its file. Messages after the first reply lack their content.
 */
lines: string, leafId: string | null, };

export type Block = "tool" | "system" | "message";

export type Board = { request: RequestId, earlier: RequestId | null, later: RequestId | null, title: string, shares: Array<Share>, notes: Array<Line>, groups: Array<Group>, };

export type Call = { "start": { info: HookInfo, entries: Array<Entry>,
/**
 * `None` when a run began before Pi announced the session.
 */
reason: Reason | null, } } | { "move": { entries: Array<Entry>, } } | { "refresh": { info: HookInfo, } } | { "replied": { isAccepted: boolean, } } | { "typing": { info: HookInfo, } } | { "opened": Record<symbol, never> } | { "usage": { reply: Replied, } } | { "compacted": Record<symbol, never> } | { "expand": { line: JsonValue, } } | { "run": { info: HookInfo, shell: Shell, resources: Resources, prompt: SystemPrompt,
/**
 * The user's `!` commands that have ended since the last run began.
 */
userCommands: Array<string>, } } | { "request": { info: HookInfo, registries: Registries, prompt: SystemPrompt, outline: OutlineChange,
/**
 * An excerpt of each user message that this request is the first to carry.
 */
prompts: Array<string>, } } | { "tool": { call: ToolCall, } } | { "result": { id: string, hasSucceeded: boolean, output: string, } } | { "said": { text: string, } } | { "ending": Record<symbol, never> } | { "suggest": { info: HookInfo, event: Event, } } | { "abort": Record<symbol, never> } | { "settled": { aborted: boolean, isComplete: boolean, } } | { "payload": { end: PayloadEnd | null, } } | { "command": { info: HookInfo, name: string, text: string, resources: Resources,
/**
 * The terminal's width.
 */
columns: number | null, } } | { "board": { request: RequestId, } } | { "complete": { info: HookInfo, name: string, text: string, } } | { "shutdown": { reason: Reason, } };

export type Change = { block: Block,
/**
 * The tool's name, or the message's role.
 */
name: string, index: number, before: string, after: string, };

export type Choice = { label: string, detail: string, preview: string, };

export type Completion = {
/**
 * Replaces all of the arguments.
 */
value: string, label: string, description: string, };

export type Contributed = { value?: string, error?: string, };

export type Edit = { oldText: string, newText: string, };

export type Effect = { "kind": "notify", level: Level, text: string, } | { "kind": "appendEntry" } & Entry | { "kind": "setWorking", text: string | null, } | { "kind": "suggest" } & View | { "kind": "showLines", isOn: boolean, } | { "kind": "cancelCall", id: number, } | { "kind": "setStatus", key: string, text: string | null, };

export type Entry = { customType: string, data: JsonValue, };

export type Event = { "kind": "opened" } | { "kind": "settled" } | { "kind": "interrupted" } | { "kind": "sent", text: string, wasSeen: boolean, };

export type Flag = { name: string, description: string, takesValue: boolean,
/**
 * The original has this flag too.
 */
isShared: boolean, };

export type Group = { title: Span, size: string, rows: Array<Row>, };

export type HeadEdit = { sections: Array<[string, string]>, forced: string | null, custom: string | null, };

export type HookInfo = { model?: Model, activeTools: Array<string>, trusted: boolean, };

export type HostMessage = { effect: Effect, } | { question: Question, id: number, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type KnownModel = { provider: string, id: string, hasCredentials: boolean, };

export type Layout = { conversation: Array<string>,
/**
 * Without one, the system prompt is the conversation's first message.
 */
system: Array<string>, tools: Array<string>, };

export type Level = "info" | "warning" | "error";

export type Limits = { replyChars: number, prompts: number, promptChars: number, tools: number, toolChars: number, };

export type Line = { spans: Array<Span>,
/**
 * The indent of its further rows, where it has to be wrapped.
 */
hang: number, };

export type Machine = { platform: string, arch: string, };

export type Manifest = {
/**
 * Each slash command's name and description.
 */
commands: Array<[string, string]>, flags: Array<Flag>,
/**
 * The custom entries to pass when a branch is opened.
 */
entryTypes: Array<string>,
/**
 * How much of a prompt, a path or a command any feature sees.
 */
excerptCharacters: number, layout: Layout, };

export type Menu = { title: string, summary: Array<string>, choices: Array<Choice>,
/**
 * The choice that is highlighted at first.
 */
start: number, };

export type Mode = "tui" | "rpc" | "json" | "print";

export type Model = { provider: string, id: string, api: string,
/**
 * Pi's `name`, for people.
 */
title?: string, supportsMidConvoSystemMessages?: boolean, supportsDeveloperRole?: boolean, cost?: Prices, contextWindow?: number, supportsMessageThreads?: boolean, baseUrl?: string,
/**
 * One of Pi's decision models, which write no text.
 */
isClassifier?: boolean, };

export type OtherExtensions = {
/**
 * The slash commands that they have registered.
 */
commands: Array<string>,
/**
 * The packages and extensions in Pi's settings.
 */
configured: Array<string>,
/**
 * Pi's command line.
 */
arguments: Array<string>, packageDir: string, };

export type OutlineChange = {
/**
 * How many messages begin both requests.
 */
kept: number,
/**
 * These three describe each of the others.
 */
roles: string[], timestamps: Array<number>, tokens: Array<number>, unsent: Array<Stamp>, };

export type Page = { title: string, lines: Array<Line>, };

export type PayloadEdit = { "kind": "append", path: string, value: JsonValue, } | { "kind": "wrap", path: string, } | { "kind": "move", from: string, to: string, };

export type PayloadEnd = {
/**
 * The path of the conversation.
 */
list: string,
/**
 * Only Bedrock has it.
 */
modelId?: string, firstRole?: string,
/**
 * The index of the first of `messages`.
 */
offset: number,
/**
 * The last message that is no system message, and those after it, with every string cut short.
 */
messages: Array<JsonValue>, };

export type PayloadParts = { system: string, toolChars: number, conversationChars: number, messageCount: number, };

export type Placement = "inside" | "systemMessage" | "userMessage";

export type Plan = { prefix: RequestPrefix,
/**
 * Texts in order, each with the index of its message. A tuple, since every request carries all of them.
 */
records: Array<[number, string, Placement]>,
/**
 * Unsaved text to add inside the message with this index.
 */
tail: [number, string] | null,
/**
 * Whether the provider's payload has to be edited too.
 */
editsPayload: boolean, };

export type Prices = { input: number, output: number, cacheRead: number, cacheWrite: number, };

export type Question = { "kind": "select", title: string, options: Array<string>, } | { "kind": "pick" } & Menu | { "kind": "read", title: string, text: string, } | { "kind": "showPage" } & Page | { "kind": "browse" } & Board | { "kind": "keepPayload", number: number, oldest: number, } | { "kind": "payloadParts", request: RequestId, } | { "kind": "toolDefinitions", request: RequestId, } | { "kind": "comparePayloads", needed: boolean, inFull: boolean, } | { "kind": "input", title: string, placeholder: string, } | { "kind": "editor", title: string, text: string, } | { "kind": "models" } | { "kind": "findModel", name: string, } | { "kind": "sideCall" } & SideCall | { "kind": "turn" } & Limits | { "kind": "spending", legacyType: string, } | { "kind": "billedEntries" } | { "kind": "branchIds" } | { "kind": "progress" } | { "kind": "conversation" } | { "kind": "earlierPrompts", count: number, characters: number, } | { "kind": "contextTokens" } | { "kind": "contributions", handles: Array<string>, } | { "kind": "findInPayload", request: RequestId, texts: Array<string>, };

export type Reason = "startup" | "reload" | "new" | "resume" | "fork" | "quit";

export type Refusal = {
/**
 * The call's result, which the model and the user both read.
 */
reason: string, endsRun: boolean, };

export type Registries = {
/**
 * In each, `content` is a handle for [`Conversation::evaluate`].
 */
entries: Array<JsonValue>,
/**
 * Symbols that hold something of another protocol or version.
 */
foreign: Array<string>, };

export type Replied = { provider: string, model: string,
/**
 * When the request began.
 */
timestamp: number, usage: unknown,
/**
 * Pi's setting of that name.
 */
transport?: string,
/**
 * The types of its diagnostics.
 */
diagnostics?: Array<string>, };

export type RequestId = "last" | { "numbered": number } | "next";

export type RequestPrefix = {
/**
 * A section to take out of every system message. Pi saves each leading text there, past ones too.
 */
dropSection: string | null,
/**
 * Text for the very top of the system prompt.
 */
top: string | null,
/**
 * Text for its end.
 */
bottom: string | null,
/**
 * To put between the system prompt and the conversation.
 */
messages: Array<JsonValue>, };

export type Resources = { registries: Registries, skills: Array<Skill>, };

export type Row = { name: string, kind: string, size: string,
/**
 * A word for what is unusual about it.
 */
flag: Span | null,
/**
 * Stands under it in the list.
 */
note: string,
/**
 * These and the text fill the pane.
 */
details: Array<Line>, text: string,
/**
 * Opening it lists the request's messages, which only the adapter has.
 */
opensMessages: boolean, };

export type SessionInfo = { id: string, agentDir: string, cwd: string,
/**
 * `.pi`, unless Pi was built under another name.
 */
configFolder: string, mode: Mode,
/**
 * Whether Pi keeps this session in a file.
 */
saved: boolean, defaultProjectTrust?: string, machine: Machine, shell: Shell, flags: Record<string, string | boolean | undefined>, otherExtensions: OtherExtensions, ancestry: Ancestry, };

export type Share = {
/**
 * Tells the parts apart where there is no colour.
 */
glyph: string, label: Span, tokens: number, };

export type Shell = { shell: string, args: Array<string>, commandTransport?: Transport,
/**
 * `None` inherits this process's. Under Bun that lacks what JavaScript has set.
 */
env?: { [key in string]: string },
/**
 * What Pi's tool tells its commands about the session. `None` removes a variable.
 */
sessionEnv: { [key in string]: string | null },
/**
 * Pi's `shellCommandPrefix`.
 */
prefix?: string, };

export type SideCall = { id: number,
/**
 * The `kind` under which Pi records the cost.
 */
purpose: string, provider: string, model: string, ask: Ask, };

export type Skill = { name: string, path: string, };

export type SnapshotAnswer = { entries: Array<Entry>, outline: OutlineChange, answered: number, };

export type Span = { tone: Tone, text: string, };

export type Stamp = [string, number];

export type SystemPrompt = {
/**
 * Sections that extensions set.
 */
sections: { [key in string]: string },
/**
 * Set when an extension returned a whole prompt. Pi then ignores the sections.
 */
forced?: string,
/**
 * What stands in place of Pi's own prompt. It is given only as a run begins.
 */
custom?: string, };

export type Tone = "plain" | "heading" | "muted" | "good" | "warning" | "bad" | "us" | "others" | "pi" | "tools" | "conversation";

export type ToolCall = { id: string, name: string, input: ToolInput,
/**
 * The tool declares that it changes nothing.
 */
isReadOnly: boolean,
/**
 * The model's own call, if that makes this one.
 */
scriptId?: string, };

export type ToolDefinition = { name: string,
/**
 * Laid out for reading.
 */
text: string,
/**
 * As it was sent.
 */
chars: number, };

export type ToolInput = { path?: string, command?: string,
/**
 * A codemode script.
 */
code?: string, content?: string, edits?: Array<Edit>, };

export type ToolSignal = { name: string, path?: string,
/**
 * The pattern or command.
 */
target?: string, isError: boolean,
/**
 * The end of its output.
 */
output: string, };

export type Transcript = { ageMs: number, tokens: number,
/**
 * What the last request read from or wrote to the cache.
 */
cachedTokens: number, };

export type Transport = "argv" | "stdin" | "env";

export type TurnExcerpt = {
/**
 * The entry of the model's last message.
 */
id: string, stopReason: string,
/**
 * Pi would retry this error.
 */
isTransient: boolean,
/**
 * The end of the reply.
 */
reply: string,
/**
 * Newest first, with `!` commands among them.
 */
prompts: Array<string>,
/**
 * The last calls since the newest prompt, oldest first.
 */
tools: Array<ToolSignal>, contextPercent?: number,
/**
 * Present when the last request can be repeated as it was sent.
 */
transcript?: Transcript, };

export type View = { isOn: boolean, isGhost: boolean,
/**
 * A call is on its way, so typing has something to cancel.
 */
isBusy: boolean, text: string | null, acceptKeys: Array<AcceptKey>,
/**
 * Whether the ghost also completes a prefix that the user has typed.
 */
completesPrefix: boolean, panel: Array<string>, };
