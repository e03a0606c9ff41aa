import { listAt, stringAt } from '../../../../client/fields.js';
import { parseQuantity } from '../../../../machinery/quantity.js';
import { readLines } from '../../../../client/response-body.js';
import { ApiError } from '../../../../client/api-error.js';
import { isRecord, valueAt } from '../../../../machinery/json.js';
import { nameOf } from '../../../cluster/objects.js';
import { CALL_TIMEOUT_MS, send } from '../../../move/calls.js';
import type { Head } from '../../../move/out/actions.js';
import { objectsAt } from '../../../store-identity/dependents.js';
import { fault, ok, orElse, type Finding } from '../../doctor/finding.js';
import { counted } from '../../terminal.js';
import { mebibytes } from '../run.js';
import { type Session } from '../session.js';
import { parseKey, titleOf, type Originals } from './originals.js';

/** etcd's default for `--max-request-bytes`. */
const ETCD_REQUEST_BYTES = 1536 * 1024;
/** etcd's default for `--quota-backend-bytes`. */
const ETCD_QUOTA_BYTES = 2 * 1024 ** 3;
/** What a write to etcd has besides the object: its key three times, encryption, and one more field manager. */
const REQUEST_OVERHEAD_BYTES = 4096;
/** What etcd keeps for each revision of an object besides its JSON. */
const REVISION_OVERHEAD_BYTES = 256;
const MAX_LINE_BYTES = 1024 * 1024;

/** Every object that cannot be copied, by name. */
export async function checkObjects(
  { flags, originals }: Pick<Session, 'flags'> & { readonly originals: Pick<Originals, 'measure'> },
  heads: readonly Head[],
  setAside: number,
): Promise<Finding[]> {
  const limit = (flags.etcdRequestSize ?? ETCD_REQUEST_BYTES) - REQUEST_OVERHEAD_BYTES;
  const faults: Finding[] = [];
  for (const { key, bytes, damage } of heads) {
    if (damage) {
      faults.push(fault(`${titleOf(key)} is damaged: ${damage}`, 'delete it, and create it again from a backup'));
      continue;
    }
    const size = bytes <= limit && 6 * bytes > limit ? await originals.measure(key) : bytes;
    const cure = 'shrink or delete it; if etcd has a higher --max-request-bytes, give --etcd-request-size';
    if (size > limit) faults.push(fault(`${titleOf(key)} has ${size} bytes, and etcd takes ${limit}`, cure));
  }
  if (setAside > 0) {
    const cure = 'see them with "set-aside list", and adopt or drop them';
    faults.push(fault(`deleted namespaces have left ${counted(setAside)}, which etcd has no place for`, cure));
  }
  return orElse(faults, ok(`etcd takes each of the ${counted(heads.length)}`));
}

/** A full etcd refuses every write in the cluster. A copy is written twice, and etcd keeps both for some minutes. */
export async function checkRoom(session: Session, heads: readonly Head[]): Promise<Finding[]> {
  const quota = session.flags.etcdQuota ?? ETCD_QUOTA_BYTES;
  const needed = heads.reduce((sum, { bytes }) => sum + 2 * (bytes + REVISION_OVERHEAD_BYTES), 0);
  const used = await etcdBytes(session);
  const has = used === undefined ? 'an unknown part' : mebibytes(used);
  const summary = `the copy takes up to ${mebibytes(needed)}, and etcd has used ${has} of ${mebibytes(quota)}`;
  if ((used ?? 0) + needed <= quota) return [ok(summary)];
  return [fault(summary, 'delete objects; if etcd has a higher --quota-backend-bytes, give --etcd-quota')];
}

/** Undefined where kube-apiserver's metrics do not tell. */
async function etcdBytes({ client }: Session): Promise<number | undefined> {
  const metrics = client.bytes({ method: 'GET', path: '/metrics', accept: 'text/plain', timeoutMs: CALL_TIMEOUT_MS });
  const sizes: number[] = [];
  try {
    for await (const line of readLines(metrics, MAX_LINE_BYTES)) {
      if (line.startsWith('apiserver_storage_size_bytes{')) sizes.push(Number(line.split(' ').at(-1)));
    }
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
  }
  return sizes.length > 0 ? Math.max(...sizes) : undefined;
}

/** What kube-apiserver's own admission refuses to create, whoever asks. */
export async function checkNamespaces(session: Session, heads: readonly Head[]): Promise<Finding[]> {
  const { client, group } = session;
  const isOpen = new Map([['', true]]);
  for await (const namespace of objectsAt(client, '/api/v1/namespaces')) {
    isOpen.set(nameOf(namespace), !stringAt(namespace, 'metadata', 'deletionTimestamp'));
  }
  const faults: Finding[] = [];
  const counts = new Map<string, number>();
  for (const { key } of heads) {
    const { namespace, plural } = parseKey(key);
    const counter = `${namespace} count/${plural}.${group}`;
    counts.set(counter, (counts.get(counter) ?? 0) + 1);
    if (!isOpen.has(namespace)) {
      const cure = 'create the namespace again, and then adopt or drop the object with "set-aside"';
      faults.push(fault(`${titleOf(key)} is in a namespace that has gone`, cure));
    } else if (!isOpen.get(namespace)) {
      faults.push(fault(`${titleOf(key)} is in a namespace that is being deleted`, 'let its finalizers finish'));
    }
  }
  for (const quota of listAt(await send(session, { method: 'GET', path: '/api/v1/resourcequotas' }), 'items')) {
    const [namespace, hard] = [stringAt(quota, 'metadata', 'namespace'), valueAt(quota, ['spec', 'hard'])];
    for (const [resource, limit] of Object.entries(isRecord(hard) ? hard : {})) {
      const needed = 2 * (counts.get(`${namespace} ${resource}`) ?? 0);
      if (!parseQuantity(String(limit))?.lt(needed)) continue;
      const summary = `the ResourceQuota ${namespace}/${nameOf(quota)} would count each object and its copy`;
      faults.push(fault(summary, `raise ${resource} to ${needed} for the time of the move`));
    }
  }
  return orElse(faults, ok('each takes new objects, and its quotas have room'));
}
