import { expect } from 'chai';
import { inCheckout } from '../../../../hack/checkout.js';
import { cellsOf } from '../../support/restaurant.js';

export const EXAMPLES = ['diavola', 'extra-cheese', 'house', 'margherita'];

/** A newcomer's first two commands. */
export async function applyAndGetExamples(cluster) {
  await cluster.kubectl(['apply', '-f', inCheckout('artifacts/example')]);
  const [, ...rows] = cellsOf(await cluster.kubectl(['get', 'pizzas']));
  expect(rows.map(([name]) => name)).to.deep.equal(EXAMPLES);
}

/** The lines of a server's log that tell of a missing permission, or are warnings or worse. */
export const complaintsOf = (pod) =>
  pod
    .log()
    .split('\n')
    .filter((line) => /forbidden|may not|"level":"(warn|error|fatal)"/i.test(line));
