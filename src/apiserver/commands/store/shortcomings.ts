import type { Contents } from '../../storage/backup/contents.js';
import type { Loss } from '../../storage/backup/object-source.js';
import { counted } from '../terminal.js';

const suchAs = ([first]: readonly string[]): string =>
  first === undefined ? '' : `, such as ${JSON.stringify(first)}`;

export const describeLoss = ({ count, keys }: Loss): string =>
  `the store has lost ${counted(count)} that nobody deleted${suchAs(keys)}`;

/** What keeps a backup, or a copy, from being a whole one. Undefined if nothing does. */
export function describeShortcomings({ damaged, damagedKeys, taken: { lost } }: Contents): string | undefined {
  const parts = [
    ...(damaged > 0 ? [`holds ${counted(damaged, 'damaged object')}${suchAs(damagedKeys)}`] : []),
    ...(lost ? [`lacks ${counted(lost.count)} that the store had lost${suchAs(lost.keys)}`] : []),
  ];
  return parts.length > 0 ? parts.join(', and ') : undefined;
}
