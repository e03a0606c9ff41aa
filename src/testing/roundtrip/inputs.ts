import fc from 'fast-check';
import type { HubObject, VersionedObject } from '../../machinery/meta/types.js';
import type { Kind, KindVersion } from '../../machinery/scheme/kind.js';
import { SchemaNode } from '../../machinery/scheme/schema.js';
import { judgeOf, objectsFor, repaired, slotsOfKind, type Judge, type Narrowing } from './generators/objects.js';
import { Plan, type Target } from './generators/plan.js';
import { ruleCheck } from './generators/rules.js';
import type { Slot } from './generators/slots.js';

/** What a property is tried on. */
export interface Inputs<T> extends Judge<T> {
  /** Those for a strict trial try to keep every `@rule`. */
  objects(isStrict: boolean, targets?: readonly Target[]): fc.Arbitrary<T>;
  /** What must vary among the objects. */
  readonly slots: Slot;
  readonly pinned: readonly string[];
}

const planOf = (isStrict: boolean, targets?: readonly Target[]) =>
  new Plan(isStrict ? 'rule-abiding' : 'valid', targets);

export function hubInputs(kind: Kind, narrowing: Narrowing | undefined): Inputs<HubObject> {
  const slots = slotsOfKind(kind);
  return {
    objects: (isStrict, targets) => repaired(objectsFor(slots, planOf(isStrict, targets)), kind, narrowing),
    slots,
    pinned: narrowing?.pinned ?? [],
    accepts: () => true,
    brokenRule: ruleCheck(SchemaNode.of(kind.hubSchema)),
  };
}

/** Objects as a client might send them, drawn from the version's schema. They have no defaults yet. */
export function sentInputs(
  kind: Kind,
  version: KindVersion,
  narrowing: Narrowing | undefined,
): Inputs<VersionedObject> {
  const slots = slotsOfKind(kind, version);
  return {
    ...judgeOf(kind, version),
    objects(isStrict, targets) {
      const drawn = objectsFor<VersionedObject>(slots, planOf(isStrict, targets));
      if (!isStrict || !narrowing?.repair) return drawn;
      // A repair works on the hub, and may be the only way to an object that keeps the rules.
      const hubs = hubInputs(kind, narrowing);
      const valid = hubs
        .objects(true)
        .chain((hub) => (hubs.brokenRule(hub) ? drawn : fc.constant(version.fromHub(hub))));
      return fc.oneof(drawn, valid);
    },
    slots,
    pinned: narrowing?.pinned ?? [],
  };
}

/** Some of them break the markers, and none is refused. */
export function unvalidatedInputs(
  kind: Kind,
  version: KindVersion,
  narrowing: Narrowing | undefined,
): Inputs<VersionedObject> {
  const slots = slotsOfKind(kind, version);
  return {
    objects: (_isStrict, targets) => objectsFor(slots, new Plan('unvalidated', targets)),
    slots,
    pinned: narrowing?.pinned ?? [],
    accepts: () => true,
    brokenRule: () => undefined,
  };
}
