import { isList } from '../../../machinery/json.js';

/** The cost of a group of expressions. Kubernetes allows as much for one. A unit is about one iteration of a loop. */
const MAX_COST = 1_000_000;
/** How long a group of expressions may run, for work that costs more than its size shows. Ample on a busy machine. */
const MAX_RUNNING_MS = 2000;
/** Reading through a string or a list is cheaper than looping over it. */
const COST_PER_ELEMENT = 0.1;

/** What a group of expressions has spent. They run on the server's one thread, so they must be stopped if they go on. */
export class Meter {
  #cost = 0;
  #ranMs = 0;
  #deadlineMs = Infinity;

  get isExhausted(): boolean {
    return this.#cost > MAX_COST;
  }

  /** Only time spent in here counts: not waits for the authorizer. */
  run<T>(work: () => T): T {
    const startMs = performance.now();
    this.#deadlineMs = startMs + MAX_RUNNING_MS - this.#ranMs;
    try {
      return work();
    } finally {
      this.#ranMs += performance.now() - startMs;
    }
  }

  charge(cost: number): void {
    this.#cost += performance.now() > this.#deadlineMs ? Infinity : cost;
    if (this.isExhausted) throw new Error('operation cancelled: actual cost limit exceeded');
  }

  /** Pays for a loop over a list or a map. */
  loop(range: unknown): unknown {
    this.charge(childrenOf(range).length);
    return range;
  }

  /** Pays for taking a value's size. Only a string has to be read for that. */
  count(value: unknown): unknown {
    this.read(typeof value === 'string' ? value : null);
    return value;
  }

  /** Pays for reading all of a value. */
  read(value: unknown): unknown {
    const isText = typeof value === 'string' || value instanceof Uint8Array;
    const children = isText ? [] : childrenOf(value);
    this.charge(COST_PER_ELEMENT * (1 + (isText ? value.length : children.length)));
    for (const child of children) if (typeof child === 'object' || typeof child === 'string') this.read(child);
    return value;
  }
}

function childrenOf(value: unknown): unknown[] {
  if (isList(value)) return value;
  if (value instanceof Map) return Array.from<unknown>(value.values());
  const isMapLiteral = typeof value === 'object' && value !== null && value.constructor === Object;
  return isMapLiteral ? Object.values(value) : [];
}
