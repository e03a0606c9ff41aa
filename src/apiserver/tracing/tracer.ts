import { hostname } from 'node:os';
import {
  defaultTextMapGetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Context,
  type Span,
  type SpanOptions,
} from '@opentelemetry/api';
import { setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-grpc';
import { resourceFromAttributes } from '@opentelemetry/resources';
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
} from '@opentelemetry/sdk-trace-base';
import type { Logger } from '../../machinery/logger.js';
import type { AdmissionPlugin } from '../admission/plugin.js';
import type { Exchange, Filter } from '../endpoints/exchange.js';
import { readTracingConfiguration } from './configuration.js';

/** Finished spans that wait for the collector. Further ones are dropped. */
const MAX_QUEUED_SPANS = 8192;
/** For one batch of spans, and so the longest that a collector which is down delays a stop. */
const EXPORT_TIMEOUT_MS = 5000;

/** Makes a span of each sampled request, with one below it for each step. A server with no tracer never loads this. */
export class Tracer {
  readonly #provider: BasicTracerProvider;
  readonly #log: Logger;
  readonly #propagator = new W3CTraceContextPropagator();
  /** By the signal of a sampled request, which every step is handed. */
  readonly #contexts = new WeakMap<AbortSignal, Context>();

  static async open(file: string, { name, version }: { name: string; version: string }, log: Logger): Promise<Tracer> {
    const { endpoint, samplingRatio } = await readTracingConfiguration(file);
    const exporter = new OTLPTraceExporter({ url: `http://${endpoint}`, timeoutMillis: EXPORT_TIMEOUT_MS });
    setGlobalErrorHandler((err) => log.warn({ err }, 'cannot send spans to the collector'));
    const provider = new BasicTracerProvider({
      resource: resourceFromAttributes({
        'service.name': name,
        'service.version': version,
        'service.instance.id': hostname(),
      }),
      sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(samplingRatio) }),
      spanProcessors: [new BatchSpanProcessor(exporter, { maxQueueSize: MAX_QUEUED_SPANS })],
    });
    return new Tracer(provider, log);
  }

  private constructor(provider: BasicTracerProvider, log: Logger) {
    this.#provider = provider;
    this.#log = log;
  }

  /** Continues the caller's trace. The span has neither the query nor a header, which may hold secrets. */
  readonly startRequest: Filter = (exchange) => {
    const { request, response, info, signal } = exchange;
    const parent = this.#propagator.extract(ROOT_CONTEXT, request.headers, defaultTextMapGetter);
    const attributes = { 'http.request.method': request.method, 'url.path': info.path };
    const span = this.#startSpan(spanName(exchange), { kind: SpanKind.SERVER, attributes }, parent);
    if (!span.isRecording()) return;
    this.#contexts.set(signal, trace.setSpan(parent, span));
    exchange.onClose(() => {
      if (response.headersSent) span.setAttribute('http.response.status_code', response.statusCode);
      if (response.statusCode >= 500) span.setStatus({ code: SpanStatusCode.ERROR });
      span.end();
    });
  };

  readonly step = async <T>(name: string, signal: AbortSignal, work: () => T | Promise<T>): Promise<T> => {
    const parent = this.#contexts.get(signal);
    const span = parent && this.#startSpan(name, {}, parent);
    try {
      return await work();
    } finally {
      span?.end();
    }
  };

  filter(name: string, filter: Filter): Filter {
    return (exchange) => this.step(name, exchange.signal, () => filter(exchange));
  }

  plugin(plugin: AdmissionPlugin): AdmissionPlugin {
    const [{ name }, mutate, validate] = [plugin, plugin.mutate?.bind(plugin), plugin.validate?.bind(plugin)];
    return {
      name,
      ...(mutate && { mutate: (request) => this.step(`admit ${name}`, request.signal, () => mutate(request)) }),
      ...(validate && {
        validate: (request) => this.step(`validate ${name}`, request.signal, () => validate(request)),
      }),
    };
  }

  /** Sends the spans that are waiting. */
  close(): Promise<void> {
    return this.#provider.shutdown().catch((err: unknown) => this.#log.warn({ err }, 'cannot send the last spans'));
  }

  #startSpan(name: string, options: SpanOptions, parent: Context): Span {
    return this.#provider.getTracer('apiserver').startSpan(name, options, parent);
  }
}

function spanName({ info, request }: Exchange): string {
  if (info.kind !== 'resource') return request.method ?? 'request';
  return `${info.verb} ${[info.resource, info.subresource].filter(Boolean).join('/')}`;
}
