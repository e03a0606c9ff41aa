import { toJsonBytes } from '../../machinery/codec/stored-json.js';
import type { Status } from '../../machinery/meta/types.js';
import type { Item, Page } from '../../registry/verbs.js';
import type { ResourceRequest } from '../verbs/resource-request.js';
import { JSON_FORMAT } from './formats.js';
import { negotiate, type Form, type ReplyShape } from './negotiate.js';
import { sendBody } from './send.js';
import { tableView } from './table-view.js';
import { metadataView, wholeView, type View } from './view.js';

export interface Reply {
  readonly view: View;
  object(code: number, item: Item): Promise<void>;
  list(page: Page): Promise<void>;
  status(status: Status): Promise<void>;
}

/** Called before the work, so that nothing is written for a client that could not be answered. */
export function prepareReply(request: ResourceRequest, shape: ReplyShape): Reply {
  const { exchange } = request;
  const { format, form } = negotiate(exchange, shape);
  const view = viewFor(request, form);
  const send = (code: number, pieces: Iterable<Buffer>) => sendBody(exchange, code, format.mediaType, pieces);
  return {
    view,
    object(code, item) {
      const json = view.one(item);
      exchange.recorder?.responseObject(() => [json]);
      return send(code, [format.document(json)]);
    },
    list(page) {
      exchange.recorder?.responseObject(() => JSON_FORMAT.list(viewFor(request, form).many(page)));
      return send(200, format.list(view.many(page)));
    },
    status(status) {
      exchange.recorder?.responseStatus(status);
      return send(200, [format.document(toJsonBytes(status))]);
    },
  };
}

function viewFor({ call: { codec }, resource, info, services }: ResourceRequest, form: Form): View {
  switch (form.kind) {
    case 'whole':
      return wholeView(codec, services.encodings);
    case 'metadata':
      return metadataView(form.apiVersion, services.encodings);
    case 'table':
      return tableView({
        codec,
        computedColumns: resource.strategy.columns ?? [],
        apiVersion: form.apiVersion,
        includeObject: info.query.get('includeObject'),
        now: services.now,
      });
  }
}
