import { expect } from 'chai';
import {
  BETA_SHELVES,
  failureIn,
  GROUP,
  namesIn,
  shelf,
  SHELVES,
  shelvesIn,
  V1,
} from '../../../fixtures/library-objects.js';
import { useApiServers } from '../../../support/api-server.js';
import { shelfSource } from './shelf-source.js';

describe('reading an external resource', () => {
  const start = useApiServers();
  let source, api;
  async function serve(options = {}, names = 'abcdefgh') {
    source = shelfSource(options);
    [...names].forEach((name, index) => source.add(name, { title: index % 2 ? 'Odd' : 'Even' }, { labels: { name } }));
    api = await start({ api: source.api });
  }
  async function pagesOf(query, betweenPages = () => undefined) {
    const pages = [];
    for (let token = ''; token !== undefined; betweenPages()) {
      const reply = await api.get(`${SHELVES}?${query}&continue=${token}`);
      pages.push(namesIn(reply).join(''));
      token = reply.body.metadata.continue;
    }
    return pages;
  }

  it("selects by a field that is not marked @selectable, under its name in the request's version", async () => {
    await serve();
    source.rows.get('east/c').spec.curator = 'ann';
    expect(namesIn(await api.get(`${SHELVES}?fieldSelector=spec.curator=ann`))).to.deep.equal(['c']);
    expect(namesIn(await api.get(`${BETA_SHELVES}?fieldSelector=spec.keeper=ann`))).to.deep.equal(['c']);
    expect(namesIn(await api.delete(`${SHELVES}?fieldSelector=spec.curator=ann`))).to.deep.equal(['c']);
    expect(namesIn(await api.get(SHELVES)).join('')).to.equal('abdefgh');
  });

  it('gives an object the same UID and resourceVersion on any server and in any version, until it changes', async () => {
    await serve();
    const { metadata } = (await api.get(`${SHELVES}/a`)).body;
    expect(metadata.uid).to.match(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
    expect((await (await start({ api: source.api })).get(BETA_SHELVES)).body.items[0].metadata).to.deep.equal(metadata);
    source.rows.get('east/a').spec.title = 'Changed behind its back';
    const later = (await api.get(`${SHELVES}/a`)).body.metadata;
    expect([later.uid === metadata.uid, later.resourceVersion === metadata.resourceVersion]).to.deep.equal([
      true,
      false,
    ]);
  });

  it('shows nothing of another namespace or name, whatever the source gives', async () => {
    await serve();
    expect((await api.get(`${shelvesIn('west')}/a`)).code).to.equal(404);
    expect((await api.get(`${SHELVES}/A`)).code).to.equal(404);
    expect(namesIn(await api.get(shelvesIn('west')))).to.deep.equal([]);
  });

  it('hands the source the user and the parsed selectors, and applies them itself', async () => {
    await serve();
    expect(namesIn(await api.get(`${SHELVES}?labelSelector=name!=b&fieldSelector=spec.title=Odd`))).to.deep.equal([
      ...'dfh',
    ]);
    expect(source.calls[0].context).to.deep.nested.include({
      'user.username': 'tester',
      namespace: 'east',
      labelSelector: [{ key: 'name', operator: 'NotIn', values: ['b'] }],
      fieldSelector: [{ key: 'spec.title', operator: 'In', values: ['Odd'] }],
    });
  });

  it('answers a list of one name with a get', async () => {
    await serve();
    expect(namesIn(await api.get(`${SHELVES}?fieldSelector=metadata.name=h`))).to.deep.equal(['h']);
    expect(source.calls.map(({ name }) => name)).to.deep.equal(['get']);
  });

  it("cuts pages to the client's size, whatever the source's", async () => {
    await serve();
    expect(await pagesOf('limit=2')).to.deep.equal(['ab', 'cd', 'ef', 'gh']);
    expect(await pagesOf('limit=5&resourceVersion=0')).to.deep.equal(['abcde', 'fgh']);
    expect(await pagesOf('limit=3&fieldSelector=spec.title=Odd')).to.deep.equal(['bdf', 'h']);
  });

  it('skips nothing when the object that ended a page goes', async () => {
    await serve();
    const listed = (await pagesOf('limit=2', () => source.rows.delete('east/b'))).join('');
    expect(new Set(listed)).to.deep.equal(new Set('abcdefgh'));
  });

  it('ends a page early, with a token, when a selector has matched nothing for long', async () => {
    await serve(
      { pageSize: 1 },
      Array.from({ length: 45 }, (_, index) => `s${index}`),
    );
    expect(await pagesOf('limit=9&labelSelector=name=s9')).to.deep.equal(['', 's9']);
  });

  it('sends the start of a long list before it has fetched the end, and breaks it if the source then fails', async () => {
    await serve({ pageSize: 1 }, '');
    for (const name of 'ab') source.add(name, { notices: ['x'.repeat(1_200_000)] });
    const { list } = source.methods;
    let fail;
    const outage = new Promise((resolve) => (fail = resolve));
    source.methods.list = (context) =>
      context.cursor ? outage.then(() => Promise.reject(new Error())) : list(context);
    const { upload, reply } = api.open('GET', SHELVES, {});
    upload.end();
    const { code, stream } = await reply;
    fail();
    expect([
      code,
      await stream.toArray().then(
        () => 'whole',
        () => 'broken',
      ),
    ]).to.deep.equal([200, 'broken']);
  });

  it('answers 503 while the source is down, keeps the cause from the client, and still serves discovery', async () => {
    await serve();
    const down = () => Promise.reject(Object.assign(new Error('password=secret'), { code: 404 }));
    Object.assign(source.methods, { get: down, list: down, create: down });
    const outage = `503 ServiceUnavailable: the source of shelves.${GROUP} is unavailable`;
    for (const reply of [
      api.get(`${SHELVES}/a`),
      api.get(SHELVES),
      api.delete(`${SHELVES}/a`),
      api.patch(`${SHELVES}/a`, {}),
    ]) {
      expect(failureIn(await reply)).to.equal(outage);
    }
    expect(failureIn(await api.post(SHELVES, shelf('z')))).to.equal(
      `${outage}; the write may or may not have been made`,
    );
    expect((await api.get(V1)).code).to.equal(200);
  });

  it('gives resourceVersions that nobody can take for numbers, and accepts them back', async () => {
    await serve();
    const { metadata, items } = (await api.get(SHELVES)).body;
    for (const { resourceVersion } of [metadata, items[0].metadata]) {
      expect(resourceVersion).to.match(/^x[\da-f]+$/);
      const codeFor = async (path) => (await api.get(`${path}?resourceVersion=${resourceVersion}`)).code;
      expect(await Promise.all([SHELVES, `${SHELVES}/a`, `${SHELVES}/a/status`].map(codeFor))).to.deep.equal([
        200, 200, 200,
      ]);
    }
  });

  describe('when the source gives an object that does not fit its type', () => {
    const UNFIT = `500 InternalError: Internal error occurred: the source of shelves.${GROUP} gave an invalid object "east/a": `;
    const nested = (depth) => (depth === 0 ? 1 : { a: nested(depth - 1) });

    for (const [spec, metadata, complaint] of [
      [
        { capacity: '12', title: null },
        {},
        'spec.title is required; spec.capacity must be of type int32, and is a string',
      ],
      [{ capacity: 2 ** 31 }, {}, 'spec.capacity must be of type int32, and is another number'],
      [{ capacity: NaN }, {}, 'spec.capacity must be of type int32, and is another number'],
      [{ capacity: 12n }, {}, 'spec.capacity must be of type int32, and is a bigint'],
      [{ books: {} }, {}, 'spec.books must be of type array, and is an object'],
      [{ tags: ['a', null] }, {}, 'spec.tags[1] must be of type string, and is null'],
      [{ access: 'Secret' }, {}, 'spec.access must be one of "Public", "Members", "Staff"'],
      [{ loans: { ann: { due: '2030-01-01 10:00' } } }, {}, 'spec.loans.ann.due must have the format date-time'],
      [{ extra: { a: 1n } }, {}, 'spec.extra.a must be JSON, and is a bigint'],
      [{ extra: nested(99) }, {}, 'spec is nested too deeply'],
      [{}, { uid: 7 }, 'metadata.uid must be of type string, and is a number'],
      [{}, { creationTimestamp: 'today' }, 'metadata.creationTimestamp must have the format date-time'],
    ]) {
      it(`says that ${complaint}`, async () => {
        await serve({}, '');
        source.add('a', spec, metadata);
        for (const reply of [api.get(`${SHELVES}/a`), api.get(BETA_SHELVES), api.patch(`${SHELVES}/a`, {})]) {
          expect(failureIn(await reply)).to.equal(UNFIT + complaint);
        }
      });
    }

    it('says that a write has been made, if the object is its answer', async () => {
      await serve({}, '');
      source.methods.create = () => source.add('a', { title: 1 });
      expect(failureIn(await api.post(SHELVES, shelf('a')))).to.equal(
        `${UNFIT}spec.title must be of type string, and is a number; the write has been made`,
      );
    });

    it('tells no other namespace of it', async () => {
      await serve({}, '');
      source.add('a', { title: 1 });
      expect(namesIn(await api.get(shelvesIn('west')))).to.deep.equal([]);
      expect((await api.get(`${shelvesIn('west')}/a`)).code).to.equal(404);
    });
  });

  it('takes a null for absent and a Date for a time, mends half a character, and serves what is out of bounds', async () => {
    await serve({}, '');
    const loans = { ann: { due: new Date(0), renewals: 0 } };
    source.add(
      'a',
      { title: '\ud83c', curator: null, books: null, access: null, capacity: 0, loans },
      { labels: null },
    );
    expect((await api.get(`${SHELVES}/a`)).body.spec).to.deep.equal({
      title: '\ufffd',
      access: 'Public',
      capacity: 0,
      loans: { ann: { due: '1970-01-01T00:00:00.000Z', renewals: 0 } },
    });
  });

  it('does not go round for ever with a cursor that stands still', async () => {
    await serve();
    source.methods.list = () => ({ items: [], cursor: 'same' });
    expect((await api.get(SHELVES)).code).to.equal(503);
  });

  it("aborts the source's call when the time is up", async () => {
    await serve();
    source.methods.get = () => new Promise(() => undefined);
    expect((await api.get(`${SHELVES}/a?timeout=50ms`)).code).to.equal(504);
    expect(source.calls[0].context.signal.aborted).to.equal(true);
  });

  it('refuses a past state, a foreign token and an unknown field', async () => {
    await serve();
    const codeFor = async (query) => (await api.get(`${SHELVES}?${query}`)).code;
    expect(await codeFor('resourceVersion=5&resourceVersionMatch=Exact')).to.equal(410);
    expect(await codeFor('limit=1&continue=e30')).to.equal(400);
    expect(await codeFor('fieldSelector=spec.colour=red')).to.equal(400);
  });
});
