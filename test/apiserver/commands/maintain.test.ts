import { PassThrough, Readable } from 'node:stream';
import { expect } from 'chai';
import { inCheckout } from '../../../hack/checkout.js';
import { STOPPED, Workload } from '../../../src/apiserver/commands/doctor/workload.js';
import { NOWHERE_TO_GO } from '../../../src/apiserver/commands/job/archives.js';
import { backUp } from '../../../src/apiserver/commands/maintain/backups.js';
import { moveToPostgres } from '../../../src/apiserver/commands/maintain/move-to-postgres.js';
import { restore } from '../../../src/apiserver/commands/maintain/restore.js';
import { resume } from '../../../src/apiserver/commands/maintain/resume.js';

const api = { name: 'it', resources: [] };
const READY = { status: { conditions: [{ type: 'Ready', status: 'True' }] } };
const STARTED = { spec: { template: { spec: { nodeSelector: { [STOPPED.key]: null } } } } };

const jobOf = (args, outcome = undefined) => ({
  spec: { template: { spec: { containers: [{ args }] } } },
  status: { conditions: [{ type: outcome, status: 'True' }] },
});

/** A stopped server. `job` is what an earlier command left, and each new Job prints `output` and succeeds. */
function stoppedSite({ storage = 'level:/data', job = jobOf([], 'Failed'), output = '', affinity = undefined }) {
  const spec = {
    nodeSelector: { [STOPPED.key]: STOPPED.value },
    affinity,
    containers: [{ args: [`--storage=${storage}`] }],
  };
  const object = { metadata: { namespace: 'it', name: 'it' }, spec: { template: { spec } } };
  const writes = { PATCH: [], POST: [], DELETE: [] };
  async function send(method, path, { body, query } = {}) {
    if (method !== 'GET') return void writes[method].push(body);
    if (path.endsWith('/cronjobs/backup')) return { spec: { jobTemplate: jobOf([]) } };
    if (path.endsWith('/jobs/maintenance')) return job;
    return query?.labelSelector?.includes('controller-uid') ? { items: [{ status: { phase: 'Succeeded' } }] } : {};
  }
  const client = { send: ({ method, path }) => send(method, path), bytes: () => Readable.from([output]) };
  const afresh = () => ({ apiServices: async () => [], pods: async () => [READY] });
  return {
    installation: { api, namespace: 'it', client, afresh },
    workload: new Workload(api, 'DaemonSet', object),
    storeRecord: { namespace: 'it', name: 'store' },
    terminal: { stdin: new PassThrough(), stdout: new PassThrough(), stderr: new PassThrough() },
    send,
    writes,
  };
}

describe('maintain', () => {
  for (const [what, job, why] of [
    ['is still running', jobOf(['store', 'migrate']), 'is still running'],
    ['has replaced the store', jobOf(['job', 'restore'], 'Complete'), 'run "maintain restore" again'],
    ['has retired the store', jobOf(['job', 'copy'], 'Complete'), 'run "maintain move-to-postgres" again'],
  ]) {
    it(`does not resume when an interrupted command's Job ${what}`, async () => {
      const site = stoppedSite({ job });
      expect(await resume(site).catch(String)).to.include(why);
      expect(site.writes.PATCH).to.deep.equal([]);
    });
  }

  for (const [what, job] of [
    ['a restore that failed', jobOf(['job', 'restore'], 'Failed')],
    ['a trial of the database', jobOf(['job', 'copy', '--check'], 'Complete')],
    ['a migration', jobOf(['store', 'migrate'], 'Complete')],
  ]) {
    it(`resumes after ${what}`, async () => {
      const site = stoppedSite({ job });
      await resume(site);
      expect(site.writes.PATCH).to.deep.equal([STARTED]);
    });
  }

  it('finishes a move that was interrupted once the server had been given the database', async () => {
    const site = stoppedSite({ storage: 'postgres://db/it' });
    await moveToPostgres(site, { secret: 'database' });
    expect(site.writes.PATCH).to.deep.equal([STARTED]);
  });

  it("does not restore a backup that the server's keys do not open", async () => {
    const site = stoppedSite({});
    const file = inCheckout('test/fixtures/formats/v1/store.backup');
    expect(await restore(site, undefined, { file, yes: true }).catch(String)).to.include("server's keys do not open");
    expect([site.writes.PATCH, site.writes.POST]).to.deep.equal([[], []]);
  });

  it('fails when it is asked for a backup that has nowhere to go', async () => {
    const site = stoppedSite({ storage: 'postgres://db/it', output: NOWHERE_TO_GO });
    expect(await backUp(site).catch(String)).to.include('backup.url');
  });

  it("gives a Job the servers' choice of nodes, and not the rule that keeps them apart", async () => {
    const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: {} };
    const site = stoppedSite({ storage: 'postgres://db/it', affinity: { nodeAffinity, podAntiAffinity: {} } });
    await backUp(site);
    expect(site.writes.POST[0].spec.template.spec.affinity).to.deep.equal({ nodeAffinity });
  });
});
