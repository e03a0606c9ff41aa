// Walks an object beside its earlier state, and runs the rules of each value.
import { setImmediate } from 'node:timers/promises';
import type { FieldError } from '../../machinery/errors/field-errors.js';
import { isList, isRecord, ownValue } from '../../machinery/json.js';
import type { SchemaNode } from '../../machinery/scheme/schema.js';
import { fieldPath } from '../../machinery/scheme/walk.js';
import { counterparts, isUnchanged } from '../../machinery/validation/correlation.js';
import { Evaluation, variablesAt, type Site } from './evaluation.js';
import { RuleTree } from './rule-tree.js';
import { typeOfSchema } from './schema-types.js';

/** etcd holds no larger object. The cost limits of rules grow in proportion with one that is. */
const BYTES_AT_KUBERNETES_LIMITS = 1.5 * 1024 * 1024;
/** How long the rules of one object run before other requests get a turn. A rule that has begun runs to its end. */
const RULES_SLICE_MS = 10;

/** The warnings are failures on values that an update leaves as they were. */
export type RuleValidator = (
  object: unknown,
  old: unknown,
  signal?: AbortSignal,
) => Promise<{ errors: FieldError[]; warnings: string[] }>;

export function compileRules(root: SchemaNode): RuleValidator {
  const tree = RuleTree.of(root, typeOfSchema(root));
  return async (object, old, signal) => {
    const bytes = () => Math.max(...[object, old ?? null].map((each) => Buffer.byteLength(JSON.stringify(each))));
    const evaluation = new Evaluation(once(() => Math.max(1, bytes() / BYTES_AT_KUBERNETES_LIMITS)));
    const walk = new Walk(evaluation).visit(tree && siteOf(tree, '', object, old));
    while (!walk.next().done) {
      await setImmediate();
      signal?.throwIfAborted();
    }
    const warnings = evaluation.ratcheted.map(({ field, message }) => `${field}: ${message}`);
    return { errors: evaluation.errors, warnings };
  };
}

/** For a new value, and with no pause. */
export function compileCreationRules(node: SchemaNode): (value: unknown) => FieldError[] {
  const tree = RuleTree.of(node, typeOfSchema(node));
  return (value) => {
    const evaluation = new Evaluation(() => 1);
    Array.from(new Walk(evaluation).visit(tree && siteOf(tree, '', value, undefined)));
    return evaluation.errors;
  };
}

/** A default must pass its own rules, both as a value that stays and as a new one. */
export function checkDefault(node: SchemaNode, value: unknown, path: string): FieldError[] {
  const tree = RuleTree.of(node, typeOfSchema(node));
  const evaluation = new Evaluation(() => 1);
  for (const old of [value, undefined]) {
    if (!tree || evaluation.errors.length > 0) break;
    Array.from(new Walk(evaluation).visit(siteOf(tree, path, value, old)));
    evaluation.errors.push(...evaluation.ratcheted);
  }
  return evaluation.errors;
}

const never = (): boolean => false;

function once<T>(work: () => T): () => T {
  let result: T | undefined;
  return () => (result ??= work());
}

/** A value that has no earlier state of its own, such as an item of a plain list, is as unchanged as what holds it. */
const siteOf = (tree: RuleTree, path: string, value: unknown, old: unknown, holder?: Site): Site => ({
  tree,
  path,
  value,
  old: old ?? undefined,
  isUnchanged: old === undefined ? (holder?.isUnchanged ?? never) : once(() => isUnchanged(tree.node, value, old)),
});

class Walk {
  readonly #evaluation: Evaluation;
  #pauseAtMs = RULES_SLICE_MS;

  constructor(evaluation: Evaluation) {
    this.#evaluation = evaluation;
  }

  /** Yields whenever a slice of time is over. */
  *visit(site: Site | undefined): Generator<undefined, void> {
    if (site?.value === undefined || site.value === null || this.#evaluation.isOver) return;
    const { tree, path, value, old } = site;
    if (tree.rules.length > 0) yield* this.#runRules(site);
    const { fields, values, items } = tree.branches;
    if (isList(value) && items) {
      const counterpart = counterparts(tree.node, old);
      for (const [at, item] of value.entries()) {
        yield* this.visit(siteOf(items, `${path}[${at}]`, item, counterpart(item), site));
      }
    }
    if (!isRecord(value)) return;
    for (const key of values ? Object.keys(value) : fields.keys()) {
      const [branch, field] = [values ?? fields.get(key), ownValue(value, key)];
      if (!branch || field === undefined) continue;
      const below = values ? `${path}[${key}]` : fieldPath(path, key);
      const inner = siteOf(branch, below, field, isRecord(old) ? ownValue(old, key) : undefined, site);
      // The stored object may have been converted, so Kubernetes lets no failure pass on these two.
      yield* this.visit(below === 'apiVersion' || below === 'kind' ? { ...inner, isUnchanged: never } : inner);
    }
  }

  *#runRules(site: Site): Generator<undefined, void> {
    const variables = variablesAt(site);
    for (const rule of site.tree.rules) {
      if (this.#evaluation.isOver) return;
      this.#evaluation.run(rule, site, variables);
      const { runningMs } = this.#evaluation.meter;
      if (runningMs < this.#pauseAtMs) continue;
      this.#pauseAtMs = runningMs + RULES_SLICE_MS;
      yield;
    }
  }
}
