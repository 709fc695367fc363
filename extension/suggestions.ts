// Tells the core what starts or ends a suggestion, and shows it. Only opening makes Pi wait.
import type { Ghost } from "./ghost.ts";
import type { PiHost } from "./host.ts";
import { excerpt } from "./native.ts";
import type { Event, View } from "./protocol.js";

export class Suggestions {
  readonly #host: PiHost;
  #ghost: Ghost | undefined;
  isOn = false;
  #isOpen = false;
  #telling: Promise<unknown> = Promise.resolve();
  #drawing: Promise<unknown> = Promise.resolve();

  constructor(host: PiHost) {
    this.#host = host;
  }

  async open(): Promise<void> {
    this.#send({ kind: "opened" });
    await this.#telling;
    await this.#drawing;
    this.#isOpen = true;
  }

  tell(event: Event): void {
    if (this.isOn) this.#send(event);
  }

  sent(text: string): void {
    const wasSeen = this.#ghost?.wasSeen ?? false;
    this.tell({ kind: "sent", text: excerpt(text, this.#host.native.manifest.excerptCharacters), wasSeen });
  }

  show(view: View): void {
    this.isOn = view.isOn;
    this.#drawing = this.#after(this.#drawing, async () => {
      if (!this.#ghost && view.isOn) {
        const { Ghost } = await import("./ghost.ts");
        if (this.#host.core.isClosed) return;
        this.#ghost = new Ghost(
          this.#host.ctx,
          () => this.#isOpen,
          () => this.#send({ kind: "interrupted" }),
        );
      }
      this.#ghost?.show(view);
    });
  }

  /** In order, since each event ends the work of the one before. */
  #send(event: Event): void {
    const host = this.#host;
    this.#telling = this.#after(this.#telling, () => host.core.call("suggest", { info: host.hookInfo(), event }));
  }

  #after(earlier: Promise<unknown>, step: () => Promise<unknown>): Promise<unknown> {
    const stepUnlessClosed = () => (this.#host.core.isClosed ? undefined : step());
    return earlier.then(stepUnlessClosed).catch((error) => this.#host.fault(error));
  }
}
