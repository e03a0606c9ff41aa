import { encodeMessage } from '../../src/machinery/protobuf/encode.js';
import { decodeDocument, inEnvelope } from '../../src/machinery/protobuf/envelope.js';
import { metaMessage } from '../../src/machinery/protobuf/meta-messages.js';

export { decodeDocument, metaMessage };

export const PROTOBUF = 'application/vnd.kubernetes.protobuf';

export const acceptingMetadata = (kind) => ({ accept: `${PROTOBUF};as=${kind};g=meta.k8s.io;v=v1` });

export const encodeDocument = (type, object) => inEnvelope(object, encodeMessage(type, object));

export const listOf = ({ root, messages }) => ({
  root: 'List',
  messages: {
    ...messages,
    List: [
      { name: 'metadata', number: 1, type: { message: 'meta.ListMeta' } },
      { name: 'items', number: 2, type: { list: { message: root } } },
    ],
  },
});
