import { expect } from 'chai';
import { useSessions } from './harness.js';
import { APIS, randomDraws, requestFor } from './random-requests.js';
import { kindsIn } from './requests.js';

const FIRST_SEED = Number(process.env.DIFFERENTIAL_SEED ?? 1);
const SEEDS = Number(process.env.DIFFERENTIAL_RUNS ?? 2);
const REQUESTS = 80;

describe('a random sequence of requests gets the same answers and events as from the twin', () => {
  const openSession = useSessions();

  for (const [name, api] of Object.entries(APIS)) {
    for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      it(`for ${name}, with seed ${seed}`, async () => {
        const session = await openSession();
        const kinds = kindsIn(session.namespace);
        const collection = kinds[name];
        const { resourceVersion } = (await session.ok(collection.list())).metadata;
        const everything = await session.watch(collection.watch(`resourceVersion=${resourceVersion}`));
        const selected = await session.watch(collection.watch(`resourceVersion=${resourceVersion}&labelSelector=a`));

        let succeeded = 0;
        let objects = [];
        for (const draw of randomDraws(api, seed, REQUESTS)) {
          const seen = objects.find(({ metadata }) => metadata.name === draw.name);
          const request = requestFor(kinds, draw, seen);
          if (await session.leavesNull(request)) continue;
          const { code } = await session.send(request);
          if (code < 300) succeeded++;
          objects = (await session.ok(collection.list())).items;
        }
        expect(succeeded).to.be.above(REQUESTS * 0.6);

        await session.ok(collection.create('last', undefined, { labels: { a: 'a' } }));
        const isLast = ({ object }) => object.metadata.name === 'last';
        expect(await everything.through(isLast)).to.have.length.above(REQUESTS / 4);
        expect((await selected.through(isLast)).map(({ type }) => type)).to.include.members(['ADDED', 'DELETED']);
      });
    }
  }
});
