import type { Informer } from '../../../client/informer.js';
import { follow } from '../../cluster/follow.js';
import type { PluginContext } from '../standard-plugin.js';
import { mayMatch } from './match.js';
import { ParamSource } from './param-source.js';
import { parseBinding, parsePolicy, type Binding, type Policy } from './policy.js';

const API = { group: 'admissionregistration.k8s.io', version: 'v1' };

export interface ActivePolicy extends Policy {
  readonly bindings: readonly Binding[];
  /** Undefined if the policy takes none. */
  readonly params: Pick<ParamSource, 'select'> | undefined;
}

/** The cluster's policies that are bound and may match this server's kinds. Only their params are followed. */
export class PolicySource {
  readonly #context: PluginContext;
  readonly #policies: Informer<Policy>;
  readonly #bindings: Informer<Binding>;
  #params = new Map<string, ParamSource>();
  #active: readonly ActivePolicy[] = [];
  #isStale = false;
  #isClosed = false;

  constructor(context: PluginContext) {
    const onChange = (): void => {
      // A list reports all its objects at once, and one refresh serves them all.
      if (!this.#isStale) queueMicrotask(this.#refresh.bind(this));
      this.#isStale = true;
    };
    const { cluster } = context;
    this.#context = context;
    this.#policies = follow(
      cluster,
      { ...API, plural: 'validatingadmissionpolicies' },
      { parse: parsePolicy, onChange },
    );
    this.#bindings = follow(
      cluster,
      { ...API, plural: 'validatingadmissionpolicybindings' },
      { parse: parseBinding, onChange },
    );
  }

  get hasSynced(): boolean {
    return this.#policies.hasSynced && this.#bindings.hasSynced;
  }

  /** By name, so that every server gives the same refusal. */
  list(): readonly ActivePolicy[] {
    this.#refresh();
    return this.#active;
  }

  close(): void {
    this.#isClosed = true;
    for (const each of [this.#policies, this.#bindings, ...this.#params.values()]) each.close();
  }

  #refresh(): void {
    if (!this.#isStale || this.#isClosed) return;
    this.#isStale = false;
    const { cluster, kinds } = this.#context;
    const concernsUs = ({ spec }: Policy | Binding): boolean =>
      'problem' in spec || kinds.some((kind) => mayMatch(spec.match, kind));
    const allBindings = this.#bindings.values().filter(concernsUs).sort(byName);
    const needed = new Map<string, ParamSource>();
    const paramsOf = ({ spec }: Policy): ParamSource | undefined => {
      if ('problem' in spec || !spec.paramKind) return undefined;
      const key = JSON.stringify(spec.paramKind);
      const params = needed.get(key) ?? this.#params.get(key) ?? new ParamSource(cluster, spec.paramKind);
      needed.set(key, params);
      return params;
    };

    this.#active = this.#policies
      .values()
      .filter(concernsUs)
      .sort(byName)
      .flatMap((policy) => {
        const bindings = allBindings.filter(({ policyName }) => policyName === policy.name);
        return bindings.length === 0 ? [] : [{ ...policy, bindings, params: paramsOf(policy) }];
      });
    for (const [key, params] of this.#params) if (!needed.has(key)) params.close();
    this.#params = needed;
  }
}

const byName = (a: { name: string }, b: { name: string }): number => (a.name < b.name ? -1 : 1);
