import type { Status } from '../../../machinery/meta/types.js';
import { metaMessage } from '../../../machinery/protobuf/meta-messages.js';
import type { MessageType } from '../../../machinery/protobuf/model.js';
import type { Item, Page } from '../../registry/verbs.js';
import type { ResourceRequest } from '../verbs/resource-request.js';
import type { Format, Piece } from './format.js';
import { negotiate, type Form, type ReplyShape } from './negotiate.js';
import { PROTOBUF_FORMAT } from './protobuf-format.js';
import { sendBody } from './send.js';
import { tableView } from './table-view.js';
import { JSON_FORMAT } from './text-formats.js';
import { metadataView, wholeView, type View } from './view.js';

export interface Reply {
  readonly format: Format;
  readonly view: View;
  object(code: number, item: Item): Promise<void>;
  list(page: Page): Promise<void>;
  status(status: Status): Promise<void>;
}

const METADATA_MESSAGE = metaMessage('PartialObjectMetadata');

/** Called before the work, so that nothing is written for a client that could not be answered. */
export function prepareReply(request: ResourceRequest, shape: ReplyShape): Reply {
  const { exchange } = request;
  const { format, form } = negotiate(exchange, shape, (each) => messageFor(request, shape, each) !== undefined);
  const view = viewFor(request, form, format === PROTOBUF_FORMAT ? messageFor(request, shape, form) : undefined);
  const send = (code: number, pieces: Iterable<Piece>) => sendBody(exchange, code, format.mediaType, pieces);
  return {
    format,
    view,
    object(code, item) {
      exchange.recorder?.responseObject(() => [viewFor(request, form).one(item)]);
      return send(code, [format.document(view.one(item), view.type)]);
    },
    list(page) {
      // Further parts can be fetched only once, and that is for the client.
      exchange.recorder?.responseObject(() =>
        JSON_FORMAT.list(viewFor(request, form).many({ ...page, more: undefined })),
      );
      return send(200, format.list(view.many(page)));
    },
    status(status) {
      exchange.recorder?.responseStatus(status);
      return send(200, [format.status(status)]);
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
      });
  }
}
