// Draws the suggestion in whichever editor is installed, or in a panel below it.
import { CustomEditor, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import {
  CURSOR_MARKER,
  type EditorComponent,
  isKeyRelease,
  matchesKey,
  type TUI,
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import type { View } from "./protocol.js";

export class Ghost {
  /** Whether the current suggestion has been on the screen. */
  wasSeen = false;
  #view: View | undefined;
  /** Another key was pressed. The ghost returns when the editor has been filled and emptied. */
  #isDismissed = false;
  #tui: TUI | undefined;
  readonly #ctx: ExtensionContext;
  readonly #isLate: () => boolean;

  /** `isLate` says whether the session has finished opening. */
  constructor(ctx: ExtensionContext, isLate: () => boolean, onTyping: () => void) {
    this.#isLate = isLate;
    this.#ctx = ctx;
    const noticeTyping = () => {
      if (this.#view?.isBusy && ctx.ui.getEditorText() !== "") onTyping();
    };
    ctx.ui.onTerminalInput((data) => {
      // After the editor has had the key, since terminals also send things that nobody typed.
      if (this.#view?.isBusy) queueMicrotask(noticeTyping);
      return this.#acceptFromPanel(data) ? { consume: true } : undefined;
    });
  }

  show(view: View): void {
    const { ui } = this.#ctx;
    if (view.text !== this.#view?.text) {
      // The panel shows it at once, the editor only when it is drawn empty.
      this.wasSeen = Boolean(view.text) && !view.isGhost;
      this.#isDismissed = false;
    }
    this.#view = view;
    if (view.isGhost && !this.#tui) this.#wrapEditor();
    const panel = view.panel.map((line) => ui.theme.fg("dim", line));
    ui.setWidget("suggester-panel", panel.length > 0 ? panel : undefined, { placement: "belowEditor" });
    this.#tui?.requestRender();
  }

  #wrapEditor(): void {
    const { ui } = this.#ctx;
    const theirs = ui.getEditorComponent();
    ui.setEditorComponent((tui, theme, keys) => {
      this.#tui = tui;
      const editor: EditorComponent =
        theirs?.(tui, theme, keys) ?? new CustomEditor(tui, theme, keys, { embedWorkingStatus: true });
      const render = editor.render.bind(editor);
      const handleInput = editor.handleInput.bind(editor);
      editor.render = (width) => this.#draw(render(width), width, this.#rest(editor));
      editor.handleInput = (data) => {
        if (!this.#acceptInEditor(editor, data)) handleInput(data);
      };
      // Pi fills the history only when a session opens, which has passed when the user runs `/suggester on`.
      if (this.#isLate()) this.#fillHistory(editor);
      return editor;
    });
  }

  #fillHistory(editor: EditorComponent): void {
    for (const entry of this.#ctx.sessionManager.getBranch()) {
      if (entry.type !== "message" || entry.message.role !== "user") continue;
      const { content } = entry.message;
      const text = typeof content === "string" ? content : content.map((it) => ("text" in it ? it.text : "")).join("");
      editor.addToHistory?.(text);
    }
  }

  /** The part of the suggestion to show after the cursor. */
  #rest(editor: EditorComponent): string {
    const { text, isGhost, completesPrefix } = this.#view ?? {};
    const typed = editor.getText();
    if (typed !== "") this.#isDismissed = false;
    if (!text || !isGhost || this.#isDismissed) return "";
    if (!this.#ctx.isIdle() || this.#ctx.hasPendingMessages()) return "";
    if (typed === "") return text;
    const isAtEnd = (editor as CustomEditor).getCursor?.().col === typed.length;
    const isPrefix = text.startsWith(typed) && !text.includes("\n");
    return completesPrefix && isAtEnd && isPrefix ? text.slice(typed.length) : "";
  }

  /** Says whether the key was used up. */
  #acceptFromPanel(data: string): boolean {
    const { text, isGhost } = this.#view ?? {};
    if (isGhost || !text || !matchesKey(data, "f2") || isKeyRelease(data)) return false;
    const { ui } = this.#ctx;
    if (text.startsWith(ui.getEditorText())) ui.setEditorText(text);
    else ui.notify("Clear the editor to take the suggestion.", "warning");
    this.#tui?.requestRender();
    return true;
  }

  /** Says whether the key was used up. */
  #acceptInEditor(editor: EditorComponent, data: string): boolean {
    const isEmpty = editor.getText() === "";
    // After a prefix, a space is a space.
    const accepts = this.#view?.acceptKeys.some((key) => matchesKey(data, key) && (isEmpty || key !== "space"));
    if (accepts && this.#rest(editor)) {
      editor.setText(this.#view?.text ?? "");
      this.#tui?.requestRender();
      return true;
    }
    this.#isDismissed = isEmpty;
    return false;
  }

  /** The label is in words, so that a capture without colours cannot take the ghost for typed text. */
  #draw(lines: readonly string[], width: number, rest: string): readonly string[] {
    const row = lines.findIndex((line) => line.includes(CURSOR_MARKER));
    const line = lines[row];
    if (!rest || line === undefined) return lines;
    this.wasSeen = true;
    const column = visibleWidth(line.slice(0, line.indexOf(CURSOR_MARKER))) + 1;
    const [first = "", ...others] = wrapTextWithAnsi(
      `${rest}  [suggestion: ${this.#view?.acceptKeys.join("/")}]`,
      Math.max(1, width - column - 1),
    );
    const dim = (text: string) => this.#ctx.ui.theme.fg("dim", text);
    const ghost = [
      truncateToWidth(line, column, "") + dim(first),
      ...others.map((text) => " ".repeat(column) + dim(text)),
    ];
    return lines.toSpliced(row, 1, ...ghost.map((text) => truncateToWidth(text, width, "")));
  }
}
