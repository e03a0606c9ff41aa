import { text } from 'node:stream/consumers';
import type { WebSocket } from 'ws';
import { orAbsent } from '../../../client/api-error.js';
import { listAt, stringAt } from '../../../client/fields.js';
import { within } from '../../../machinery/errors/within.js';
import { isList, isRecord, valueAt } from '../../../machinery/json.js';
import { holds, nameOf } from '../../cluster/objects.js';
import { whyUnready } from '../doctor/checks/pods.js';
import { corePath } from '../doctor/installation.js';
import { boundPods } from './servers.js';
import { CALL_TIMEOUT_MS, poll, type Site } from './site.js';

/** One at a time: the name is the lock. */
const JOB = 'maintenance';
/** For the pod to be scheduled, and its image pulled. */
const START_TIMEOUT_MS = 10 * 60_000;
/** One Job of a `maintain` command. */
const RUN_TIMEOUT_MS = 24 * 3_600_000;
/** A Job that has failed stays this long, for its log. */
const KEPT_SECONDS = 24 * 3600;
/** In the protocol for attaching to a pod, each message begins with the number of its stream. */
const STDIN = Buffer.of(0);

export interface Step {
  readonly args: readonly string[];
  readonly input?: { readonly bytes: number; readonly chunks: Iterable<Buffer> | AsyncIterable<Buffer> };
  /** More for the pod, and for its container. The items of a list join those that it has, by name. */
  readonly pod?: Readonly<Record<string, unknown>>;
  readonly container?: Readonly<Record<string, unknown>>;
}

export type RunJob = (step: Step) => Promise<string>;

export const backupCronJob = (namespace: string): string => `/apis/batch/v1/namespaces/${namespace}/cronjobs/backup`;

const jobsIn = (namespace: string): string => `/apis/batch/v1/namespaces/${namespace}/jobs`;

/** The Job that a failed or interrupted command has left, if any. It fails while that one runs. */
export async function earlierJob({ installation: { namespace }, send }: Site): Promise<unknown> {
  const job = await orAbsent(send('GET', `${jobsIn(namespace)}/${JOB}`));
  if (job === undefined || holds(job, 'Complete') || holds(job, 'Failed')) return job;
  throw new Error(
    `an earlier command's Job is still running; wait for it, or run: kubectl -n ${namespace} delete job ${JOB}`,
  );
}

/** Gives the function that runs a step in a pod like the backup's, which reaches the store, and resolves to its output. */
export async function jobRunner(site: Site): Promise<RunJob> {
  const {
    installation: { namespace },
    send,
  } = site;
  const jobs = jobsIn(namespace);
  const template = valueAt(await orAbsent(send('GET', backupCronJob(namespace))), [
    'spec',
    'jobTemplate',
    'spec',
    'template',
  ]);
  if (template === undefined)
    throw new Error(`the namespace ${namespace} has no CronJob "backup"; apply the manifests again`);
  const earlier = await earlierJob(site);
  const remove = () => orAbsent(send('DELETE', `${jobs}/${JOB}`, { body: { propagationPolicy: 'Background' } }));
  if (earlier !== undefined) await remove();
  const placed = await placementOf(site);

  return async (step) => {
    const spec = {
      backoffLimit: 0,
      ttlSecondsAfterFinished: KEPT_SECONDS,
      activeDeadlineSeconds: RUN_TIMEOUT_MS / 1000,
    };
    const metadata = { name: JOB, labels: valueAt(template, ['metadata', 'labels']) };
    const body = {
      metadata,
      spec: { ...spec, template: podFor(template, { ...step, pod: { ...placed, ...step.pod } }) },
    };
    const uid = stringAt(await send('POST', jobs, { body }), 'metadata', 'uid');
    const pod = await runToEnd(site, uid, step).catch(async (error: unknown) => {
      await remove();
      throw error;
    });
    const call = {
      method: 'GET',
      path: corePath(namespace, 'pods', nameOf(pod), 'log'),
      accept: '*/*',
      timeoutMs: CALL_TIMEOUT_MS,
    } as const;
    const output = (await text(site.installation.client.bytes(call))).trimEnd();
    if (phaseOf(pod) !== 'Succeeded') throw new Error(whyFailed(pod, output));
    await remove();
    return output;
  };
}

/** A level store is where its server runs, or may run. */
async function placementOf(site: Site): Promise<object> {
  const { podSpec, isOnLevel, reference } = site.workload;
  // After a move to PostgreSQL, a StatefulSet and its Jobs still share a claim that one node can mount.
  const [server] = isOnLevel || reference.startsWith('statefulset/') ? await boundPods(site) : [];
  const matchFields = [{ key: 'metadata.name', operator: 'In', values: [stringAt(server, 'spec', 'nodeName')] }];
  const onItsNode = {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchFields }] } },
  };
  // A rule that keeps the servers apart would keep the Job off every node that has one.
  const onItsNodes = { nodeAffinity: valueAt(podSpec, ['affinity', 'nodeAffinity']) };
  return { affinity: server === undefined ? onItsNodes : onItsNode };
}

function podFor(template: unknown, { args, input, pod = {}, container = {} }: Step): object {
  const spec = valueAt(template, ['spec']);
  const bytes = input?.bytes ?? 0;
  const own = {
    ...extended(listAt(spec, 'containers')[0], container),
    // The kubelet would take `$(NAME)` for a variable.
    args: [...args, ...(bytes > 0 ? [`--input-bytes=${bytes}`] : [])].map((arg) => arg.split('$').join('$$')),
    ...(bytes > 0 && { stdin: true, stdinOnce: true }),
  };
  return { metadata: valueAt(template, ['metadata']), spec: { ...extended(spec, pod), containers: [own] } };
}

function extended(base: unknown, more: Readonly<Record<string, unknown>>): object {
  const join = (key: string, items: readonly unknown[]) => [
    ...listAt(base, key).filter((old) => !items.some((item) => stringAt(item, 'name') === stringAt(old, 'name'))),
    ...items,
  ];
  const fields = Object.entries(more).map(([key, value]) => [key, isList(value) ? join(key, value) : value] as const);
  return { ...(isRecord(base) ? base : {}), ...Object.fromEntries(fields) };
}

async function runToEnd({ installation, send }: Site, jobUid: string, { input }: Step): Promise<unknown> {
  const { namespace, client } = installation;
  const query = { labelSelector: `batch.kubernetes.io/controller-uid=${jobUid}` };
  const findPod = async () => listAt(await send('GET', corePath(namespace, 'pods'), { query }), 'items')[0];
  let pod: unknown;
  const hasBegun = await poll(
    START_TIMEOUT_MS,
    async () => (pod = await findPod()) !== undefined && (phaseOf(pod) !== 'Pending' || isStuck(pod)),
  );
  if (pod === undefined) throw new Error(`the Job got no pod; see: kubectl -n ${namespace} get events`);
  if (!hasBegun || phaseOf(pod) === 'Pending') throw new Error(whyUnready(pod, namespace).summary);

  let socket: WebSocket | undefined;
  try {
    if (input?.bytes && !hasEnded(pod)) {
      const path = corePath(namespace, 'pods', nameOf(pod), 'attach');
      const call = {
        method: 'GET',
        path,
        query: { stdin: 'true' },
        accept: '*/*',
        timeoutMs: CALL_TIMEOUT_MS,
      } as const;
      socket = await within(`cannot attach to ${nameOf(pod)}`, () => client.openWebSocket(call, 'v4.channel.k8s.io'));
      await feed(socket, input.chunks);
    }
    await poll(RUN_TIMEOUT_MS, async () => (pod = await findPod()) === undefined || hasEnded(pod));
    if (!hasEnded(pod)) throw new Error("the Job's pod was deleted, or did not end in time");
    return pod;
  } finally {
    socket?.terminate();
  }
}

/** If the connection breaks, the pod's input ends early, and the pod says so. */
async function feed(socket: WebSocket, chunks: NonNullable<Step['input']>['chunks']): Promise<void> {
  socket.on('error', () => undefined);
  for await (const chunk of chunks) {
    const failure = await new Promise((resolve) => socket.send(Buffer.concat([STDIN, chunk]), resolve));
    if (failure) return;
  }
}

const phaseOf = (pod: unknown): string => stringAt(pod, 'status', 'phase');
const hasEnded = (pod: unknown): boolean => ['Succeeded', 'Failed'].includes(phaseOf(pod));
const stateOf = (pod: unknown): unknown => valueAt(listAt(pod, 'status', 'containerStatuses')[0], ['state']);
const isStuck = (pod: unknown): boolean =>
  ['CreateContainerConfigError', 'ErrImageNeverPull', 'InvalidImageName'].includes(
    stringAt(stateOf(pod), 'waiting', 'reason'),
  );

function whyFailed(pod: unknown, output: string): string {
  const [, complaint] = /^error: (.*)$/m.exec(output) ?? [];
  const reason = stringAt(stateOf(pod), 'terminated', 'reason') || stringAt(pod, 'status', 'message');
  return (
    complaint ?? `the Job failed (${reason}); see: kubectl -n ${stringAt(pod, 'metadata', 'namespace')} logs job/${JOB}`
  );
}
