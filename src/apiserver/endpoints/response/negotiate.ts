import { notAcceptable } from '../../../machinery/errors/status.js';
import type { Exchange } from '../exchange.js';
import { covers, parseAccept, type MediaType } from '../request/media-types.js';
import type { Format } from './format.js';
import { PROTOBUF_FORMAT } from './protobuf-format.js';
import { JSON_FORMAT, PRETTY_JSON_FORMAT, TEXT_FORMATS } from './text-formats.js';

/** What the reply holds: one object, a list of them, or a stream of events. */
export type ReplyShape = 'object' | 'list' | 'watch';

/** What objects are shown as. `apiVersion` is that of the Table or the PartialObjectMetadata. */
export type Form = { readonly kind: 'whole' } | { readonly kind: 'table' | 'metadata'; readonly apiVersion: string };

export interface Negotiated {
  readonly format: Format;
  readonly form: Form;
}

/** Whether objects of that form can be written as protobuf. */
export type HasMessage = (form: Form) => boolean;

/** The first entry of the Accept header that can be served. Throws 406. */
export function negotiate({ request, info }: Exchange, shape: ReplyShape, hasMessage: HasMessage): Negotiated {
  const formatsFor = (form: Form) => [
    ...(shape === 'watch' ? [JSON_FORMAT] : TEXT_FORMATS),
    ...(hasMessage(form) ? [PROTOBUF_FORMAT] : []),
  ];
  for (const accepted of parseAccept(request.headers.accept)) {
    const form = formOf(accepted, shape);
    const format = form && formatsFor(form).find(({ mediaType }) => covers(accepted, mediaType));
    if (format === undefined || form === undefined) continue;
    const isPretty = format === JSON_FORMAT && wantsPretty(info.query, request.headers['user-agent'] ?? '');
    return { format: isPretty ? PRETTY_JSON_FORMAT : format, form };
  }
  throw notAcceptable(formatsFor({ kind: 'whole' }).map(({ mediaType }) => mediaType));
}

/** The format for an error. A client that asks for protobuf only in another form gets its errors in the next format. */
export function statusFormat(header: string | undefined): Format {
  const formats = parseAccept(header).flatMap((accepted) =>
    [...TEXT_FORMATS, ...(accepted.parameters.has('as') ? [] : [PROTOBUF_FORMAT])].filter(({ mediaType }) =>
      covers(accepted, mediaType),
    ),
  );
  return formats[0] ?? JSON_FORMAT;
}

function formOf({ parameters }: MediaType, shape: ReplyShape): Form | undefined {
  const as = parameters.get('as');
  if (as === undefined) return { kind: 'whole' };
  const apiVersion = `${parameters.get('g') ?? ''}/${parameters.get('v') ?? ''}`;
  if (apiVersion !== 'meta.k8s.io/v1' && apiVersion !== 'meta.k8s.io/v1beta1') return undefined;
  if (as === 'Table') return { kind: 'table', apiVersion };
  const metadataKind = shape === 'list' ? 'PartialObjectMetadataList' : 'PartialObjectMetadata';
  return as === metadataKind ? { kind: 'metadata', apiVersion } : undefined;
}

/** Like Kubernetes, this indents for the tools that people read replies in. */
function wantsPretty(query: URLSearchParams, userAgent: string): boolean {
  const pretty = query.get('pretty');
  return pretty ? /^(?:1|t|true)$/i.test(pretty) : /^(?:curl|Wget|Mozilla)/.test(userAgent);
}
