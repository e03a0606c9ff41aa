import { isRecord } from '../json.js';
import type { VersionedObject } from '../meta/types.js';
import type { Steps } from '../steps.js';
import { isMetadataTime } from '../validation/decodable-formats.js';
import { parsingInPieces, piecesOfJson } from './json-pieces.js';

// A JavaScript string can hold half a surrogate pair, which is no character. Strict parsers refuse a whole reply for one.

const LONE_SURROGATES = /\p{Surrogate}/gu;
const SURROGATE_ESCAPE = /\\u[dD][89a-fA-F]/;
/** Matches every escape, so that `\\ud800` is not taken for one. It captures half a pair. */
const ESCAPES = /\\(?:ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|(ud[89a-f][\da-f]{2})|.)/gi;

/** With U+FFFD for each half of a pair. */
export const wellFormed = (text: string): string => text.replace(LONE_SURROGATES, '\ufffd');

/** JSON text with U+FFFD for each escaped half of a pair, as Go reads it. */
export const wellFormedJson = (json: string): string =>
  json.includes('\\u') && SURROGATE_ESCAPE.test(json)
    ? json.replace(ESCAPES, (escape, half) => (half === undefined ? escape : '\\ufffd'))
    : json;

/** JSON that a strict parser takes, even if server code has cut a string through a surrogate pair. */
export function toJsonText(value: unknown): string {
  const text = JSON.stringify(value);
  const mended = wellFormedJson(text);
  // Two keys may have become one.
  return mended === text ? text : JSON.stringify(JSON.parse(mended));
}

export const toJsonBytes = (value: unknown): Buffer => Buffer.from(toJsonText(value));

const isVersionedObject = (value: unknown): value is VersionedObject =>
  isRecord(value) && typeof value.apiVersion === 'string' && typeof value.kind === 'string' && isRecord(value.metadata);

export const parseObject = (text: string): VersionedObject => asObject(JSON.parse(text));

function asObject(value: unknown): VersionedObject {
  if (!isVersionedObject(value)) throw new Error('the stored bytes are not a Kubernetes object');
  return value;
}

/** For bytes that this library wrote, and checked then. Each call gives a fresh object. */
export const parseStored = (bytes: Buffer): VersionedObject => parseObject(bytes.toString());

export function* parsingStored(bytes: Buffer): Steps<VersionedObject> {
  return asObject(yield* parsingInPieces(bytes.toString()));
}

/** For what a backend holds. Any release may have written it, so what strict clients could not read is mended. */
export function parseStoredText(text: string): VersionedObject {
  const object = parseObject(wellFormedJson(text));
  for (const entry of object.metadata.managedFields ?? []) {
    if (entry.time !== undefined && !isMetadataTime(entry.time)) delete entry.time;
  }
  return object;
}

const UP_TO_METADATA = /^\{"apiVersion":"[^"\\]*","kind":"[^"\\]*","metadata":(?=\{)/;
/** Above the longest group, version and kind together. */
const MAX_TYPE_BYTES = 512;
const [QUOTE, BACKSLASH, OPEN, CLOSE] = Buffer.from('"\\{}');

/** In an object's JSON as this library writes it. Undefined unless the type and the metadata come first. */
export const endOfMetadata = (bytes: Buffer): number | undefined => endOfRecord(bytes, headOf(bytes)?.length);

/** Most of a small object is metadata. This gives the rest, as JSON with empty metadata, beside the metadata's bytes. */
export function withoutMetadata(bytes: Buffer): { readonly rest: string; readonly metadata: Buffer } | undefined {
  const head = headOf(bytes);
  const end = endOfRecord(bytes, head?.length);
  if (head === undefined || end === undefined) return undefined;
  return { rest: `${head}{}${bytes.toString('utf8', end)}`, metadata: bytes.subarray(head.length, end) };
}

/** The JSON of an object whose own metadata is empty, with these bytes in its place. */
export function withMetadata({ apiVersion, kind, metadata: _, ...rest }: VersionedObject, metadata: Buffer): Buffer {
  const tail = toJsonText(rest).slice(1);
  return Buffer.concat([
    Buffer.from(`{"apiVersion":"${apiVersion}","kind":"${kind}","metadata":`),
    metadata,
    Buffer.from(tail === '}' ? tail : `,${tail}`),
  ]);
}

/** What follows the metadata in an object's JSON. Undefined unless the type and the metadata come first, and more after them. */
export function* bodyJson(object: VersionedObject): Steps<Buffer | undefined> {
  const { apiVersion: _version, kind: _kind, metadata: _metadata, ...rest } = object;
  if (Object.keys(object).slice(0, 3).join() !== 'apiVersion,kind,metadata') return undefined;
  const pieces = [];
  for (const text of piecesOfJson(rest, toJsonText)) {
    if (text === '{}' && pieces.length === 0) return undefined;
    pieces.push(Buffer.from(text));
    yield;
  }
  return Buffer.concat(pieces).fill(',', 0, 1);
}

export const withBodyJson = ({ apiVersion, kind, metadata }: VersionedObject, body: Buffer): Buffer =>
  Buffer.concat([toJsonBytes({ apiVersion, kind, metadata }).subarray(0, -1), body]);

const headOf = (bytes: Buffer): string | undefined =>
  UP_TO_METADATA.exec(bytes.toString('latin1', 0, MAX_TYPE_BYTES))?.[0];

function endOfRecord(bytes: Buffer, start = bytes.length): number | undefined {
  for (let at = start, depth = 0, isInString = false; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === BACKSLASH) at++;
    else if (byte === QUOTE) isInString = !isInString;
    else if (isInString) continue;
    else if (byte === OPEN) depth++;
    else if (byte === CLOSE && --depth === 0) return at + 1;
  }
  return undefined;
}
