import { toJsonBytes } from '../../../machinery/codec/json-text.js';
import type { Status } from '../../../machinery/meta/types.js';
import { asField, inEnvelope, PROTOBUF_MEDIA_TYPE, type TypeMeta } from '../../../machinery/protobuf/envelope.js';
import type { WatchEvent } from '../../registry/verbs.js';
import { PROTOBUF_FORMAT } from './formats.js';

/** How a watch's events are written. */
export interface EventSyntax {
  readonly contentType: string;
  /** Of a WebSocket's messages. */
  readonly encoding: 'text' | 'binary';
  readonly event: (type: WatchEvent['type'], shown: Buffer, objectType: TypeMeta) => Buffer;
  readonly error: (status: Status) => Buffer;
  /** Marks where each event ends, which a plain stream of bytes does not. */
  readonly frame: (events: Iterable<Buffer>) => Iterable<Buffer>;
}

const opening = (type: string) => Buffer.from(`{"type":"${type}","object":`);
const OPENINGS = {
  ADDED: opening('ADDED'),
  MODIFIED: opening('MODIFIED'),
  DELETED: opening('DELETED'),
  BOOKMARK: opening('BOOKMARK'),
};
const CLOSING = Buffer.from('}\n');

export const JSON_EVENTS: EventSyntax = {
  contentType: 'application/json',
  encoding: 'text',
  event: (type, json) => Buffer.concat([OPENINGS[type], json, CLOSING]),
  error: (status) => Buffer.concat([opening('ERROR'), toJsonBytes(status), CLOSING]),
  frame: (events) => events,
};

/** Kubernetes' WatchEvent, which has no envelope itself: the type, and a RawExtension that holds the document. */
const watchEvent = (type: string, document: Buffer): Buffer =>
  Buffer.concat([asField(1, Buffer.from(type)), asField(2, asField(1, document))]);

export const PROTOBUF_EVENTS: EventSyntax = {
  contentType: `${PROTOBUF_MEDIA_TYPE};stream=watch`,
  encoding: 'binary',
  event: (type, message, objectType) => watchEvent(type, inEnvelope(objectType, message)),
  error: (status) => watchEvent('ERROR', PROTOBUF_FORMAT.status(status)),
  *frame(events) {
    for (const event of events) {
      const framed = Buffer.allocUnsafe(4 + event.length);
      event.copy(framed, framed.writeUInt32BE(event.length));
      yield framed;
    }
  },
};
