/** What has to be undone, last first. */
export class Teardown {
  readonly #steps: (() => unknown)[] = [];
  #finished: Promise<void> = Promise.resolve();

  add(step: () => unknown): void {
    this.#steps.push(step);
  }

  /** Runs each step once, however often it is called, and goes on past a step that fails. */
  run(): Promise<void> {
    for (const step of this.#steps.splice(0).reverse()) this.#finished = this.#finished.finally(step);
    return this.#finished;
  }

  /** Undoes a set-up that fails half way. */
  async ifFails<T>(setUp: () => Promise<T>): Promise<T> {
    try {
      return await setUp();
    } catch (error) {
      await this.run();
      throw error;
    }
  }
}
