import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inCheckout } from '../../../../hack/checkout.js';
import { compile } from '../../../../hack/compile.js';
import { apply } from '../../../../src/testing/control-plane/apply.js';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { openTerminal } from '../../package/terminal.js';
import { startForwarder } from '../../resilience/forwarder.js';
import { progress } from '../../support/programs.js';
import { podOf } from './installation.js';
import { runPod } from './kubelet.js';

const POLL_MS = 200;
const MERGE_PATCH = { method: 'PATCH', headers: { 'content-type': 'application/merge-patch+json' } };

/**
 * A user's shell with Helm, kubectl and the program, and a node that runs the StatefulSet of a server of CRDs in one
 * namespace. It adds two arguments to the user's: a port for the Service, since 443 would need root, and a second in
 * place of the minute for which a move out waits for informers, since there are none.
 */
export async function prepareRelease(plane, helmPath, namespace) {
  await compile(progress);
  const dir = mkdtempSync(join(tmpdir(), 'release-'));
  const service = await startForwarder(0);
  const node = new StatefulSetRunner(plane, namespace, { disk: dir, service });

  const bin = join(dir, 'bin');
  mkdirSync(bin);
  const script = (name, text) => writeFileSync(join(bin, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  script(
    'pizza-apiserver',
    'case $2 in move-out) set -- "$@" --settle=1s ;; esac\nexec "$NODE" "$CHECKOUT/dist/main.js" "$@"',
  );
  script(
    'helm',
    `case $1 in install | upgrade) set -- "$@" --set servicePort=${service.port} ;; esac\nexec "$HELM" "$@"`,
  );
  const terminal = openTerminal(dir, {
    PATH: [bin, dirname(plane.kubectlPath), process.env.PATH].join(delimiter),
    NODE: process.execPath,
    HELM: helmPath,
    CHECKOUT: inCheckout(),
    KUBECONFIG: plane.admin.kubeconfig,
    KUBECACHEDIR: join(dir, 'cache'),
    KUBERC: 'off',
  });
  await terminal.run('cd "$CHECKOUT"');

  return {
    dir,
    node,
    service,
    /** Fails at once if the pod does, where `helm --wait` would go on waiting. */
    run: (commands, options = {}) => Promise.race([terminal.run(commands, options), node.running]),
    async close() {
      await node.close();
      service.close();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

/** Does the work of the StatefulSet controller, of a volume provisioner and of kube-proxy. */
class StatefulSetRunner {
  pod;
  /** How many pods it has started. */
  starts = 0;
  /** Settles only if a pod fails to start, or after `close`. */
  running;
  #plane;
  #namespace;
  #machine;
  #revision;
  #isClosed = false;

  constructor(plane, namespace, machine) {
    [this.#plane, this.#namespace, this.#machine] = [plane, namespace, machine];
    this.running = this.#run();
    this.running.catch(() => undefined);
  }

  async close() {
    this.#isClosed = true;
    await this.running.catch(() => undefined);
    await this.pod?.stop(0);
  }

  async #run() {
    const { client } = this.#plane;
    const path = `/apis/apps/v1/namespaces/${this.#namespace}/statefulsets/crd-apiserver`;
    for (; !this.#isClosed; await sleep(POLL_MS)) {
      const { status, body: workload } = await client.request(path);
      const revision = status === 404 ? undefined : `${workload.metadata.uid}-${workload.metadata.generation}`;
      if (revision === this.#revision) continue;
      this.#revision = revision;
      await this.pod?.stop();
      this.pod = undefined;
      if (revision === undefined) continue;

      await this.#startPod(workload);
      const counts = { replicas: 1, readyReplicas: 1, availableReplicas: 1, currentReplicas: 1, updatedReplicas: 1 };
      const body = { status: { observedGeneration: workload.metadata.generation, ...counts } };
      await client.request(`${path}/status`, { ...MERGE_PATCH, body });
      this.starts++;
    }
  }

  async #startPod(workload) {
    const { client, authorities } = this.#plane;
    const { disk, service } = this.#machine;
    const root = `/api/v1/namespaces/${this.#namespace}`;
    const metadata = { namespace: this.#namespace, name: 'kube-root-ca.crt' };
    const data = { 'ca.crt': authorities.serving.cert };
    await apply(client, { apiVersion: 'v1', kind: 'ConfigMap', metadata, data });
    // No endpoint may be a loopback address.
    const spec = { type: 'ExternalName', externalName: 'localhost' };
    await client.requestOk(`${root}/services/api`, { ...MERGE_PATCH, body: { spec } });
    const bound = { ...MERGE_PATCH, body: { status: { phase: 'Bound' } } };
    await eventually(() => client.requestOk(`${root}/persistentvolumeclaims/data-crd-apiserver-0/status`, bound));
    const pod = await eventually(() => client.requestOk(`${root}/pods`, { body: podOf(workload) }));
    this.pod = await runPod(client, pod, disk, (listening) => (service.target = listening.portFor('https')));

    // A change to the Service has the aggregator look again at once, as a change to its endpoints would.
    const annotations = { 'test/endpoint': pod.metadata.name };
    await client.requestOk(`${root}/services/api`, { ...MERGE_PATCH, body: { metadata: { annotations } } });
    await eventually(() => this.#checkAvailable(), { timeoutMs: 75_000 });
  }

  async #checkAvailable() {
    const { items } = await this.#plane.client.requestOk('/apis/apiregistration.k8s.io/v1/apiservices');
    for (const { metadata, status } of items.filter(({ spec }) => spec.service?.namespace === this.#namespace)) {
      if (status.conditions?.[0].status !== 'True') throw new Error(`${metadata.name} is not Available`);
    }
  }
}
