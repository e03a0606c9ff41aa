import { expect } from 'chai';
import { check } from './checker/check.js';

const version = (key, value, revision, more = {}) => ({ key, value, revision, body: value, ...more });
const ok = (object = undefined) => ({ kind: 'ok', object });
const refused = (reason) => ({ kind: 'refused', reason });
const listOf = (...pages) => ({ kind: 'ok', pages });
const UNKNOWN = { kind: 'unknown' };

const [a2, b3, a4, b5, c9001] = [
  ['a', 10, 2],
  ['b', 11, 3],
  ['a', 12, 4],
  ['b', 15, 5],
  ['c', 17, 9001],
].map(([...fields]) => version(...fields));

const at = (invoked, completed, request, outcome) => ({ server: 'one', request, outcome, invoked, completed });
const BLANK = { start: 1, stock: { items: [], portions: 0 }, watches: [], undone: [], reindexed: [], inspections: [] };

/** A sound history with a race, an outage, a write that lands late and one that is undone. A test spoils one part of it. */
function story() {
  const update = (key, value, basedOn) => ({ verb: 'update', key, value, basedOn });
  const operations = {
    createA: at(1, 4, { verb: 'create', key: 'a', value: 10 }, ok(a2)),
    createB: at(2, 3, { verb: 'create', key: 'b', value: 11 }, ok(b3)),
    winner: at(10, 15, update('a', 12, 2), ok(a4)),
    loser: at(11, 16, update('a', 13, 2), refused('Conflict')),
    getDuringRace: at(12, 17, { verb: 'get', key: 'a' }, ok(a2)),
    getAfterRace: at(18, 19, { verb: 'get', key: 'a' }, ok(a4)),
    duringOutage: at(20, 21, update('b', 14, 3), refused('Unavailable')),
    landsLate: at(22, 23, update('b', 15, 3), UNKNOWN),
    neverLands: at(24, 25, update('a', 16, 4), UNKNOWN),
    list: at(26, 27, { verb: 'list' }, listOf({ revision: 4, items: [a4] }, { revision: 4, items: [b3] })),
    seesLateWrite: at(30, 31, { verb: 'get', key: 'b' }, ok(b5)),
    getAgain: at(32, 33, { verb: 'get', key: 'b' }, ok(b5)),
    deleteA: at(40, 43, { verb: 'delete', key: 'a', basedOn: 4 }, ok()),
    deleteAgain: at(41, 44, { verb: 'delete', key: 'a', basedOn: 4 }, refused('NotFound')),
    createC: at(50, 51, { verb: 'create', key: 'c', value: 17 }, ok(c9001)),
    listAfterJump: at(48, 49, { verb: 'list' }, listOf({ revision: 9000, items: [b5] })),
    undoneUpdate: at(45.2, 45.3, update('b', 18, 5), ok(version('b', 18, 8001))),
    undoneList: at(45.4, 45.5, { verb: 'list' }, listOf({ revision: 8001, items: [version('b', 18, 8001)] })),
  };
  const log = [
    { type: 'ADDED', ...a2 },
    { type: 'ADDED', ...b3 },
    { type: 'MODIFIED', ...a4 },
    { type: 'MODIFIED', ...b5 },
    { type: 'DELETED', ...a4, revision: 6 },
    { type: 'ADDED', ...c9001 },
  ];
  const events = log.slice(1, 5).map((change, index) => ({ ...change, received: 60 + index }));
  const undoneEvents = [{ type: 'MODIFIED', ...version('b', 18, 8001), received: 45.6 }];
  const watches = [
    { from: 2, events },
    { from: 6, events: undoneEvents },
  ];
  return {
    ...operations,
    undoneEvents,
    log,
    events,
    history: { ...BLANK, log, operations: Object.values(operations), watches, undone: [{ from: 45, to: 46 }] },
  };
}

/** A sound history of several kinds: an order that comes and goes, a patch, a migration and two damaged files. */
function storyOfKinds() {
  const item = (name, revision, reserved) => version(`toppings/${name}`, 0, revision, { reserved });
  const order = version('orders/a', 10, 6, { portions: 2 });
  const [created, patched] = [version('reports/a', 11, 7), version('reports/a', 12, 9, { body: 11 })];
  const [ham, kale] = [item('ham', 4, 2), item('kale', 5, 2)];
  const list = (prefix, parity = undefined) => ({ verb: 'list', prefix, parity });
  const operations = {
    place: at(1, 4, { verb: 'create', key: order.key, value: 10 }, ok(order)),
    listStock: at(2, 3, list('toppings/'), listOf({ revision: 6, items: [ham, kale] })),
    outOfStock: at(5, 6, { verb: 'create', key: 'orders/b', value: 13 }, refused('Forbidden')),
    create: at(7, 8, { verb: 'create', key: created.key, value: 11 }, ok(created)),
    patch: at(9, 10, { verb: 'patch', key: created.key, value: 12, basedOn: 7 }, ok(patched)),
    get: at(11, 12, { verb: 'get', key: created.key }, ok(patched)),
    listOdd: at(13, 14, list('reports/', 1), listOf({ revision: 9, items: [] })),
    cancel: at(15, 16, { verb: 'delete', key: order.key, basedOn: 6 }, UNKNOWN),
  };
  const log = [
    { type: 'MODIFIED', ...ham },
    { type: 'MODIFIED', ...kale },
    { type: 'ADDED', ...order },
    { type: 'ADDED', ...created },
    { type: 'MODIFIED', ...patched },
    { type: 'DELETED', ...order, revision: 10 },
    { type: 'MODIFIED', ...item('ham', 11, 0) },
    { type: 'MODIFIED', ...item('kale', 12, 0) },
  ];
  const events = [log[2], log[5]].map((change, index) => ({ ...change, received: 20 + index }));
  const damaged = { kind: 'damaged', answer: '500' };
  const reads = {
    getDamaged: { request: { verb: 'get', key: created.key }, outcome: damaged },
    listDamaged: { request: list('reports/'), outcome: UNKNOWN },
    getSound: { request: { verb: 'get', key: order.key }, outcome: ok(order) },
    getAbsent: { request: { verb: 'get', key: 'orders/b' }, outcome: refused('NotFound') },
    listSound: { request: list('orders/'), outcome: listOf({ revision: 5000, items: [order] }) },
  };
  const refusedStart = { file: '7.log', revision: 9, refusal: 'its file 7.log is missing', reads: [] };
  const history = {
    ...BLANK,
    start: 3,
    stock: { items: [item('ham', 2, 0), item('kale', 3, 0)], portions: 3 },
    log,
    operations: Object.values(operations),
    watches: [{ prefix: 'orders/', from: 3, events }],
    reindexed: [{ from: 7, to: 8 }],
    inspections: [refusedStart, { file: '5.ldb', revision: 9, reads: Object.values(reads) }],
  };
  return { ...operations, ...reads, created, patched, refusedStart, log, events, history };
}

function itFinds(plants, tell) {
  for (const [what, [name, plant]] of Object.entries(plants)) {
    it(`finds ${what}: ${name}`, () => {
      const parts = tell();
      plant(parts);
      expect(check(parts.history).map((violation) => violation.name)).to.deep.equal([name]);
    });
  }
}

describe('the history checker', () => {
  it('accepts overlapping requests, and writes of unknown outcome that land late or never', () => {
    expect(check(story().history)).to.deep.equal([]);
  });

  const plants = {
    'an acknowledged create that the log lacks': ['lost write', (s) => s.log.pop()],
    'a revision that was undone and issued again': [
      'reused revision',
      (s) => (s.undoneUpdate.outcome = ok(version('b', 18, 9001))),
    ],
    'a watch that goes on from an event that was undone': [
      'missed expiry',
      (s) => s.undoneEvents.push({ ...s.log.at(-1), received: 70 }),
    ],
    'a watch from a list that was undone': [
      'missed expiry',
      (s) => s.history.watches.push({ from: 8001, events: [{ ...s.log.at(-1), received: 70 }] }),
    ],
    'a list at a revision that no change or jump led to': [
      'impossible read',
      (s) => (s.listAfterJump.outcome.pages[0].revision = 8999),
    ],
    'a watch that lacks the last event before a jump': [
      'skipped event',
      (s) => s.events.splice(-1, 1, { ...s.log.at(-1), received: 70 }),
    ],
    'two acknowledged updates of one version': ['lost write', (s) => (s.loser.outcome = ok(version('a', 13, 4)))],
    'two acknowledged deletes of one version': ['lost write', (s) => (s.deleteAgain.outcome = ok())],
    'a write in the log that got 503': [
      'refused write took effect',
      (s) => (s.landsLate.outcome = refused('Unavailable')),
    ],
    'a change that nobody asked for': [
      'write from nowhere',
      (s) => s.log.push({ type: 'ADDED', ...version('d', 99, 9002) }),
    ],
    'a write applied twice': ['write from nowhere', (s) => s.log.push({ type: 'MODIFIED', ...c9001, revision: 9002 })],
    'an update of another version than it named': ['broken compare-and-swap', (s) => (s.landsLate.request.basedOn = 1)],
    'a gap in the revisions': ['broken log', (s) => (s.history.start = 0)],
    'a write ordered before one that had already ended': [
      'write out of order',
      (s) => Object.assign(s.createA, { invoked: 5, completed: 6 }),
    ],
    'a get that misses an acknowledged write': ['stale read', (s) => (s.getAfterRace.outcome = ok(a2))],
    'a get that misses what another get saw': ['stale read', (s) => (s.getAgain.outcome = ok(b3))],
    'a list that misses what a watcher saw': ['stale read', (s) => (s.events[2].received = 25.5)],
    'a 404 for an object that is deleted only later': [
      'stale read',
      (s) => (s.getAfterRace.outcome = refused('NotFound')),
    ],
    'a conflict with a version that is gone': ['stale read', (s) => (s.neverLands.outcome = refused('Conflict'))],
    'a list from before an acknowledged write': [
      'stale read',
      (s) => (s.list.outcome = listOf({ revision: 3, items: [a2, b3] })),
    ],
    'a get of a write that never landed': ['impossible read', (s) => (s.getAgain.outcome = ok(version('b', 14, 5)))],
    'a get of a write not yet invoked': [
      'impossible read',
      (s) => Object.assign(s.getAgain, { invoked: 8, completed: 9 }),
    ],
    'a page from a later state': ['torn list', (s) => (s.list.outcome.pages[1].items = [b5])],
    'a page that names another revision': ['torn list', (s) => (s.list.outcome.pages[1].revision = 5)],
    'a list that lacks its last object': ['torn list', (s) => s.list.outcome.pages.pop()],
    'a watch that lacks its first event': ['skipped event', (s) => s.events.shift()],
    'a watch that lacks an event in the middle': ['skipped event', (s) => s.events.splice(1, 1)],
    'an event sent twice': ['repeated event', (s) => s.events.push({ ...s.events.at(-1), received: 70 })],
    'an event with another value than the log': ['wrong event', (s) => (s.events[0].value = 99)],
    'a 500': ['unexpected answer', (s) => (s.getAgain.outcome = { kind: 'unexpected', answer: '500' })],
  };
  itFinds(plants, story);

  it('accepts whole transactions, patches, selectors, and damage that is named', () => {
    expect(check(storyOfKinds().history)).to.deep.equal([]);
  });

  const plantsAmongKinds = {
    'an order that went and gave back only one item': ['torn transaction', (s) => s.log.pop()],
    'an order that went and gave back nothing': ['torn transaction', (s) => s.log.splice(-2)],
    'stock that changed with no order': ['torn transaction', (s) => s.log.push({ ...s.log.at(-1), revision: 13 })],
    'a jump in the middle of a transaction': ['torn transaction', (s) => (s.log.at(-1).revision = 5001)],
    'a list that shows half of a transaction': [
      'torn transaction',
      (s) => (s.listStock.outcome = listOf({ revision: 4, items: [s.log[0], s.history.stock.items[1]] })),
    ],
    'more reserved than the orders hold': ['wrong stock', (s) => (s.log.at(-1).reserved = 1)],
    'more reserved than there is': ['wrong stock', (s) => (s.history.stock.portions = 1)],
    'a patch that changed the body': ['wrong body', (s) => (s.log[4].body = s.patched.body = 12)],
    'a create that stored another body': [
      'wrong body',
      (s) => [s.created, s.patched, s.log[3], s.log[4]].forEach((each) => (each.body = -1)),
    ],
    'a get with the right metadata and another body': [
      'impossible read',
      (s) => (s.get.outcome = ok({ ...s.patched, body: -1 })),
    ],
    'a list with an object that its selector leaves out': [
      'torn list',
      (s) => s.listOdd.outcome.pages[0].items.push(s.patched),
    ],
    'a watch of one kind that lacks an event': ['skipped event', (s) => s.events.shift()],
    'a gap in the revisions after the index was rebuilt': ['broken log', (s) => (s.history.reindexed[0].to = 7)],
    'damage in a store that nobody damaged': ['unexpected answer', (s) => (s.get.outcome = s.getDamaged.outcome)],
    'a refusal to start that names no file': ['unnamed damage', (s) => (s.refusedStart.refusal = 'Corruption')],
    'a damaged object that gets 503': ['unnamed damage', (s) => (s.getDamaged.outcome = refused('Unavailable'))],
    'a damaged object that gets no answer': ['unnamed damage', (s) => (s.getDamaged.outcome = UNKNOWN)],
    'an older state from a damaged store': ['damage served', (s) => (s.getDamaged.outcome = ok(s.created))],
    'a list with a garbled object': [
      'damage served',
      (s) => (s.listDamaged.outcome = listOf({ revision: 5000, items: [{ ...s.patched, body: -1 }] })),
    ],
    'a damaged object that gets 404': ['damage taken for absent', (s) => (s.getDamaged.outcome = refused('NotFound'))],
    'a list that leaves a damaged object out': [
      'damage taken for absent',
      (s) => (s.listDamaged.outcome = listOf({ revision: 5000, items: [] })),
    ],
  };
  itFinds(plantsAmongKinds, storyOfKinds);
});
