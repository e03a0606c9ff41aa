import { stringAt } from '../../../client/fields.js';
import { parseStored } from '../../../machinery/codec/json-text.js';
import { hasReason } from '../../../machinery/errors/status.js';
import { CRDS_PATH } from '../../cluster/installed-crds.js';
import { find } from '../calls.js';
import { moveNameOf } from '../move.js';
import { addSpare, SPARE_VERSION } from '../spare-version.js';
import { importChanges } from './import.js';
import type { Job } from './job.js';
import { isSame, visitPairs, type Pair } from './pairs.js';
import { Source, titleOf } from './source.js';
import type { MovingCrd } from './state.js';

/** The conflicts that a move names. A count covers the rest. */
const MAX_NAMED_CONFLICTS = 20;
/** More deletions than this since the switch are not late writes, but someone emptying etcd. They are not carried over. */
const MAX_LATE_DELETIONS = 100;
/** Nor is a deletion carried over that is found this long after the switch. */
const LATE_DELETION_WINDOW_MS = 10 * 60_000;

/** Marks an object in etcd that has been compared, and has since lost its finalizers in order to be deleted. */
export const comparedKeyOf = (group: string): string => `${moveNameOf(group)}/compared`;

type Verdict = 'in order' | 'carry over' | { readonly conflict: string };

/**
 * Compares etcd with the store, which is in use by now. A write can reach etcd after the switch through a kube-apiserver
 * that lags. It is carried over if the store's object has not changed since, and is otherwise a conflict.
 */
export async function compare(job: Job): Promise<void> {
  const { crds, copiedThrough, comparison } = job.state;
  const through: Record<string, number> = {};
  const found = { carried: comparison?.carried ?? 0, conflicts: 0, examples: new Array<string>() };
  const report = (key: string, why: string) => {
    if (found.conflicts++ < MAX_NAMED_CONFLICTS) found.examples.push(`${titleOf(key)}: ${why}`);
  };

  job.progress = 0;
  for (const crd of crds) {
    // Whoever deleted the CRD has emptied etcd of it.
    if (!(await stillExists(job, crd))) continue;
    await addSpare({ ...job.context, signal: job.signal }, crd.name);
    const source = new Source(job.context, crd, SPARE_VERSION, job.signal);
    // kube-apiserver is loading its cache anyway, and a list beside that would read all of etcd once more.
    await source.revisionToWatch();
    const carryOver = async (pairs: readonly Pair[]) => {
      const seen = new Map(pairs.map(({ key, inStore }) => [key, inStore?.revision]));
      const changes = pairs.map(({ key, inEtcd }) => ({ key, object: inEtcd?.object }));
      const lost = await importChanges(
        job,
        source.resource,
        changes,
        (key, tx) => tx.peek(key)?.revision === seen.get(key),
      );
      for (const { key } of lost) report(key, CHANGED_TWICE);
      found.carried += changes.length - lost.length;
    };

    const deletions: Pair[] = [];
    through[crd.name] = await visitPairs(source, job.context.store, async (pairs) => {
      const late: Pair[] = [];
      for (const pair of pairs) {
        const verdict = await judge(job, crd, pair);
        if (pair.inEtcd) job.progress++;
        if (verdict === 'in order') continue;
        if (verdict !== 'carry over') report(pair.key, verdict.conflict);
        else if (pair.inEtcd) late.push(pair);
        else if (deletions.length <= MAX_LATE_DELETIONS) deletions.push(pair);
        else report(pair.key, ONLY_ON_SERVER);
      }
      await carryOver(late);
    });
    if (deletions.length <= MAX_LATE_DELETIONS && (await stillExists(job, crd))) await carryOver(deletions);
    else for (const { key } of deletions) report(key, ONLY_ON_SERVER);
  }
  await job.update({
    phase: 'compared',
    comparison: { through, ...found },
    copiedThrough: found.conflicts === 0 ? { ...copiedThrough, ...through } : copiedThrough,
  });
}

const CHANGED_TWICE = 'was written both in etcd and on the server after the switch';
const ONLY_ON_SERVER = 'was deleted in etcd after the switch, and the server still has it';

async function stillExists({ context: { client }, signal }: Job, { name, uid }: MovingCrd): Promise<boolean> {
  const metadata = await find({ client, signal }, `${CRDS_PATH}/${name}`);
  return stringAt(metadata, 'metadata', 'uid') === uid && !stringAt(metadata, 'metadata', 'deletionTimestamp');
}

async function judge(job: Job, crd: MovingCrd, pair: Pair): Promise<Verdict> {
  const { context, signal } = job;
  const { opened, pausedAtMs = 0, copiedThrough, comparison, isEmptying } = job.state;
  const { key, inEtcd, inStore } = pair;
  const isAsCopied = inStore !== undefined && inStore.revision <= (opened?.revision ?? 0);

  if (inEtcd === undefined) {
    if (isEmptying || !inStore || inStore.damage) return 'in order';
    // Only just after the switch is a deletion in etcd surely meant for the object, and not for its old copy.
    const isJustAfter = comparison === undefined && Date.now() - (opened?.atMs ?? 0) < LATE_DELETION_WINDOW_MS;
    if (isAsCopied) return isJustAfter ? 'carry over' : { conflict: ONLY_ON_SERVER };
    const createdMs = Date.parse(parseStored(inStore.head.bytes).metadata.creationTimestamp ?? '');
    return createdMs < pausedAtMs ? { conflict: ONLY_ON_SERVER } : 'in order';
  }

  const copiedRevision = copiedThrough[crd.name] ?? 0;
  const isLate = inEtcd.revision > copiedRevision;
  const isSuperseded = !isLate && !isAsCopied;
  if (isSuperseded || (isEmptying && inEtcd.object.metadata.annotations?.[comparedKeyOf(context.group)]))
    return 'in order';
  const unchangedThrough = crd.hasOlderObjects ? copiedRevision : 0;
  if (await isSame(pair, { store: context.store, signal, unchangedThrough })) return 'in order';
  if (!isLate) return { conflict: 'differs from its copy' };
  return isAsCopied || (!inStore && (await wasAbsent(job, key))) ? 'carry over' : { conflict: CHANGED_TWICE };
}

/** Whether the store is known not to have had the object when it began to serve the group. */
async function wasAbsent({ context: { store }, state, signal }: Job, key: string): Promise<boolean> {
  try {
    for await (const { entries } of store.snapshot(state.opened?.revision).scan({ range: { key }, signal })) {
      if (entries.length > 0) return false;
    }
    return true;
  } catch (error) {
    if (hasReason(error, 'Expired')) return false;
    throw error;
  }
}
