import type { Kind } from '../../../machinery/scheme/kind.js';
import { backendName } from '../../storage/backends/storage-url.js';
import { audited } from '../../storage/backup/audit.js';
import { backupFile } from '../../storage/backup/backup-file.js';
import { readBackup } from '../../storage/backup/backup-format.js';
import { logBatches } from '../../storage/backup/check-log.js';
import { finishedOnly, refuseUnfinishedCopy } from '../../storage/backup/unfinished-copy.js';
import { counted, Passes, say, sayAndWait, type Terminal } from '../terminal.js';
import { closing, encryptionOf, openToRead, type BackendFlags } from './backend-flags.js';
import { describeLoss } from './shortcomings.js';
import { describeFault, describeFaults, survey, type Fault, type Listeners, type Survey } from './survey.js';

const DELETE = 'with the delete option ignoreStoreReadErrorWithClusterBreakingPotential';

const CAUSES: Record<Fault['cause'], { label: string; cure: string }> = {
  corrupt: {
    label: 'damaged',
    cure: `To mend a damaged object, restore a backup that has it, or delete it ${DELETE} and create it again.`,
  },
  undecryptable: {
    label: 'cannot be decrypted',
    cure: `To decrypt an object, list its key in --encryption-provider-config. If the key is lost, delete it ${DELETE}.`,
  },
  undecodable: {
    label: 'cannot be converted',
    cure: `To convert an object, run "store migrate" with a release that reads it. If none does, delete it ${DELETE}.`,
  },
};

const INCOMPLETE_CURE = 'To complete an object, patch it. Or give the field a @default, or make it optional.';

const listing = ({ stdout }: Terminal): Listeners => ({
  onFault: (fault) => sayAndWait(stdout, `  ${CAUSES[fault.cause].label}: ${describeFault(fault)}`),
  onIncomplete: (key, missing) =>
    sayAndWait(stdout, `  incomplete: ${JSON.stringify(key)}: it lacks ${missing.join(', ')}`),
});

export async function verifyBackup(
  file: string,
  kinds: readonly Kind[],
  flags: BackendFlags,
  terminal: Terminal,
): Promise<void> {
  const reading = { kinds, encryption: await encryptionOf(flags, kinds) };
  const isStdin = file === '-';
  if (isStdin && terminal.stdin.isTTY) throw new Error('a backup is binary, and stdin is a terminal; redirect it');
  const name = isStdin ? 'stdin' : file;
  const backup = isStdin ? readBackup(name, () => terminal.stdin) : backupFile(file);
  const source = new Passes(terminal).track('verifying', finishedOnly(backup, name));
  const found = await survey(source, reading, listing(terminal));
  refuseUnsound(found, terminal);
  report(name, found, terminal);
}

export async function verifyBackend(kinds: readonly Kind[], flags: BackendFlags, terminal: Terminal): Promise<void> {
  const reading = { kinds, encryption: await encryptionOf(flags, kinds) };
  await closing(await openToRead(flags), async (backend) => {
    await refuseUnfinishedCopy(backend);
    const found = await survey(new Passes(terminal).track('verifying', audited(backend)), reading, listing(terminal));
    refuseUnsound(found, terminal);
    const { counters } = found.taken;
    if (counters === 'wrong') throw new Error('the counters do not match the objects; run "store migrate" to recount');
    let changes = 0;
    for await (const batch of logBatches(backend)) changes += batch.changes.length;
    report(backendName(flags.storage), found, terminal);
    say(terminal.stdout, `Its log holds ${counted(changes, 'change')}, and leads to its head.`);
    if (counters === 'unchecked') say(terminal.stdout, 'Its counters changed too fast to be checked; run this again.');
  });
}

function refuseUnsound(found: Survey, { stdout }: Terminal): void {
  const { lost } = found.taken;
  for (const key of lost?.keys ?? []) say(stdout, `  lost: ${JSON.stringify(key)}`);
  for (const { cause } of found.examples) say(stdout, CAUSES[cause].cure);
  if (found.incomplete > 0) say(stdout, INCOMPLETE_CURE);
  if (lost) {
    say(stdout, 'To get a lost object back, restore a backup that has it. Or run "store migrate --accept-losses".');
  }
  const incomplete = found.incomplete > 0 && `a field that is now required is missing in ${counted(found.incomplete)}`;
  const complaints = [describeFaults(found), incomplete, lost && describeLoss(lost)].filter(Boolean);
  if (complaints.length > 0) throw new Error(complaints.join('; and '));
}

function report(name: string, { objects, taken, outdated, foreign }: Survey, { stdout }: Terminal): void {
  say(stdout, `${name} is sound: ${counted(objects)} at revision ${taken.revision}.`);
  if (outdated > 0) say(stdout, `"store migrate" would rewrite ${counted(outdated)}.`);
  if (foreign > 0)
    say(stdout, `This release does not serve the kind of ${counted(foreign)}. If a CRD defines it, give --crd.`);
}
