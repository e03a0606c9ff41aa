import type fc from 'fast-check';
import { ConversionRefused } from '../../../machinery/errors/field-errors.js';
import type { HubObject, VersionedObject } from '../../../machinery/meta/types.js';
import type { Kind, KindVersion } from '../../../machinery/scheme/kind.js';
import { SchemaNode } from '../../../machinery/scheme/schema.js';
import { validateObjectMeta } from '../../../machinery/validation/object-meta.js';
import { validateBounds } from '../../../machinery/validation/schema-bounds.js';
import { withEnvelope } from './envelope.js';
import { Plan } from './plan.js';
import { hasRules, ruleCheck } from './rules.js';
import { satisfying } from './satisfying.js';
import { type Slot, slotsOf } from './slots.js';
import { valuesFor } from './values.js';

/** What the fuzzer must know about a kind that its markers cannot say. */
export interface Narrowing<Hub extends HubObject = HubObject> {
  readonly kind: Kind<Hub>;
  /** Changes a generated object, in place, so that it keeps the kind's other rules. */
  repair?(object: Hub): void;
  /** Paths that need not vary, nor anything below them, such as `spec.ports[*].protocol`. */
  readonly pinned?: readonly string[];
}

/**
 * Limits the objects that the fuzzer makes for a kind, for rules that the kind's markers cannot state.
 *
 * @example
 * ```ts
 * import { it } from 'node:test';
 * import { narrow, roundtripFuzz } from 'pizza-apiserver/testing';
 * import { kinds, scheme } from './apis/generated/index.js';
 *
 * const evenSizes = narrow(kinds.Lamp, {
 *   repair({ spec }) {
 *     spec.size -= spec.size % 2;
 *   },
 * });
 * roundtripFuzz({ it, scheme, narrowings: [evenSizes] });
 * ```
 */
export const narrow = <Hub extends HubObject>(
  kind: Kind<Hub>,
  rules: Omit<Narrowing<Hub>, 'kind'>,
): Narrowing<Hub> => ({ kind, ...rules });

/** Without a version, those of the hub. */
export const slotsOfKind = (kind: Kind, version?: KindVersion): Slot =>
  slotsOf(withEnvelope(kind, version), { isDefaulted: version === undefined });

export function objectsFor<T extends HubObject>(root: Slot, plan: Plan): fc.Arbitrary<T> {
  // By way of JSON, so that no two places share an object.
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- it is built from the type's own schema
  const objects = valuesFor(root, plan).map((value) => JSON.parse(JSON.stringify(value)) as T);
  return satisfying(objects, 'metadata', ({ metadata }) => validateObjectMeta(metadata, undefined).length === 0);
}

export function repaired<Hub extends HubObject>(
  objects: fc.Arbitrary<Hub>,
  kind: Kind<Hub>,
  narrowing: Narrowing<Hub> | undefined,
): fc.Arbitrary<Hub> {
  const root = SchemaNode.of(kind.hubSchema);
  return objects.map((object) => {
    narrowing?.repair?.(object);
    const [error] = validateBounds(root, object, undefined);
    if (error !== undefined) throw new Error(`a generated ${kind.name} is not valid: ${error.field}: ${error.message}`);
    return object;
  });
}

/** Valid hub objects, with every field of their metadata, also those that only the server sets. */
export function hubObjects<Hub extends HubObject>(kind: Kind<Hub>, narrowing?: Narrowing<Hub>): fc.Arbitrary<Hub> {
  const objects = repaired(objectsFor<Hub>(slotsOfKind(kind), new Plan('rule-abiding')), kind, narrowing);
  const brokenRule = ruleCheck(SchemaNode.of(kind.hubSchema));
  return satisfying(objects, `a ${kind.name} that keeps every @rule`, (object) => brokenRule(object) === undefined);
}

/** What the server would say to an object in a version. */
export interface Judge<T> {
  /** Whether it passes every marker but `@rule`. */
  accepts(object: T): boolean;
  brokenRule(object: T): string | undefined;
}

/** An object gets its defaults, and is held to its version's markers, and then to the hub's. */
export function judgeOf(kind: Kind, version: KindVersion): Judge<VersionedObject> {
  const [root, hubRoot] = [SchemaNode.of(version.schema), SchemaNode.of(kind.hubSchema)];
  const [ofVersion, ofHub] = [ruleCheck(root), ruleCheck(hubRoot)];
  const hubOf = (object: VersionedObject): HubObject | undefined => {
    try {
      return validateBounds(root, object, undefined).length > 0 ? undefined : version.toHub(object);
    } catch (error) {
      if (error instanceof ConversionRefused) return undefined;
      throw error;
    }
  };
  return {
    accepts(sent) {
      const hub = hubOf(defaulted(version, sent));
      return hub !== undefined && validateBounds(hubRoot, hub, undefined).length === 0;
    },
    brokenRule(sent) {
      if (!hasRules(root) && !hasRules(hubRoot)) return undefined;
      const object = defaulted(version, sent);
      return ofVersion(object) ?? (hasRules(hubRoot) ? ofHub(hubOf(object)) : undefined);
    },
  };
}

export function defaulted(version: KindVersion, object: VersionedObject): VersionedObject {
  const copy = structuredClone(object);
  version.setDefaults(copy);
  return copy;
}

/** Valid objects in a version, as a client might send them: fields that have defaults may be left out. */
export function versionedObjects(kind: Kind, version: KindVersion): fc.Arbitrary<VersionedObject> {
  const judge = judgeOf(kind, version);
  const objects = objectsFor<VersionedObject>(slotsOfKind(kind, version), new Plan('rule-abiding'));
  const isValid = (object: VersionedObject) => judge.brokenRule(object) === undefined && judge.accepts(object);
  return satisfying(objects, `a ${version.name} ${kind.name}`, isValid);
}
