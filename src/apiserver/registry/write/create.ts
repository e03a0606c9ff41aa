import { parseStored } from '../../../machinery/codec/json-text.js';
import { alreadyExists, badRequest } from '../../../machinery/errors/status.js';
import { parseOpaqueVersion } from '../../../machinery/meta/metadata.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import type { Call, WriteOptions, Written } from '../verbs.js';
import { matchToUrl } from './system-fields.js';
import { admit, refusingUnconvertible, type WritePath } from './write-path.js';

/** With a million names taken under one prefix, eight tries all collide once in a billion creates. */
const MAX_GENERATED_NAMES = 8;

export async function createObject(
  path: WritePath,
  call: Call,
  object: VersionedObject,
  options: WriteOptions,
): Promise<Written> {
  const { name: givenName = '', resourceVersion = '' } = object.metadata;
  matchToUrl(call, object.metadata);
  if ((parseOpaqueVersion(resourceVersion) ?? Number(resourceVersion)) > 0) {
    throw badRequest('resourceVersion should not be set on objects to be created');
  }

  for (let attempts = 1; ; attempts++) {
    const { after, checks } = await refusingUnconvertible({ ...call, name: givenName }, () =>
      // Only a generated name can call for a second attempt.
      admit(path, call, { object: givenName ? object : call.codec.version.copy(object), current: undefined, options }),
    );
    const named = { ...call, name: after.metadata.name ?? '' };
    const result = await path.source.commit(named, { before: undefined, after, checks, dryRun: options.dryRun });
    if (result.kind === 'committed') return { item: result.item, created: true };
    if (givenName || attempts === MAX_GENERATED_NAMES) throw await nameTaken(path, named);
  }
}

async function nameTaken({ kind, source }: WritePath, call: Call): Promise<Error> {
  const holder = await source.readLatest(call);
  const beingDeleted = holder !== undefined && parseStored(holder.bytes).metadata.deletionTimestamp !== undefined;
  return alreadyExists(kind, call.name, { beingDeleted });
}
