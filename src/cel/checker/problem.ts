import { DURATION, NULL, TIMESTAMP, type Type } from '../values/value.js';

/** One reason to refuse an expression. */
export interface Problem {
  readonly offset: number;
  readonly message: string;
}

const SHORT_NAMES = new Map([
  [DURATION.name, 'duration'],
  [TIMESTAMP.name, 'timestamp'],
  [NULL.name, 'null'],
]);

export const describeType = ({ name, params }: Type): string =>
  params.length > 0 ? `${name}(${params.map(describeType).join(', ')})` : (SHORT_NAMES.get(name) ?? name);

export const mismatchOf = (expected: Type, found: Type): string =>
  `expected type '${describeType(expected)}' but found '${describeType(found)}'`;

/** As Kubernetes shows it: the place, the problem, and the line with a mark under it. */
export function describeProblem(source: string, { offset, message }: Problem): string {
  const before = source.slice(0, offset).split('\n');
  const column = Array.from(before.at(-1) ?? '').length;
  const line = source.split('\n')[before.length - 1]?.replaceAll('\t', ' ') ?? '';
  return `ERROR: <input>:${before.length}:${column + 1}: ${message}\n | ${line}\n | ${'.'.repeat(column)}^`;
}
