import { parseStored } from '../../../machinery/codec/json-text.js';
import { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { storageVersionOf, type Kind } from '../../../machinery/scheme/kind.js';
import { keyOf, prefixOf, servedKeyOf } from '../../registry/stored/keys.js';
import type { ObjectRecord, Position } from '../../storage/backends/backend.js';
import type { ObjectSource } from '../../storage/backup/object-source.js';
import type { Encryption } from '../../storage/encryption/encryption.js';
import { isBookkeeping } from '../../storage/key-range.js';

/** What it takes to make sense of stored bytes. */
export interface Reading {
  readonly kinds: readonly Kind[];
  readonly encryption: Encryption;
}

export interface Survey {
  readonly position: Position;
  readonly objects: number;
  /** The keys of objects that are not stored as a new write would be. */
  readonly outdated: readonly string[];
  /** How many objects are of kinds that this release does not serve. */
  readonly foreign: number;
}

/** Reads every object as a server would. Throws if any is unreadable, naming the first. */
export async function survey(source: ObjectSource, reading: Reading): Promise<Survey> {
  const codecs = reading.kinds.flatMap((kind) => kind.versions.map((version) => new VersionCodec(kind, version)));
  const outdated: string[] = [];
  const totals = { objects: 0, foreign: 0, faults: 0 };
  let firstFault = '';
  const position = await source.snapshot((objects) => {
    for (const object of objects) {
      if (!isBookkeeping(object.key)) {
        totals.objects++;
        if (!kindAt(object.key, reading)) totals.foreign++;
      }
      try {
        check(object, reading, codecs);
        if (!isCurrent(object.key, object.bytes, reading)) outdated.push(object.key);
      } catch (error) {
        if (totals.faults++ === 0) firstFault = `${JSON.stringify(object.key)}: ${messageOf(error)}`;
      }
    }
  });
  const { objects, foreign, faults } = totals;
  if (faults > 0) throw new Error(`${faults} of ${objects} objects cannot be read; the first is ${firstFault}`);
  return { position, objects, outdated, foreign };
}

/** Whether bytes are sealed with the current key, and in their kind's storage version. */
export function isCurrent(key: string, stored: Buffer, reading: Reading): boolean {
  if (!reading.encryption.isCurrent(key, stored)) return false;
  const kind = kindAt(key, reading);
  return !kind || parseStored(reading.encryption.open(key, stored)).apiVersion === storageVersionOf(kind).apiVersion;
}

const kindAt = (key: string, { kinds }: Reading): Kind | undefined =>
  kinds.find((kind) => servedKeyOf(key).startsWith(prefixOf(kind)));

function check({ key, revision, bytes }: ObjectRecord, reading: Reading, codecs: readonly VersionCodec[]): void {
  const object = parseQuietly(reading.encryption.open(key, bytes));
  const { namespace = '', name = '', uid, resourceVersion } = object.metadata;
  if (resourceVersion !== String(revision)) throw new Error(`its resourceVersion is not its revision, ${revision}`);
  if (!uid) throw new Error('it has no UID');
  const kind = kindAt(key, reading);
  if (!kind) return;
  if (keyOf(kind, namespace, name) !== servedKeyOf(key) || kind.namespaced !== (namespace !== '')) {
    throw new Error('its name and namespace do not match its key');
  }
  const codec = codecs.find((each) => each.kind === kind && each.version.apiVersion === object.apiVersion);
  if (!codec) throw new Error(`it is stored as ${JSON.stringify(object.apiVersion)}, which this release does not have`);
  const decoded = codec.decode(object).object;
  codec.version.setDefaults(decoded);
  storageVersionOf(kind).fromHub(codec.version.toHub(decoded));
}

/** The parser's complaint quotes the bytes, which may be secret. */
function parseQuietly(bytes: Buffer): ReturnType<typeof parseStored> {
  try {
    return parseStored(bytes);
  } catch (cause) {
    throw new Error('it is not a Kubernetes object in JSON', { cause });
  }
}
