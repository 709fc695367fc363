// `/brief` in the TUI. It stays open from request to request, or a key pressed in between would reach the editor.
import { setImmediate } from "node:timers/promises";
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { type Component, type Focusable, isFocusable } from "@earendil-works/pi-tui";
import type { MessageText } from "./blocks.ts";
import { BoardScreen, describe } from "./board.ts";
import type { ListRow } from "./board-list.ts";
import { STRETCH } from "./messages.ts";
import { pager } from "./pager.ts";
import type { Board, RequestId, Row } from "./protocol.js";
import { type Look, showScreen } from "./screen.ts";

const OPENING_CHARS = 120;
/** What `printable` in the core spells out. A transcript never gets there. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\p{Bidi_Control}\u2028\u2029]/gu;

/** Gives what the screen did not begin with. */
export interface Sources {
  board(request: RequestId): Promise<Board | null>;
  messages(request: RequestId): Promise<MessageText[]>;
  fault(error: unknown): void;
}

function printable(text: string): string {
  const spell = (character: string) => `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  return text.replace(UNPRINTABLE, spell).replaceAll("\t", "  ");
}

function messageRow({ role, read }: MessageText, number: number): ListRow {
  const text = printable(read());
  return {
    name: `${number} ${printable(role)}`,
    opening: text.slice(0, OPENING_CHARS).replace(/\s+/g, " "),
    text,
    kind: "",
    size: "",
    flag: null,
    note: "",
    details: [],
    opensMessages: false,
  };
}

class Browser implements Component, Focusable {
  /** Otherwise Pi's fullscreen mode takes the page keys for its transcript. */
  readonly capturesViewportInput = true;
  focused = false;
  readonly #look: Look;
  readonly #sources: Sources;
  readonly #request: BoardScreen;
  /** What has been opened on top of the request. */
  readonly #opened: Component[] = [];
  /** A key waits for the board that an earlier key asked for. */
  #keys: Promise<void> = Promise.resolve();
  #loading: Promise<void> | undefined;

  constructor(first: Board, sources: Sources, look: Look, close: () => void) {
    this.#look = look;
    this.#sources = sources;
    this.#request = new BoardScreen(first, look, {
      open: (row) => this.#open(row),
      turn: (direction) => {
        this.#loading = this.#turn(direction);
      },
      close,
    });
  }

  get #top(): Component {
    return this.#opened.at(-1) ?? this.#request;
  }

  invalidate(): void {
    for (const screen of [this.#request, ...this.#opened]) screen.invalidate();
  }

  handleInput(data: string): void {
    const handle = async () => {
      this.#top.handleInput?.(data);
      const loading = this.#loading;
      this.#loading = undefined;
      await loading;
      this.#look.redraw();
    };
    this.#keys = this.#keys.then(handle).catch(this.#sources.fault);
  }

  render(width: number): readonly string[] {
    const top = this.#top;
    if (isFocusable(top)) top.focused = this.focused;
    return top.render(width);
  }

  async #turn(direction: "earlier" | "later"): Promise<void> {
    const request = this.#request.board[direction];
    const board = request && (await this.#sources.board(request));
    if (board) this.#request.board = board;
  }

  #open(row: Row): void {
    if (row.opensMessages) this.#loading = this.#openMessages();
    else this.#opened.push(pager({ title: row.name, lines: describe(row) }, this.#look, () => this.#opened.pop()));
  }

  async #openMessages(): Promise<void> {
    const { board } = this.#request;
    const rows: ListRow[] = [];
    for (const message of await this.#sources.messages(board.request)) {
      rows.push(messageRow(message, rows.length + 1));
      if (rows.length % STRETCH === 0) await setImmediate();
    }
    const groups = [{ title: { tone: "conversation", text: "Messages" } as const, size: "", rows }];
    const messages = { ...board, shares: [], notes: [], groups, earlier: null, later: null };
    const actions = { open: (row: Row) => this.#open(row), turn() {}, close: () => this.#opened.pop() };
    this.#opened.push(new BoardScreen(messages, this.#look, actions));
  }
}

export const browse = (ui: ExtensionUIContext, first: Board, sources: Sources, ended: AbortSignal) =>
  showScreen(ui, ended, (look, done) => new Browser(first, sources, look, done));
