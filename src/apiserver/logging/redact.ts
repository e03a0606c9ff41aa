import { isList, isRecord, valueAt } from '../../machinery/json.js';

const HIDDEN = '[redacted]';
/** How deep a logged value is followed. It also ends the walk of a value that contains itself. */
const MAX_DEPTH = 8;
/** The values that are logged out of one structure, which keeps a line readable. */
const MAX_VALUES = 200;
/** A string in the log. A longer one is cut. */
const MAX_TEXT_LENGTH = 8 * 1024;

const SECRET_FIELD = /token|authorization|passw|passphrase|secret|credential|cookie|pfx|key(-?data)?$/i;

/** The first group of each is kept. Clients choose some of the text, so none may take more than linear time. */
const SECRETS_IN_TEXT = [
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[^]*/g,
  /(\b(?:[Bb]earer|BEARER|Basic) +)(?!token\b(?![\w.-]))[^\s"']+/g,
  // A URL's password. One that was never escaped may hold spaces, but then does not look like a port.
  /(:\/\/[^\s:/[]{0,256}:)(?:(?!\d+\b).{1,1024}|\S{1,1024})(?=@)/g,
  // A user name with no password is often a token.
  /(:\/\/)[^\s:/]{1,1024}(?=:?@)/g,
  /((?:token|password|secret) ?= ?)(?:'(?:\\'|[^']){0,1024}|"(?:\\"|[^"]){0,1024}|[^\s&]+)/gi,
  /((?:token|password|secret)\\?": ?\\?")(?:\\"|[^"]){1,8192}/gi,
  /(bearer\.authorization\.k8s\.io\.)[\w-]+/g,
  // A JSON Web Token, which is what a ServiceAccount has.
  /(^|[^\w-])eyJ[\w-]+\.[\w.-]+/g,
];

const SECRET_IN_QUERY = /([?&][\w.-]{0,64}(?:token|password|secret)=)[^&]*/gi;

/** Unlike `redactText`, it goes by the parameters' names alone, so a selector on a label `token` is kept. */
export const redactQuery = (uri: string): string => uri.replace(SECRET_IN_QUERY, `$1${HIDDEN}`);

export function redactText(text: string): string {
  const hide = (part: string) => SECRETS_IN_TEXT.reduce((rest, secret) => rest.replace(secret, `$1${HIDDEN}`), part);
  if (text.length <= MAX_TEXT_LENGTH) return hide(text);
  // Cutting first bounds the work. The @ stands in for the end of a URL's password that the cut went through.
  return `${hide(`${text.slice(0, MAX_TEXT_LENGTH)}@`).replace(/@$/, '')}...`;
}

/** A copy that is safe to log: plain data of a bounded size, less whatever is named or shaped like a credential. */
export function redact(
  fields: Record<string, unknown>,
  hide: (text: string) => string = String,
): Record<string, unknown> {
  let valuesLeft = MAX_VALUES;

  const copyFields = (record: Record<string, unknown>, depth: number): Record<string, unknown> =>
    Object.fromEntries(
      Object.entries(record)
        .slice(0, MAX_VALUES)
        .map(([name, value]) => [redactText(name), SECRET_FIELD.test(name) ? HIDDEN : copy(value, depth + 1)]),
    );

  function copy(value: unknown, depth: number): unknown {
    if (depth > MAX_DEPTH || valuesLeft-- <= 0) return '...';
    if (typeof value === 'string' || value instanceof URL) return redactText(hide(String(value)));
    if (value instanceof Date) return value;
    if (value instanceof Error) return copyFields(errorFields(value), depth);
    if (isList(value)) return value.slice(0, MAX_VALUES).map((item) => copy(item, depth + 1));
    if (!isRecord(value)) return typeof value === 'function' ? undefined : value;
    // A request, a socket or a buffer may hold a credential under any name.
    const prototype: unknown = Object.getPrototypeOf(value);
    return prototype === null || prototype === Object.prototype ? copyFields(value, depth) : '[object]';
  }

  return copyFields(fields, 0);
}

/** Libraries hang whole requests and configurations on their errors, so only these are taken. */
const errorFields = (error: Error): Record<string, unknown> => ({
  type: error.name,
  message: error.message,
  code: valueAt(error, ['code']),
  stack: error.stack,
  cause: error.cause,
  errors: error instanceof AggregateError ? error.errors : undefined,
});
