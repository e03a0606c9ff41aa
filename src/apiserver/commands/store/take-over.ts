import type { Kind } from '../../../machinery/scheme/kind.js';
import type { ClusterClient } from '../../cluster/connect.js';
import { findDependents } from '../../store-identity/dependents.js';
import { describeStore, parseStoreRecord, readRecord } from '../../store-identity/record.js';
import { recordSuccessor, withSuccessor, type Successor } from '../../store-identity/take-over.js';
import { confirm, counted, say, type Terminal } from '../terminal.js';
import { encryptionOf, openNamedBackend, type BackendFlags } from './backend-flags.js';
import { connectAsUser, recordNameIn, type RecordFlags } from './record-flags.js';

export interface TakeOverFlags extends BackendFlags, RecordFlags {
  readonly identity?: string;
  readonly backup?: string;
  readonly yes?: boolean;
}

export async function takeOver(kinds: readonly Kind[], flags: TakeOverFlags, terminal: Terminal): Promise<void> {
  const name = recordNameIn(flags.storeRecord);
  const client = await connectAsUser(flags);
  try {
    const source = {
      ...flags,
      openBackend: () => openNamedBackend(flags),
      encryption: await encryptionOf(flags, kinds),
    };
    await withSuccessor(source, async (successor) => {
      const recorded = parseStoreRecord(await readRecord(client, name));
      say(terminal.stdout, `The cluster records ${recorded ? describeStore(recorded) : 'no store'}.`);
      await listLosses(client, kinds, successor, terminal);
      if (!flags.yes) await confirm(terminal, `Serve the cluster from ${successor.name} instead?`);
      await recordSuccessor(client, name, recorded?.id, successor);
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
