import { checkDamage } from './damage.js';
import { sameVersion, sameVersions, type History, type Violation } from './history.js';
import { checkRealTime } from './real-time.js';
import { Timeline } from './timeline.js';
import { checkTransactions } from './transactions.js';
import { checkUndone, withoutUndone } from './undone.js';
import { checkWrites, findAuthors } from './writes.js';

/** Every way in which a history breaks the promises in docs/durability.md. */
export function check(recorded: History): Violation[] {
  const timeline = new Timeline(recorded);
  const history = withoutUndone(recorded, timeline);
  const authors = findAuthors(history, timeline);
  return [
    ...checkWrites(history, timeline, authors),
    ...checkTransactions(history),
    ...checkRealTime(history, timeline, authors),
    ...checkLists(history, timeline),
    ...checkWatches(history, timeline),
    ...checkUndone(recorded, timeline),
    ...checkDamage(recorded, timeline),
    ...checkAnswers(recorded),
  ];
}

function* checkLists({ operations }: History, timeline: Timeline): Generator<Violation> {
  for (const operation of operations) {
    if (operation.request.verb !== 'list' || operation.outcome.kind !== 'ok') continue;
    const { pages } = operation.outcome;
    const expected = timeline.objectsAt(pages[0].revision, operation.request);
    const items = pages.flatMap((page) => page.items);
    const isOneSnapshot =
      pages.every(({ revision }) => revision === pages[0].revision) && sameVersions(items, expected);
    if (!isOneSnapshot) yield { name: 'torn list', evidence: { operation, expected } };
  }
}

function* checkWatches({ watches }: History, timeline: Timeline): Generator<Violation> {
  for (const { prefix, from, events } of watches) {
    let last = from;
    for (const event of events) {
      const change = timeline.changeAt(event.revision);
      const evidence = { last, event, change };
      if (event.revision <= last) yield { name: 'repeated event', evidence };
      else if (timeline.lastChange(event.revision - 1, prefix)?.revision > last)
        yield { name: 'skipped event', evidence };
      if (!sameVersion(event, change) || event.type !== change.type) yield { name: 'wrong event', evidence };
      last = Math.max(last, event.revision);
    }
  }
}

function* checkAnswers({ operations }: History): Generator<Violation> {
  for (const operation of operations) {
    if ('answer' in operation.outcome) yield { name: 'unexpected answer', evidence: operation };
  }
}
