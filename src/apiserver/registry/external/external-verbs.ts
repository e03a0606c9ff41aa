import { notFound } from '../../../machinery/errors/status.js';
import type { HubObject } from '../../../machinery/meta/types.js';
import type { Locks } from '../locks.js';
import type { Edit, Verbs } from '../verbs.js';
import type { WritePath } from '../write/write-path.js';
import { writeVerbs } from '../write/write-verbs.js';
import { externalCommits } from './commit.js';
import type { ExternalSource } from './external-source.js';
import { keepingOnly } from './kept-metadata.js';
import { listExternal } from './list.js';
import { PolledWatches } from './polled-watch.js';
import { scanOf } from './scan.js';
import { scopeOf, Snapshots } from './snapshots.js';
import { SourceAdapter } from './source-adapter.js';

/** The longest that a source may ask to be left between two polls. */
const MAX_POLL_INTERVAL_MS = 24 * 3_600_000;

/** The verbs that the source's methods allow, and no others. */
export function externalVerbs(path: Omit<WritePath, 'source'>, source: ExternalSource<HubObject>, locks: Locks): Verbs {
  const { keepsMetadata = [], pollIntervalMs: intervalMs } = source;
  if (intervalMs !== undefined && !(intervalMs >= 1 && intervalMs <= MAX_POLL_INTERVAL_MS)) {
    throw new Error(`the pollIntervalMs of ${path.kind.name} must be from 1 to ${MAX_POLL_INTERVAL_MS}`);
  }
  const adapter = new SourceAdapter(path, source);
  const snapshots = new Snapshots();
  const watches = intervalMs === undefined ? undefined : new PolledWatches({ adapter, snapshots, intervalMs });

  const strategy = keepingOnly(keepsMetadata, path.strategy);
  const writes = writeVerbs(
    { ...path, strategy, source: externalCommits(adapter, source, locks, path.sizeLimit) },
    async (call, query) => listExternal(scanOf(adapter, call, query), query),
  );
  // With no managedFields, nobody is known to own anything, so there is nobody for an apply to conflict with.
  const unopposed = (edit: Edit): Edit =>
    edit.kind === 'apply' && keepsMetadata !== 'all' ? { ...edit, force: true } : edit;

  return {
    async get(call) {
      const item = await adapter.get(call);
      if (item === undefined) throw notFound(path.kind, call.name);
      return item;
    },
    list: async (call, query) =>
      listExternal(scanOf(adapter, call, query), query, watches && snapshots.add.bind(snapshots, scopeOf(call, query))),
    watch: watches?.open.bind(watches),
    create: source.create && writes.create,
    update: source.update && ((call, edit, options) => writes.update(call, unopposed(edit), options)),
    delete: source.delete && writes.delete,
    deleteCollection: source.delete && writes.deleteCollection,
  };
}
