import { mkdtempSync, openSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { expect } from 'chai';
import { keepAuthority } from '../../../src/testing/control-plane/authority.js';
import { startControlPlane } from '../../../src/testing/control-plane/control-plane.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { StateDir } from '../../../src/testing/control-plane/state-dir.js';
import { flags } from '../../../src/testing/control-plane/supervisor.js';
import { Teardown } from '../../../src/testing/control-plane/teardown.js';
import { acquireProgram } from '../../../src/testing/programs/acquire.js';
import { programs } from '../../../src/testing/programs/catalog.js';
import { Child } from '../../../src/testing/programs/child.js';
import { progress } from '../../e2e/support/programs.js';
import { HOST_ADDRESS, Machine, SERVICE_RANGE, setUpNetwork } from './machine.js';

/** Emulation makes everything some twenty times slower. */
export const SLOWLY = { timeoutMs: 600_000 };

export const CONTROL_PLANE = { 'node-role.kubernetes.io/control-plane': '' };

/** A whole cluster in this process's network namespace, with no node yet. It has no kube-proxy and no DNS. */
export async function startRealCluster(built) {
  await setUpNetwork();
  const dir = mkdtempSync(join(built, 'cluster-'));
  const teardown = new Teardown();
  return teardown.ifFails(async () => {
    const state = new StateDir(dir);
    const ca = await keepAuthority(state, 'serving-authority');
    const hosts = [HOST_ADDRESS, '127.0.0.1'];
    const serving = await state.writeKeyPair(
      'for-pods',
      await ca.authority.issue({ commonName: 'kube-apiserver', hosts }),
    );
    const kubeApiserverArgs = flags({
      'tls-cert-file': serving.certFile,
      'tls-private-key-file': serving.keyFile,
      'service-cluster-ip-range': SERVICE_RANGE,
      'enable-aggregator-routing': true,
      'kubelet-preferred-address-types': 'InternalIP',
    });
    const plane = await startControlPlane({ dir, progress, kubeApiserverArgs });
    teardown.add(() => plane.stop());

    /** Lets pods reach a port of this side's loopback. */
    function offer(port, as = port) {
      const server = createServer((near) => void pipeline(near, connect(port, '127.0.0.1'), near, () => undefined));
      teardown.add(() => void server.close().unref());
      server.listen(as, HOST_ADDRESS);
    }
    offer(Number(new URL(plane.client.url).port), 443);

    async function keepRunning(program, own) {
      const common = { kubeconfig: plane.admin.kubeconfig, 'leader-elect': false, 'secure-port': 0 };
      const outputFd = openSync(state.path(`logs/${program.name}.log`), 'w');
      const child = new Child([await acquireProgram(program), ...flags({ ...common, ...own })], { outputFd });
      teardown.add(() => child.stop('SIGKILL'));
    }
    await keepRunning(programs.kubeScheduler, {});
    await keepRunning(programs.kubeControllerManager, {
      'root-ca-file': ca.certFile,
      'service-account-private-key-file': state.path('pki/token-signer.key'),
      'node-monitor-grace-period': '1h',
      'node-startup-grace-period': '1h',
      'kube-api-qps': 1000,
    });

    const environment = { ...process.env, KUBECONFIG: plane.admin.kubeconfig, KUBECACHEDIR: state.path('kubectl') };
    /** Gives the exit code, and all that the program printed. */
    async function tryRun(command) {
      const { code, stdout, stderr } = await new Child(command, { env: environment }).ended;
      return { code, output: stdout + stderr };
    }
    async function run(command) {
      const { code, output } = await tryRun(command);
      expect(code, `${command.join(' ')}\n${output}`).to.equal(0);
      return output;
    }

    return {
      dir,
      plane,
      client: plane.client,
      offer,
      run,
      tryRun,
      kubectl: (...args) => run([plane.kubectlPath, ...args]),
      async addNode(name) {
        const machine = await Machine.create(name, { built, dir: state.path(name), plane });
        teardown.add(() => machine.cutPower());
        machine.powerOn();
        const headers = { 'content-type': 'application/merge-patch+json' };
        const label = { method: 'PATCH', headers, body: { metadata: { labels: CONTROL_PLANE } } };
        await eventually(() => plane.client.requestOk(`/api/v1/nodes/${name}`, label), SLOWLY);
        await this.kubectl('wait', '--for=condition=Ready', `node/${name}`, '--timeout=5m');
        return machine;
      },
      stop: () => teardown.run(),
    };
  });
}
