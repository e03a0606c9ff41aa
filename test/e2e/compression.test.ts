import { gunzipSync } from 'node:zlib';
import { expect } from 'chai';
import { shelf, shelvesIn } from '../fixtures/library-objects.js';
import { freshNamespace, plane } from './support/index.js';
import { libraryServer, useTwins } from './support/twin.js';

const TIMES = 40;

describe('a large reply', () => {
  useTwins();
  let path;
  before(async () => {
    const shelves = shelvesIn(await freshNamespace());
    await plane.client.requestOk(shelves, { body: shelf('large', { notices: ['n'.repeat(140_000)] }) });
    path = `${shelves}/large`;
  });

  async function replies(client, headers) {
    const all = [];
    while (all.length < TIMES) all.push(await client.request(path, { headers }));
    return all;
  }
  const nameIn = (bytes) => JSON.parse(bytes.toString()).metadata.name;

  it('is always compressed for a client that asks for that, through the aggregator or not', async () => {
    for (const client of [plane.client, libraryServer.client]) {
      const all = await replies(client, { 'user-agent': 'asking', 'accept-encoding': 'gzip' });
      expect(all.map(({ bytes }) => nameIn(gunzipSync(bytes)))).to.deep.equal(Array(TIMES).fill('large'));
    }
  });

  it('is soon no longer compressed for the aggregator to expand', async () => {
    const all = await replies(plane.client, { 'user-agent': 'not-asking' });
    expect(all.map(({ bytes }) => nameIn(bytes))).to.deep.equal(Array(TIMES).fill('large'));
    // The aggregator does not know the length of what it expands.
    expect(all.map(({ headers }) => 'content-length' in headers)).to.deep.equal(all.map((_, at) => at >= 15));
  });
});
