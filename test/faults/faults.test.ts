import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { compile } from '../../hack/compile.js';
import { createServerIdentity } from '../../src/testing/control-plane/server-identity.js';
import { Supervisor } from '../../src/testing/control-plane/supervisor.js';
import { useMountNamespaces } from '../e2e/deployment/installed/container.js';
import { plane, programs, useControlPlane } from '../e2e/support/index.js';
import { acquireOrSkip, progress } from '../e2e/support/programs.js';
import { onLevel } from './rig/level.js';
import { onPostgres } from './rig/postgres.js';
import { runFaults } from './rig/run.js';

const seed = process.env.FAULTS_SEED || '1';
const count = Number(process.env.FAULTS_COUNT || 0);
const maxMs = Number(process.env.FAULTS_MINUTES || Infinity) * 60_000;

const ON_BOTH = [
  'kill -9',
  'SIGSTOP',
  'clock jump',
  'snapshot put back',
  'full disk',
  'flipped bit',
  'killed migration',
];
const FAULTS_PER_LINE_OF_PROGRESS = 25;

/** One fault sets off many violations. The first few tell the story. */
const VIOLATIONS_SHOWN = 5;

describe('under faults', function () {
  // Every wait has its own limit, which names what it waited for.
  this.timeout(0);
  let supervisor, account;

  before('needs prlimit and /proc', function () {
    if (process.platform !== 'linux') this.skip();
  });
  useMountNamespaces();
  useControlPlane();
  before('build, and make an account for the servers', async () => {
    await compile(progress);
    account = await createServerIdentity(plane.client, plane.users, 'faults');
  });
  beforeEach(async () => {
    const dir = await mkdtemp(join(tmpdir(), 'faults-'));
    supervisor = new Supervisor(dir, expect.fail);
    supervisor.teardown.add(() => rm(dir, { recursive: true, force: true }));
  });
  afterEach(() => supervisor.teardown.run());

  async function expectPromisesKept(store, setUp, faultNames) {
    const onProgress = (done) =>
      done % FAULTS_PER_LINE_OF_PROGRESS === 0 && progress(`${store}: ${done} of ${count} faults`);
    const { violations, figures } = await runFaults({
      ...(await setUp(supervisor, account.kubeconfig)),
      seed,
      count,
      maxMs,
      onProgress,
    });
    if (process.env.FAULTS_REPORT) await writeFile(process.env.FAULTS_REPORT, JSON.stringify(figures));
    else progress(JSON.stringify(figures));
    const firstViolations = JSON.stringify(violations.slice(0, VIOLATIONS_SHOWN), null, 1);
    expect(violations.length, `with FAULTS_SEED=${seed}: ${firstViolations}`).to.equal(0);
    expect(figures.faults).to.have.all.keys(...ON_BOTH, ...faultNames);
    for (const name of ['watchEvents', 'undone', 'transactions', 'largeWrites'])
      expect(figures[name], name).to.be.above(0);
    return figures;
  }

  it('one server on level keeps every promise', async () => {
    await expectPromisesKept('level', onLevel, ['torn write', 'failing disk', 'truncated file', 'missing file']);
  });

  it('three servers over PostgreSQL keep every promise, and each commits', async function () {
    await acquireOrSkip(this, [programs.postgres]);
    const ofDatabase = ['database restart', 'database kill -9', 'database disk', 'cut connections', 'black hole'];
    const { acknowledged } = await expectPromisesKept('PostgreSQL', onPostgres, ['broken replica', ...ofDatabase]);
    expect(acknowledged).to.have.all.keys('server-1', 'server-2', 'server-3');
    for (const count of Object.values(acknowledged)) expect(count).to.be.above(0);
  });
});
