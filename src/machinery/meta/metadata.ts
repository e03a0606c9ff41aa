import { deleteOwn } from '../json.js';
import type { ObjectMeta } from './types.js';

/** Drops what Kubernetes never writes out, in place, so that `labels: {}` and no labels are the same object. */
export function dropEmptyMetadata(metadata: ObjectMeta): void {
  for (const [field, value] of Object.entries(metadata)) {
    if (field === 'selfLink' || isEmpty(value)) deleteOwn(metadata, field);
  }
}

function isEmpty(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return value === undefined || value === '';
  for (const _ in value) return false;
  return true;
}

/** The garbage collector removes it once the object's dependents no longer point at it. */
export const ORPHAN_FINALIZER = 'orphan';
/** The garbage collector removes it once the object's blocking dependents are gone. */
export const FOREGROUND_FINALIZER = 'foregroundDeletion';

export const isGarbageCollectorFinalizer = (finalizer: string): boolean =>
  finalizer === ORPHAN_FINALIZER || finalizer === FOREGROUND_FINALIZER;

export function addedFinalizers(metadata: ObjectMeta, old: ObjectMeta | undefined): string[] {
  const known = new Set(old?.finalizers);
  return [...new Set(metadata.finalizers)].filter((finalizer) => !known.has(finalizer)).sort();
}

// Since Kubernetes 1.35, a client may compare decimal resourceVersions to find the newer. These are for what has no order.

export const formatOpaqueVersion = (revision: number): string => `x${revision.toString(16)}`;

/** Undefined for any other text. */
export const parseOpaqueVersion = (text: string): number | undefined =>
  /^x[\da-f]{1,14}$/.test(text) ? Number.parseInt(text.slice(1), 16) : undefined;
