import { expect } from 'chai';
import { orderLog } from '../../src/restaurant/order-log.js';

const at = (second) => `2030-01-02T03:04:${second}Z`;
const condition = (type, second, status = 'True') => ({ type, status, lastTransitionTime: at(second) });
const order = (conditions = [], metadata = {}, pizza = 'margherita') => ({
  metadata: { creationTimestamp: at(10), ...metadata },
  spec: { pizza, count: 2 },
  status: {
    conditions,
    reserved: [
      { topping: 'basil', portions: 2 },
      { topping: 'tomato', portions: 4 },
    ],
  },
});
const deleted = (dueSecond, seconds) => ({ deletionTimestamp: at(dueSecond), deletionGracePeriodSeconds: seconds });

const PLACED = [`${at(10)} Ordered 2 x margherita`, `${at(10)} Reserved 2 x basil, 4 x tomato`];
const BAKING = [condition('Ready', 10, 'False'), condition('Started', 11)];
const READY = [condition('Ready', 20), condition('Started', 11)];

async function logOf(first, query = {}, later = []) {
  let text = '';
  for await (const piece of orderLog.read(first, { query, laterStates: () => later })) text += piece;
  return text.split('\n').slice(0, -1);
}

describe("an order's log", () => {
  it('tells the steps taken, by their times', async () => {
    expect(await logOf(order(READY, deleted(45, 30)))).to.deep.equal([
      ...PLACED,
      `${at(11)} Baking`,
      `${at(15)} Deletion requested`,
      `${at(20)} Ready`,
    ]);
  });

  for (const [tailLines, expected] of [
    [0, []],
    [1, PLACED.slice(1)],
    [3, PLACED],
  ]) {
    it(`keeps to the last ${tailLines} lines`, async () => {
      expect(await logOf(order(), { tailLines })).to.deep.equal(expected);
    });
  }

  it('tells each later step once, and stops at Ready', async () => {
    const later = [
      order(BAKING),
      order(BAKING, deleted(45, 30)),
      order(READY, deleted(19, 1)),
      order([], {}, 'unread'),
    ];
    expect(await logOf(order(), { follow: true, tailLines: 0 }, later)).to.deep.equal([
      `${at(11)} Baking`,
      `${at(15)} Deletion requested`,
      `${at(20)} Ready`,
    ]);
  });

  it('does not follow an order that is ready, nor unless asked', async () => {
    const later = [order(READY, deleted(45, 0))];
    expect(await logOf(order(READY), { follow: true, tailLines: 0 }, later)).to.deep.equal([]);
    expect(await logOf(order(), {}, later)).to.deep.equal(PLACED);
  });

  it('keeps control characters out', async () => {
    expect((await logOf(order([], {}, 'a\nb\x1b')))[0]).to.equal(`${at(10)} Ordered 2 x a b `);
  });
});
