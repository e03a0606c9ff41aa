import type { Kind } from '../../../machinery/scheme/kind.js';
import type { ClusterClient } from '../../cluster/connect.js';
import { findDependents, type Owner } from '../../store-identity/dependents.js';
import { describeStore, parseStoreRecord, readRecord } from '../../store-identity/record.js';
import { recordSuccessor, withSuccessor, type Successor } from '../../store-identity/take-over.js';
import { confirm, counted, say, sayAndWait, type Terminal } from '../terminal.js';
import { encryptionOf, openNamedBackend, openToRead, type BackendFlags } from './backend-flags.js';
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
      openBackend: (purpose: 'read' | 'write') => (purpose === 'read' ? openToRead(flags) : openNamedBackend(flags)),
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

/** Some tens of megabytes. The store is read once for each time that this many have been found. */
export const OWNER_REFERENCES_PER_PASS = 100_000;

export async function listLosses(
  client: ClusterClient,
  kinds: readonly Kind[],
  { search }: Pick<Successor, 'search'>,
  { stdout }: Pick<Terminal, 'stdout'>,
): Promise<void> {
  const verb = search ? 'would' : 'may';
  const waiting: { dependent: string; owner: Owner }[] = [];
  let [dependents, lastDependent, unreadableObjects] = [0, '', 0];
  async function listWaiting(): Promise<void> {
    const owners = await search?.(new Set(waiting.map(({ owner }) => owner.uid)));
    unreadableObjects = owners?.unreadable ?? 0;
    for (const { dependent, owner } of waiting.splice(0)) {
      if (owners?.found.has(owner.uid)) continue;
      if (dependent !== lastDependent) dependents++;
      lastDependent = dependent;
      await sayAndWait(stdout, `  ${dependent} ${verb} lose its owner, ${owner.kind} ${JSON.stringify(owner.name)}`);
    }
  }

  const unreadable: string[] = [];
  await findDependents(client, {
    ownGroups: new Set(kinds.map(({ group }) => group)),
    isLost: (owner) => kinds.some(({ group, name }) => group === owner.group && name === owner.kind),
    async onDependent(dependent, owner) {
      if (waiting.push({ dependent, owner }) === OWNER_REFERENCES_PER_PASS) await listWaiting();
    },
    onUnreadable: (resource, why) => unreadable.push(`  ${resource}: ${why}`),
  });
  await listWaiting();
  say(stdout, `${counted(dependents)} ${verb} lose an owner. The garbage collector deletes any with none left.`);
  if (!search) say(stdout, 'Give --backup, with a backup of the new store, to leave out the owners that it holds.');
  if (unreadableObjects > 0) {
    say(stdout, `That takes ${counted(unreadableObjects)} that cannot be read for lost; "store verify" says why.`);
  }
  if (unreadable.length === 0) return;
  say(stdout, `There may be more, since ${counted(unreadable.length, 'resource')} could not be read:`);
  for (const line of unreadable) say(stdout, line);
}
