import { originalOf, type Kind } from './kind.js';

/** Every API group that names a kind's objects: the one that they are stored under, and each that serves them. */
export function groupsOf(kind: Kind, served: readonly Kind[]): string[] {
  const original = originalOf(kind);
  const aliases = served.filter((other) => originalOf(other) === original);
  return [...new Set([kind, original, ...aliases].map(({ group }) => group))];
}
