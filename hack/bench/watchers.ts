import { setTimeout as sleep } from 'node:timers/promises';
import { counterOf } from './measure.js';
import { pizzasOf } from './pizzas.js';
import type { Target, Testbed } from './testbed.js';

const [CONNECTIONS, WATCHERS_PER_CONNECTION] = [10, 100];
/** Each may need an access review, and a slow machine would fall ever further behind. */
const MAX_OPENING = 100;
const CATCH_UP_LIMIT_MS = 60_000;

export interface Watcher {
  readonly events: { readonly count: number };
  readonly isOpen: boolean;
  /** When it last got anything. */
  readonly lastMs: number;
}

/** Runs `work` while a thousand watches are open. `pathOf` gives each its path, up to a `?` or a `&`. */
export async function whileWatching<Result>(
  testbed: Testbed,
  target: Target,
  pathOf: (index: number) => string,
  work: (watchers: readonly Watcher[]) => Promise<Result>,
): Promise<Result> {
  const revision = await pizzasOf(target, 'default').apply('revision');
  const clients = await Promise.all(Array.from({ length: CONNECTIONS }, () => testbed.connect()));
  const watchers: Watcher[] = [];
  const answered: Promise<void>[] = [];
  let firstReply: string | undefined;
  for (let each = 0; each < WATCHERS_PER_CONNECTION; each++) {
    for (const client of clients) {
      const watcher = { events: counterOf('{"type":"ADDED"'), isOpen: true, lastMs: 0 };
      const path = `${pathOf(watchers.length)}watch=true&resourceVersion=${revision}`;
      const onData = (chunk: Buffer) => {
        firstReply ??= chunk.toString('latin1', 0, 400);
        watcher.events.add(chunk);
        watcher.lastMs = performance.now();
      };
      const ended = () => (watcher.isOpen = false);
      answered.push(
        new Promise(
          (resolve) =>
            void client
              .stream({ path }, onData, resolve)
              .then(ended, ended)
              .then(() => resolve()),
        ),
      );
      await answered.at(-MAX_OPENING);
      // kube-apiserver would turn a sudden thousand away.
      if (watchers.push(watcher) % 25 === 0) await sleep(40);
    }
  }
  await Promise.all(answered);
  await sleep(500);
  try {
    if (!watchers.every(({ isOpen }) => isOpen)) throw new Error(`${target.name} refused a watch: ${firstReply}`);
    return await work(watchers);
  } finally {
    // Cancelling them all at once would trip the limit on resets of Node 20.
    for (const client of clients) await sleep(50).then(() => client.close());
    await sleep(500);
  }
}

/** Resolves when each watcher that is still open has seen exactly so many creates. */
export async function untilDelivered(watchers: readonly Watcher[], count: number): Promise<void> {
  const startMs = performance.now();
  while (watchers.some(({ isOpen, events }) => isOpen && events.count < count)) {
    if (performance.now() - startMs > CATCH_UP_LIMIT_MS) throw new Error('a watcher never got all its events');
    await sleep(2);
  }
  if (watchers.some(({ isOpen, events }) => isOpen && events.count > count))
    throw new Error('a watcher got an event twice');
}
