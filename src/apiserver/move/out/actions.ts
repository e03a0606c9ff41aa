import { stringAt } from '../../../client/fields.js';
import { deadline } from '../../../machinery/abort.js';
import { parseStored } from '../../../machinery/codec/json-text.js';
import { badRequest, StatusError } from '../../../machinery/errors/status.js';
import { valueAt } from '../../../machinery/json.js';
import { prefixOf } from '../../registry/stored/keys.js';
import type { Entry } from '../../storage/records/entry.js';
import type { Action, MoveContext } from '../move.js';
import { MoveRecord } from '../record.js';
import { hasLeft, type MoveOutState } from './state.js';

/** The objects in one answer to a move out's list, which has some 150 bytes for each. */
const HEADS_PER_PAGE = 5000;
const CHANGE_WAIT_MS = 1000;

/** What a list tells of one object. Its key is `GROUP/PLURAL/[NAMESPACE/]NAME`. */
export interface Head {
  readonly key: string;
  readonly revision: number;
  readonly uid: string;
  readonly bytes: number;
  /** Why it cannot be read, or empty. */
  readonly damage: string;
}

const refusal = (message: string) => new StatusError({ code: 409, message });

/** What the command can ask for. */
export function moveOutActions(context: MoveContext, record: MoveRecord<MoveOutState>): Record<string, Action> {
  const { store, group } = context;
  const moveIn = new MoveRecord(store, 'in', group, () => true);

  function ownState(state: MoveOutState | undefined, body: unknown) {
    if (state && !hasLeft(state) && state.run === stringAt(body, 'run')) return state;
    throw refusal(`another command has taken over the move of ${group}`);
  }

  async function bytesAt(body: unknown, signal: AbortSignal): Promise<Buffer | undefined> {
    const key = stringAt(body, 'key');
    if (!key.startsWith(`${group}/`)) throw badRequest(`the key is not one of ${group}`);
    return (await store.read(key, signal))?.bytes;
  }

  return {
    start: record.actionFor((state, body, tx) => {
      if (moveIn.in(tx)) throw refusal(`${group} is moving in`);
      if (hasLeft(state)) throw refusal(`${group} has moved to etcd already`);
      return { phase: 'copying', run: stringAt(body, 'run') };
    }),
    pause: record.actionFor((state, body) => ({
      phase: 'paused',
      run: ownState(state, body).run,
      sinceMs: Date.now(),
    })),
    switch: record.actionFor((state, body) => {
      if (ownState(state, body).phase !== 'paused') throw refusal('the pause has run out');
      return { phase: 'leaving', copiedUntil: stringAt(body, 'copiedUntil') };
    }),
    finish: record.actionFor((state) => {
      if (!hasLeft(state) || state.phase === 'leaving') throw refusal(`${group} has not been switched to etcd`);
      return { ...state, phase: 'out' };
    }),
    abandon: record.actionFor((state, body) => void ownState(state, body)),

    list: ({ body, signal }) => listHeads(context, stringAt(body, 'plural'), stringAt(body, 'afterKey'), signal),
    async changes({ body, signal }) {
      ownState(record.read(), body);
      return changedKeys(context, valueAt(body, ['afterRevision']), signal);
    },
    /** Gives `{}` for an object that does not exist. */
    async read({ body, signal }) {
      ownState(record.read(), body);
      return (await bytesAt(body, signal)) ?? {};
    },
    /** As kube-apiserver would store it, which writes each of these characters as an escape of six. */
    async measure({ body, signal }) {
      const json = (await bytesAt(body, signal)) ?? Buffer.alloc(0);
      return { bytes: Buffer.byteLength(json.toString().replace(/[<>&\u2028\u2029]/g, '\\u0000')) };
    },
  };
}

/** Each page shows the latest state, since a copy may take longer than the history lasts. */
async function listHeads({ store, resources }: MoveContext, plural: string, afterKey: string, signal: AbortSignal) {
  const kind = resources.find((resource) => resource.kind.plural === plural)?.kind;
  if (kind === undefined) throw badRequest('the group has no such resource');
  const heads: Head[] = [];
  for await (const { entries } of store.snapshot().scan({ range: { prefix: prefixOf(kind) }, afterKey, signal })) {
    for (const entry of entries) heads.push(headOf(entry));
    if (heads.length >= HEADS_PER_PAGE) break;
  }
  return { heads };
}

function headOf(entry: Entry): Head {
  const { key, revision, length, damage } = entry;
  const uid = damage ? '' : (parseStored(entry.head.bytes).metadata.uid ?? '');
  return { key, revision, uid, bytes: length, damage: damage?.message ?? '' };
}

/** With no `afterRevision`, it gives just the revision to ask from next time. 410 if the history is gone. */
async function changedKeys({ store, group }: MoveContext, afterRevision: unknown, signal: AbortSignal) {
  const { revision } = store;
  const keys = new Set<string>();
  if (typeof afterRevision !== 'number') return { revision, keys: [] };
  const watcher = store.watch({ prefix: `${group}/` }, afterRevision);
  try {
    while (watcher.revision < revision) {
      signal.throwIfAborted();
      // A watcher that has read the log and found nothing waits for a change, which need not come.
      const wait = deadline(signal, CHANGE_WAIT_MS);
      for (const { key } of await watcher.next(wait.signal).finally(() => wait.end())) keys.add(key);
    }
  } finally {
    watcher.close();
  }
  return { revision, keys: [...keys] };
}
