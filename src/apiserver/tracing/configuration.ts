import { stringAt } from '../../client/fields.js';
import { within } from '../../machinery/errors/within.js';
import { valueAt } from '../../machinery/json.js';
import { assertSound, fields, integer, oneOf, required, text } from '../config/checks.js';
import { documentsIn, readSourceFile } from '../config/files.js';

export interface TracingConfiguration {
  /** Of an OTLP collector that speaks gRPC without TLS. */
  readonly endpoint: string;
  /** The share of the requests that come with no trace, for which one is started. */
  readonly samplingRatio: number;
}

const MILLION = 1_000_000;

const SHAPE = fields({
  apiVersion: required(oneOf(...['v1', 'v1beta1', 'v1alpha1'].map((version) => `apiserver.config.k8s.io/${version}`))),
  kind: required(oneOf('TracingConfiguration')),
  endpoint: text((address) => (/^([\w.-]+|\[[\da-f:]+\]):\d+$/i.test(address) ? [] : ['must be HOST:PORT'])),
  samplingRatePerMillion: integer(0, MILLION),
});

/** Reads kube-apiserver's file, with its defaults. */
export const readTracingConfiguration = (file: string): Promise<TracingConfiguration> =>
  within(`cannot use the tracing configuration ${file}`, async () => {
    const [document, ...others] = documentsIn(await readSourceFile(file));
    if (document === undefined || others.length > 0) throw new Error('it must hold one document');
    assertSound(SHAPE, document);
    return {
      endpoint: stringAt(document, 'endpoint') || 'localhost:4317',
      samplingRatio: Number(valueAt(document, ['samplingRatePerMillion']) ?? 0) / MILLION,
    };
  });
