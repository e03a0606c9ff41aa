import type { HubObject } from '../../../machinery/meta/types.js';
import type { Kind } from '../../../machinery/scheme/kind.js';

/** What the fuzzer must know about a kind that its markers cannot say. */
export interface Narrowing<Hub extends HubObject = HubObject> {
  readonly kind: Kind<Hub>;
  /** Changes a generated object, in place, so that it keeps the kind's other rules. */
  repair?(object: Hub): void;
  /** Paths that need not vary, nor anything below them, such as `spec.ports[*].protocol`. */
  readonly pinned?: readonly string[];
}

/** Gives `repair` the kind's hub type. */
export const narrow = <Hub extends HubObject>(
  kind: Kind<Hub>,
  rules: Omit<Narrowing<Hub>, 'kind'>,
): Narrowing<Hub> => ({ kind, ...rules });
