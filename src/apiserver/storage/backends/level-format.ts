import type { Batch, ChangeRecord, ObjectRecord, Position } from '../backend.js';
import type { StoreIdentity } from '../identity.js';
import { Reader, Writer } from './binary-fields.js';

// docs/storage.md describes this format. Whatever an older release could misread takes a new version.
export const FORMAT_VERSION = 1;

export const FORMAT_KEY = 'format';
export const HEAD_KEY = 'head';
export const IDENTITY_KEY = 'identity';
export const RETIRED_KEY = 'retired';

const OBJECT_PREFIX = 'object/';
export const ALL_OBJECTS = { gte: OBJECT_PREFIX, lt: 'object0' };
export const objectKey = (key: string): string => OBJECT_PREFIX + key;

export const WHOLE_LOG = { gte: 'log/', lt: 'log0' };

/** Sixteen digits hold any safe integer, and sort as numbers do. */
export const logKey = (revision: number): string => `log/${String(revision).padStart(16, '0')}`;

export function encodeObject(revision: number, bytes: Buffer): Buffer {
  const writer = new Writer();
  writer.revision(revision);
  return writer.finish(bytes);
}

export function decodeObject(levelKey: string, value: Buffer): ObjectRecord {
  const reader = new Reader(value);
  return { key: levelKey.slice(OBJECT_PREFIX.length), revision: reader.revision(), bytes: reader.rest() };
}

export function encodeHead(position: Position): Buffer {
  const writer = new Writer();
  writer.position(position);
  return writer.finish();
}

export const decodeHead = (value: Buffer): Position => new Reader(value).position();

export function encodeIdentity({ id, turn, run }: StoreIdentity): Buffer {
  const writer = new Writer();
  writer.bytes(Buffer.from(id));
  writer.revision(turn);
  writer.bytes(Buffer.from(run));
  return writer.finish();
}

export function decodeIdentity(value: Buffer): StoreIdentity {
  const reader = new Reader(value);
  return { id: reader.bytes().toString(), turn: reader.revision(), run: reader.bytes().toString() };
}

const HAS_BEFORE = 1;
const HAS_AFTER = 2;

export function encodeBatch({ parent, position, changes }: Batch): Buffer {
  const writer = new Writer();
  writer.position(parent);
  writer.position(position);
  writer.uint32(changes.length);
  for (const { key, revision, before, after } of changes) {
    writer.bytes(Buffer.from(key));
    writer.revision(revision);
    writer.uint32((before ? HAS_BEFORE : 0) | (after ? HAS_AFTER : 0));
    if (before) {
      writer.revision(before.revision);
      writer.bytes(before.bytes);
    }
    if (after) writer.bytes(after);
  }
  return writer.finish();
}

export function decodeBatch(value: Buffer): Batch {
  const reader = new Reader(value);
  const parent = reader.position();
  const position = reader.position();
  const changes: ChangeRecord[] = [];
  for (let left = reader.uint32(); left > 0; left--) {
    const key = reader.bytes().toString();
    const revision = reader.revision();
    const flags = reader.uint32();
    const before = flags & HAS_BEFORE ? { revision: reader.revision(), bytes: reader.bytes() } : undefined;
    changes.push({ key, revision, before, after: flags & HAS_AFTER ? reader.bytes() : undefined });
  }
  return { parent, position, changes };
}
