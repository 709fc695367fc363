// Generated from the Rust types by `UPDATE=1 cargo test`.

export type Call = { "start": { situation: Situation, entries: Array<Entry>, isReload: boolean, } } | { "move": { entries: Array<Entry>, } } | { "run": { situation: Situation, shell: Shell, registries: Registries, prompt: Prompt, } } | { "request": { situation: Situation, registries: Registries, prompt: Prompt, outline: Outline, } } | { "payload": { shape: PayloadShape | null, } } | { "command": { situation: Situation, name: string, text: string, } } | { "complete": { name: string, text: string, } } | { "shutdown": { continues: boolean, } };

export type Completion = { value: string, label: string, description: string, };

export type Contributed = { value?: string, error?: string, };

export type Effect = { "kind": "notify", level: Level, text: string, } | { "kind": "appendEntry" } & Entry;

export type Entry = { customType: string, data: JsonValue, };

export type HeadEdit = { sections: Array<[string, string]>, forced: string | null, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Level = "info" | "warning" | "error";

export type Machine = { platform: string, arch: string, };

export type Manifest = {
/**
 * Each slash command's name and description.
 */
commands: Array<[string, string]>,
/**
 * The custom entries to pass when a branch is opened.
 */
entryTypes: Array<string>, recentTokens: number, };

export type MessageShape = { role?: string, isString: boolean, };

export type Mode = "tui" | "rpc" | "json" | "print";

export type Model = { provider: string, id: string, api: string, supportsMidConvoSystemMessages?: boolean, supportsDeveloperRole?: boolean, };

export type Opening = { agentDir: string, cwd: string, projectDir: string, mode: Mode,
/**
 * Whether Pi keeps this session in a file.
 */
saved: boolean, defaultProjectTrust?: string, machine: Machine, shell: Shell, };

export type Outline = {
/**
 * The request's own list, which other extensions may have changed.
 */
messages: Array<Stamp>,
/**
 * What the session gained since the model's last reply or error, oldest first.
 */
unsent: Array<Stamp>,
/**
 * The index from which the messages lie within [`super::RECENT_TOKENS`] of the end.
 */
recentFrom: number, };

export type PayloadEdit = { "kind": "message", "value": JsonValue } | { "kind": "content", "value": JsonValue };

export type PayloadShape = {
/**
 * The payload's own keys.
 */
keys: Array<string>,
/**
 * The key that holds the conversation.
 */
list: string, firstRole?: string,
/**
 * The last message that has content.
 */
last?: MessageShape, };

export type Plan = {
/**
 * Texts in order, each with the index of its message.
 */
records: Array<[number, string]>,
/**
 * Whether a record is a system message after its message, or a text block inside it.
 */
asSystem: boolean,
/**
 * Unsaved text to add inside the message with this index.
 */
tail: [number, string] | null,
/**
 * Whether unsaved text waits for the provider's payload.
 */
editsPayload: boolean, };

export type Prompt = {
/**
 * Sections that extensions set.
 */
sections: { [key in string]: string },
/**
 * Set when an extension returned a whole prompt. Pi then ignores the sections.
 */
forced?: string, };

export type Question = { "kind": "select", title: string, options: Array<string>, } | { "kind": "contributions", handles: Array<string>, } | { "kind": "findInPayload", texts: Array<string>, };

export type Registries = {
/**
 * Shaped like file items, but `content` is a handle that the host evaluates.
 */
entries: Array<JsonValue>,
/**
 * Symbols that hold something of another protocol or version.
 */
foreign: Array<string>, };

export type Shell = { shell: string, args: Array<string>, commandTransport?: Transport,
/**
 * `None` inherits this process's. Under Bun that lacks what JavaScript has set.
 */
env?: { [key in string]: string }, };

export type Situation = { model?: Model, activeTools: Array<string>, trusted: boolean, };

export type Stamp = [string, number];

export type Transport = "argv" | "stdin" | "env";
