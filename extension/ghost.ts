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
    ctx.ui.onTerminalInput((data) => {
      const { text, isGhost, isBusy } = this.#view ?? {};
      // After the editor has had the key, since terminals also send things that nobody typed.
      if (isBusy) queueMicrotask(() => this.#view?.isBusy && ctx.ui.getEditorText() !== "" && onTyping());
      if (isGhost || !text || !matchesKey(data, "f2") || isKeyRelease(data)) return undefined;
      if (text.startsWith(ctx.ui.getEditorText())) ctx.ui.setEditorText(text);
      else ctx.ui.notify("Clear the editor to take the suggestion.", "warning");
      this.#tui?.requestRender();
      return { consume: true };
    });
  }

  show(view: View): void {
    const { ui } = this.#ctx;
    if (view.text !== this.#view?.text)
      [this.wasSeen, this.#isDismissed] = [Boolean(view.text) && !view.isGhost, false];
    this.#view = view;
    if (view.isGhost && !this.#tui) this.#wrapEditor();
    ui.setWidget(
      "suggester-panel",
      view.panel.length > 0 ? view.panel.map((line) => ui.theme.fg("dim", line)) : undefined,
      { placement: "belowEditor" },
    );
    this.#tui?.requestRender();
  }

  #wrapEditor(): void {
    const { ui, sessionManager } = this.#ctx;
    const theirs = ui.getEditorComponent();
    ui.setEditorComponent((tui, theme, keys) => {
      this.#tui = tui;
      const editor: EditorComponent =
        theirs?.(tui, theme, keys) ?? new CustomEditor(tui, theme, keys, { embedWorkingStatus: true });
      const [render, handleInput] = [editor.render.bind(editor), editor.handleInput.bind(editor)];
      editor.render = (width) => this.#draw(render(width), width, this.#rest(editor));
      editor.handleInput = (data) => this.#takes(editor, data) || handleInput(data);
      // Pi fills the history only when a session opens, which has passed when the user runs `/suggester on`.
      for (const entry of this.#isLate() ? sessionManager.getBranch() : []) {
        const content = entry.type === "message" && entry.message.role === "user" ? entry.message.content : [];
        editor.addToHistory?.(
          typeof content === "string" ? content : content.map((it) => ("text" in it ? it.text : "")).join(""),
        );
      }
      return editor;
    });
  }

  /** The part of the suggestion to show after the cursor. */
  #rest(editor: EditorComponent): string {
    const { text, isGhost, completesPrefix } = this.#view ?? {};
    const typed = editor.getText();
    if (typed !== "") this.#isDismissed = false;
    if (!text || !isGhost || this.#isDismissed || !this.#ctx.isIdle() || this.#ctx.hasPendingMessages()) return "";
    if (typed === "") return text;
    const isAtEnd = (editor as CustomEditor).getCursor?.().col === typed.length;
    return completesPrefix && isAtEnd && text.startsWith(typed) && !text.includes("\n") ? text.slice(typed.length) : "";
  }

  #takes(editor: EditorComponent, data: string): boolean {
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
