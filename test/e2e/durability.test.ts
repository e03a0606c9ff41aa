import { expect } from 'chai';
import { eventually, plane, server } from './support/index.js';
import { pizza, useRestaurant } from './support/restaurant.js';

describe('after kill -9 in the middle of writes', () => {
  const here = useRestaurant();

  it('has every acknowledged write, and never reuses a revision', async function () {
    this.timeout(90_000);
    const acknowledged = [];
    // If the server dies part-way through a reply, the aggregator can only hang up. That write's outcome is unknown.
    function unlessCutByKill(error) {
      if (error.code !== 'ECONNRESET' || server.process.pid !== undefined) throw error;
    }
    async function writeUntilRefused(writer) {
      for (let count = 0; count < 10_000; count++) {
        const body = pizza(`p-${writer}-${count}`, { tomato: 1 });
        const reply = await plane.client.request(here.pizzas, { body }).catch(unlessCutByKill);
        if (reply === undefined) continue;
        if (reply.status !== 201) return reply.status;
        acknowledged.push(reply.body);
      }
    }
    const writers = Array.from({ length: 8 }, (_, writer) => writeUntilRefused(writer));
    await eventually(() => expect(acknowledged.length).to.be.above(100));
    await server.process.kill();
    expect(await Promise.all(writers)).to.deep.equal(Array(8).fill(503));

    await server.restart();
    const { items } = await plane.client.requestOk(here.pizzas);
    expect(items).to.deep.include.members(acknowledged);
    const revisionOf = ({ metadata }) => Number(metadata.resourceVersion);
    expect(revisionOf(await here.create(pizza('later')))).to.be.above(Math.max(...items.map(revisionOf)));
  });
});
