import { defineExternalResource, textFlag, type ExternalContext } from '../../apiserver/index.js';
import { kinds } from './apis/generated/index.js';
import type { Ticket } from './apis/v1/types.js';
import { callHelpDesk, type Entry } from './help-desk.js';

const toTicket = ({ id, project, slug, tags, revision, subject, open }: Entry): Ticket => ({
  metadata: { name: slug, namespace: project, uid: id, labels: tags, resourceVersion: String(revision) },
  spec: { subject, open },
});

export const helpDeskUrl = textFlag('--help-desk-url', 'the service that has the tickets');

/** `object` says which ticket, and at which revision if it has one. */
async function send(method: string, { metadata }: Pick<Ticket, 'metadata'>, context: ExternalContext, state?: Ticket) {
  const query = { project: context.namespace, slug: metadata.name ?? '', revision: metadata.resourceVersion ?? '' };
  const body = state && { ...state.spec, tags: state.metadata.labels ?? {} };
  return (await callHelpDesk(context.flag(helpDeskUrl), { method, query, body }, context)).tickets.map(toTicket)[0];
}

export const tickets = defineExternalResource(kinds.Ticket, {
  keepsMetadata: ['labels'],
  pollIntervalMs: 1000,

  get: (name, context) => send('GET', { metadata: { name } }, context),
  create: (ticket, context) => send('POST', ticket, context, ticket),
  update: (ticket, old, context) => send('PUT', old, context, ticket),
  delete: async (old, context) => (await send('DELETE', old, context)) !== undefined,

  // The service has pages of its own size, and no selectors.
  async list(context) {
    const query = { project: context.namespace, page: context.cursor ?? '' };
    const { tickets, next } = await callHelpDesk(context.flag(helpDeskUrl), { method: 'GET', query }, context);
    return { items: tickets.map(toTicket), cursor: next || undefined };
  },
});
