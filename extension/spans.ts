// Colours and wraps the core's lines.
import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Line, Span, Tone } from "./protocol.js";

const COLOURS: Record<Exclude<Tone, "heading">, ThemeColor> = {
  plain: "text",
  muted: "muted",
  good: "success",
  warning: "warning",
  bad: "error",
  us: "accent",
  others: "mdHeading",
  pi: "border",
  tools: "success",
  conversation: "muted",
};

/** A longer line, as in a minified file, is wrapped piece by piece. */
const PIECES = /.{1,4000}/gsu;

export const paint = (theme: Theme, { tone, text }: Span): string =>
  tone === "heading" ? theme.bold(theme.fg("text", text)) : theme.fg(COLOURS[tone], text);

export const lineOf = (tone: Tone, text: string, hang = 0): Line => ({ spans: [{ tone, text }], hang });

/** Cuts or pads to exactly this width. */
export const fit = (text: string, width: number): string => truncateToWidth(text, Math.max(0, width), "…", true);

/** The lines of a plain text, each of which keeps its indent when it is wrapped. */
export function linesOf(text: string): Line[] {
  const pieces = text.split("\n").flatMap((line) => line.match(PIECES) ?? "");
  return pieces.map((piece) => lineOf("plain", piece, Math.max(0, piece.search(/[^ ]/))));
}

export function wrap(theme: Theme, { spans, hang }: Line, width: number): string[] {
  const painted = (parts: Span[]) => parts.map((span) => paint(theme, span)).join("");
  const whole = painted(spans);
  if (visibleWidth(whole) <= width) return [whole];

  const indent = hang < width / 2 ? hang : 0;
  const { head, rest } = splitAt(spans, indent);
  const room = Math.max(1, width - indent);
  const rows = wrapTextWithAnsi(painted(rest.map((span) => breakPaths(span, room))), room);
  return rows.map((row, index) => (index === 0 ? painted(head) : " ".repeat(indent)) + row);
}

/** A word that is longer than a row breaks after a slash, if it has one. */
function breakPaths({ tone, text }: Span, room: number): Span {
  const longWord = new RegExp(`\\S{${room + 1},}`, "gu");
  const row = new RegExp(`.{1,${room}}$|.{0,${room - 1}}/|.{1,${room}}`, "gu");
  return {
    tone,
    text: text.replace(longWord, (word) => (word.includes("/") ? (word.match(row) ?? []).join("\n") : word)),
  };
}

function splitAt(spans: Span[], characters: number): { head: Span[]; rest: Span[] } {
  const head: Span[] = [];
  const rest: Span[] = [];
  let wanted = characters;
  for (const { tone, text } of spans) {
    if (wanted > 0) head.push({ tone, text: text.slice(0, wanted) });
    if (text.length > wanted) rest.push({ tone, text: text.slice(wanted) });
    wanted = Math.max(0, wanted - text.length);
  }
  return { head, rest };
}

/** Wraps only as far as somebody reads, since a text of megabytes would hold Pi up. */
export class Wrapped {
  /** Far enough for `count` to be exact for all but very long texts. */
  static readonly #ROWS_AHEAD = 200;
  readonly width: number;
  readonly #theme: Theme;
  readonly #lines: Line[];
  readonly #rows: string[] = [];
  #wrapped = 0;

  constructor(theme: Theme, lines: Line[], width: number) {
    this.#theme = theme;
    this.#lines = lines;
    this.width = width;
  }

  /** A line that has not been wrapped yet counts as one row. */
  get count(): number {
    return this.#rows.length + this.#lines.length - this.#wrapped;
  }

  rows(from: number, count: number): string[] {
    while (this.#rows.length < from + count + Wrapped.#ROWS_AHEAD) {
      const line = this.#lines[this.#wrapped];
      if (!line) break;
      this.#rows.push(...wrap(this.#theme, line, this.width));
      this.#wrapped++;
    }
    return this.#rows.slice(from, from + count);
  }
}
