import { expect } from 'chai';
import { BETA_SHELVES, failureIn, namesIn, shelf, SHELVES, shelvesIn, V1 } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';

describe('list', () => {
  const start = useApiServers();
  async function stocked(options = {}) {
    const server = await start(options);
    await server.post(SHELVES, shelf('c'));
    await server.post(SHELVES, shelf('a', { access: 'Staff' }, { labels: { floor: '1' } }));
    await server.post(SHELVES, shelf('b', {}, { labels: { floor: '2' } }));
    await server.post(shelvesIn('west'), shelf('a'));
    return server;
  }

  for (const [path, names] of [
    [SHELVES, 'a b c'],
    [shelvesIn('eas'), ''],
    [`${V1}/shelves`, 'a b c a'],
    [`${SHELVES}?labelSelector=floor!=1`, 'b c'],
    [`${SHELVES}?labelSelector=floor>1`, 'b'],
    [`${V1}/shelves?fieldSelector=metadata.name=a`, 'a a'],
    [`${V1}/shelves?fieldSelector=metadata.namespace!=east`, 'a'],
    [`${SHELVES}?fieldSelector=metadata.namespace=west`, ''],
    [`${SHELVES}?fieldSelector=metadata.name=a,metadata.name=b`, ''],
    [`${BETA_SHELVES}?fieldSelector=spec.access=Public`, 'b c'],
    [`${SHELVES}?limit=1&resourceVersion=0`, 'a b c'],
    [`${SHELVES}?limit=-1`, 'a b c'],
  ]) {
    it(`gives "${names}" for ${path}`, async () => {
      expect(namesIn(await (await stocked()).get(path)).join(' ')).to.equal(names);
    });
  }

  it("shows the first page's state on every page", async () => {
    const server = await stocked();
    const resourceVersion = String(server.store.revision);
    const first = await server.get(`${V1}/shelves?limit=2`);
    expect(first.body).to.include({ kind: 'ShelfList', apiVersion: 'library.example.com/v1' });
    expect(first.body.metadata).to.include({ resourceVersion, remainingItemCount: 2 });
    await server.delete(`${SHELVES}/c`);
    const second = await server.get(`${V1}/shelves?limit=2&continue=${first.body.metadata.continue}`);
    expect([namesIn(first), namesIn(second), second.body.metadata]).to.deep.equal([
      ['a', 'b'],
      ['c', 'a'],
      { resourceVersion },
    ]);
  });

  it('gives no count of the rest under a selector', async () => {
    const { body } = await (await stocked()).get(`${SHELVES}?limit=1&labelSelector=floor`);
    expect(body.metadata).to.have.keys('resourceVersion', 'continue');
  });

  it('shows an old state only when asked for exactly that', async () => {
    const server = await stocked();
    const at = `${SHELVES}?resourceVersion=${server.store.revision}`;
    await server.delete(`${SHELVES}/c`);
    const replies = await Promise.all(
      ['', '&resourceVersionMatch=Exact', '&limit=9'].map((more) => server.get(at + more)),
    );
    expect(replies.map((reply) => namesIn(reply).join(''))).to.deep.equal(['ab', 'abc', 'abc']);
  });

  it('answers 410 for a state that is gone, with a token that goes on in the latest one', async () => {
    const server = await stocked({ limits: { windowBytes: 1, historyMs: 0 } });
    const { metadata } = (await server.get(`${SHELVES}?limit=1`)).body;
    for (const name of ['d', 'e', 'f']) await server.post(SHELVES, shelf(name));
    expect(failureIn(await server.get(`${SHELVES}?limit=1&resourceVersion=${metadata.resourceVersion}`))).to.equal(
      '410 Expired: The resourceVersion for the provided list is too old.',
    );
    const gone = await server.get(`${SHELVES}?continue=${metadata.continue}`);
    expect(gone.code).to.equal(410);
    expect(namesIn(await server.get(`${SHELVES}?continue=${gone.body.metadata.continue}`)).join('')).to.equal('bcdef');
  });

  it('answers 504 for a resourceVersion that never comes', async () => {
    const server = await start();
    const { code, headers, body } = await server.get(`${SHELVES}?resourceVersion=${server.store.revision + 1}`);
    expect([code, headers['retry-after'], body.details.causes[0].reason]).to.deep.equal([
      504,
      '1',
      'ResourceVersionTooLarge',
    ]);
  });

  for (const [query, code] of [
    ['resourceVersion=x', 400],
    ['limit=x', 400],
    ['continue=x', 400],
    ['labelSelector=a%20b', 400],
    ['fieldSelector=spec.colour=red', 400],
    ['fieldSelector=spec.title.length=1', 400],
    ['fieldSelector=spec.location=hall', 400],
    ['fieldSelector=spec.tags=a', 400],
    ['fieldSelector=spec.books.isbn=1', 400],
    ['fieldSelector=spec.books.0.isbn=1', 400],
    ['fieldSelector=spec.translations=a', 400],
    ['fieldSelector=spec.translations.=a', 400],
    ['fieldSelector=spec.loans.ann=a', 400],
    ['fieldSelector=spec.extra.a=1', 400],
    ['fieldSelector=spec.constructor=1', 400],
    ['continue=x&resourceVersion=5', 400],
    ['resourceVersionMatch=Exact', 422],
    ['resourceVersionMatch=Exact&resourceVersion=0', 422],
    ['resourceVersionMatch=Near&resourceVersion=1', 422],
    ['sendInitialEvents=true', 422],
    ['watch=1&sendInitialEvents=true', 422],
    ['watch=1&resourceVersionMatch=NotOlderThan', 422],
    ['watch=1&fieldSelector=spec.colour=red', 400],
    ['watch=1&timeoutSeconds=x', 400],
  ]) {
    it(`answers ${code} to ?${query}`, async () => {
      expect((await (await start()).get(`${SHELVES}?${query}`)).body).to.include({ kind: 'Status', code });
    });
  }
});
