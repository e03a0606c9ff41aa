import { parseStored } from '../../../machinery/codec/json-text.js';
import { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import { allVersionsOf, storageVersionOf, type Kind } from '../../../machinery/scheme/kind.js';
import { missingFields } from '../../../machinery/validation/schema-bounds.js';
import { keyOf, prefixOf, servedKeyOf } from '../../registry/stored/keys.js';
import type { ObjectRecord } from '../../storage/backends/backend.js';
import { openHead } from '../../storage/backup/heads.js';
import type { ObjectSource, Taken } from '../../storage/backup/object-source.js';
import { Undecryptable, type Encryption } from '../../storage/encryption/encryption.js';
import { isBookkeeping } from '../../storage/key-range.js';
import type { Damage } from '../../storage/records/entry.js';
import { Corrupt, openBody, partsOf } from '../../storage/records/open-record.js';
import { hasHeader } from '../../storage/records/record.js';

/** What it takes to make sense of stored bytes. */
export interface Reading {
  readonly kinds: readonly Kind[];
  readonly encryption: Encryption;
}

export interface Fault extends Damage {
  readonly key: string;
}

export interface Survey<T extends Taken = Taken> {
  readonly taken: T;
  readonly objects: number;
  /** How many objects are not stored as a new write would be. */
  readonly outdated: number;
  /** How many objects are of kinds that this release does not serve. */
  readonly foreign: number;
  /** How many objects lack a field that has become required. They are served as they are. */
  readonly incomplete: number;
  /** How many objects cannot be read. */
  readonly faults: number;
  /** The first fault of each cause. */
  readonly examples: readonly Fault[];
}

export interface Listeners {
  readonly onFault: (fault: Fault) => Promise<void>;
  readonly onIncomplete: (key: string, missing: readonly string[]) => Promise<void>;
}

/** Reads every object as a server would, one at a time. */
export async function survey<T extends Taken>(
  source: ObjectSource<T>,
  reading: Reading,
  listeners?: Listeners,
): Promise<Survey<T>> {
  const codecs = reading.kinds.flatMap((kind) => allVersionsOf(kind).map((version) => new VersionCodec(kind, version)));
  const totals = { objects: 0, outdated: 0, foreign: 0, incomplete: 0, faults: 0 };
  const examples: Fault[] = [];
  const taken = await source.snapshot(async (records) => {
    for (const record of records) {
      const { key } = record;
      const counts = isBookkeeping(key) ? 0 : 1;
      totals.objects += counts;
      if (!kindAt(key, reading)) totals.foreign += counts;
      try {
        const object = parseQuietly(await jsonIn(record, reading.encryption));
        if (!isCurrent(record, reading, object)) totals.outdated += counts;
        const missing = check(record, object, reading, codecs);
        if (missing.length === 0) continue;
        totals.incomplete++;
        await listeners?.onIncomplete(key, missing);
      } catch (error) {
        const fault = { key, cause: causeOf(error), message: messageOf(error) };
        totals.faults++;
        if (!examples.some(({ cause }) => cause === fault.cause)) examples.push(fault);
        await listeners?.onFault(fault);
      }
    }
  });
  return { taken, ...totals, examples };
}

export const describeFault = ({ key, message }: Fault): string => `${JSON.stringify(key)}: ${message}`;

/** Undefined if all can be read. */
export const describeFaults = ({ faults, objects, examples: [first] }: Survey): string | undefined =>
  first && `${faults} of ${objects} objects cannot be read; the first is ${describeFault(first)}`;

/** Whether a record has a checksum, is sealed with the current key, and is in its kind's storage version. */
export function isCurrent(record: ObjectRecord, reading: Reading, parsed?: VersionedObject): boolean {
  const { encryption } = reading;
  if (!hasHeader(record.bytes) || !encryption.isCurrent(record.key, partsOf(record).payload)) return false;
  const kind = kindAt(record.key, reading);
  if (!kind) return true;
  return (parsed ?? parseQuietly(openHead(record, encryption))).apiVersion === storageVersionOf(kind).apiVersion;
}

export const kindAt = (key: string, { kinds }: Reading): Kind | undefined =>
  kinds.find((kind) => servedKeyOf(key).startsWith(prefixOf(kind)));

function jsonIn(record: ObjectRecord, encryption: Encryption): Buffer | Promise<Buffer> {
  const { key } = record;
  const { payload, reference, body } = partsOf(record);
  const head = encryption.open(key, payload);
  return reference ? openBody({ key, head, reference }, body, encryption) : head;
}

const causeOf = (error: unknown): Fault['cause'] =>
  error instanceof Corrupt ? 'corrupt' : error instanceof Undecryptable ? 'undecryptable' : 'undecodable';

/** Throws if the object cannot be served. Gives the required fields that it lacks. */
function check(
  { key, revision }: ObjectRecord,
  object: VersionedObject,
  reading: Reading,
  codecs: readonly VersionCodec[],
): string[] {
  const { namespace = '', name = '', uid, resourceVersion } = object.metadata;
  if (resourceVersion !== String(revision)) throw new Error(`its resourceVersion is not its revision, ${revision}`);
  if (!uid) throw new Error('it has no UID');
  const kind = kindAt(key, reading);
  if (!kind) return [];
  if (keyOf(kind, namespace, name) !== servedKeyOf(key) || kind.namespaced !== (namespace !== '')) {
    throw new Error('its name and namespace do not match its key');
  }
  const codec = codecs.find((each) => each.kind === kind && each.version.apiVersion === object.apiVersion);
  if (!codec) throw new Error(`it is stored as ${JSON.stringify(object.apiVersion)}, which this release does not have`);
  // A CRD's object is pruned when it is read, and a webhook that is down says nothing about it.
  if (kind.crd) return [];
  const decoded = codec.decode(object).object;
  codec.version.setDefaults(decoded);
  storageVersionOf(kind).fromHub(codec.version.toHub(decoded));
  return missingFields(codec.root, decoded);
}

/** The parser's complaint quotes the bytes, which may be secret. */
function parseQuietly(bytes: Buffer): VersionedObject {
  try {
    return parseStored(bytes);
  } catch {
    throw new Corrupt('it is not a Kubernetes object in JSON');
  }
}
