import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

const MAX_PAUSE_MS = 20;
const MAX_IDLE_PAUSE_MS = 5_000;
/** They last until the next look at how far the clients have come, or until a fault has struck. */
const HURRIED_STEPS = 25;

/** Clients hurry while their writes are waited for. While a fault outwaits a start or a time-out, a trickle does. */
export class Pace {
  readonly #events = new EventEmitter().setMaxListeners(Infinity);
  #hurriedSteps = 0;

  hurry() {
    this.#hurriedSteps = HURRIED_STEPS;
    this.#events.emit('hurry');
  }

  async pause(random) {
    if (this.#hurriedSteps-- <= 0) {
      const signal = AbortSignal.timeout(random.below(MAX_IDLE_PAUSE_MS));
      await once(this.#events, 'hurry', { signal }).catch(() => undefined);
    }
    await sleep(random.below(MAX_PAUSE_MS));
  }
}
