import { expect } from 'chai';
import { silentLogger } from '../../../../src/apiserver/machinery/logger.js';
import { EventQueue } from '../../../../src/apiserver/server/audit/event-queue.js';
import { queuedAuditor } from '../../../../src/apiserver/server/audit/open-auditor.js';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { GROUP } from '../../../fixtures/library-objects.js';
import { startApiServer } from '../../../support/api-server.js';

const MEGABYTE = 1024 * 1024;
const SHELVES = `/apis/${GROUP}/v1/shelves`;

describe('an audit log that does not keep up', () => {
  let server, auditor, written, lost, made, resume, isBroken;
  beforeEach(async () => {
    [written, lost, made, isBroken] = [[], 0, 0, false];
    const resumed = new Promise((resolve) => (resume = resolve));
    const sink = {
      async write(lines) {
        if (isBroken) throw new Error('ENOSPC');
        await resumed;
        written.push(...lines.map((line) => JSON.parse(line)));
      },
      close: async () => undefined,
    };
    const queue = new EventQueue(sink, silentLogger, () => lost++);
    auditor = queuedAuditor({ rules: [{ level: 'Metadata' }] }, queue, () => made++);
    server = await startApiServer({ auditor });
  });
  afterEach(async () => {
    isBroken = false;
    resume();
    await server.close();
    await auditor.close();
  });

  const fill = () => {
    for (let id = 0; id < 40; id++) auditor.record({ level: 'Metadata', padding: 'x'.repeat(MEGABYTE) });
  };

  it('holds a request back until its first event is written, and lets a probe pass', async () => {
    const answer = server.get(SHELVES).then(({ code }) => [code, written[0]?.stage]);
    await eventually(() => expect(made).to.be.above(0));
    expect((await server.get('/livez')).code).to.equal(200);
    resume();
    expect(await answer).to.deep.equal([200, 'RequestReceived']);
  });

  it('times a request out without having served it', async () => {
    expect((await server.get(`${SHELVES}?timeout=50ms`)).code).to.equal(504);
  });

  it('refuses a request by name after waiting 5 s for it', async () => {
    expect((await server.get(SHELVES)).body).to.include({
      code: 429,
      message: 'the audit log does not keep up, please try again later',
    });
  });

  it('refuses a request while the log fails, serves discovery, and records both afterwards', async () => {
    isBroken = true;
    expect((await server.get(SHELVES)).body).to.include({
      code: 429,
      message: 'the audit log cannot be written, please try again later',
    });
    expect((await server.get(`/apis/${GROUP}/v1`)).code).to.equal(200);
    isBroken = false;
    resume();
    const codes = () => written.flatMap(({ responseStatus }) => responseStatus?.code ?? []);
    await eventually(() => expect(codes()).to.deep.equal([429, 200]));
  });

  it('loses no event of the requests that it has let in', async () => {
    fill();
    resume();
    await auditor.close();
    expect([written.length, lost]).to.deep.equal([40, 0]);
  });

  it('refuses requests by name while 32 MiB are unwritten, lets a probe pass, and counts both', async () => {
    fill();
    const { code, headers, body } = await server.get(SHELVES);
    expect([code, headers['retry-after'], body.message]).to.deep.equal([
      429,
      '1',
      'the audit log does not keep up, please try again later',
    ]);
    expect([(await server.get('/livez')).code, lost]).to.deep.equal([200, 2]);
    resume();
    await eventually(() => expect(written.length).to.equal(40));
    expect((await server.get(SHELVES)).code).to.equal(200);
  });
});
