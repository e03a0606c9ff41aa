import { X509Certificate } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { Logger } from '../../machinery/logger.js';
import {
  reloadServingCertificate,
  type ServingCertificate,
  type ServingCertificateOptions,
} from './serving-certificate.js';

/** The files are read by name each time: a watch on them would miss a Secret volume's swap of a link further up. */
const POLL_INTERVAL_MS = 5000;

/** Tells of each new, usable pair until `close()`. An unusable one is logged once, and changes nothing. */
export function followServingCertificate(
  options: ServingCertificateOptions & { readonly pollIntervalMs?: number },
  current: ServingCertificate,
  log: Logger,
  onChange: (certificate: ServingCertificate) => void,
): { close(): void } {
  const closing = new AbortController();
  const { signal } = closing;
  let inUse = current;
  let lastComplaint: string | undefined;

  async function poll(): Promise<void> {
    await sleep(options.pollIntervalMs ?? POLL_INTERVAL_MS, undefined, { signal, ref: false });
    const found = await reloadServingCertificate(options, inUse);
    lastComplaint = undefined;
    if (signal.aborted || found.cert === inUse.cert) return;
    onChange(found);
    inUse = found;
    const { subject, validTo } = new X509Certificate(found.cert);
    log.info({ subject, validTo }, 'serving with a new certificate');
  }

  function complain(error: unknown): void {
    const why = messageOf(error);
    if (signal.aborted || why === lastComplaint) return;
    lastComplaint = why;
    log.warn({ why }, 'cannot reload the serving certificate, so the previous one stays in use');
  }

  async function run(): Promise<void> {
    while (!signal.aborted) await poll().catch(complain);
  }

  void run();
  return { close: () => closing.abort() };
}
