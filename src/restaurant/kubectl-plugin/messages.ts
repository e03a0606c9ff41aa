import { ApiError, TimeoutError } from '../../client/index.js';

/** Its message is the whole line. */
class ConnectionError extends Error {}

export const codeOf = (error: unknown): unknown => (error instanceof Error && 'code' in error ? error.code : undefined);

/** Says so if a request failed on its way. Any other error comes back as it is. */
export function explainConnectionError(error: unknown, server: URL): unknown {
  if (!(error instanceof Error) || error instanceof ApiError) return error;
  if (codeOf(error) === 'ECONNREFUSED') {
    return new ConnectionError(
      `The connection to the server ${server.host} was refused - did you specify the right host or port?`,
    );
  }
  // Node's word for an answer that breaks off.
  if (error.message === 'aborted') return new Error('unexpected EOF');
  const isOnTheWay = error instanceof TimeoutError || codeOf(error) !== undefined;
  return isOnTheWay ? new ConnectionError(`Unable to connect to the server: ${error.message}`) : error;
}

/** A failure in the words that kubectl has for it, which scripts match. */
export function describeFailure(error: unknown): string {
  if (error instanceof ApiError) return describeRefusal(error);
  if (error instanceof ConnectionError) return error.message;
  return `error: ${error instanceof Error ? error.message : String(error)}`;
}

function describeRefusal({ code, reason, explanation, details: { kind, name, causes } }: ApiError): string {
  if (code === 401) return `error: You must be logged in to the server (${explanation})`;
  if (reason === 'Invalid' && causes.length > 0) {
    const lines = causes.map(({ field, message }) => (field ? `${field}: ${message}` : message));
    const list = lines.length === 1 ? lines : lines.map((line) => `\n* ${line}`);
    return `The ${kind} ${JSON.stringify(name)} is invalid: ${list.join('')}`;
  }
  // The aggregator says in plain text that it cannot reach the server.
  const known = reason || (code === 503 ? 'ServiceUnavailable' : code === 404 ? 'NotFound' : '');
  return `Error from server${known && ` (${known})`}: ${explanation || `status ${code}`}`;
}
