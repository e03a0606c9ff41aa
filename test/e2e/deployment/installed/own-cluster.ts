import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { compile } from '../../../../hack/compile.js';
import { startControlPlane } from '../../../../src/testing/control-plane/control-plane.js';
import { Teardown } from '../../../../src/testing/control-plane/teardown.js';
import { CONTROL_PLANE_PROGRAMS, progress, usePrograms } from '../../support/programs.js';
import { NODE } from './installation.js';

/** Set before the tests of a `describe` that calls `useOwnCluster()`. */
export let cluster;

let started;

/** A control plane with one Node, and a folder for that node's disk. On the shared one, the APIServices are taken. */
export async function startCluster(options = {}) {
  const teardown = new Teardown();
  const dir = await mkdtemp(join(tmpdir(), 'deployment-'));
  teardown.add(() => rm(dir, { recursive: true, force: true }));
  return teardown.ifFails(async () => {
    await compile(progress);
    const plane = await startControlPlane({ dir, ...options });
    teardown.add(() => plane.stop());
    const labels = { 'node-role.kubernetes.io/control-plane': '', 'kubernetes.io/os': 'linux' };
    const status = { conditions: [{ type: 'Ready', status: 'True' }] };
    await plane.client.requestOk('/api/v1/nodes', { body: { metadata: { name: NODE, labels }, status } });
    return {
      plane,
      client: plane.client,
      disk: await mkdtemp(join(dir, 'node-')),
      /** Runs kubectl, expects it to succeed with no complaint, and gives what it printed. */
      async kubectl(args, kubectlOptions = {}) {
        const { code, stdout, stderr } = await plane.kubectl(args, kubectlOptions);
        expect({ code, stderr }, `kubectl ${args.join(' ')}`).to.deep.equal({ code: 0, stderr: '' });
        return stdout;
      },
      stop: () => teardown.run(),
    };
  });
}

/** Call it in a `describe` that needs `cluster`, and leaves nothing installed in it. */
export function useOwnCluster() {
  usePrograms(...CONTROL_PLANE_PROGRAMS);
  before('start a control plane to install in', function () {
    // The kit's own limits give a better message, with the log.
    this.timeout(0);
    return (started ??= startCluster().then((own) => (cluster = own)));
  });
}

// Outside any `describe`, so it runs once, after the last file.
after('stop the control plane to install in', function () {
  this.timeout(0);
  return cluster?.stop();
});
