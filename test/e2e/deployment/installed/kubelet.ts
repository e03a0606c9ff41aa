import * as http from 'node:http';
import * as https from 'node:https';
import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { LOOPBACK, reservePort } from '../../../../src/testing/control-plane/ports.js';
import { lastLines } from '../../../../src/testing/programs/child.js';
import { IS_ROOT, runContainer } from './container.js';
import { expand, PodInputs } from './pod-inputs.js';

/** Seconds are usual; this allows for a small machine that is busy with something else. */
const START_TIMEOUT_MS = 90_000;
const MERGE_PATCH = { method: 'PATCH', headers: { 'content-type': 'application/merge-patch+json' } };

/** By container: the arguments that make it listen on an address and port. The last one names the port. */
const LISTEN = {
  server: (address, port) => [`--bind-address=${address}`, `--secure-port=${port}`],
  controller: (address, port) => [
    `--metrics-bind-address=${address}:0`,
    `--health-probe-bind-address=${address}:${port}`,
  ],
};

/**
 * Does a kubelet's work for a Pod that is in the cluster, and resolves once its three probes pass. All is as the Pod
 * says but its address: with no network of its own, it listens on loopback and on a free port.
 */
export async function runPod(client, pod, disk, onStart = undefined) {
  const path = `/api/v1/namespaces/${pod.metadata.namespace}/pods/${pod.metadata.name}`;
  const [container] = pod.spec.containers;
  const start = await prepare(client, pod, disk);
  // They hand the volumes to the pod's user. A user namespace holds one user, who owns them already.
  for (const init of IS_ROOT ? (pod.spec.initContainers ?? []) : []) {
    const { code, stderr } = await (await start(init)).ended;
    expect(code, `${init.name}: ${stderr}`).to.equal(0);
  }

  const port = await reservePort();
  const listen = LISTEN[container.name];
  const child = await start(container, listen(LOOPBACK, port.number));
  const ended = child.ended.finally(() => port.release());
  const gone = new AbortController();
  void ended.then(({ code }) => gone.abort(new Error(`it ended with ${code}`)));

  const running = {
    pod,
    log: () => child.stdout + child.stderr,
    /** Where a port of the container, given by name or number, is on this machine. */
    portFor(target) {
      const number = container.ports.find(({ name }) => name === target)?.containerPort ?? target;
      expect(container.args).to.include(listen('', number).at(-1));
      return port.number;
    },
    /** SIGTERM, and SIGKILL when the grace period is over. Gives the exit code. */
    async stop(graceSeconds = pod.spec.terminationGracePeriodSeconds) {
      child.signal('SIGTERM');
      const patience = setTimeout(() => child.signal('SIGKILL'), graceSeconds * 1000);
      const { code } = await ended;
      clearTimeout(patience);
      await client.request(`${path}?gracePeriodSeconds=0`, { method: 'DELETE' });
      return code;
    },
  };
  onStart?.(running);

  try {
    for (const { httpGet } of [container.startupProbe, container.livenessProbe, container.readinessProbe]) {
      const target = { ...httpGet, port: running.portFor(httpGet.port) };
      await eventually(() => probe(target), { timeoutMs: START_TIMEOUT_MS, signal: gone.signal });
    }
  } catch (error) {
    await running.stop(0);
    throw new Error(`${pod.metadata.name} did not turn ready: ${error.message}\n${lastLines(running.log(), 12)}`, {
      cause: error,
    });
  }
  await client.requestOk(`${path}/status`, { ...MERGE_PATCH, body: { status: readyStatus(container) } });
  return running;
}

/** Runs the containers of a Job's Pod in turn, each to its end, and gives what they printed. */
export async function runToEnd(client, pod, disk) {
  const start = await prepare(client, pod, disk);
  let output = '';
  for (const container of [...(pod.spec.initContainers ?? []), ...pod.spec.containers]) {
    const { code, stdout, stderr } = await (await start(container)).ended;
    expect(code, `${container.name}: ${stderr}`).to.equal(0);
    output += stdout + stderr;
  }
  return output;
}

/** Sets up the volumes, and gives the function that starts one of the pod's containers. */
async function prepare(client, pod, disk) {
  const inputs = new PodInputs(client, pod, disk);
  const volumes = new Map();
  for (const volume of pod.spec.volumes) volumes.set(volume.name, await inputs.volume(volume));

  return async function start(container, extraArgs = []) {
    const env = await inputs.environment(container);
    return runContainer(disk, {
      command: container.command?.map((word) => expand(word, env)),
      args: [...(container.args ?? []).map((word) => expand(word, env)), ...extraArgs],
      env,
      mounts: container.volumeMounts.map(({ name, mountPath, readOnly }) => ({
        source: volumes.get(name),
        path: mountPath,
        readOnly,
      })),
      security: { ...pod.spec.securityContext, ...container.securityContext },
    });
  };
}

/** As a kubelet's, it shows no credentials and takes any certificate. */
async function probe({ scheme, path, port }) {
  const { get } = { HTTP: http, HTTPS: https }[scheme];
  const options = { host: LOOPBACK, port, path, agent: false, rejectUnauthorized: false };
  const response = await new Promise((resolve, reject) => get(options, resolve).on('error', reject));
  expect(response.statusCode, `${path}: ${await text(response)}`).to.equal(200);
}

const readyStatus = ({ name, image }) => ({
  phase: 'Running',
  conditions: ['PodScheduled', 'Initialized', 'ContainersReady', 'Ready'].map((type) => ({ type, status: 'True' })),
  containerStatuses: [{ name, image, ready: true, started: true, restartCount: 0, state: { running: {} } }],
});
