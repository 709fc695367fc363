// The one picker: Pi's list and fuzzy filter, fitted to the terminal, with a preview of the highlighted entry.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  type Focusable,
  fuzzyFilter,
  Input,
  matchesKey,
  type SelectItem,
  SelectList,
  truncateToWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import type { Choice, Menu } from "./protocol.js";
import { exactly, keyName, type Look, PI_ROWS, showScreen } from "./screen.ts";

const MOST_LIST_ROWS = 12;
const MOST_PREVIEW_ROWS = 20;
const USUAL_WIDTH = 80;
/** The title, the search field and the key hint. */
const FIXED_ROWS = 3;
const LIST_KEYS = ["up", "down", "pageUp", "pageDown", "confirm", "cancel"] as const;

interface Row extends SelectItem {
  index: number;
  choice: Choice;
  lowerCaseText: string;
}

/** Best first. A detail is prose, in which scattered letters would match anything, so it has to contain the words. */
function search(rows: Row[], query: string): Row[] {
  const byLabel = fuzzyFilter(rows, query, (row) => row.choice.label);
  if (byLabel.length === rows.length) return byLabel;
  const found = new Set(byLabel);
  const words = query.toLowerCase().split(/\s+/);
  const byDetail = rows.filter((row) => !found.has(row) && words.every((word) => row.lowerCaseText.includes(word)));
  return byLabel.concat(byDetail);
}

/** Wrapping every preview of a long menu would be slow. */
const roughRows = (text: string) => text.split("\n").length + text.length / USUAL_WIDTH;

export class Picker implements Component, Focusable {
  /** Otherwise Pi's fullscreen mode takes the page keys for its transcript. */
  readonly capturesViewportInput = true;
  readonly #input = new Input({ prompt: "Search: " });
  readonly #menu: Menu;
  readonly #look: Look;
  readonly #done: (index?: number) => void;
  readonly #rows: Row[];
  #longestPreview = "";
  /** The preview's first row in view. */
  #previewTop = 0;
  #matches: Row[];
  #listHeight = MOST_LIST_ROWS;
  #list: SelectList;

  constructor(menu: Menu, look: Look, done: (index?: number) => void) {
    this.#menu = menu;
    this.#look = look;
    this.#done = done;
    // The list measures every label at each draw, so it gets none. `#drawRow` supplies the visible ones.
    this.#rows = menu.choices.map((choice, index) => {
      const lowerCaseText = `${choice.label} ${choice.detail}`.toLowerCase();
      return { value: "", label: "", index, choice, lowerCaseText };
    });
    for (const { preview } of menu.choices) {
      if (roughRows(preview) > roughRows(this.#longestPreview)) this.#longestPreview = preview;
    }
    this.#matches = this.#rows;
    this.#list = this.#newList();
    this.#list.setSelectedIndex(menu.start);
  }

  get focused(): boolean {
    return this.#input.focused;
  }

  set focused(focused: boolean) {
    this.#input.focused = focused;
  }

  invalidate(): void {}

  handleInput(data: string): void {
    if (matchesKey(data, "shift+down") || matchesKey(data, "shift+up")) {
      this.#previewTop += matchesKey(data, "shift+down") ? 1 : -1;
      return;
    }
    this.#previewTop = 0;
    if (LIST_KEYS.some((action) => this.#look.keys.matches(data, `tui.select.${action}`))) {
      this.#list.handleInput(data);
      return;
    }
    const before = this.#input.getValue();
    this.#input.handleInput(data);
    if (this.#input.getValue() === before) return;
    this.#matches = search(this.#rows, this.#input.getValue());
    this.#list = this.#newList();
  }

  render(width: number): string[] {
    const look = this.#look;
    const { theme } = look;
    const wrap = (text: string) => wrapTextWithAnsi(text, Math.max(1, width - 3));
    const heights = this.#shareRows(this.#longestPreview ? wrap(this.#longestPreview).length + 1 : 0);
    const selected = this.#list.getSelectedItem() as Row | null;
    const position = selected ? this.#matches.indexOf(selected) : -1;
    if (heights.list !== this.#listHeight) {
      this.#listHeight = heights.list;
      this.#list = this.#newList();
      this.#list.setSelectedIndex(position);
    }

    const preview = this.#drawPreview(wrap(selected?.choice.preview ?? ""), heights.preview);
    const keys = `${keyName(look, "confirm")} select · ${keyName(look, "cancel")} back`;
    const lines = [
      theme.fg("accent", theme.bold(this.#menu.title)),
      ...this.#menu.summary.slice(0, heights.summary).map((line) => theme.fg("muted", line)),
      ...this.#input.render(width - 1),
      // This cuts the list's own count, which the hint has.
      ...exactly(heights.list, this.#list.render(width)),
      ...preview.map((line) => theme.fg("border", "│ ") + line),
      theme.fg("dim", `${position + 1}/${this.#matches.length} · ${keys}`),
    ];
    const border = heights.border ? [theme.fg("border", "─".repeat(width))] : [];
    return [...border, ...lines.map((line) => truncateToWidth(` ${line}`, width, "…"))];
  }

  /** The last row says what is out of view, unless there is room for only one. */
  #drawPreview(lines: string[], height: number): string[] {
    const { theme } = this.#look;
    this.#previewTop = Math.max(0, Math.min(this.#previewTop, lines.length - height));
    const shown = exactly(height, lines.slice(this.#previewTop)).map((line) => theme.fg("muted", line));
    const below = lines.length - this.#previewTop - height;
    if (below <= 0 || height < 2) return shown;
    return [...shown.slice(0, -1), theme.fg("dim", `↓ ${below + 1} more lines · shift+↑↓ scroll`)];
  }

  /** The heights do not depend on the query, so the screen holds still while the user types. */
  #shareRows(previewRows: number) {
    let free = Math.max(1, this.#look.rows() - PI_ROWS - FIXED_ROWS);
    const take = (...limits: number[]) => {
      const taken = Math.min(free, ...limits);
      free -= taken;
      return taken;
    };
    const hasPreviews = previewRows > 0;
    const summary = take(this.#menu.summary.length, Math.floor(free * (hasPreviews ? 0.15 : 0.45)));
    const list = take(this.#rows.length, MOST_LIST_ROWS, Math.ceil(free * (hasPreviews ? 0.5 : 0.9)));
    const border = take(free > 3 || !hasPreviews ? 1 : 0);
    const preview = take(previewRows, MOST_PREVIEW_ROWS);
    return { summary, list, border, preview };
  }

  /** A list's items and height are fixed, so each search or new height makes another. */
  #newList(): SelectList {
    const { theme } = this.#look;
    const accent = (text: string) => theme.fg("accent", text);
    const muted = (text: string) => theme.fg("muted", text);
    const noMatch = () => muted("  No match");
    const list = new SelectList(
      this.#matches,
      this.#listHeight,
      { selectedPrefix: accent, selectedText: accent, description: muted, scrollInfo: muted, noMatch },
      { truncatePrimary: ({ item, maxWidth }) => this.#drawRow(item as Row, maxWidth) },
    );
    list.onSelect = (item) => this.#done((item as Row).index);
    list.onCancel = () => this.#done();
    return list;
  }

  /** The list's own column for details would cut long labels, and is hidden on a narrow terminal. */
  #drawRow({ choice }: Row, width: number): string {
    const detail = choice.detail && this.#look.theme.fg("muted", ` — ${choice.detail}`);
    return truncateToWidth(choice.label + detail, width, "…");
  }
}

export const pick = (ui: ExtensionUIContext, menu: Menu, ended: AbortSignal) =>
  showScreen<number>(ui, ended, (look, done) => new Picker(menu, look, done));
