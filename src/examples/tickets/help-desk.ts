import { Ajv, type JSONSchemaType } from 'ajv';
import type { ExternalContext } from '../../apiserver/index.js';

/** A ticket as the help desk's REST service has it. */
export interface Entry {
  id: string;
  project: string;
  slug: string;
  subject: string;
  open: boolean;
  tags: Record<string, string>;
  revision: number;
}

export interface Answer {
  tickets: Entry[];
  /** The next page, or empty. */
  next: string;
}

const text = { type: 'string' } as const;
const schema: JSONSchemaType<Answer> = {
  type: 'object',
  required: ['tickets', 'next'],
  properties: {
    next: text,
    tickets: {
      type: 'array',
      items: {
        type: 'object',
        required: ['id', 'project', 'slug', 'subject', 'open', 'tags', 'revision'],
        properties: {
          ...{ id: text, project: text, slug: text, subject: text },
          open: { type: 'boolean' },
          tags: { type: 'object', required: [], additionalProperties: text },
          revision: { type: 'integer' },
        },
      },
    },
  },
};
const isAnswer = new Ajv().compile(schema);

/** The name is taken, or the ticket is not at the revision that was named. */
const LOST_RACE = [409, 412];

interface Request {
  readonly method: string;
  readonly query: Record<string, string>;
  readonly body?: object;
}

/** Calls the service on the user's behalf. A 404 is an outage like any other: it may come from a proxy. */
export async function callHelpDesk(
  url: string,
  { method, query, body }: Request,
  context: ExternalContext,
): Promise<Answer> {
  const response = await fetch(`${url}/tickets?${new URLSearchParams(query).toString()}`, {
    method,
    headers: { 'content-type': 'application/json', 'x-on-behalf-of': encodeURIComponent(context.user.username) },
    body: body && JSON.stringify(body),
    signal: context.signal,
  });
  const answer = await response.text();
  if (LOST_RACE.includes(response.status)) return { tickets: [], next: '' };
  if (response.status === 403) throw context.refuse('the help desk does not allow it');
  const parsed: unknown = response.ok ? JSON.parse(answer) : undefined;
  if (!isAnswer(parsed)) throw new Error(`the help desk answered ${response.status}, with no tickets`);
  return parsed;
}
