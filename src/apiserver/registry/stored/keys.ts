import { originalOf, type Kind } from '../../../machinery/scheme/kind.js';

/** The prefix of a kind's objects in one namespace or, with none, in all. */
export function prefixOf(kind: Kind, namespace = ''): string {
  const { group, plural, namespaced } = originalOf(kind);
  return namespaced && namespace ? `${group}/${plural}/${namespace}/` : `${group}/${plural}/`;
}

export const keyOf = (kind: Kind, namespace: string, name: string): string => prefixOf(kind, namespace) + name;

export const nameIn = (key: string): string => key.slice(key.lastIndexOf('/') + 1);

export function namespaceIn(key: string): string {
  const [, , namespace = '', name] = key.split('/');
  return name === undefined ? '' : namespace;
}

/** Follows the plural, so that these keys are outside the kind's prefix and still say what kind they hold. */
const SET_ASIDE = ':set-aside/';

/** The prefix of a kind's objects that are set aside. */
export const setAsidePrefixOf = (kind: Kind): string => prefixOf(kind).slice(0, -1) + SET_ASIDE;

/** Where an object goes when its namespace has gone: `GROUP/PLURAL:set-aside/NAMESPACE-UID/NAMESPACE/NAME`. */
export function setAsideKeyOf(key: string, namespaceUid: string): string {
  const [group = '', plural = '', ...rest] = key.split('/');
  return `${group}/${plural}${SET_ASIDE}${[namespaceUid, ...rest].join('/')}`;
}

/** The key that an object has while it is served. */
export function servedKeyOf(key: string): string {
  if (!key.includes(SET_ASIDE)) return key;
  const [group = '', plural = '', , ...rest] = key.split('/');
  return `${plural}/`.endsWith(SET_ASIDE) ? [group, plural.slice(0, 1 - SET_ASIDE.length), ...rest].join('/') : key;
}
