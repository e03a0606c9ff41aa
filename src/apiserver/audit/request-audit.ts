import { randomUUID } from 'node:crypto';
import { toJsonBytes } from '../../machinery/codec/json-text.js';
import type { Status } from '../../machinery/meta/types.js';
import { isLongRunning } from '../../machinery/request-info.js';
import type { UserInfo } from '../../machinery/user-info.js';
import type { Exchange, Recorder } from '../endpoints/exchange.js';
import { redactQuery } from '../logging/redact.js';
import { clip, dropManagedFields, microTime, objectRef, sourceIPs, userFields } from './event-fields.js';
import type { Auditor } from './open-auditor.js';
import type { Stage, Treatment } from './policy.js';

/** A list in an audit event. One object is always kept, or padding would hide a write's content from the log. */
const MAX_LIST_BYTES = 4 * 1024 * 1024;
/** A message, a Status's details or an annotation in an audit event. Each may quote what the client sent. */
const MAX_TEXT_LENGTH = 32 * 1024;
/** The annotations of one audit event. Each webhook that changes an object adds two. */
const MAX_ANNOTATIONS = 256;

/** Kubernetes says where the time went only for a request that took longer than this. */
const SLOW_REQUEST_MS = 500;

/** Kubernetes' words for a client that left before the answer. */
const CLOSED_EARLY = { status: 'Success', message: 'Connection closed early', code: 200 };

/** Gathers what is learnt about one request, and makes an event of it at each stage. */
export class RequestAudit implements Recorder {
  readonly #auditor: Auditor;
  readonly #treatment: Treatment;
  readonly #exchange: Exchange;
  readonly #caller: UserInfo | undefined;
  readonly #auditID: string;
  readonly #sourceIPs: string[];
  readonly #annotations = new Map<string, string>();
  #objectRef: ReturnType<typeof objectRef>;
  #status: Partial<Status> | undefined;
  #requestObject: unknown;
  #responseObject: unknown;
  #hasStarted = false;
  #hasPanicked = false;
  #hasFinished = false;
  /** Whether the request waits for its events, if the auditor asks for that. */
  #waits: boolean;
  #impersonation: Parameters<Recorder['impersonation']>[0] | undefined;

  /** `caller` is undefined if authentication failed. */
  constructor(auditor: Auditor, treatment: Treatment, exchange: Exchange, caller: UserInfo | undefined) {
    this.#auditor = auditor;
    this.#treatment = treatment;
    this.#exchange = exchange;
    this.#caller = caller;
    this.#auditID = identify(exchange);
    this.#sourceIPs = sourceIPs(exchange.request);
    this.#objectRef = objectRef(exchange.info);
    // Probes, discovery and metrics reveal no object, and are needed most when the webhook is in trouble.
    this.#waits = exchange.info.kind === 'resource';
  }

  /** Records the request's arrival. Gives a promise of whether that worked, if the request must wait for it. */
  received(): Promise<boolean> | undefined {
    const delivered = this.emit('RequestReceived');
    if (!this.#waits || delivered === undefined) return undefined;
    // Until this event has arrived, a reply such as a time-out does not wait for the same webhook again.
    this.#waits = false;
    return delivered.then((hasArrived) => (this.#waits = hasArrived));
  }

  impersonation(outcome: Parameters<Recorder['impersonation']>[0]): void {
    this.#impersonation = outcome;
  }

  /** The first value of a key stands. */
  annotate(key: string, value: string): void {
    if (this.#annotations.has(clip(key))) return;
    // A webhook's patch is part of the object's content.
    if (this.#treatment.level === 'Metadata' && key.startsWith('patch.webhook.admission.k8s.io/')) return;
    if (this.#annotations.size >= MAX_ANNOTATIONS) this.#markTruncated();
    else this.#annotations.set(clip(key), clip(value, MAX_TEXT_LENGTH));
  }

  requestObject(value: unknown): void {
    const { info } = this.#exchange;
    if (info.verb !== 'patch') this.#objectRef = objectRef(info, value);
    if (this.#treatment.level !== 'Metadata' && value !== undefined) {
      this.#requestObject = this.#keep([toJsonBytes(value)]);
    }
  }

  responseObject(json: () => Iterable<Buffer>): void {
    if (this.#treatment.level === 'RequestResponse') this.#responseObject = this.#keep(json());
  }

  responseStatus(reply: Status): void {
    const { status, message, reason, details, code } = reply;
    const detailsFit = JSON.stringify(details ?? {}).length <= MAX_TEXT_LENGTH;
    if (!detailsFit) this.#markTruncated();
    this.#status = {
      status,
      message: message && clip(message, MAX_TEXT_LENGTH),
      reason,
      details: detailsFit ? details : undefined,
      code,
    };
    this.responseObject(() => [toJsonBytes(reply)]);
  }

  responseStarted(code: number): void {
    if (this.#hasStarted || !isLongRunning(this.#exchange.info)) return;
    this.#hasStarted = true;
    void this.emit('ResponseStarted', code);
  }

  responseEnding(): Promise<unknown> | undefined {
    return this.#auditor.isBlocking && this.#waits ? this.#emitLast() : undefined;
  }

  /** The request has failed on a bug. */
  panicked(status: Status): void {
    this.#hasPanicked = true;
    this.responseStatus(status);
  }

  /** The response has been sent, or its client has gone. */
  finish(): void {
    void this.#emitLast();
  }

  #emitLast(): Promise<boolean> | undefined {
    if (this.#hasFinished) return undefined;
    this.#hasFinished = true;
    const { headersSent, statusCode } = this.#exchange.response;
    if (this.#hasPanicked) return this.emit('Panic', 500);
    if (!headersSent) this.#status ??= CLOSED_EARLY;
    const code = this.#status?.code ?? statusCode;
    this.responseStarted(code);
    this.#annotateLatency();
    return this.emit('ResponseComplete', code);
  }

  #annotateLatency(): void {
    if (this.#impersonation === undefined) return;
    const totalMs = Date.now() - this.#exchange.receivedAt.getTime();
    if (totalMs <= SLOW_REQUEST_MS) return;
    this.annotate('apiserver.latency.k8s.io/impersonation', `${this.#impersonation.durationMs.toFixed(3)}ms`);
    this.annotate('apiserver.latency.k8s.io/total', `${totalMs}ms`);
  }

  emit(stage: Stage, code?: number): Promise<boolean> | undefined {
    const { level, omitStages } = this.#treatment;
    if (omitStages.includes(stage)) return undefined;
    const { request, info, receivedAt } = this.#exchange;
    const userAgent = request.headers['user-agent'];
    const actingAs = this.#caller && this.#exchange.user;
    const impersonationConstraint = this.#impersonation?.constraint;
    const event = {
      kind: 'Event',
      apiVersion: 'audit.k8s.io/v1',
      level,
      auditID: this.#auditID,
      stage,
      requestURI: request.url && redactQuery(request.url),
      verb: info.verb,
      user: this.#caller ? userFields(this.#caller) : {},
      impersonatedUser: actingAs && actingAs !== this.#caller ? userFields(actingAs) : undefined,
      authenticationMetadata: impersonationConstraint && { impersonationConstraint },
      sourceIPs: this.#sourceIPs,
      userAgent: userAgent && clip(userAgent),
      objectRef: this.#objectRef,
      responseStatus: code === undefined ? undefined : { metadata: {}, ...this.#status, code },
      requestObject: this.#requestObject,
      responseObject: this.#responseObject,
      requestReceivedTimestamp: microTime(receivedAt),
      stageTimestamp: microTime(stage === 'RequestReceived' ? receivedAt : new Date()),
      annotations: this.#annotations.size > 0 ? Object.fromEntries(this.#annotations) : undefined,
    };
    return this.#auditor.record(event);
  }

  /** A copy of a body, unless it is a long list. */
  #keep(json: Iterable<Buffer>): unknown {
    const isList = ['list', 'deletecollection'].includes(this.#exchange.info.verb);
    const pieces: Buffer[] = [];
    let bytes = 0;
    for (const piece of json) {
      pieces.push(piece);
      bytes += piece.length;
      if (isList && bytes > MAX_LIST_BYTES) {
        this.#markTruncated();
        return undefined;
      }
    }
    const body: unknown = JSON.parse(Buffer.concat(pieces).toString());
    if (this.#treatment.omitManagedFields) dropManagedFields(body);
    return body;
  }

  #markTruncated(): void {
    this.#annotations.set('audit.k8s.io/truncated', 'true');
  }
}

/** The aggregator tells the client the ID that it sent us. Were it in our reply too, the client would get it twice. */
function identify({ request, response }: Exchange): string {
  const given = request.headers['audit-id'];
  if (given) return clip(String(given));
  const id = randomUUID();
  if (!response.headersSent) response.setHeader('audit-id', id);
  return id;
}
