import { badRequest } from '../../machinery/errors/status.js';
import { isRecord } from '../../machinery/json.js';

export const encodeToken = (fields: object): string => Buffer.from(JSON.stringify(fields)).toString('base64url');

export const foreignToken = () => badRequest('invalid continue token: it is not one that this server gave out');

/** The fields of a continue token, unchecked: a client can write anything here. Throws 400. */
export function decodeToken(text: string): Record<string, unknown> {
  let token: unknown;
  try {
    token = JSON.parse(Buffer.from(text, 'base64url').toString());
  } catch {
    throw foreignToken();
  }
  if (!isRecord(token)) throw foreignToken();
  return token;
}
