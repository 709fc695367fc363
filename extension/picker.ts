// The one picker: a filtered list that fits the terminal, with a preview of the highlighted entry.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { type Component, type Focusable, Input, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Menu } from "./protocol.js";
import { type Look, PI_ROWS, showScreen } from "./screen.ts";

interface Filter {
  rank(query: string): Uint32Array;
}

const MOST_LIST_ROWS = 12;
const MOST_PREVIEW_ROWS = 8;

export class Picker implements Component, Focusable {
  readonly #input = new Input({ prompt: "Search: " });
  #matches: Uint32Array;
  #cursor = 0;
  #page = 1;
  readonly #menu: Menu;
  readonly #longestPreview: string;
  readonly #filter: Filter;
  readonly #look: Look;
  readonly #done: (index?: number) => void;

  constructor(menu: Menu, filter: Filter, look: Look, done: (index?: number) => void) {
    this.#menu = menu;
    this.#longestPreview = menu.choices.reduce(
      (longest, { preview }) => (preview.length > longest.length ? preview : longest),
      "",
    );
    this.#filter = filter;
    this.#look = look;
    this.#done = done;
    this.#matches = filter.rank("");
  }

  get focused(): boolean {
    return this.#input.focused;
  }

  set focused(focused: boolean) {
    this.#input.focused = focused;
  }

  invalidate(): void {}

  handleInput(data: string): void {
    const is = (action: "up" | "down" | "pageUp" | "pageDown" | "confirm" | "cancel") =>
      this.#look.keys.matches(data, `tui.select.${action}`);
    const count = this.#matches.length;
    if (is("cancel")) this.#done();
    else if (is("confirm")) count > 0 && this.#done(this.#matches[this.#cursor]);
    else if (is("up") || is("down")) this.#cursor = (this.#cursor + (is("up") ? count - 1 : 1)) % count || 0;
    else if (is("pageUp")) this.#cursor = Math.max(0, this.#cursor - this.#page);
    else if (is("pageDown")) this.#cursor = Math.max(0, Math.min(count - 1, this.#cursor + this.#page));
    else {
      const before = this.#input.getValue();
      this.#input.handleInput(data);
      if (this.#input.getValue() === before) return;
      this.#matches = this.#filter.rank(this.#input.getValue());
      this.#cursor = 0;
    }
  }

  render(width: number): string[] {
    const { theme, keys, rows } = this.#look;
    const { title, summary, choices } = this.#menu;
    // The summary, list and preview share the rows. The height does not
    // depend on the query, so the screen holds still while the user types.
    let free = Math.max(4, rows() - PI_ROWS) - 3;
    const take = (wanted: number) => {
      const taken = Math.min(wanted, free);
      free -= taken;
      return taken;
    };
    const hasPreviews = this.#longestPreview !== "";
    const notes = summary.slice(0, take(Math.min(summary.length, Math.floor(free * (hasPreviews ? 0.15 : 0.45)))));
    const list = take(Math.min(choices.length, MOST_LIST_ROWS, Math.ceil(free * (hasPreviews ? 0.5 : 0.9))));
    const border = take(free > 3 || (free > 0 && !hasPreviews) ? 1 : 0);
    const wrap = (text = "") => wrapTextWithAnsi(text, Math.max(1, width - 3));
    const preview = take(hasPreviews ? Math.min(MOST_PREVIEW_ROWS, wrap(this.#longestPreview).length + 1) : 0);
    this.#page = list;

    const first = Math.max(0, Math.min(this.#cursor - (list >> 1), this.#matches.length - list));
    const row = (_: unknown, offset: number) => {
      const choice = choices[this.#matches[first + offset] ?? -1];
      if (!choice) return offset === 0 ? theme.fg("muted", "  No match") : "";
      const label = first + offset === this.#cursor ? theme.fg("accent", `→ ${choice.label}`) : `  ${choice.label}`;
      return label + (choice.detail && theme.fg("muted", ` — ${choice.detail}`));
    };
    const shown = wrap(choices[this.#matches[this.#cursor] ?? -1]?.preview);
    const key = (action: "confirm" | "cancel") => keys.getKeys(`tui.select.${action}`)[0];
    const position = `${Math.min(this.#cursor + 1, this.#matches.length)}/${this.#matches.length}`;
    const lines = [
      theme.fg("accent", theme.bold(title)),
      ...notes.map((note) => theme.fg("muted", note)),
      ...this.#input.render(width - 1),
      ...Array.from({ length: list }, row),
      ...Array.from(
        { length: preview },
        (_, index) => theme.fg("border", "│ ") + theme.fg("muted", shown[index] ?? ""),
      ),
      theme.fg("dim", `${position} · ${key("confirm")} select · ${key("cancel")} back`),
    ];
    return [
      ...(border ? [theme.fg("border", "─".repeat(width))] : []),
      ...lines.map((line) => truncateToWidth(` ${line}`, width, "…")),
    ];
  }
}

export const pick = (ui: ExtensionUIContext, menu: Menu, filter: Filter, ended: AbortSignal) =>
  showScreen<number>(ui, ended, (look, done) => new Picker(menu, filter, look, done));
