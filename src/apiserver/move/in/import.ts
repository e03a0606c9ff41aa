import { hasReason, tooLarge } from '../../../machinery/errors/status.js';
import type { Resource } from '../../registry/resource.js';
import { sizeLimitOf } from '../../registry/size-limit.js';
import { namespaceIn } from '../../registry/stored/keys.js';
import type { Transaction } from '../../storage/types.js';
import type { Job } from './job.js';
import { titleOf, type Change } from './source.js';

/** The objects that a move writes in one transaction. Every other write waits while that runs. */
const MAX_CHANGES_PER_TRANSACTION = 250;

/**
 * Writes objects as they are: no admission, validation or `commit` has a say, since the cluster has accepted them
 * already. Gives the changes that `isCurrent` has turned down.
 */
export async function importChanges(
  job: Job,
  resource: Resource,
  changes: readonly Change[],
  isCurrent: (key: string, tx: Transaction) => boolean = () => true,
): Promise<Change[]> {
  const { maxBytes, origin } = sizeLimitOf(resource, job.context.maxObjectBytes);
  function write(tx: Transaction, { key, object }: Change): void {
    if (object === undefined) tx.delete(key);
    else if (tx.put(key, object).bytes.length > maxBytes) {
      throw tooLarge(`${titleOf(key)} is over the limit of ${maxBytes} bytes (${origin})`);
    }
  }

  const batches = Array.from({ length: Math.ceil(changes.length / MAX_CHANGES_PER_TRANSACTION) }, (_, index) =>
    changes.slice(index * MAX_CHANGES_PER_TRANSACTION, (index + 1) * MAX_CHANGES_PER_TRANSACTION),
  );
  const skipped: Change[] = [];
  for (const batch of batches) {
    const claims = await claimNamespaces(job, batch);
    const writeBatch = (tx: Transaction) => {
      const current = new Set(batch.filter(({ key }) => isCurrent(key, tx)));
      for (const claim of claims) claim(tx);
      for (const change of current) write(tx, change);
      return batch.filter((change) => !current.has(change));
    };
    const keys = batch.map(({ key }) => key);
    skipped.push(...(await job.transact(writeBatch, keys)));
  }
  return skipped;
}

/** An object may have outlived its namespace in etcd, and is then kept without one here too. */
async function claimNamespaces({ context: { namespaceGuard }, signal }: Job, changes: readonly Change[]) {
  const names = new Set(changes.flatMap(({ key, object }) => (object && namespaceIn(key)) || []));
  const claims = await Promise.all(
    Array.from(names, async (name) =>
      namespaceGuard?.claim(name, signal).catch((error: unknown) => {
        if (!hasReason(error, 'NotFound')) throw error;
      }),
    ),
  );
  return claims.filter((claim) => claim !== undefined);
}

/** Deletes all that the store has under a prefix. */
export async function discard(job: Job, prefix: string): Promise<void> {
  const query = { range: { prefix }, signal: job.signal };
  for await (const { entries } of job.context.store.snapshot().scan(query)) {
    const keys = entries.map(({ key }) => key);
    await job.transact((tx) => keys.forEach((key) => tx.delete(key)), keys);
  }
}
