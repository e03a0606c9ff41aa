import { hasCode } from '../../../client/api-error.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import type { ClusterClient } from '../../cluster/connect.js';
import { describeStore, parseStoreRecord, readRecord, swapRecord } from '../../store-identity/record.js';
import { findDependents } from './dependents.js';
import { connectAsUser, recordNameIn, type RecordFlags } from './recorded-store.js';
import { withSuccessor, type Successor, type SuccessorFlags } from './successor.js';
import { confirm, counted, say, type Terminal } from './terminal.js';

export interface TakeOverFlags extends SuccessorFlags, RecordFlags {
  readonly yes?: boolean;
}

/** The recorded server may take a turn between a read of the record and the write. It takes one in seconds. */
const SWAP_ATTEMPTS = 3;

export async function takeOver(kinds: readonly Kind[], flags: TakeOverFlags, terminal: Terminal): Promise<void> {
  const name = recordNameIn(flags.storeRecord);
  const client = await connectAsUser(flags);
  try {
    await withSuccessor(kinds, flags, async (successor) => {
      const recorded = parseStoreRecord(await readRecord(client, name));
      say(terminal.stdout, `The cluster records ${recorded ? describeStore(recorded) : 'no store'}.`);
      await listLosses(client, kinds, successor, terminal);
      if (!flags.yes) await confirm(terminal, `Serve the cluster from ${successor.name} instead?`);
      await replace(client, name, recorded?.id, successor);
      say(terminal.stdout, `The cluster now records ${successor.name}. Servers on any other store stop serving.`);
    });
  } finally {
    client.close();
  }
}

async function listLosses(
  client: ClusterClient,
  kinds: readonly Kind[],
  { uids }: Successor,
  { stdout }: Terminal,
): Promise<void> {
  const verb = uids ? 'would' : 'may';
  const dependents = new Set<string>();
  const unreadable: string[] = [];
  await findDependents(client, {
    ownGroups: new Set(kinds.map(({ group }) => group)),
    isLost: (owner) =>
      kinds.some(({ group, name }) => group === owner.group && name === owner.kind) && !uids?.has(owner.uid),
    onDependent(dependent, owner) {
      dependents.add(dependent);
      say(stdout, `  ${dependent} ${verb} lose its owner, ${owner.kind} ${JSON.stringify(owner.name)}`);
    },
    onUnreadable: (resource, why) => unreadable.push(`  ${resource}: ${why}`),
  });
  say(stdout, `${counted(dependents.size)} ${verb} lose an owner. The garbage collector deletes any with none left.`);
  if (!uids) say(stdout, 'Give --backup, with a backup of the new store, to leave out the owners that it holds.');
  if (unreadable.length === 0) return;
  say(stdout, `There may be more, since ${counted(unreadable.length, 'resource')} could not be read:`);
  for (const line of unreadable) say(stdout, line);
}

/** Only the store that was shown is given up. */
async function replace(
  client: ClusterClient,
  name: NamespacedName,
  shownId: string | undefined,
  successor: Successor,
): Promise<void> {
  let id: string | undefined;
  for (let attempt = 1; ; attempt++) {
    const configMap = await readRecord(client, name);
    if (parseStoreRecord(configMap)?.id !== shownId)
      throw new Error('another store was recorded meanwhile; run this again');
    id ??= await successor.takeId();
    try {
      await swapRecord(client, { name, configMap }, { id });
      return;
    } catch (error) {
      if (!hasCode(error, 409) || attempt === SWAP_ATTEMPTS) throw error;
    }
  }
}
