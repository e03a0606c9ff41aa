import { connect } from 'node:http2';
import { expect } from 'chai';
import { postgres, usePostgres } from '../../support/postgres.js';
import { tally } from '../resilience/own-servers.js';
import { eventually } from '../support/index.js';
import { progress } from '../support/programs.js';
import { pizza, pizzasIn } from '../support/restaurant.js';
import { useMountNamespaces } from './installed/container.js';
import { Installation } from './installed/installation.js';
import { cluster, useOwnCluster } from './installed/own-cluster.js';
import { applyAndGetExamples, complaintsOf } from './installed/smoke.js';

const WRITERS = 8;
const READERS = 4;
/** Shows that the load is flowing, before the first step and after each. */
const WRITES_PER_STEP = 50;
const PIZZAS = pizzasIn('kube-public');
let pizzaCount = 0;

/** Creates and reads pizzas through the aggregator without a pause, and retries nothing. */
function startLoad({ client, plane }, readers) {
  const { cert, key } = plane.admin;
  const session = connect(client.url, { ca: plane.authorities.serving.cert, cert, key });
  const send = (headers, body = undefined) =>
    new Promise((resolve) => {
      let status;
      const stream = session.request(headers).on('response', (head) => (status = head[':status']));
      stream.on('error', ({ code }) => resolve(code)).on('close', () => resolve(status));
      stream.resume().end(body && JSON.stringify(body));
    });

  const [acknowledged, failedWrites, reads] = [[], [], []];
  async function write() {
    const name = `p${pizzaCount++}`;
    const status = await send({ ':path': PIZZAS, ':method': 'POST', 'content-type': 'application/json' }, pizza(name));
    if (status === 201) acknowledged.push(name);
    else failedWrites.push(status);
  }
  // The newest, so that a server that lags behind the other fails it.
  const read = async () => reads.push(await send({ ':path': `${PIZZAS}/${acknowledged.at(-1) ?? ''}` }));

  let isOver = false;
  const loops = [...Array(WRITERS).fill(write), ...Array(readers).fill(read)].map(async (step) => {
    while (!isOver) await step();
  });
  return {
    untilFlowing() {
      const goal = acknowledged.length + WRITES_PER_STEP;
      return eventually(() => expect(acknowledged.length).to.be.at.least(goal));
    },
    async stop() {
      isOver = true;
      await Promise.all(loops);
      session.close();
      return { acknowledged, failedWrites, reads };
    },
  };
}

describe('the Deployment on PostgreSQL, with two pods behind its Service', function () {
  this.timeout(300_000);
  useMountNamespaces();
  useOwnCluster();
  usePostgres();
  let installation;

  before('install', async () => {
    installation = await Installation.apply(cluster, 'artifacts/variants/deployment-postgres');
    await installation.useDatabase(await postgres.createDatabase());
    await installation.startPod();
    await installation.startPod();
  });
  after(() => installation?.remove());

  it('serves the examples', async () => {
    await applyAndGetExamples(cluster);
    expect(installation.pods.flatMap(complaintsOf)).to.deep.equal([]);
  });

  it('fails no request and loses no write in a rolling restart under writers and readers', () => rollUnder(READERS));

  it('fails no write in a rolling restart under writers alone', () => rollUnder(0));

  async function rollUnder(readers) {
    // The aggregator keeps one connection, which is to the first pod. It moves to the second, and so both leave busy.
    const old = [...installation.pods];
    const exits = [];
    const load = startLoad(cluster, readers);
    let outcome;
    try {
      await load.untilFlowing();
      for (const [index, leaving] of old.entries()) {
        const fresh = await installation.startPod();
        installation.sendTo(old[index + 1] ?? fresh);
        exits.push(await installation.stopPod(leaving));
        await load.untilFlowing();
      }
    } finally {
      outcome = await load.stop();
    }

    const { acknowledged, failedWrites, reads } = outcome;
    progress(`${failedWrites.length} writes failed and ${acknowledged.length} succeeded, beside ${reads.length} reads`);
    expect(exits).to.deep.equal([0, 0]);
    expect(tally([...failedWrites, ...reads.filter((status) => status !== 200)])).to.deep.equal({});
    const stored = new Set((await cluster.client.requestOk(PIZZAS)).items.map(({ metadata }) => metadata.name));
    expect(acknowledged.filter((name) => !stored.has(name))).to.deep.equal([]);
  }
});
