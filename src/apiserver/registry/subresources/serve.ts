import type { HubObject } from '../../../machinery/meta/types.js';
import { checkDnsLabel } from '../../../machinery/validation/names.js';
import { hubOf } from '../item.js';
import type { Resource } from '../resource.js';
import type { ServerContext } from '../server-context.js';
import type { Verbs } from '../verbs.js';
import { laterStates } from './later-states.js';
import { scaleVerbs } from './scale.js';
import type { StreamSubresource } from './subresource.js';

const RESERVED = new Map([
  ['status', ["it is kept for the kind's status field"]],
  ['scale', ['it is kept for the fields marked @scale']],
]);

/** Builds on the resource's own verbs alone, so it does not matter where its objects are kept. */
export function serveSubresources(
  { kind, strategy }: Resource,
  parent: Verbs,
  context: ServerContext,
): Map<string, Verbs> {
  const { get, update } = parent;
  const served = new Map<string, Verbs>();
  for (const [name, subresource] of Object.entries(strategy.subresources ?? {})) {
    const [problem] = RESERVED.get(name) ?? checkDnsLabel(name);
    if (problem !== undefined) throw new Error(`${kind.name} cannot have a subresource named "${name}": ${problem}`);
    served.set(name, streamVerbs(subresource, parent, context));
  }
  if (get && kind.versions.some(({ scale }) => scale)) served.set('scale', scaleVerbs({ get, update }));
  if (update && kind.hasStatus) served.set('status', { get, update });
  return served;
}

function streamVerbs(subresource: StreamSubresource<HubObject>, { get, watch }: Verbs, context: ServerContext): Verbs {
  if (get === undefined) throw new Error('a stream needs a resource that has the verb get');
  return {
    stream: {
      parameters: subresource.parameters ?? {},
      async *open(call, query) {
        const onParent = { ...call, subresource: '' };
        const object = hubOf(call.codec.kind, await get(onParent, { kind: 'latest' }));
        const { uid, resourceVersion } = object.metadata;
        yield* subresource.read(object, {
          ...context,
          query,
          user: call.user,
          signal: call.signal,
          laterStates() {
            if (watch === undefined) throw new Error('laterStates needs a resource that has the verb watch');
            return laterStates(watch, onParent, { uid, resourceVersion });
          },
        });
      },
    },
  };
}
