import { notAcceptable } from '../../../machinery/errors/status.js';
import type { Status } from '../../../machinery/meta/types.js';
import { metaMessage } from '../../../machinery/protobuf/meta-messages.js';
import type { MessageType } from '../../../machinery/protobuf/model.js';
import type { Item } from '../../registry/item.js';
import type { Page } from '../../registry/verbs.js';
import type { Exchange } from '../exchange.js';
import { covers, parseAccept, type MediaType } from '../request/media-types.js';
import type { ResourceRequest } from '../verbs/resource-request.js';
import { BodyWriter, sendBody } from './body-writer.js';
import {
  firstPartAsJson,
  JSON_FORMAT,
  PRETTY_JSON_FORMAT,
  PROTOBUF_FORMAT,
  TEXT_FORMATS,
  type Format,
} from './formats.js';
import { tableView } from './table-view.js';
import { metadataView, wholeView, type View } from './view.js';

export interface Reply {
  readonly format: Format;
  readonly view: View;
  readonly metadataOnly: boolean;
  object(code: number, item: Item): Promise<void>;
  list(page: Page): Promise<void>;
  status(status: Status): Promise<void>;
}

/** A larger object may take long to convert, so it waits for a turn. */
const MAX_BRIEF_REPLY_BYTES = 16 * 1024;

const METADATA_MESSAGE = metaMessage('PartialObjectMetadata');

/** Called before the work, so that nothing is written for a client that could not be answered. */
export function prepareReply(request: ResourceRequest, shape: ReplyShape): Reply {
  const { exchange } = request;
  const { format, form } = negotiate(exchange, shape, (each) => messageFor(request, shape, each) !== undefined);
  const view = viewFor(request, form, format === PROTOBUF_FORMAT ? messageFor(request, shape, form) : undefined);
  const send = (code: number, body: Buffer) => sendBody(exchange, code, format.mediaType, body);
  return {
    format,
    view,
    metadataOnly: form.kind === 'metadata',
    object(code, item) {
      exchange.recorder?.responseObject(() => [viewFor(request, form).one(item)]);
      const answer = () => send(code, format.document(view.one(item), view.type));
      const turn = item.bytes.length > MAX_BRIEF_REPLY_BYTES ? exchange.share?.turn() : undefined;
      return turn ? turn.then(answer) : answer();
    },
    async list(page) {
      exchange.recorder?.responseObject(() => firstPartAsJson(viewFor(request, form).many(page)));
      const body = new BodyWriter(exchange, 200, format.mediaType);
      await format.writeList(view.many(page), body);
      await body.end();
    },
    status(status) {
      exchange.recorder?.responseStatus(status);
      return send(200, format.status(status));
    },
  };
}

function messageFor({ codec, resource }: ResourceRequest, shape: ReplyShape, form: Form): MessageType | undefined {
  // Protobuf states a list's length first, and a source's list is sent before its end is known.
  if (form.kind === 'table' || (shape === 'list' && resource.home.type === 'external')) return undefined;
  return form.kind === 'metadata' ? METADATA_MESSAGE : codec.version.protobuf;
}

function viewFor({ codec, verbs, resource, info, services }: ResourceRequest, form: Form, message?: MessageType): View {
  switch (form.kind) {
    case 'whole':
      return wholeView(codec, { cache: services.encodings, message });
    case 'metadata':
      return metadataView(form.apiVersion, { cache: services.encodings, message });
    case 'table':
      return tableView({
        codec,
        computedColumns: verbs.codec ? [] : (resource.strategy.columns ?? []),
        apiVersion: form.apiVersion,
        includeObject: info.query.get('includeObject'),
        now: services.now,
        log: services.log,
      });
  }
}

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
function negotiate({ request, info }: Exchange, shape: ReplyShape, hasMessage: HasMessage): Negotiated {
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
