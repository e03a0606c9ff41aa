import { wellFormedJson } from '../../../machinery/codec/json-text.js';
import { parseYamlFile } from '../../../machinery/codec/parse-yaml.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { isRecord } from '../../../machinery/json.js';
import { decodeDocument } from '../../../machinery/protobuf/envelope.js';
import { metaMessages } from '../../../machinery/protobuf/meta-messages.js';
import type { MessageType } from '../../../machinery/protobuf/model.js';
import { OwnFailure } from './own-failure.js';

const REVIEW_MESSAGE: MessageType = {
  root: 'AdmissionReview',
  messages: {
    ...metaMessages,
    AdmissionReview: [{ name: 'response', number: 2, type: { message: 'AdmissionResponse' } }],
    AdmissionResponse: [
      { name: 'uid', number: 1, type: 'string' },
      { name: 'allowed', number: 2, type: 'bool' },
      { name: 'status', number: 3, type: { message: 'meta.Status' } },
      { name: 'patch', number: 4, type: 'string' },
      { name: 'patchType', number: 5, type: 'string' },
      { name: 'auditAnnotations', number: 6, type: { map: 'string' } },
      { name: 'warnings', number: 7, type: { list: 'string' } },
    ],
  },
};

/** A reply in its JSON form. As in Go, its first bytes say what it is, whatever its Content-Type. */
export function decodeReply(bytes: Buffer): unknown {
  if (bytes.toString('latin1', 0, 4) === 'k8s\0') return fromProtobuf(bytes);
  const text = bytes.toString();
  if (/^[ \t\r\n]*\{/.test(text)) return JSON.parse(wellFormedJson(text));
  // Go reads all else as YAML, and that includes JSON behind a byte order mark.
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  return fromYaml(new TextDecoder(encoding).decode(bytes));
}

function fromProtobuf(bytes: Buffer): unknown {
  const review = decodeDocument(REVIEW_MESSAGE, bytes);
  const { response } = review;
  if (isRecord(response) && typeof response.patch === 'string') {
    response.patch = Buffer.from(response.patch).toString('base64');
  }
  return review;
}

function fromYaml(text: string): unknown {
  try {
    return parseYamlFile(text).value;
  } catch (error) {
    // The other errors are about YAML that is well formed, and past a limit of the reader.
    throw messageOf(error).startsWith('invalid YAML') ? error : new OwnFailure(messageOf(error));
  }
}
