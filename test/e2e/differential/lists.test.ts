import { expect } from 'chai';
import { eventually } from '../support/index.js';
import { describeCases, expectRefusal, namesIn, refused } from './cases.js';

const BAD_REQUEST = '400 BadRequest';
const FAR_FUTURE = '9000000000000000';

async function stock({ session, shelves }) {
  await session.ok(shelves.create('c', { title: 'x,y=z' }));
  await session.ok(shelves.create('a', { title: 'A', access: 'Staff' }, { labels: { k: '1', 'x.io/e': '' } }));
  return session.ok(shelves.create('b', { title: 'B' }, { labels: { k: '5', in: 'notin' } }));
}

const listWith =
  (query) =>
  ({ shelves }) =>
    shelves.list(query);
const badOptions = (query, ...causes) =>
  refused(listWith(query), '422 Invalid', 'ListOptions.meta.k8s.io "" is invalid', causes);

/** `expected` maps each selector to the names that it picks, or to 400. */
const selects = (parameter, expected) => async (context) => {
  await stock(context);
  const found = {};
  for (const selector of Object.keys(expected)) {
    const { code, body } = await context.session.send(
      context.shelves.list(`${parameter}=${encodeURIComponent(selector)}`),
    );
    found[selector] = code === 200 ? namesIn(body).join('') : code;
  }
  expect(found).to.deep.equal(expected);
};

// The 410 for a resourceVersion or a token that is too old needs a compaction: see test/apiserver/registry/list.test.ts.
describeCases('lists', {
  async "lists by name, under the store's resourceVersion"(context) {
    const { session, shelves } = context;
    const newest = await stock(context);
    await session.ok(shelves.delete('c'));
    const list = await session.ok(shelves.list());
    expect(list.items.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).to.deep.equal(['Shelf a', 'Shelf b']);
    const [ofList, ofItem] = [list, newest].map(({ metadata }) =>
      Number(session.ours.valueOf(metadata.resourceVersion)),
    );
    expect(ofList).to.be.above(ofItem);
  },
  async 'ignores the limit at resourceVersion 0, and a negative limit'(context) {
    const { session, shelves } = context;
    await stock(context);
    // The twin's cache may be behind.
    await eventually(
      async () =>
        expect(namesIn(await session.ok(shelves.list('resourceVersion=0&limit=1')))).to.deep.equal(['a', 'b', 'c']),
      { timeoutMs: 5000 },
    );
    expect(namesIn(await session.ok(shelves.list('limit=-1')))).to.deep.equal(['a', 'b', 'c']);
  },
  async 'lists at least a resourceVersion, and exactly it with a limit or Exact'(context) {
    const { session, shelves } = context;
    const at = `resourceVersion=${(await stock(context)).metadata.resourceVersion}`;
    const latest = `resourceVersion=${(await session.ok(shelves.create('d'))).metadata.resourceVersion}`;
    const found = [];
    for (const query of [
      latest,
      `${latest}&resourceVersionMatch=NotOlderThan`,
      `${at}&limit=9`,
      `${at}&resourceVersionMatch=Exact`,
    ]) {
      found.push(namesIn(await session.ok(shelves.list(query))).join(''));
    }
    expect(found).to.deep.equal(['abcd', 'abcd', 'abc', 'abc']);
  },
  async "shows the first page's snapshot on every page"(context) {
    const { session, shelves } = context;
    await stock(context);
    const first = await session.ok(shelves.list('limit=1'));
    await session.ok(shelves.delete('b'));
    await session.ok(shelves.create('d'));
    const second = await session.ok(shelves.list(`limit=2&continue=${first.metadata.continue}`));
    expect([
      namesIn(first),
      first.metadata.remainingItemCount,
      namesIn(second),
      second.metadata.continue,
    ]).to.deep.equal([['a'], 2, ['b', 'c'], undefined]);
    expect(session.ours.valueOf(second.metadata.resourceVersion)).to.equal(
      session.ours.valueOf(first.metadata.resourceVersion),
    );
    expectRefusal(
      await session.send(shelves.list(`resourceVersion=5&continue=${first.metadata.continue}`)),
      BAD_REQUEST,
      'specifying resource version is not allowed when using continue',
    );
  },
  async 'does not count what remains under a selector'(context) {
    await stock(context);
    const { metadata } = await context.session.ok(context.shelves.list('limit=1&labelSelector=k'));
    expect(metadata).to.have.keys('continue', 'resourceVersion');
  },
  async 'times out on a resourceVersion from the future'({ session, shelves }) {
    const outcome = await session.send(shelves.list(`resourceVersion=${FAR_FUTURE}`));
    expectRefusal(outcome, '504 Timeout', `Timeout: Too large resource version: ${FAR_FUTURE}, current: `, [
      'ResourceVersionTooLarge',
    ]);
    expect(outcome.retryAfter).to.equal('1');
  },
  'refuses an unparsable resourceVersion': refused(listWith('resourceVersion=x'), BAD_REQUEST, 'resource version'),
  'refuses an unparsable limit': refused(listWith('limit=x'), BAD_REQUEST, 'limit'),
  'refuses an unparsable timeoutSeconds': refused(listWith('timeoutSeconds=x'), BAD_REQUEST, 'timeoutSeconds'),
  'refuses an unparsable token': refused(listWith('continue=x'), BAD_REQUEST, 'continue'),
  'refuses an unknown resourceVersionMatch': badOptions(
    'resourceVersion=1&resourceVersionMatch=x',
    'FieldValueNotSupported resourceVersionMatch',
  ),
  'refuses resourceVersionMatch without a resourceVersion': badOptions(
    'resourceVersionMatch=Exact',
    'FieldValueForbidden resourceVersionMatch',
  ),
  'refuses resourceVersionMatch with continue': badOptions(
    'resourceVersion=1&resourceVersionMatch=Exact&continue=x',
    'FieldValueForbidden resourceVersionMatch',
  ),
  'refuses Exact with 0': badOptions(
    'resourceVersion=0&resourceVersionMatch=Exact',
    'FieldValueForbidden resourceVersionMatch',
  ),
  'refuses sendInitialEvents': badOptions('sendInitialEvents=true', 'FieldValueForbidden sendInitialEvents'),
});

describeCases('selectors', {
  'follows the label grammar': selects('labelSelector', {
    '': 'abc',
    k: 'ab',
    '!k': 'c',
    'k=1': 'a',
    'k==1': 'a',
    'k!=1': 'bc',
    'k in (1,5)': 'ab',
    'k notin (1)': 'bc',
    'k>1': 'b',
    'k<5': 'a',
    'k>0,k!=5': 'a',
    ' k = 1 , x.io/e ': 'a',
    'x.io/e=': 'a',
    'x.io/e in ()': 'a',
    'x.io/e in (a,)': 'a',
    'x.io/e in (,a)': 'a',
    'in in (notin)': 'b',
    'in=notin': 'b',
    constructor: '',
    '!constructor': 'abc',
    'k=1,k=5': '',
  }),
  'refuses what is outside the label grammar': selects('labelSelector', {
    'k in 1': 400,
    'k in (1': 400,
    'k>x': 400,
    'k>': 400,
    'k>-1': 400,
    'k=1,': 400,
    ',k': 400,
    '!k=1': 400,
    '=1': 400,
    'k=a b': 400,
    'k===1': 400,
    '-k': 400,
    'a/b/c': 400,
    'k in (1 5)': 400,
    '!': 400,
  }),
  'selects by name, namespace and the selectable fields': selects('fieldSelector', {
    'metadata.name=a': 'a',
    'metadata.name==a': 'a',
    'metadata.name!=a': 'bc',
    'metadata.namespace!=x': 'abc',
    'metadata.namespace=x': '',
    'spec.title=B': 'b',
    'spec.access=Public,spec.title!=B': 'c',
    'spec.title=x\\,y\\=z': 'c',
    'spec.title=': '',
    'metadata.name=a,': 'a',
    'spec.title': 400,
    'spec.title=a=b': 400,
    'spec.title=\\x': 400,
  }),
  'refuses a field that the schema lacks': refused(
    listWith('fieldSelector=spec.colour%3Dx'),
    BAD_REQUEST,
    'field label not supported: spec.colour',
  ),
  async 'selects a boolean by its text, and an absent field as empty'({ session, authors }) {
    const labels = { test: session.namespace };
    for (const [suffix, active] of [
      ['t', true],
      ['f', false],
      ['u', undefined],
    ])
      await session.ok(authors.create(`${session.namespace}-${suffix}`, { active }, { labels }));
    for (const [value, suffix] of [
      ['true', 't'],
      ['false', 'f'],
      ['', 'u'],
    ]) {
      const list = await session.ok(
        authors.list(`labelSelector=test%3D${session.namespace}&fieldSelector=spec.active%3D${value}`),
      );
      expect(namesIn(list)).to.deep.equal([`${session.namespace}-${suffix}`]);
    }
  },
});
