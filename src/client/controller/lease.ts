import { isRecord, jsonEqual, valueAt } from '../../machinery/json.js';
import { hasCode } from '../api-error.js';
import type { Call, ClusterClient } from '../cluster-client.js';
import { stringAt } from '../fields.js';
import type { Clock } from './clock.js';

export interface LeaseOptions {
  readonly client: Pick<ClusterClient, 'send'>;
  readonly namespace: string;
  readonly name: string;
  /** Tells this process from every other, also from an earlier run of itself. */
  readonly identity: string;
  /** How long others leave the Lease alone after they have seen it renewed. Rounded up to whole seconds. */
  readonly leaseDurationMs: number;
}

type Limits = Pick<Call, 'timeoutMs' | 'signal'>;

/** Kubernetes' MicroTime takes exactly six digits. */
const toMicroTime = (date: Date): string => date.toISOString().replace('Z', '000Z');
const specOf = (lease: unknown): unknown => valueAt(lease, ['spec']);
const holderOf = (lease: unknown): string => stringAt(lease, 'spec', 'holderIdentity');
const countAt = (lease: unknown, field: string): number => Number(valueAt(lease, ['spec', field]) ?? 0);

/** One candidate's view of a `coordination.k8s.io` Lease, which it reads and writes as client-go does. */
export class Lease {
  readonly #options: LeaseOptions;
  readonly #clock: Clock;
  readonly #collection: string;
  readonly #path: string;
  /** The times in a Lease are by another machine's clock. Only how long we have seen it unchanged counts. */
  #observed: { readonly lease: unknown; readonly sinceMs: number } | undefined;

  constructor(options: LeaseOptions, clock: Clock) {
    this.#options = options;
    this.#clock = clock;
    this.#collection = `/apis/coordination.k8s.io/v1/namespaces/${encodeURIComponent(options.namespace)}/leases`;
    this.#path = `${this.#collection}/${encodeURIComponent(options.name)}`;
  }

  /** Takes the Lease if it is free or ours. Resolves to whether we hold it now. */
  async tryAcquireOrRenew(limits: Limits): Promise<boolean> {
    const lease = await this.#read(limits);
    // Also when the Lease has been deleted: its holder may not have noticed yet.
    if (this.#isHeldByAnother()) return false;

    const { identity, leaseDurationMs } = this.#options;
    const now = toMicroTime(this.#clock.date());
    const leaseTransitions = lease === undefined ? 0 : countAt(lease, 'leaseTransitions') + 1;
    const takeOver =
      holderOf(lease) === identity ? {} : { holderIdentity: identity, acquireTime: now, leaseTransitions };
    const leaseDurationSeconds = Math.ceil(leaseDurationMs / 1000);
    await this.#write(lease, { ...takeOver, leaseDurationSeconds, renewTime: now }, limits);
    return true;
  }

  /** Lets the next candidate take over without waiting. */
  async release(limits: Limits): Promise<void> {
    const lease = await this.#read(limits);
    if (holderOf(lease) !== this.#options.identity) return;
    const renewTime = toMicroTime(this.#clock.date());
    await this.#write(lease, { holderIdentity: '', leaseDurationSeconds: 1, renewTime }, limits);
  }

  #isHeldByAnother(): boolean {
    if (this.#observed === undefined) return false;
    const { lease, sinceMs } = this.#observed;
    if (['', this.#options.identity].includes(holderOf(lease))) return false;
    return this.#clock.elapsedMs() < sinceMs + countAt(lease, 'leaseDurationSeconds') * 1000;
  }

  async #read(limits: Limits): Promise<unknown> {
    try {
      return this.#observe(await this.#options.client.send({ method: 'GET', path: this.#path, ...limits }));
    } catch (error) {
      if (hasCode(error, 404)) return undefined;
      throw error;
    }
  }

  /** Fails with a 409 if anyone has written since the read. */
  async #write(lease: unknown, changes: object, limits: Limits): Promise<void> {
    const spec = specOf(lease);
    const body = {
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata: valueAt(lease, ['metadata']) ?? { name: this.#options.name },
      spec: { ...(isRecord(spec) ? spec : {}), ...changes },
    };
    const target: Pick<Call, 'method' | 'path'> =
      lease === undefined ? { method: 'POST', path: this.#collection } : { method: 'PUT', path: this.#path };
    this.#observe(await this.#options.client.send({ ...target, body, ...limits }));
  }

  #observe(lease: unknown): unknown {
    if (!jsonEqual(specOf(lease), specOf(this.#observed?.lease)))
      this.#observed = { lease, sinceMs: this.#clock.elapsedMs() };
    return lease;
  }
}
