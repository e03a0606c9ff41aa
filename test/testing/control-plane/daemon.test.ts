import { expect } from 'chai';
import { Authority } from '../../../src/testing/control-plane/authority.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { HttpsClient } from '../../../src/testing/control-plane/https-client.js';
import { Supervisor } from '../../../src/testing/control-plane/supervisor.js';
import { stillRunning } from '../../e2e/support/processes.js';
import { useScratchDirs } from '../../e2e/support/scratch.js';

const SERVER = `
  if (process.argv.includes('broken')) throw new Error('no such setting');
  process.on('SIGTERM', () => process.exit(0));
  const { cert, key, port } = process.env;
  require('node:https')
    .createServer({ cert, key }, (request, response) => {
      if (request.url === '/crash') process.exit(7);
      if (request.url === '/cut') response.write('1\\n', () => response.destroy());
      else response.end(process.argv.slice(1).join());
    })
    .listen(Number(port), '127.0.0.1');`;

describe('a daemon', () => {
  const scratchDir = useScratchDirs();
  let supervisor, client, daemon, crashes;

  beforeEach(async () => {
    crashes = [];
    supervisor = new Supervisor(scratchDir(), (error) => crashes.push(error.message.split('\n')[0]));
    const authority = await Authority.create('ca');
    const port = await supervisor.port();
    const env = { port, ...(await authority.issue({ commonName: 'echo', hosts: ['127.0.0.1'] })) };
    client = new HttpsClient({ port, ca: authority.cert, admin: {} });
    daemon = supervisor.daemon({
      name: 'echo',
      command: [process.execPath, '--eval', SERVER],
      env,
      probe: { client, path: '/' },
      holdsData: true,
    });
  });
  afterEach(() => supervisor.teardown.run());

  it('starts again on the same port with other arguments, after a kill that is no crash', async () => {
    await daemon.start(['first']);
    await daemon.kill();
    await daemon.start(['second']);
    expect((await client.request('/')).text).to.equal('second');
    expect(crashes).to.eql([]);
  });

  it('fails to start with the end of its log', async () => {
    const message = await daemon.start(['broken']).catch((error) => error.message);
    expect(message).to.match(/^echo did not start: it ended with 1\n[^]*Error: no such setting/);
  });

  it('reports an end that nobody asked for', async () => {
    await daemon.start();
    await client.request('/crash').catch(() => undefined);
    await eventually(() => expect(crashes).to.eql(['echo stopped by itself: it ended with 7']));
  });

  it('answers nothing while paused, and again once resumed', async () => {
    await daemon.start();
    daemon.pause();
    const outcome = await client.request('/', { signal: AbortSignal.timeout(200) }).catch((error) => error.name);
    expect(outcome).to.equal('AbortError');
    daemon.resume();
    expect((await client.request('/')).status).to.equal(200);
  });

  it('stops gracefully while paused', async () => {
    await daemon.start();
    daemon.pause();
    expect(await daemon.stop()).to.equal(0);
  });

  it('ends with its supervisor', async () => {
    await daemon.start();
    const { pid } = daemon;
    await supervisor.teardown.run();
    expect(stillRunning([pid])).to.eql([]);
  });

  it('has a broken stream reported as an error, not as an end', async () => {
    await daemon.start();
    const stream = await client.stream('/cut');
    expect(await stream.next()).to.equal(1);
    expect(await stream.next().catch((error) => error.code)).to.equal('ECONNRESET');
  });
});
