// The list of a board: rows under headings. Pi's SelectList has neither headings nor rows of several lines.
import type { Theme } from "@earendil-works/pi-coding-agent";
import { visibleWidth } from "@earendil-works/pi-tui";
import type { Group, Row } from "./protocol.js";
import { fit, lineOf, paint, wrap } from "./spans.ts";

const SIZE_WIDTH = 7;
const RESET = "\x1b[0m";
const NOTE_INDENT = "    ";

export interface ListRow extends Row {
  /** The first words, for a row whose name says little. */
  opening?: string;
}

/** One line of the list, which is drawn only when it is in view. */
interface Entry {
  row?: Row;
  draw(): string;
}

/** Rows whose name or kind has all the words. Failing that, rows that have them anywhere. */
function search(groups: Group[], query: string): Group[] {
  const words = query.split(/\s+/).filter(Boolean);
  if (words.length === 0) return groups;
  // Unlike lower-casing, a pattern makes no copy of a long conversation.
  const patterns = words.map((word) => new RegExp(word.replace(/[^\p{L}\d]/gu, "\\$&"), "i"));
  const having = (textsOf: (row: Row) => string[]) => {
    const matches = (row: Row) => patterns.every((pattern) => textsOf(row).some((text) => pattern.test(text)));
    const filtered = groups.map((group) => ({ ...group, size: "", rows: group.rows.filter(matches) }));
    return filtered.filter(({ rows }) => rows.length > 0);
  };
  const byName = having(({ name, kind }) => [name, kind]);
  if (byName.length > 0) return byName;
  const detailsOf = (row: Row) => row.details.flatMap(({ spans }) => spans.map(({ text }) => text));
  return having((row) => [row.name, row.kind, ...detailsOf(row), row.text]);
}

export class BoardList {
  readonly #theme: Theme;
  readonly #groups: Group[];
  readonly #rows: Row[];
  #index = 0;
  #top = 0;

  constructor(theme: Theme, groups: Group[], query: string) {
    this.#theme = theme;
    this.#groups = search(groups, query);
    this.#rows = this.#groups.flatMap(({ rows }) => rows);
  }

  get selected(): Row | undefined {
    return this.#rows[this.#index];
  }

  get position(): string {
    return `${this.selected ? this.#index + 1 : 0}/${this.#rows.length}`;
  }

  /** Highlights this row's namesake, if there is one. */
  follow(other: Row | undefined): void {
    const index = this.#rows.findIndex(({ name, kind }) => name === other?.name && kind === other.kind);
    this.#index = Math.max(0, index);
  }

  /** Goes on from one end to the other. */
  step(by: 1 | -1): void {
    this.#index = (this.#index + by + this.#rows.length) % Math.max(1, this.#rows.length);
  }

  jump(by: number): void {
    this.#index = Math.max(0, Math.min(this.#index + by, this.#rows.length - 1));
  }

  nextGroup(): void {
    const firsts = this.#groups.map(({ rows }) => this.#rows.indexOf(rows[0] as Row));
    this.#index = firsts.find((first) => first > this.#index) ?? 0;
  }

  render(width: number, height: number): string[] {
    const { selected } = this;
    if (!selected) return [this.#theme.fg("muted", "  No match")];
    const entries = this.#groups.flatMap((group) => this.#entries(group, width));
    const first = entries.findIndex(({ row }) => row === selected);
    const last = entries.findLastIndex(({ row }) => row === selected);
    // The line above may be the row's heading.
    const wanted = Math.min(Math.max(this.#top, last + 1 - height), height > 1 ? first - 1 : first);
    this.#top = Math.max(0, Math.min(wanted, entries.length - height));
    return entries.slice(this.#top, this.#top + height).map((entry) => entry.draw());
  }

  #entries(group: Group, width: number): Entry[] {
    const theme = this.#theme;
    const title = theme.bold(paint(theme, group.title));
    const entries: Entry[] = [{ draw: () => spread(title, paint(theme, { ...group.title, text: group.size }), width) }];
    for (const row of group.rows) {
      entries.push({ row, draw: () => this.#drawRow(row, width) });
      if (!row.note) continue;
      const note = wrap(theme, lineOf("muted", NOTE_INDENT + row.note, NOTE_INDENT.length), width);
      entries.push(...note.map((line) => ({ row, draw: () => line })));
    }
    return entries;
  }

  #drawRow(row: ListRow, width: number): string {
    const theme = this.#theme;
    const isSelected = row === this.selected;
    const name = isSelected ? theme.bold(theme.fg("accent", `→ ${row.name}`)) : theme.fg("text", `  ${row.name}`);
    const flag = row.flag ? `${paint(theme, row.flag)} ` : "";
    const size = row.size || row.kind ? row.size.padStart(SIZE_WIDTH) : "";
    const opening = row.opening ? theme.fg("muted", `  ${row.opening}`) : "";
    const line = spread(name + opening, flag + theme.fg("muted", row.kind + size), width);
    if (!isSelected) return line;
    // Cutting a text resets every colour, the background too.
    const stretches = line.split(RESET);
    return stretches.map((stretch) => theme.bg("selectedBg", stretch)).join(RESET);
  }
}

/** The left part gives way when both do not fit. */
function spread(left: string, right: string, width: number): string {
  const rightWidth = visibleWidth(right);
  return rightWidth === 0 ? fit(left, width) : `${fit(left, width - rightWidth - 1)} ${right}`;
}
