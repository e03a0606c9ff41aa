import type { Kind } from '../../../machinery/scheme/kind.js';
import { Converter } from '../../registry/versions/converter.js';
import { convertsByWebhook } from '../../registry/versions/crd-versions.js';
import { headOf, type Backend, type ChangeRecord } from '../../storage/backends/backend.js';
import { FORMAT_VERSION } from '../../storage/backends/encoding.js';
import type { MaintainedBackend } from '../../storage/backends/maintained-backend.js';
import { audited, type Audit } from '../../storage/backup/audit.js';
import { BrokenLog, dropLogThrough, logBatches } from '../../storage/backup/check-log.js';
import { headsOf } from '../../storage/backup/heads.js';
import type { ObjectSource } from '../../storage/backup/object-source.js';
import { refuseUnfinishedCopy } from '../../storage/backup/unfinished-copy.js';
import { counted, Passes, say, type Terminal } from '../terminal.js';
import { closing, encryptionOf, openNamedBackend, openToRead, type BackendFlags } from './backend-flags.js';
import { connectAsUser } from './record-flags.js';
import { rewriteOutdated } from './rewrite.js';
import { describeLoss } from './shortcomings.js';
import { describeFaults, isCurrent, survey, type Reading } from './survey.js';

export interface MigrateFlags extends BackendFlags {
  readonly acceptLosses?: boolean;
  readonly kubeconfig?: string;
}

/** Each step is whole commits that leave the store fit to serve, so a kill only leaves work for the next run. */
export async function migrate(kinds: readonly Kind[], flags: MigrateFlags, terminal: Terminal): Promise<void> {
  const reading = { kinds, encryption: await encryptionOf(flags, kinds) };
  const passes = new Passes(terminal);
  // Opening it to write upgrades its format, so that waits until nothing else can refuse.
  const found = await closing(await openToRead(flags), async (backend) => {
    await refuseUnfinishedCopy(backend);
    return survey(passes.track('reading', audited(backend)), reading);
  });
  const [faults, { lost }] = [describeFaults(found), found.taken];
  if (faults !== undefined) throw new Error(`${faults}; "store verify" lists them, and says what to do`);
  if (lost && !flags.acceptLosses) {
    throw new Error(`${describeLoss(lost)}; restore a backup, or pass --accept-losses to go on without them`);
  }

  await closing(await openNamedBackend(flags), async (backend) => {
    await refuseUnfinishedCopy(backend);
    await recount(backend, found.taken, terminal);
    const records = passes.track('rewriting', headsOf(backend));
    const rewritten = await withConverter(kinds, flags, (converter) =>
      rewriteOutdated({ backend, records, reading, resources: flags.resources ?? [], converter }),
    );
    await dropOutdatedLog(backend, reading);
    const left = await countOutdated(passes.track('checking', headsOf(backend)), reading);
    if (left > 0) {
      throw new Error(
        `a server wrote ${counted(left)} with another key or storage version meanwhile; update it, and run this again`,
      );
    }
    say(terminal.stdout, `Rewrote ${rewritten} of ${counted(found.objects)}.`);
    say(terminal.stdout, `The store has format version ${FORMAT_VERSION}, the newest that this release knows.`);
  });
}

/** With no cluster to be had, a conversion webhook can still be called by its URL. */
async function withConverter<T>(
  kinds: readonly Kind[],
  flags: MigrateFlags,
  work: (converter: Converter) => Promise<T>,
): Promise<T> {
  if (!kinds.some(convertsByWebhook)) return work(new Converter());
  const { WebhookClient } = await import('../../crd/conversion/webhooks.js');
  const lacking = (error: unknown) => {
    if (flags.kubeconfig !== undefined) throw error;
    return undefined;
  };
  const cluster = await connectAsUser(flags).catch(lacking);
  const webhooks = new WebhookClient(cluster);
  try {
    return await work(new Converter(webhooks));
  } finally {
    webhooks.close();
    cluster?.close();
  }
}

async function recount(backend: MaintainedBackend, { counters, lost }: Audit, { stdout }: Terminal): Promise<void> {
  // It would go on naming the lost objects.
  if (lost) await dropLogThrough(backend, (await headOf(backend)).revision);
  // Also if the counters are right, since it mends the index too.
  await backend.recount?.();
  if (counters === 'wrong') say(stdout, 'Corrected the counters.');
  if (lost) say(stdout, `Gave up ${counted(lost.count, 'lost object')}.`);
}

async function countOutdated(source: ObjectSource, reading: Reading): Promise<number> {
  let outdated = 0;
  await source.snapshot((records) => void (outdated += records.filter((each) => !isCurrent(each, reading)).length));
  return outdated;
}

/** The log holds earlier values too, of deleted objects as well, which would keep an old key or version in use. */
async function dropOutdatedLog(backend: Backend, reading: Reading): Promise<void> {
  let through: number | undefined;
  try {
    for await (const { position, changes } of logBatches(backend)) {
      if (!changes.every((change) => holdsOnlyCurrent(change, reading))) through = position.revision;
    }
  } catch (error) {
    if (!(error instanceof BrokenLog)) throw error;
    through = (await headOf(backend)).revision;
  }
  if (through !== undefined) await dropLogThrough(backend, through);
}

function holdsOnlyCurrent({ key, revision, before, after }: ChangeRecord, reading: Reading): boolean {
  try {
    const states = [before, after && { revision, bytes: after }];
    return states.every((state) => state === undefined || isCurrent({ key, ...state }, reading));
  } catch {
    // A value that cannot be read is of no use to a watch either.
    return false;
  }
}
