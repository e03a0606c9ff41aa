import { readFile } from 'node:fs/promises';
import { toJsonText } from '../../machinery/codec/json-text.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { Logger } from '../../machinery/logger.js';
import { EventQueue, type Sink } from './event-queue.js';
import { parsePolicy } from './parse-policy.js';
import type { Level, Policy } from './policy.js';
import { RotatingFile } from './rotating-file.js';

const MEGABYTE = 1024 * 1024;
const DAY_MS = 24 * 60 * 60 * 1000;
/** As in kube-apiserver. */
const DEFAULT_MAX_MEGABYTES = 100;

export interface AuditOptions {
  readonly auditPolicyFile?: string;
  /** `-` is stdout. */
  readonly auditLogPath?: string;
  /** In megabytes. 0 is the default size. */
  readonly auditLogMaxsize: number;
  /** 0 keeps any number of rotated files. */
  readonly auditLogMaxbackup: number;
  /** In days. 0 keeps rotated files of any age. */
  readonly auditLogMaxage: number;
}

export interface AuditReporting {
  readonly log: Logger;
  readonly onEvent: (level: Level) => void;
  /** Called for each event that is lost. */
  readonly onError: () => void;
}

export interface Auditor extends Pick<EventQueue, 'admit'> {
  readonly policy: Policy;
  record(event: { readonly level: Level }): void;
  /** Writes what is still queued. */
  close(): Promise<void>;
}

const noAuditor: Auditor = {
  policy: { rules: [] },
  admit: () => true,
  record: () => undefined,
  close: () => Promise.resolve(),
};

export async function openAuditor(options: AuditOptions, { log, onEvent, onError }: AuditReporting): Promise<Auditor> {
  const { auditPolicyFile, auditLogPath } = options;
  if (!auditPolicyFile && !auditLogPath) return noAuditor;
  if (!auditPolicyFile) throw new Error('--audit-log-path needs --audit-policy-file, which says what to record');
  if (!auditLogPath) throw new Error('--audit-policy-file needs --audit-log-path: a file, or "-" for stdout');

  const policy = await readFile(auditPolicyFile, 'utf8')
    .then(parsePolicy)
    .catch(blame('--audit-policy-file', auditPolicyFile));
  const rotation = {
    maxBytes: (options.auditLogMaxsize || DEFAULT_MAX_MEGABYTES) * MEGABYTE,
    maxBackups: options.auditLogMaxbackup || Infinity,
    maxAgeMs: (options.auditLogMaxage || Infinity) * DAY_MS,
  };
  const sink =
    auditLogPath === '-'
      ? standardOutput()
      : await RotatingFile.open(auditLogPath, rotation, log).catch(blame('--audit-log-path', auditLogPath));
  return queuedAuditor(policy, new EventQueue(sink, log, onError), onEvent);
}

export function queuedAuditor(policy: Policy, queue: EventQueue, onEvent: AuditReporting['onEvent']): Auditor {
  return {
    policy,
    admit: () => queue.admit(),
    record(event) {
      onEvent(event.level);
      queue.push(Buffer.from(`${toJsonText(event)}\n`));
    },
    close: () => queue.close(),
  };
}

const blame =
  (flag: string, path: string) =>
  (cause: unknown): never => {
    // A YAML error goes on to quote the file.
    const [firstLine = ''] = messageOf(cause).split('\n', 1);
    throw new Error(`cannot use ${flag} ${path}: ${firstLine}`, { cause });
  };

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
