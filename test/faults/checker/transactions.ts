// An order that comes or goes changes each item in stock, in the same transaction.
import type { Change, History, Violation } from './history.js';

const isOrder = ({ portions }: Change) => portions !== undefined;
const isItem = ({ reserved }: Change) => reserved !== undefined;

export function* checkTransactions({ log, stock, operations }: History): Generator<Violation> {
  const changes = log.filter((change) => isOrder(change) || isItem(change));
  const size = 1 + stock.items.length;
  /** The revisions at which only a part of a transaction is done. */
  const halfway = new Set<number>();
  let held = 0;
  for (let start = 0; start < changes.length; start += size) {
    const transaction = changes.slice(start, start + size);
    const [order] = transaction.filter(isOrder);
    const isWhole =
      order !== undefined &&
      stock.items.every((item) => transaction.some(({ key }) => key === item.key)) &&
      transaction.every(({ revision }, index) => revision === transaction[0].revision + index);
    // Where the later ones begin is then anybody's guess.
    if (!isWhole) return yield { name: 'torn transaction', evidence: transaction };

    held += order.type === 'DELETED' ? -order.portions : order.portions;
    if (held > stock.portions || transaction.filter(isItem).some(({ reserved }) => reserved !== held)) {
      yield { name: 'wrong stock', evidence: { transaction, held } };
    }
    for (const { revision } of transaction.slice(0, -1)) halfway.add(revision);
  }

  for (const operation of operations) {
    const { outcome } = operation;
    const isHalfway = outcome.kind === 'ok' && halfway.has(outcome.pages?.[0].revision);
    if (isHalfway) yield { name: 'torn transaction', evidence: operation };
  }
}
