import { expect } from 'chai';
import { check } from './checker/check.js';

const version = (key, value, revision) => ({ key, value, revision });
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

/** A sound history with a race, an outage, a write that lands late and one that is undone. A test spoils one part of it. */
function story() {
  const at = (invoked, completed, request, outcome) => ({ server: 'one', request, outcome, invoked, completed });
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
    history: { start: 1, log, operations: Object.values(operations), watches, undone: [{ from: 45, to: 46 }] },
  };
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
  for (const [what, [name, plant]] of Object.entries(plants)) {
    it(`finds ${what}: ${name}`, () => {
      const parts = story();
      plant(parts);
      expect(check(parts.history).map((violation) => violation.name)).to.deep.equal([name]);
    });
  }
});
