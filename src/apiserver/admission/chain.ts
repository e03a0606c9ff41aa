import { serviceUnavailable } from '../../machinery/errors/status.js';
import type { HubObject } from '../../machinery/meta/types.js';
import { Namespaces } from '../cluster/namespaces.js';
import type { Admission, MutationRequest } from '../registry/admission.js';
import { Incomplete } from '../registry/write/incomplete.js';
import type { AdmissionPlugin } from './plugin.js';
import { namespaceLifecycle } from './plugins/namespace-lifecycle.js';
import type { Quotas } from './plugins/quotas.js';
import { resourceQuota } from './plugins/resource-quota.js';
import { mutatingAdmissionPolicy, validatingAdmissionPolicy } from './policies/plugin.js';
import type { PluginContext, RunningPlugin, StandardPlugin } from './standard-plugin.js';
import { mutatingAdmissionWebhook, validatingAdmissionWebhook } from './webhooks/plugins.js';

export interface PluginChoice {
  readonly enableAdmissionPlugins: readonly string[];
  readonly disableAdmissionPlugins: readonly string[];
}

export interface RunningAdmission {
  readonly plugins: readonly AdmissionPlugin[];
  /** Undefined if NamespaceLifecycle is off, so that an object needs no namespace. */
  readonly namespaces: Namespaces | undefined;
  /** Undefined if ResourceQuota is off. */
  readonly quotas: Quotas | undefined;
  hasSynced(): boolean;
  close(): void;
}

/** Every plugin that a server has, in running order. The cluster's rules see what the API's own plugins have done. */
const pluginsInOrder = (own: readonly AdmissionPlugin[]): (StandardPlugin | AdmissionPlugin)[] => [
  namespaceLifecycle,
  ...own,
  mutatingAdmissionPolicy,
  mutatingAdmissionWebhook,
  validatingAdmissionPolicy,
  validatingAdmissionWebhook,
  resourceQuota,
];

/** The plugins that the flags leave on. Their order is fixed, whatever the order in the flags. */
export function choosePlugins(
  own: readonly AdmissionPlugin[],
  choice: PluginChoice,
): (StandardPlugin | AdmissionPlugin)[] {
  const { enableAdmissionPlugins: enabled, disableAdmissionPlugins: disabled } = choice;
  const all = pluginsInOrder(own);
  const names = all.map(({ name }) => name);
  const unknown = [...enabled, ...disabled].find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new Error(`there is no admission plugin ${JSON.stringify(unknown)}; choose from ${names.join(', ')}`);
  const both = enabled.find((name) => disabled.includes(name));
  if (both !== undefined)
    throw new Error(`${both} is in both --enable-admission-plugins and --disable-admission-plugins`);
  const isOptIn = (plugin: StandardPlugin | AdmissionPlugin) => 'offByDefault' in plugin && plugin.offByDefault;
  return all.filter((plugin) => enabled.includes(plugin.name) || !(disabled.includes(plugin.name) || isOptIn(plugin)));
}

/** Starts the informers of the chosen plugins and no others, so a disabled plugin needs no permissions. */
export function startAdmission(
  chosen: readonly (StandardPlugin | AdmissionPlugin)[],
  shared: Omit<PluginContext, 'namespaces'>,
): RunningAdmission {
  let namespaces: Namespaces | undefined;
  const context: PluginContext = {
    ...shared,
    get namespaces() {
      return (namespaces ??= new Namespaces(shared.cluster));
    },
  };
  const running: RunningPlugin[] = [];
  const plugins = chosen.map((plugin) => {
    if (!('start' in plugin)) return plugin;
    const started = plugin.start(context);
    running.push(started);
    return refusingUntilSynced(plugin.name, started);
  });
  let hasSynced = false;
  return {
    plugins,
    namespaces: chosen.includes(namespaceLifecycle) ? namespaces : undefined,
    quotas: running.find(({ quotas }) => quotas)?.quotas,
    // A plugin that has to read the cluster's rules again holds up writes, but is no reason to stop serving reads.
    hasSynced: () => (hasSynced ||= (namespaces?.hasSynced ?? true) && running.every((plugin) => plugin.hasSynced())),
    close() {
      for (const plugin of running) plugin.close();
      namespaces?.close();
    },
  };
}

const UNSYNCED_CURE = `if this lasts, the server's log and its "doctor" command name the permission that it lacks`;

/** A plugin that has not seen the cluster's rules would let everything through. */
function refusingUntilSynced(name: string, plugin: RunningPlugin): AdmissionPlugin {
  const synced = (): RunningPlugin => {
    if (plugin.hasSynced()) return plugin;
    throw serviceUnavailable(`the admission plugin ${name} has not read the cluster's objects yet; ${UNSYNCED_CURE}`);
  };
  return {
    name,
    ...(plugin.mutate && { mutate: (request) => synced().mutate?.(request) }),
    ...(plugin.validate && { validate: (request) => synced().validate?.(request) }),
  };
}

/**
 * Asks the plugins in their order. Each mutation sees those before it, and the first refusal ends the write. If a policy
 * or a webhook changes the object, the mutating plugins have a second pass.
 */
export function admissionChain(plugins: readonly AdmissionPlugin[]): Admission {
  const mutating = plugins.filter((plugin) => 'mutate' in plugin);
  const validating = plugins.filter((plugin) => 'validate' in plugin);
  const standardNames = pluginsInOrder([]).map(({ name }) => name);
  const own = new Set(mutating.filter(({ name }) => !standardNames.includes(name)));

  async function runPass(chosen: Iterable<AdmissionPlugin>, request: MutationRequest): Promise<HubObject | undefined> {
    let changed: HubObject | undefined;
    for (const plugin of chosen) {
      request.signal.throwIfAborted();
      if ((changed ?? request.object) instanceof Incomplete && own.has(plugin)) continue;
      const result = plugin.mutate?.(changed ? { ...request, object: changed } : request);
      if (result !== undefined) changed = (await result) ?? changed;
    }
    return changed;
  }

  async function runAgain(request: MutationRequest): Promise<HubObject | undefined> {
    const object = (await runPass(mutating, request)) ?? request.object;
    // The API's own plugins come first, so they have missed an object that was completed only in this pass.
    return (request.object instanceof Incomplete ? await runPass(own, { ...request, object }) : undefined) ?? object;
  }

  return {
    async mutate(request) {
      const changed = await runPass(mutating, request);
      const { reinvocation } = request;
      if (!reinvocation?.isNeeded) return changed;
      reinvocation.pass = 1;
      return runAgain({ ...request, object: changed ?? request.object });
    },

    async validate(request) {
      for (const plugin of validating) {
        request.signal.throwIfAborted();
        const pending = plugin.validate?.(request);
        if (pending !== undefined) await pending;
      }
    },
  };
}
