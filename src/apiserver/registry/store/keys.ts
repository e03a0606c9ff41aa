import type { Kind } from '../../machinery/scheme/kind.js';
import { originalOf } from '../../machinery/scheme/regroup.js';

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
