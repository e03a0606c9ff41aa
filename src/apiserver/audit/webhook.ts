import { ClusterClient } from '../../client/cluster-client.js';
import type { ClusterConfig } from '../../client/cluster-config.js';
import { readKubeconfigFile } from '../../client/kubeconfig/files.js';
import { readKubeconfig } from '../../client/kubeconfig/settings.js';
import { toJsonBytes } from '../../machinery/codec/json-text.js';
import type { Logger } from '../../machinery/logger.js';
import type { AuditEvent } from './policy.js';
import { WebhookQueue, type Batching } from './webhook-queue.js';

/** One call to the audit webhook, as in kube-apiserver. */
const CALL_TIMEOUT_MS = 30_000;
/** A batch of audit events, unless a flag says otherwise. A larger event goes alone. */
const MAX_BATCH_BYTES = 10 * 1024 * 1024;
/** Audit events that wait for the webhook in a blocking mode, and the most that one call then takes. */
const MAX_BLOCKING_EVENTS = 10_000;

const LIST_START = Buffer.from('{"kind":"EventList","apiVersion":"audit.k8s.io/v1","metadata":{},"items":[');
const [COMMA, LIST_END] = [Buffer.from(','), Buffer.from(']}')];

export type WebhookMode = 'batch' | 'blocking' | 'blocking-strict';

/** The names and defaults are those of kube-apiserver's flags. */
export interface AuditWebhookOptions {
  readonly auditWebhookConfigFile?: string;
  readonly auditWebhookMode: WebhookMode;
  readonly auditWebhookVersion: 'audit.k8s.io/v1';
  readonly auditWebhookInitialBackoffMs: number;
  readonly auditWebhookBatchBufferSize: number;
  readonly auditWebhookBatchMaxSize: number;
  readonly auditWebhookBatchMaxWaitMs: number;
  readonly auditWebhookBatchThrottleEnable: boolean;
  readonly auditWebhookBatchThrottleQps: number;
  readonly auditWebhookBatchThrottleBurst: number;
  readonly auditWebhookTruncateEnabled: boolean;
  readonly auditWebhookTruncateMaxBatchBytes: number;
  readonly auditWebhookTruncateMaxEventBytes: number;
}

export const AUDIT_WEBHOOK_DEFAULTS: AuditWebhookOptions = {
  auditWebhookMode: 'batch',
  auditWebhookVersion: 'audit.k8s.io/v1',
  auditWebhookInitialBackoffMs: 10_000,
  auditWebhookBatchBufferSize: 10_000,
  auditWebhookBatchMaxSize: 400,
  auditWebhookBatchMaxWaitMs: 30_000,
  auditWebhookBatchThrottleEnable: true,
  auditWebhookBatchThrottleQps: 10,
  auditWebhookBatchThrottleBurst: 15,
  auditWebhookTruncateEnabled: false,
  auditWebhookTruncateMaxBatchBytes: MAX_BATCH_BYTES,
  auditWebhookTruncateMaxEventBytes: 100 * 1024,
};

export interface AuditWebhook {
  readonly mode: WebhookMode;
  /** `json` is the event, encoded. Resolves to whether the webhook took it. */
  send(event: AuditEvent, json: Buffer): Promise<boolean>;
  close(): Promise<void>;
}

/** Reads the kubeconfig and its credentials. Nothing is sent yet, so a server starts while its webhook is down. */
export async function openWebhook(
  configFile: string,
  options: AuditWebhookOptions,
  reporting: { readonly log: Logger; readonly onLost: () => void },
): Promise<AuditWebhook> {
  const client = await ClusterClient.open((await plainHttpConfig(configFile)) ?? (await readKubeconfig(configFile)));
  const post = (events: readonly Buffer[], signal: AbortSignal) => postEvents(client, events, signal);
  const queue = new WebhookQueue({ ...batchingOf(options), ...reporting, post });
  const maxEventBytes = options.auditWebhookTruncateEnabled ? options.auditWebhookTruncateMaxEventBytes : Infinity;
  return {
    mode: options.auditWebhookMode,
    send(event, json) {
      const sent = json.length > maxEventBytes ? toJsonBytes(withoutBodies(event)) : json;
      return sent.length > maxEventBytes ? queue.drop('an event is too large, even with no bodies') : queue.push(sent);
    },
    async close() {
      await queue.close();
      client.close();
    },
  };
}

/** A collector in the same pod often has no TLS. As in client-go, it is then sent no credentials. */
async function plainHttpConfig(path: string): Promise<ClusterConfig | undefined> {
  const { currentContext, contexts, clusters } = await readKubeconfigFile(path);
  const context = contexts.find(({ name }) => name === currentContext);
  const cluster = clusters.find(({ name }) => name === context?.cluster);
  if (!cluster?.server.startsWith('http://') || !URL.canParse(cluster.server)) return undefined;
  const server = new URL(cluster.server);
  if (cluster.proxyUrl || server.username || server.password) {
    throw new Error('a proxy-url, or a password in the URL, needs an https:// server');
  }
  return { server, readCredentials: () => Promise.resolve({}) };
}

function batchingOf(options: AuditWebhookOptions): Batching {
  const common = {
    maxBytes: options.auditWebhookTruncateEnabled ? options.auditWebhookTruncateMaxBatchBytes : MAX_BATCH_BYTES,
    initialBackoffMs: options.auditWebhookInitialBackoffMs,
  };
  if (options.auditWebhookMode !== 'batch') {
    // An event waits only for a free call, and shares it with those that waited too.
    const size = MAX_BLOCKING_EVENTS;
    return { ...common, bufferSize: size, maxEvents: size, maxWaitMs: 0, throttle: undefined };
  }
  const throttle = { perSecond: options.auditWebhookBatchThrottleQps, burst: options.auditWebhookBatchThrottleBurst };
  return {
    ...common,
    bufferSize: options.auditWebhookBatchBufferSize,
    maxEvents: options.auditWebhookBatchMaxSize,
    maxWaitMs: options.auditWebhookBatchMaxWaitMs,
    throttle: options.auditWebhookBatchThrottleEnable ? throttle : undefined,
  };
}

async function postEvents(client: ClusterClient, events: readonly Buffer[], signal: AbortSignal): Promise<void> {
  const items = events.flatMap((event, index) => (index === 0 ? [event] : [COMMA, event]));
  const body = Buffer.concat([LIST_START, ...items, LIST_END]);
  const answer = client.bytes({ method: 'POST', path: '', body, timeoutMs: CALL_TIMEOUT_MS, signal });
  // Whatever it says is read and dropped, so that the connection can be used again.
  while (!(await answer.next()).done);
}

const withoutBodies = (event: AuditEvent): AuditEvent => ({
  ...event,
  requestObject: undefined,
  responseObject: undefined,
  annotations: { ...event.annotations, 'audit.k8s.io/truncated': 'true' },
});
