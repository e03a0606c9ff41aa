import { setImmediate as nextTurn } from 'node:timers/promises';
import { encodeMessage } from '../../../machinery/protobuf/encode.js';
import {
  asField,
  envelopeHead,
  fieldHead,
  inEnvelope,
  PROTOBUF_MEDIA_TYPE,
} from '../../../machinery/protobuf/envelope.js';
import { metaMessage } from '../../../machinery/protobuf/meta-messages.js';
import type { Format } from './format.js';

/** The same in every list of Kubernetes. */
const [METADATA_FIELD, ITEMS_FIELD] = [1, 2];
/** Few enough to encode that other requests wait for milliseconds only. */
const MEMBERS_PER_TURN = 200;

/** It takes a view that shows objects as messages. */
export const PROTOBUF_FORMAT: Format = {
  mediaType: PROTOBUF_MEDIA_TYPE,
  document: (message, type) => inEnvelope(type, message),
  status: (status) => inEnvelope(status, encodeMessage(metaMessage('Status'), status)),

  *list({ head, members }) {
    const metadata = asField(METADATA_FIELD, encodeMessage(metaMessage('ListMeta'), head.metadata));
    // The envelope states its length first. Going over the members twice finds that out without holding them all.
    let [length, count] = [metadata.length, 0];
    for (const member of members()) {
      if (member instanceof Promise) throw new Error('a list that comes in parts cannot be measured');
      length += fieldHead(ITEMS_FIELD, member.length).length + member.length;
      if (++count % MEMBERS_PER_TURN === 0) yield nextTurn();
    }
    yield envelopeHead(head, length);
    yield metadata;
    for (const member of members()) {
      if (!(member instanceof Promise)) yield fieldHead(ITEMS_FIELD, member.length);
      yield member;
    }
  },
};
