import { expect } from 'chai';
import { inCheckout } from '../../../../hack/checkout.js';
import { scheme } from '../../../../src/restaurant/apis/generated/index.js';
import { servedVersions, untilServed } from '../../../../src/testing/control-plane/api-services.js';
import { apply } from '../../../../src/testing/control-plane/apply.js';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { startForwarder } from '../../resilience/forwarder.js';
import { runPod } from './kubelet.js';
import { NAMESPACE, removeInstalled } from './removal.js';

export const NODE = 'control-plane-1';

const WORKLOADS = ['daemonsets', 'statefulsets', 'deployments'];
const VERSIONS = servedVersions(scheme);
export const API_SERVICES = VERSIONS.map(({ group, version }) => `${version}.${group}`);

/** The shipped manifests in a cluster, with the work of its workload controllers and of kube-proxy done by hand. */
export class Installation {
  /** The server's running pods, oldest first. */
  pods = [];
  /** The controller's pod, once it is started. */
  controller;
  #cluster;
  #service;
  #targetPort;
  #selector;

  /** `kubectl apply -k`, once. */
  static async apply(cluster, folder) {
    const installation = new Installation(cluster);
    await cluster.kubectl(['apply', '-k', inCheckout(folder)]);
    await apply(cluster.client, {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { namespace: NAMESPACE, name: 'kube-root-ca.crt' },
      data: { 'ca.crt': cluster.plane.authorities.serving.cert },
    });
    return installation;
  }

  constructor(cluster) {
    this.#cluster = cluster;
  }

  /** The Secret that the PostgreSQL variants ask of the user. */
  async useDatabase(urlWithPassword) {
    const { password } = new URL(urlWithPassword);
    const url = Object.assign(new URL(urlWithPassword), { password: '' }).href;
    const literals = [`--from-literal=url=${url}`, `--from-literal=password=${password}`];
    await this.#kubectl('create', 'secret', 'generic', 'database', ...literals);
  }

  /** Runs one more pod from the server's template. Once it is ready, new connections to the Service reach it. */
  async startPod() {
    const isFirst = !this.#service;
    if (isFirst) await this.#routeService();
    const pod = await this.#runPodOf('pizza-apiserver', (listening) => isFirst && this.sendTo(listening));
    this.pods.push(pod);
    this.sendTo(pod);
    if (isFirst) await this.#untilServed(pod);
    return pod;
  }

  async startController() {
    this.controller = await this.#runPodOf('pizza-apiserver-controller');
  }

  sendTo(pod) {
    this.#service.target = pod.portFor(this.#targetPort);
  }

  /** Gives the exit code. */
  stopPod(pod, graceSeconds = undefined) {
    this.pods = this.pods.filter((other) => other !== pod);
    return pod.stop(graceSeconds);
  }

  /** Removes all that is left, the quickest way. */
  async remove() {
    await Promise.all([removeInstalled(this.#cluster), this.close()]);
  }

  /** Ends its processes, and leaves its objects. */
  async close() {
    await Promise.all([...this.pods.map((pod) => this.stopPod(pod, 0)), this.controller?.stop(0)]);
    this.#service?.close();
  }

  async #runPodOf(workloadName, onStart = undefined) {
    const { client, disk } = this.#cluster;
    const found = await Promise.all(
      WORKLOADS.map((plural) => client.request(`/apis/apps/v1/namespaces/${NAMESPACE}/${plural}/${workloadName}`)),
    );
    const workloads = found.filter(({ status }) => status === 200);
    expect(workloads, workloadName).to.have.length(1);
    const body = podOf(workloads[0].body);
    // Admission learns of the ServiceAccount and the priority class a moment after they are made.
    const pod = await eventually(() => client.requestOk(`/api/v1/namespaces/${NAMESPACE}/pods`, { body }));
    return runPod(client, pod, disk, onStart);
  }

  /** No endpoint may be a loopback address, so the Service becomes a name for localhost, and its port a free one. */
  async #routeService() {
    const { spec } = await this.#cluster.client.requestOk(`/api/v1/namespaces/${NAMESPACE}/services/api`);
    const [port] = spec.ports;
    [this.#targetPort, this.#selector] = [port.targetPort, spec.selector];
    this.#service = await startForwarder(0);
    const toLocalhost = {
      type: 'ExternalName',
      externalName: 'localhost',
      ports: [{ ...port, port: this.#service.port }],
    };
    await this.#kubectl('patch', 'service', 'api', '--type=merge', '-p', JSON.stringify({ spec: toLocalhost }));
  }

  async #untilServed({ pod }) {
    expect(pod.metadata.labels).to.include(this.#selector);
    // A change has the aggregator look again at once, as a change to the Service's endpoints would.
    await this.#kubectl('annotate', '--overwrite', 'apiservice', ...API_SERVICES, `test/endpoint=${pod.metadata.name}`);
    await untilServed(this.#cluster.client, VERSIONS);
  }

  #kubectl(...args) {
    return this.#cluster.kubectl(['-n', NAMESPACE, ...args]);
  }
}

export function podOf({ apiVersion, kind, metadata: { name, uid }, spec: { template, volumeClaimTemplates = [] } }) {
  const claims = volumeClaimTemplates.map(({ metadata }) => ({
    name: metadata.name,
    persistentVolumeClaim: { claimName: `${metadata.name}-${name}-0` },
  }));
  const ownerReferences = [{ apiVersion, kind, name, uid, controller: true }];
  return {
    metadata: { ...template.metadata, generateName: `${name}-`, ownerReferences },
    spec: { ...template.spec, nodeName: NODE, volumes: [...(template.spec.volumes ?? []), ...claims] },
  };
}
