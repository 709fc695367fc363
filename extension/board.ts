// One request: a bar of who wrote how much, the list of its parts, and a pane with the highlighted part.
import { type Component, type Focusable, Input, matchesKey, visibleWidth } from "@earendil-works/pi-tui";
import { BoardList } from "./board-list.ts";
import type { Board, Line, Row } from "./protocol.js";
import { exactly, heading, keyName, type Look, PI_ROWS } from "./screen.ts";
import { fit, lineOf, linesOf, paint, Wrapped, wrap } from "./spans.ts";

/** On a narrower terminal the pane goes below the list. */
const SIDE_BY_SIDE_WIDTH = 72;
const LIST_SHARE = 0.46;
const MOST_LIST_WIDTH = 52;
const PAGE_ROWS = 10;

export interface BoardActions {
  open(row: Row): void;
  turn(direction: "earlier" | "later"): void;
  close(): void;
}

/** A row's details, and then its text. */
export function describe({ details, text }: Row): Line[] {
  if (text === "") return details;
  const gap = details.length > 0 ? [lineOf("plain", "")] : [];
  return [...details, ...gap, ...linesOf(text)];
}

export class BoardScreen implements Component, Focusable {
  focused = false;
  readonly #input = new Input({ prompt: "Search: " });
  readonly #look: Look;
  readonly #actions: BoardActions;
  #board: Board;
  #list: BoardList;
  /** The row that was highlighted when the user began to turn from request to request. Some may lack it. */
  #followed: Row | undefined;
  #pane: { row: Row; text: Wrapped } | undefined;

  constructor(board: Board, look: Look, actions: BoardActions) {
    this.#board = board;
    this.#look = look;
    this.#actions = actions;
    this.#list = this.#newList();
  }

  get board(): Board {
    return this.#board;
  }

  /** The search and the highlight stay, so that one text can be followed through the session. */
  set board(board: Board) {
    this.#followed ??= this.#list.selected;
    this.#board = board;
    this.#list = this.#newList();
    this.#list.follow(this.#followed);
  }

  invalidate(): void {
    this.#pane = undefined;
  }

  handleInput(data: string): void {
    if (matchesKey(data, "left") || matchesKey(data, "right")) {
      this.#actions.turn(matchesKey(data, "left") ? "earlier" : "later");
      return;
    }
    this.#followed = undefined;
    const { keys } = this.#look;
    const list = this.#list;
    if (keys.matches(data, "tui.select.cancel")) this.#cancel();
    else if (keys.matches(data, "tui.select.confirm")) list.selected && this.#actions.open(list.selected);
    else if (keys.matches(data, "tui.select.up")) list.step(-1);
    else if (keys.matches(data, "tui.select.down")) list.step(1);
    else if (keys.matches(data, "tui.select.pageUp")) list.jump(-PAGE_ROWS);
    else if (keys.matches(data, "tui.select.pageDown")) list.jump(PAGE_ROWS);
    else if (keys.matches(data, "tui.input.tab")) list.nextGroup();
    else this.#type(data);
  }

  render(width: number): string[] {
    const { theme } = this.#look;
    const inner = width - 2;
    const notes = this.#board.notes.flatMap((note) => wrap(theme, note, inner));
    const top = [...this.#bar(inner), ...this.#legend(inner), ...notes];
    const head = heading(this.#look, this.#board.title, width);
    const bottom = this.#hint(inner);
    const height = Math.max(2, this.#look.rows() - PI_ROWS - head.length - top.length - 1);
    const body = width >= SIDE_BY_SIDE_WIDTH ? this.#sideBySide(inner, height) : this.#stacked(inner, height);
    const lines = [...head, ...[...top, ...body, bottom].map((line) => ` ${line}`)];
    return lines.map((line) => fit(line, width));
  }

  #newList(): BoardList {
    return new BoardList(this.#look.theme, this.#board.groups, this.#input.getValue());
  }

  #type(data: string): void {
    const before = this.#input.getValue();
    this.#input.handleInput(data);
    if (this.#input.getValue() !== before) this.#list = this.#newList();
  }

  /** Ends the search, if there is one, and else the screen. */
  #cancel(): void {
    if (this.#input.getValue() === "") {
      this.#actions.close();
      return;
    }
    const { selected } = this.#list;
    this.#input.setValue("");
    this.#list = this.#newList();
    this.#list.follow(selected);
  }

  /** Each share has at least one cell. */
  #bar(width: number): string[] {
    const { shares } = this.#board;
    const whole = shares.reduce((sum, { tokens }) => sum + tokens, 0);
    const spare = Math.max(0, width - shares.length);
    let bar = "";
    let sum = 0;
    for (const { glyph, label, tokens } of shares) {
      const cells = 1 + Math.round(((sum + tokens) / whole) * spare) - Math.round((sum / whole) * spare);
      bar += paint(this.#look.theme, { tone: label.tone, text: glyph.repeat(cells) });
      sum += tokens;
    }
    return bar ? [bar] : [];
  }

  #legend(width: number): string[] {
    const lines: string[] = [];
    for (const { glyph, label } of this.#board.shares) {
      const item = paint(this.#look.theme, { ...label, text: `${glyph} ${label.text}` });
      const joined = `${lines.at(-1)}  ${item}`;
      if (lines.length > 0 && visibleWidth(joined) <= width) lines[lines.length - 1] = joined;
      else lines.push(item);
    }
    return lines;
  }

  #sideBySide(width: number, height: number): string[] {
    const border = (text: string) => this.#look.theme.fg("borderMuted", text);
    const listWidth = Math.min(MOST_LIST_WIDTH, Math.round(width * LIST_SHARE));
    const paneWidth = width - listWidth - 3;
    const list = exactly(height - 1, this.#list.render(listWidth, height - 1));
    const pane = exactly(height - 1, this.#drawPane(paneWidth, height - 1));
    return [
      border(`${"─".repeat(listWidth)}─┬─${"─".repeat(paneWidth)}`),
      ...list.map((line, index) => `${fit(line, listWidth)} ${border("│")} ${pane[index]}`),
    ];
  }

  #stacked(width: number, height: number): string[] {
    const listHeight = Math.ceil((height - 1) / 2);
    const paneHeight = height - 1 - listHeight;
    return [
      ...exactly(listHeight, this.#list.render(width, listHeight)),
      this.#look.theme.fg("borderMuted", "─".repeat(Math.max(0, width))),
      ...exactly(paneHeight, this.#drawPane(width, paneHeight)),
    ];
  }

  #drawPane(width: number, height: number): string[] {
    const { theme } = this.#look;
    const row = this.#list.selected;
    if (!row) return [];
    if (this.#pane?.row !== row || this.#pane.text.width !== width) {
      this.#pane = { row, text: new Wrapped(theme, [lineOf("heading", row.name), ...describe(row)], width) };
    }
    const { text } = this.#pane;
    const shown = text.rows(0, height);
    if (text.count <= height) return shown;
    const more = `↓ ${text.count - height + 1} more lines · ${keyName(this.#look, "confirm")} opens`;
    return [...shown.slice(0, -1), theme.fg("dim", more)];
  }

  #hint(width: number): string {
    const look = this.#look;
    const { earlier, later, groups } = this.#board;
    const isSearching = this.#input.getValue() !== "";
    const always = [this.#list.position, `${keyName(look, "confirm")} open`];
    if (earlier || later) always.push(`${earlier ? "←" : ""}${later ? "→" : ""} requests`);
    const leave = `${keyName(look, "cancel")} ${isSearching ? "clear" : "back"}`;
    const full = [...always, ...(groups.length > 1 ? ["tab group"] : []), "type to search", leave].join(" · ");
    const hint = look.theme.fg("dim", isSearching || full.length > width ? [...always, leave].join(" · ") : full);
    if (!isSearching) return hint;
    this.#input.focused = this.focused;
    const inputWidth = Math.max(Math.ceil(width / 3), width - visibleWidth(hint) - 1);
    return `${this.#input.render(inputWidth)[0]} ${hint}`;
  }
}
