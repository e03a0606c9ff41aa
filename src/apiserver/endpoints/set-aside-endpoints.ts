import { badRequest, methodNotAllowed } from '../../machinery/errors/status.js';
import type { ResourceRequestInfo } from '../../machinery/request-info.js';
import type { NamespaceGuard } from '../registry/namespaces/namespace-guard.js';
import { SetAsideObjects } from '../registry/namespaces/set-aside-objects.js';
import type { WriterContext } from '../registry/stored/object-writer.js';
import { namespacedStoredKinds } from '../registry/stored/stored-kinds.js';
import type { Store } from '../storage/store.js';
import type { Exchange, Filter } from './exchange.js';
import type { EndpointServices } from './verbs/resource-request.js';

/** A resource in each served group, so that the aggregator passes it on. Discovery leaves it out. */
export const SET_ASIDE_RESOURCE = 'set-aside-objects';

interface Dependencies extends WriterContext, Pick<EndpointServices, 'requireAccess'> {
  readonly store: Store;
  readonly guard: NamespaceGuard;
}

/** What the `set-aside` command and `doctor` call. An entry is named after its namespace. */
export function setAsideEndpoints({ store, guard, requireAccess, ...context }: Dependencies): Filter {
  const setAside = new SetAsideObjects(store, guard, context);
  const kinds = namespacedStoredKinds(context.resources);

  async function answer({ user, signal }: Exchange, info: ResourceRequestInfo): Promise<object> {
    const { verb, name, subresource, query } = info;
    // Rights in one group must not reach the objects of another.
    for (const { group, plural } of kinds) {
      await requireAccess({ user, signal, info: { ...info, group, resource: plural, name: '', subresource: '' } });
    }
    if (verb === 'list') return { setAside: await setAside.list(signal), homeless: guard.homeless() };
    if (query.has('dryRun')) throw badRequest(`${SET_ASIDE_RESOURCE} have no dry run`);
    const former = { namespace: name, uid: query.get('uid') ?? '' };
    if (!/^[\w-]+$/.test(former.uid)) throw badRequest('the parameter uid must say which namespace of that name');
    if (verb === 'create' && subresource === 'adopt') return setAside.adopt(former, signal);
    if (verb === 'delete' && subresource === '') return setAside.drop(former, signal);
    throw methodNotAllowed();
  }

  return (exchange) => {
    const { info } = exchange;
    if (info.kind !== 'resource' || info.resource !== SET_ASIDE_RESOURCE || info.namespace !== '') return undefined;
    return answer(exchange, info).then((body) =>
      exchange.send(200, { 'content-type': 'application/json' }, JSON.stringify(body)),
    );
  };
}
