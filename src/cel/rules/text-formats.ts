// The formats that make a string another type. Each is read more strictly than it is validated, as in Kubernetes.
import { quote } from '../../machinery/go/quote.js';
import { isDate, spelledDurationNanos } from '../../machinery/validation/formats.js';
import { fail } from '../errors.js';
import { parseDuration, parseTimestamp } from '../go/time.js';
import { Duration, type Value } from '../values/value.js';

function readDuration(text: string): Value {
  const nanos = parseDuration(text)?.nanos ?? spelledDurationNanos(text);
  return nanos === undefined
    ? fail(`Invalid duration ${text}: unable to parse ${text} as duration`)
    : new Duration(nanos);
}

const unreadableTime = (format: string, text: string): never =>
  fail(`Invalid ${format} formatted string ${text}: parsing time ${quote(text)}`);

const readDate = (text: string): Value =>
  (isDate(text) ? parseTimestamp(`${text}T00:00:00Z`) : undefined) ?? unreadableTime('date', text);

const readDateTime = (text: string): Value =>
  parseTimestamp(text || '1970-01-01T00:00:00Z') ?? parseTimestamp(`${text}Z`) ?? unreadableTime('date-time', text);

/** Kubernetes validates the standard alphabet and then reads the one for URLs, so `+` and `/` are errors to a rule. */
function readBytes(text: string): Value {
  const at = text.search(/[^\w=\r\n-]/);
  if (at >= 0) fail(`Invalid byte formatted string ${text}: illegal base64 data at input byte ${at}`);
  return Buffer.from(text, 'base64url');
}

const READERS = new Map([
  ['duration', readDuration],
  ['date', readDate],
  ['date-time', readDateTime],
  ['byte', readBytes],
]);

export const textReader = (format = ''): ((text: string) => Value) => READERS.get(format) ?? ((text) => text);
