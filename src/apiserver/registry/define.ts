import type { HubObject } from '../machinery/meta/types.js';
import type { Kind } from '../machinery/scheme/kind.js';
import { regroup } from '../machinery/scheme/regroup.js';
import { checkDnsSubdomain } from '../machinery/validation/names.js';
import type { Answers } from './computed/answers.js';
import type { ExternalSource } from './external/external-source.js';
import type { Resource, Rules, Strategy } from './resource.js';

/** Declares a kind whose objects are kept in the server's store, with all the verbs of a built-in kind. */
export const defineResource = <Hub extends HubObject>(kind: Kind<Hub>, strategy: Strategy<Hub> = {}): Resource => ({
  kind,
  strategy,
  home: { type: 'store' },
});

/** Declares a kind whose objects live in another system. It has the verbs that the source's methods allow. */
export const defineExternalResource = <Hub extends HubObject>(
  kind: Kind<Hub>,
  source: ExternalSource<Hub>,
  strategy: Rules<Hub> = {},
): Resource => ({ kind, strategy, home: { type: 'external', source } });

/** Declares a kind whose objects are worked out for each request, and kept nowhere. */
export const defineComputedResource = <Hub extends HubObject>(
  kind: Kind<Hub>,
  answers: Answers<Hub>,
  strategy: Omit<Rules<Hub>, 'subresources'> = {},
): Resource => ({ kind, strategy, home: { type: 'computed', answers } });

/** The same objects, served under another API group. They stay stored as they are, so no migration is needed. */
export function inGroup(resource: Resource, group: string): Resource {
  const [problem] = group.includes('.') ? checkDnsSubdomain(group) : ['it must have a dot in it'];
  if (problem !== undefined) throw new Error(`${JSON.stringify(group)} cannot be an API group: ${problem}`);
  return { ...resource, kind: regroup(resource.kind, group) };
}
