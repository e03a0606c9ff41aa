import type { Authorizer } from '../../apiserver/auth/authorizer.js';
import { emptyOpenApiV2 } from '../../apiserver/server/hosts/core-endpoints.js';
import type { Host, HostSetup } from '../../apiserver/server/hosts/host.js';
import { standaloneHost } from '../../apiserver/server/hosts/standalone-host.js';
import type { PolicyRule } from '../../client/controller/rules.js';
import type { ResourceRequestInfo } from '../../machinery/request-info.js';

/** The user that the controllers act as. */
export const CONTROLLER_USER = 'controller';

const UNDECLARED = "the controller's definition does not ask for that: see .needs()";

function allows({ apiGroups, resources, resourceNames, verbs }: PolicyRule, info: ResourceRequestInfo): boolean {
  const { group, resource, subresource, name, verb } = info;
  const covers = (listed: readonly string[], ...names: string[]) =>
    ['*', ...names].some((each) => listed.includes(each));
  return (
    covers(apiGroups, group) &&
    covers(verbs, verb) &&
    (subresource ? covers(resources, `${resource}/${subresource}`, `*/${subresource}`) : covers(resources, resource)) &&
    (!resourceNames?.length || resourceNames.includes(name))
  );
}

/** A standalone host where the controllers' user has the given rules. The server itself serves `/api`. */
export async function inProcessHost(setup: HostSetup, rules: readonly PolicyRule[]): Promise<Host> {
  const host = await standaloneHost(setup);
  const withRules = (authorizer: Authorizer): Authorizer => ({
    authorize(user, info, signal) {
      if (user.username !== CONTROLLER_USER) return authorizer.authorize(user, info, signal);
      // Every user of a cluster may read its discovery.
      const isAllowed = info.kind === 'non-resource' || rules.some((rule) => allows(rule, info));
      return isAllowed ? { kind: 'allow' } : { kind: 'no-opinion', reason: UNDECLARED };
    },
  });
  return {
    ...host,
    endpoints: [emptyOpenApiV2],
    startAccessControl(observer) {
      const access = host.startAccessControl(observer);
      return { ...access, authorizer: withRules(access.authorizer) };
    },
  };
}
