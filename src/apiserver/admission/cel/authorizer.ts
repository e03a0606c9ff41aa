import { LRUCache } from 'lru-cache';
import { messageOf } from '../../../machinery/errors/message-of.js';
import type { RequestInfo } from '../../../machinery/request-info.js';
import type { UserInfo } from '../../../machinery/user-info.js';
import type { PluginContext } from '../standard-plugin.js';

/** The authorizer's answers that are kept for one write. Kubernetes' cost limits let a policy ask for 28 at most. */
const MAX_DECISIONS = 256;

export interface Decision {
  readonly allowed: boolean;
  readonly reason: string;
  /** Empty if there was a decision. */
  readonly error: string;
}

/** Stops an evaluation, which cannot wait. It is run again once the authorizer has answered. */
export class OpenQuestion extends Error {
  readonly settle: () => Promise<void>;

  constructor(settle: () => Promise<void>) {
    super('the authorizer has not answered yet');
    this.settle = settle;
  }
}

/** Answers CEL's `authorizer`. */
export class Decisions {
  readonly #ask: (user: UserInfo, info: RequestInfo) => ReturnType<PluginContext['isAllowed']>;
  /** By last use, so that no answer is dropped which the running expression has read. */
  readonly #known = new LRUCache<string, Decision>({ maxSize: MAX_DECISIONS, sizeCalculation: () => 1 });

  constructor(isAllowed: PluginContext['isAllowed'], signal: AbortSignal) {
    this.#ask = (user, info) => isAllowed(user, info, signal);
  }

  /** Throws an OpenQuestion if the answer is not known yet. */
  get(user: UserInfo, info: RequestInfo): Decision {
    const key = JSON.stringify([user, info]);
    const known = this.#known.get(key);
    if (!known) throw new OpenQuestion(() => this.#settle(key, user, info));
    return known;
  }

  async #settle(key: string, user: UserInfo, info: RequestInfo): Promise<void> {
    try {
      this.#known.set(key, { ...(await this.#ask(user, info)), error: '' });
    } catch (error) {
      this.#known.set(key, { allowed: false, reason: '', error: messageOf(error) });
    }
  }
}
