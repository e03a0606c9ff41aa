import { readFile } from 'node:fs/promises';
import { toJsonText } from '../../machinery/codec/json-text.js';
import { within } from '../../machinery/errors/within.js';
import type { Logger } from '../../machinery/logger.js';
import type { Kind } from '../../machinery/scheme/kind.js';
import { EventQueue, type Sink } from './event-queue.js';
import { parsePolicy } from './parse-policy.js';
import { withAliases, type AuditEvent, type Level, type Policy } from './policy.js';
import { RotatingFile } from './rotating-file.js';
import { openWebhook, type AuditWebhook, type AuditWebhookOptions } from './webhook.js';

const MEGABYTE = 1024 * 1024;
const DAY_MS = 24 * 60 * 60 * 1000;

export interface AuditOptions extends AuditWebhookOptions {
  readonly auditPolicyFile?: string;
  /** `-` is stdout. */
  readonly auditLogPath?: string;
  /** In megabytes. 0 never rotates. */
  readonly auditLogMaxsize: number;
  /** 0 keeps any number of rotated files. */
  readonly auditLogMaxbackup: number;
  /** In days. 0 keeps rotated files of any age. */
  readonly auditLogMaxage: number;
}

export interface AuditContext {
  /** All that the server serves. */
  readonly kinds: readonly Kind[];
  readonly log: Logger;
  readonly onEvent: (level: Level) => void;
  /** Called for each event that a backend loses. */
  readonly onError: (backend: 'log' | 'webhook') => void;
}

export interface Auditor extends Pick<EventQueue, 'admit'> {
  readonly policy: Policy;
  /** Whether a request waits for its first and last events to arrive. */
  readonly isBlocking: boolean;
  /** Whether a request fails if its first event is lost. */
  readonly isStrict: boolean;
  /** If requests wait for their events, it gives a promise of whether this one arrived. That never rejects. */
  record(event: AuditEvent): Promise<boolean> | undefined;
  /** Writes and sends what is still queued. */
  close(): Promise<void>;
}

export interface Backends {
  readonly file?: EventQueue | undefined;
  readonly webhook?: AuditWebhook | undefined;
}

export async function openAuditor(options: AuditOptions, context: AuditContext): Promise<Auditor> {
  const { auditPolicyFile, auditLogPath, auditWebhookConfigFile: webhookFile } = options;
  const { kinds, log, onEvent, onError } = context;
  checkFlags(options);
  if (!auditPolicyFile) return auditorOf({ rules: [] }, {}, onEvent);

  const warn = (problem: string) => log.warn({ file: auditPolicyFile, problem }, 'ignoring a part of the audit policy');
  const policy = await within(`cannot use --audit-policy-file ${auditPolicyFile}`, async () =>
    withAliases(parsePolicy(await readFile(auditPolicyFile, 'utf8'), warn), kinds),
  );
  // First, since it holds nothing open until it is used.
  const webhook = webhookFile
    ? await within(`cannot use --audit-webhook-config-file ${webhookFile}`, () =>
        openWebhook(webhookFile, options, { log, onLost: () => onError('webhook') }),
      )
    : undefined;
  const sink = auditLogPath ? await openSink(auditLogPath, options, log) : undefined;
  return auditorOf(policy, { file: sink && new EventQueue(sink, log, () => onError('log')), webhook }, onEvent);
}

function checkFlags(options: AuditOptions): void {
  const { auditPolicyFile, auditLogPath, auditWebhookConfigFile } = options;
  const backend = auditLogPath ? '--audit-log-path' : auditWebhookConfigFile && '--audit-webhook-config-file';
  if (backend && !auditPolicyFile) throw new Error(`${backend} needs --audit-policy-file, which says what to record`);
  if (auditPolicyFile && !backend) {
    throw new Error(
      '--audit-policy-file needs --audit-log-path (a file, or "-" for stdout) or --audit-webhook-config-file',
    );
  }
  if (options.auditWebhookTruncateMaxBatchBytes < options.auditWebhookTruncateMaxEventBytes) {
    throw new Error('--audit-webhook-truncate-max-batch-size must be at least --audit-webhook-truncate-max-event-size');
  }
}

async function openSink(path: string, options: AuditOptions, log: Logger): Promise<Sink> {
  if (path === '-') return standardOutput();
  const rotation = {
    maxBytes: (options.auditLogMaxsize || Infinity) * MEGABYTE,
    maxBackups: options.auditLogMaxbackup || Infinity,
    maxAgeMs: (options.auditLogMaxage || Infinity) * DAY_MS,
  };
  return within(`cannot use --audit-log-path ${path}`, () => RotatingFile.open(path, rotation, log));
}

/** Each backend has a queue of its own, so one that fails does not hold the other's events back. */
export function auditorOf(policy: Policy, { file, webhook }: Backends, onEvent: AuditContext['onEvent']): Auditor {
  const isBlocking = webhook !== undefined && webhook.mode !== 'batch';
  return {
    policy,
    isBlocking,
    isStrict: webhook?.mode === 'blocking-strict',
    admit: () => file?.admit() ?? true,
    record(event) {
      onEvent(event.level);
      const line = Buffer.from(`${toJsonText(event)}\n`);
      file?.push(line);
      const delivered = webhook?.send(event, line.subarray(0, -1));
      return isBlocking ? delivered : undefined;
    },
    async close() {
      await Promise.all([file?.close(), webhook?.close()]);
    },
  };
}

function standardOutput(): Sink {
  // Each write hears of its own failure. With no listener, the same error would also end the process.
  process.stdout.on('error', () => undefined);
  return {
    write: (lines) =>
      new Promise((resolve, reject) => {
        process.stdout.write(Buffer.concat(lines), (error) => (error ? reject(error) : resolve()));
      }),
    close: () => Promise.resolve(),
  };
}
