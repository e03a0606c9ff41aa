// What the clients write. An object's value is in a label, and its content follows from the write that gave it.
import { createHash } from 'node:crypto';
import { order, ordersIn, topping, TOPPINGS } from '../../e2e/support/restaurant.js';
import type { Version } from '../checker/history.js';

export const NAMESPACE = 'faults';
export const PIZZA = 'house';

const KIB = 1024;
const named = (prefix: string, count: number) => Array.from({ length: count }, (_, index) => `${prefix}n${index}`);

const withBallast = (object, ballast: string) => ({ ...object, metadata: { annotations: { ballast } } });
const fromCrd = (kind: string) => (_value, text) => ({ apiVersion: 'faults.example.com/v1', kind, text });

/** `share` is of the clients' requests. `verbs` are for an object that exists. Few keys make the clients collide. */
export const KINDS = [
  {
    prefix: 'toppings/',
    path: TOPPINGS,
    share: 13,
    count: 12,
    verbs: ['get', 'update', 'update', 'patch', 'delete'],
    make: (value, text) => withBallast(topping('', value), text),
  },
  {
    // Each reserves stock, in one transaction.
    prefix: 'orders/',
    path: ordersIn(NAMESPACE),
    share: 4,
    count: 8,
    verbs: ['get', 'delete', 'delete'],
    make: (value, text) => withBallast(order('', PIZZA, 1 + (value % 3)), text),
  },
  {
    // More than any of the caches holds.
    prefix: 'notes/',
    path: '/apis/faults.example.com/v1/notes',
    share: 2,
    count: 250,
    verbs: ['get', 'get', 'update', 'patch'],
    make: fromCrd('Note'),
  },
  {
    // Above 64 KiB a body is kept apart from the metadata, and above 1 MiB in several pieces.
    prefix: 'reports/',
    path: '/apis/faults.example.com/v1/reports',
    share: 1,
    count: 3,
    verbs: ['get', 'update', 'update', 'patch', 'patch', 'delete'],
    make: fromCrd('Report'),
    bytesFor: (value) => (value % 41 === 0 ? 1500 * KIB : 70 * KIB),
  },
].map((kind) => ({ bytesFor: () => KIB, ...kind, keys: named(kind.prefix, kind.count) }));

export const PREFIXES = KINDS.map(({ prefix }) => prefix);

const BY_SHARE = KINDS.flatMap((kind) => Array<typeof kind>(kind.share).fill(kind));
export const pickKind = (random): (typeof KINDS)[number] => random.pick(BY_SHARE);

/** These take a key or a prefix. */
export const kindOf = (key: string) => KINDS.find(({ prefix }) => key.startsWith(prefix));
export const collectionOf = (key: string) => kindOf(key).path;

const nameIn = (key: string) => key.slice(kindOf(key).prefix.length);
export const pathOf = (key: string) => `${collectionOf(key)}/${nameIn(key)}`;

/** It does not compress, so it can be found in a file as it is. */
export function contentFor(key: string, value: number) {
  const noise = createHash('shake256', { outputLength: (kindOf(key).bytesFor(value) * 3) / 4 }).update(String(value));
  return `${value}:${noise.digest('base64')}`;
}

export const labelsFor = (value: number) => ({ value: String(value), parity: String(value % 2) });

export function objectFor(key: string, value: number, resourceVersion?: string) {
  const object = kindOf(key).make(value, contentFor(key, value));
  return { ...object, metadata: { ...object.metadata, name: nameIn(key), resourceVersion, labels: labelsFor(value) } };
}

export function versionOf(key: string, { metadata, spec, status, text }): Version {
  const content = text ?? metadata.annotations?.ballast;
  const author = parseInt(content);
  return {
    key: kindOf(key).prefix + metadata.name,
    value: Number(metadata.labels?.value),
    revision: Number(metadata.resourceVersion),
    body: content === contentFor(key, author) ? author : -1,
    portions: spec?.count,
    reserved: spec?.stock === undefined ? undefined : (status?.reserved ?? 0),
  };
}
