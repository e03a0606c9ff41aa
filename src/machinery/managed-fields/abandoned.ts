import type { VersionCodec } from '../codec/version-codec.js';
import { everyPath } from './compare.js';
import type { Owner } from './entries.js';
import { difference, intersection, isEmpty, LEAF, union, type FieldSet } from './field-set.js';
import { codecFor, inVersionOf, type FieldWrite } from './field-write.js';
import { fieldsOf, withEnclosingFields } from './fields-of.js';
import { without } from './remove.js';
import { fieldStep } from './steps.js';

/** An object keeps its name, though nobody owns that. */
const METADATA: FieldSet = { isMember: false, children: new Map([[fieldStep('metadata'), LEAF]]) };

/**
 * Removes what a manager applied last time, unless someone owns it now. `owners` includes that manager's new entry.
 * Each owner's fields have meaning only in its own version, so each version in use gets a say.
 */
export function withoutAbandoned(
  write: FieldWrite,
  merged: unknown,
  previous: Owner,
  owners: readonly Owner[],
): unknown {
  const present = ({ root }: VersionCodec, value: unknown) =>
    withEnclosingFields(root, fieldsOf({ node: root, value }));
  const remaining = ({ root }: VersionCodec, value: unknown) => everyPath({ node: root, value });
  const owned = ({ root, version }: VersionCodec) =>
    withEnclosingFields(
      root,
      union([
        METADATA,
        ...owners.filter(({ apiVersion }) => apiVersion === version.apiVersion).map(({ fields }) => fields),
      ]),
    );

  const home = codecFor(write, previous.apiVersion);
  const appliedBefore = withEnclosingFields(home.root, previous.fields);
  const unclaimed = difference(appliedBefore, owned(home));
  if (isEmpty(unclaimed)) return merged;

  const whole = inVersionOf(write.codec, home, merged);
  const inWhole = present(home, whole);
  let pruned = without(home.root, whole, intersection(unclaimed, inWhole));

  const others = write.codecs.filter(
    (codec) => codec !== home && owners.some(({ apiVersion }) => apiVersion === codec.version.apiVersion),
  );
  // What one version saves may hold a field that another one owns, so each gets a say after every other.
  for (const other of others.flatMap(() => others)) {
    const wholeThere = inVersionOf(home, other, whole);
    const lostThere = difference(present(other, wholeThere), remaining(other, inVersionOf(home, other, pruned)));
    const agreed = inVersionOf(other, home, without(other.root, wholeThere, difference(lostThere, owned(other))));
    pruned = without(home.root, whole, intersection(appliedBefore, difference(inWhole, remaining(home, agreed))));
  }
  return inVersionOf(home, write.codec, pruned);
}
