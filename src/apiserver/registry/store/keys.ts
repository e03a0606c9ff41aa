import type { Kind } from '../../machinery/scheme/kind.js';

/** The prefix of a kind's objects in one namespace or, with none, in all. */
export const prefixOf = ({ group, plural, namespaced }: Kind, namespace = ''): string =>
  namespaced && namespace ? `${group}/${plural}/${namespace}/` : `${group}/${plural}/`;

export const keyOf = (kind: Kind, namespace: string, name: string): string => prefixOf(kind, namespace) + name;

export const nameIn = (key: string): string => key.slice(key.lastIndexOf('/') + 1);

export function namespaceIn(key: string): string {
  const [, , namespace = '', name] = key.split('/');
  return name === undefined ? '' : namespace;
}
