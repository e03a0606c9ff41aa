import type { InformerOptions } from '../../client/informer.js';
import type { GroupResource } from '../../machinery/errors/status.js';
import { follow } from '../cluster/follow.js';
import type { PluginContext } from './standard-plugin.js';

/** Rules from files run before the cluster's, and a binding counts only for a policy of its own origin. */
export type RuleOrigin = 'file' | 'cluster';

/** All the objects of one resource of admissionregistration.k8s.io, each as `parse` made it. */
export interface RuleSource<T> {
  readonly hasSynced: boolean;
  values(): T[];
  close(): void;
}

export interface RuleHandlers<T> extends Pick<InformerOptions<T>, 'onChange' | 'onSync'> {
  readonly parse: (object: unknown, origin: RuleOrigin) => T;
}

interface Named {
  readonly name: string;
  readonly origin: RuleOrigin;
}

/** Those from files first, then by name, so that every server gives the same refusal. */
export function inRunningOrder(a: Named, b: Named): number {
  if (a.origin !== b.origin) return a.origin === 'file' ? -1 : 1;
  return a.name < b.name ? -1 : 1;
}

/** Follows webhook configurations, policies or bindings, in files and in the cluster. With no `version`, in files alone. */
export function followRules<T>(
  context: Pick<PluginContext, 'cluster' | 'configuration'>,
  { version, ...resource }: GroupResource & { readonly version: string | undefined },
  handlers: RuleHandlers<T>,
): RuleSource<T> {
  const files = followRuleFiles(context, resource.plural, handlers);
  if (version === undefined) return files;
  const informer = follow(
    context.cluster,
    { ...resource, version },
    {
      ...handlers,
      parse: (object) => handlers.parse(object, 'cluster'),
    },
  );
  return {
    get hasSynced() {
      return informer.hasSynced;
    },
    values: () => [...files.values(), ...informer.values()],
    close() {
      files.close();
      informer.close();
    },
  };
}

/** `onChange` hears of the first objects before this returns. */
function followRuleFiles<T>(
  { configuration }: Pick<PluginContext, 'configuration'>,
  plural: string,
  { parse, onChange }: RuleHandlers<T>,
): RuleSource<T> {
  const manifests = configuration?.manifestsOf(plural);
  let values: T[] = [];
  function load(): void {
    const previous = values;
    values = manifests?.objects().map((object) => parse(object, 'file')) ?? [];
    for (const before of previous) onChange?.({ before, after: undefined });
    for (const after of values) onChange?.({ before: undefined, after });
  }
  load();
  const stop = manifests?.onReload(load);
  return { hasSynced: true, values: () => [...values], close: () => stop?.() };
}
