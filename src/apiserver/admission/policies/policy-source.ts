import { followRules, type RuleHandlers, type RuleSource } from '../rule-source.js';
import type { PluginContext } from '../standard-plugin.js';
import { ParamSource } from './params/param-source.js';
import {
  ADMISSION_GROUP,
  bindPolicies,
  isUnreadable,
  parseBinding,
  parsePolicy,
  type Binding,
  type BoundPolicy,
  type Policy,
  type PolicyType,
} from './policy.js';

/** The cluster's policies of one type that are bound and may match this server's kinds, with their params. */
export class PolicySource<Spec> {
  readonly params: ParamSource;
  readonly #policies: RuleSource<Policy<Spec> | undefined>;
  readonly #bindings: RuleSource<Binding | undefined>;
  #bound: readonly BoundPolicy<Spec>[] = [];
  #isStale = true;

  /** The version is undefined if the cluster does not serve this type. */
  constructor(context: PluginContext, type: PolicyType<Spec>, version: string | undefined) {
    const { cluster, kinds } = context;
    const onChange = ({ before, after }: { before: unknown; after: unknown }): void => {
      if (before === undefined && after === undefined) return;
      // A list reports all its objects at once, and one refresh serves them all.
      queueMicrotask(() => this.#refresh());
      this.#isStale = true;
    };
    const follow = <T>(plural: string, parse: RuleHandlers<T>['parse']): RuleSource<T> =>
      followRules(context, { group: ADMISSION_GROUP, version, plural }, { parse, onChange });
    this.params = new ParamSource(cluster);
    this.#policies = follow(type.policies, (object, origin) => parsePolicy(type, object, { kinds, origin }));
    this.#bindings = follow(type.bindings, (object, origin) => parseBinding(object, { kinds, origin }));
  }

  get hasSynced(): boolean {
    return this.#policies.hasSynced && this.#bindings.hasSynced;
  }

  list(): readonly BoundPolicy<Spec>[] {
    this.#refresh();
    return this.#bound;
  }

  close(): void {
    for (const each of [this.#policies, this.#bindings, this.params]) each.close();
  }

  #refresh(): void {
    if (!this.#isStale) return;
    this.#isStale = false;
    this.#bound = bindPolicies(this.#policies.values(), this.#bindings.values());
    this.params.keepOnly(
      this.#bound.flatMap(({ spec, bindings }) => {
        const kind = isUnreadable(spec) ? undefined : spec.paramKind;
        const refs = bindings.flatMap((binding) => (isUnreadable(binding.spec) ? [] : (binding.spec.paramRef ?? [])));
        return kind ? [{ kind, refs }] : [];
      }),
    );
  }
}
