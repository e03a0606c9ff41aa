import type fc from 'fast-check';
import { ConversionRefused } from '../../../machinery/errors/field-errors.js';
import type { HubObject, VersionedObject } from '../../../machinery/meta/types.js';
import type { Kind, KindVersion } from '../../../machinery/scheme/kind.js';
import { SchemaNode } from '../../../machinery/scheme/schema.js';
import { validateObjectMeta } from '../../../machinery/validation/object-meta.js';
import { validateBounds } from '../../../machinery/validation/schema-bounds.js';
import { withEnvelope } from './envelope.js';
import { satisfying } from './satisfying.js';
import { type Slot, slotsOf } from './slots.js';
import { type Strictness, valuesFor } from './values.js';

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
export const slotsOfKind = (kind: Kind, version?: KindVersion): Slot => slotsOf(withEnvelope(kind, version));

function objectsFor<T extends HubObject>(root: Slot, strictness: Strictness): fc.Arbitrary<T> {
  // By way of JSON, so that no two places share an object.
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- it is built from the type's own schema
  const objects = valuesFor(root, strictness).map((value) => JSON.parse(JSON.stringify(value)) as T);
  return satisfying(objects, 'metadata', ({ metadata }) => validateObjectMeta(metadata, undefined).length === 0);
}

/** Valid hub objects, with every field of their metadata, also those that only the server sets. */
export function hubObjects<Hub extends HubObject>(kind: Kind<Hub>, narrowing?: Narrowing<Hub>): fc.Arbitrary<Hub> {
  const root = SchemaNode.of(kind.hubSchema);
  return objectsFor<Hub>(slotsOfKind(kind), 'valid').map((object) => {
    narrowing?.repair?.(object);
    const [error] = validateBounds(root, object, undefined);
    if (error !== undefined) throw new Error(`a generated ${kind.name} is not valid: ${error.field}: ${error.message}`);
    return object;
  });
}

/** Objects as a client might send them, drawn from the version's schema alone. They have no defaults yet. */
export const sentObjects = (kind: Kind, version: KindVersion, strictness: Strictness): fc.Arbitrary<VersionedObject> =>
  objectsFor(slotsOfKind(kind, version), strictness);

/** Whether an object passes its version's markers once it has its defaults, and then the hub's. */
export function acceptance(kind: Kind, version: KindVersion): (object: VersionedObject) => boolean {
  const [root, hubRoot] = [SchemaNode.of(version.schema), SchemaNode.of(kind.hubSchema)];
  return (object) => {
    const defaulted = structuredClone(object);
    version.setDefaults(defaulted);
    if (validateBounds(root, defaulted, undefined).length > 0) return false;
    try {
      return validateBounds(hubRoot, version.toHub(defaulted), undefined).length === 0;
    } catch (error) {
      if (error instanceof ConversionRefused) return false;
      throw error;
    }
  };
}

/** Valid objects in a version, as a client might send them: fields that have defaults may be left out. */
export const versionedObjects = (kind: Kind, version: KindVersion): fc.Arbitrary<VersionedObject> =>
  satisfying(sentObjects(kind, version, 'valid'), `a ${version.name} ${kind.name}`, acceptance(kind, version));
