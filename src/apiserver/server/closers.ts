/** What has been opened so far, to be closed in reverse: when the server stops, or when a later step of its start fails. */
export class Closers {
  readonly #steps: (() => void | Promise<void>)[] = [];

  add<T extends { close(): void | Promise<void> }>(opened: T): T {
    this.#steps.push(() => opened.close());
    return opened;
  }

  /** A step that fails does not keep the others from running. */
  async close(): Promise<void> {
    const step = this.#steps.pop();
    if (step === undefined) return;
    try {
      await step();
    } finally {
      await this.close();
    }
  }
}
