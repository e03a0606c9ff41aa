import { createHash } from 'node:crypto';

/** A stream of choices that its seed decides. */
export function seededRandom(seed: string) {
  let draws = 0;
  const below = (bound: number) => createHash('sha256').update(`${seed}/${draws++}`).digest().readUInt32BE() % bound;
  return {
    below,
    pick: <T>(choices: readonly T[]) => choices[below(choices.length)],
    shuffled: <T>(items: readonly T[]) => {
      const left = [...items];
      return items.map(() => left.splice(below(left.length), 1)[0]);
    },
  };
}
