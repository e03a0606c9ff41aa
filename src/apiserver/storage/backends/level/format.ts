import type { ObjectRecord, Position } from '../backend.js';
import { Reader, Writer } from '../encoding.js';

// The keys of a level directory, and their values.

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
