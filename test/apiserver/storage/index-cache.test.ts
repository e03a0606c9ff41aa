import { mock } from 'node:test';
import { expect } from 'chai';
import { openBackend } from '../../../src/apiserver/storage/backends/open-backend.js';
import { labelledCodec } from './support/labelled-codec.js';
import { put, remove, scanned, useStores } from './support/stores.js';

describe('a list by label that is repeated', () => {
  const { open, directory } = useStores();
  let store, reader;
  const paint = (name, color, size = 'small') => put(store, `g/k/${name}`, { color, size });
  async function red() {
    const wanted = [{ of: 'label', name: 'color', values: ['red'] }];
    const entries = await scanned(store.snapshot(), { range: { prefix: 'g/k/' }, wanted });
    return entries.map(({ key }) => key.slice('g/k/'.length));
  }
  beforeEach(async () => {
    const backend = await openBackend(`level:${await directory()}`);
    reader = backend.reader;
    store = await open(backend, { cacheBytes: 1 }, { codec: labelledCodec() });
    await Promise.all([paint('a', 'red'), paint('b', 'blue')]);
  });
  afterEach(() => mock.restoreAll());

  it('asks the index again only when an object has gained or lost the label', async () => {
    const reads = mock.method(reader, 'index');
    const outcome = async () => [await red(), reads.mock.callCount()];
    expect(await outcome()).to.deep.equal([['a'], 1]);
    await Promise.all([paint('a', 'red', 'large'), paint('c', 'green')]);
    expect(await outcome()).to.deep.equal([['a'], 1]);
    await paint('b', 'red');
    expect(await outcome()).to.deep.equal([['a', 'b'], 2]);
    await remove(store, 'g/k/a');
    expect(await outcome()).to.deep.equal([['b'], 3]);
  });

  it('does not go by an answer that a write has overtaken', async () => {
    const read = reader.index.bind(reader);
    async function overtaken(...query) {
      const answer = await read(...query);
      await paint('b', 'red');
      return answer;
    }
    mock.method(reader, 'index', overtaken, { times: 1 });
    await red();
    expect(await red()).to.deep.equal(['a', 'b']);
  });
});
