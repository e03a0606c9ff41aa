import { Metrics } from '../metrics/metrics.js';
import { prefixOf } from '../registry/stored/keys.js';
import { storedKinds } from '../registry/stored/stored-kinds.js';
import type { Store } from '../storage/store.js';
import { versionInfo, type ApiDefinition } from './api-definition.js';
import type { ServerOptions } from './options.js';
import { Seats } from './seats.js';

/** The seats for requests, and the metrics, which report on them and on the store. */
export function meteredSeats(api: ApiDefinition, options: ServerOptions, store: Store) {
  const seats = {
    reads: new Seats(options.maxRequestsInflight),
    writes: new Seats(options.maxMutatingRequestsInflight),
  };
  const metrics = new Metrics({
    kinds: api.resources.map(({ kind }) => kind),
    storedKinds: storedKinds(api.resources),
    subresources: api.resources.flatMap(({ strategy, home }) =>
      Object.keys((home.type === 'computed' ? home.answers : strategy).subresources ?? {}),
    ),
    versionInfo: versionInfo(api),
    objectCount: (kind) => store.snapshot().count({ prefix: prefixOf(kind) }),
    storageUsage: () => store.usage,
    inFlight: () => ({ readOnly: seats.reads.taken, mutating: seats.writes.taken }),
  });
  return { seats, metrics };
}
