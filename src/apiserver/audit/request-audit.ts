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

  /** `caller` is undefined if authentication failed. */
  constructor(auditor: Auditor, treatment: Treatment, exchange: Exchange, caller: UserInfo | undefined) {
    this.#auditor = auditor;
    this.#treatment = treatment;
    this.#exchange = exchange;
    this.#caller = caller;
    this.#auditID = identify(exchange);
    this.#sourceIPs = sourceIPs(exchange.request);
    this.#objectRef = objectRef(exchange.info);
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
    this.emit('ResponseStarted', code);
  }

  /** The request has failed on a bug. */
  panicked(status: Status): void {
    this.#hasPanicked = true;
    this.responseStatus(status);
  }

  /** The response has been sent, or its client has gone. */
  finish(): void {
    const { headersSent, statusCode } = this.#exchange.response;
    if (this.#hasPanicked) {
      this.emit('Panic', 500);
      return;
    }
    if (!headersSent) this.#status ??= CLOSED_EARLY;
    const code = this.#status?.code ?? statusCode;
    this.responseStarted(code);
    this.emit('ResponseComplete', code);
  }

  emit(stage: Stage, code?: number): void {
    const { level, omitStages } = this.#treatment;
    if (omitStages.includes(stage)) return;
    const { request, info, receivedAt } = this.#exchange;
    const userAgent = request.headers['user-agent'];
    const actingAs = this.#caller && this.#exchange.user;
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
    this.#auditor.record(event);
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
