import { messageOf } from '../../../machinery/errors/message-of.js';
import type { RequestInfo } from '../../../machinery/request-info.js';
import type { UserInfo } from '../../../machinery/user-info.js';
import type { PluginContext } from '../standard-plugin.js';

/** Authorizer checks for one write. Each can be a round trip to the cluster. Kubernetes' budget lets a policy make 28. */
const MAX_CHECKS = 32;

export interface Decision {
  readonly allowed: boolean;
  readonly reason: string;
  /** Empty if there was a decision. */
  readonly error: string;
}

/** Answers CEL's `authorizer`. Evaluation cannot wait, so it notes its questions and is run again once they are settled. */
export class Decisions {
  readonly #ask: (user: UserInfo, info: RequestInfo) => ReturnType<PluginContext['isAllowed']>;
  readonly #known = new Map<string, Decision>();
  readonly #open = new Map<string, { user: UserInfo; info: RequestInfo }>();

  constructor(isAllowed: PluginContext['isAllowed'], signal: AbortSignal) {
    this.#ask = (user, info) => isAllowed(user, info, signal);
  }

  get hasOpenQuestions(): boolean {
    return this.#open.size > 0;
  }

  get(user: UserInfo, info: RequestInfo): Decision {
    const key = JSON.stringify([user, info]);
    const known = this.#known.get(key);
    if (known) return known;
    if (this.#known.size + this.#open.size >= MAX_CHECKS) throw new Error(`more than ${MAX_CHECKS} authorizer checks`);
    this.#open.set(key, { user, info });
    throw new Error('the authorizer has not answered yet');
  }

  async settle(): Promise<void> {
    const answers = Array.from(this.#open, async ([key, { user, info }]) => {
      try {
        this.#known.set(key, { ...(await this.#ask(user, info)), error: '' });
      } catch (error) {
        this.#known.set(key, { allowed: false, reason: '', error: messageOf(error) });
      }
    });
    await Promise.all(answers);
    this.#open.clear();
  }
}

/** The value of `authorizer`, and of each step from it to `check`. */
export class AccessQuestion {
  readonly decisions: Decisions;
  readonly user: UserInfo;
  readonly info: RequestInfo;

  constructor(decisions: Decisions, user: UserInfo, info = resourceAccess({})) {
    this.decisions = decisions;
    this.user = user;
    this.info = info;
  }
}

type Target = Partial<Record<'group' | 'resource' | 'subresource' | 'namespace' | 'name', string>>;

export const resourceAccess = (target: Target): RequestInfo => ({
  kind: 'resource',
  verb: '',
  path: '',
  query: new URLSearchParams(),
  group: '',
  version: '*',
  namespace: '',
  resource: '',
  name: '',
  subresource: '',
  rest: [],
  labelSelector: [],
  fieldSelector: [],
  ...target,
});
