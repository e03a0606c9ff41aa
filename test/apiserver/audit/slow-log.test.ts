import { expect } from 'chai';
import { EventQueue } from '../../../src/apiserver/audit/event-queue.js';
import { auditorOf } from '../../../src/apiserver/audit/open-auditor.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { GROUP } from '../../fixtures/library-objects.js';
import { startApiServer } from '../../support/api-server.js';

const MEGABYTE = 1024 * 1024;
const SHELVES = `/apis/${GROUP}/v1/shelves`;

describe('an audit log that does not keep up', () => {
  let server, auditor, written, lost, resume, isBroken;
  beforeEach(async () => {
    [written, lost, isBroken] = [[], 0, false];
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
    auditor = auditorOf({ rules: [{ level: 'Metadata' }] }, { file: queue }, () => undefined);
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

  it('serves requests while the log fails, and records them afterwards', async () => {
    isBroken = true;
    expect((await server.get(`${SHELVES}?limit=x`)).code).to.equal(400);
    expect((await server.get(`/apis/${GROUP}/v1`)).code).to.equal(200);
    isBroken = false;
    resume();
    const codes = () => written.flatMap(({ responseStatus }) => responseStatus?.code ?? []);
    await eventually(() => expect(codes()).to.deep.equal([400, 200]));
  });

  it('serves requests while the event of one very large object is unwritten', async () => {
    auditor.record({ level: 'Metadata', padding: 'x'.repeat(40 * MEGABYTE) });
    expect((await server.get(SHELVES)).code).to.equal(200);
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
