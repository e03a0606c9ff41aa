import { expect } from 'chai';
import { failureIn, GROUP, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';

describe('the number of values in an object', () => {
  const start = useApiServers();
  const zeros = (count) => Array(count).fill(0);
  const tooWide = '413 RequestEntityTooLarge: Request entity too large: an object may hold at most 100000 values';

  it('is limited for a create, an apply and a patch alike', async () => {
    const server = await start();
    const wide = { ...shelf('a', { extra: { a: zeros(100_000) } }), apiVersion: `${GROUP}/v1`, kind: 'Shelf' };
    const asApply = { 'content-type': 'application/apply-patch+yaml' };
    expect(failureIn(await server.post(SHELVES, wide))).to.equal(tooWide);
    expect(failureIn(await server.patch(`${SHELVES}/a?fieldManager=m`, wide, asApply))).to.equal(tooWide);

    expect((await server.post(SHELVES, shelf('a', { extra: { a: zeros(99_900) } }))).code).to.equal(201);
    expect(failureIn(await server.patch(`${SHELVES}/a`, { spec: { extra: { b: zeros(100) } } }))).to.equal(tooWide);
    expect((await server.patch(`${SHELVES}/a`, { metadata: { labels: { a: 'b' } } })).code).to.equal(200);
  });
});
