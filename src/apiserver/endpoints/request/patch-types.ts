import { Malformed } from '../../../machinery/codec/document.js';
import { isRecord } from '../../../machinery/json.js';
import { parseJsonPatch } from '../../../machinery/patch/json-patch.js';
import { applyMergePatch } from '../../../machinery/patch/merge-patch.js';
import { parseStrategicPatch } from '../../../machinery/patch/strategic/strategic-patch.js';
import type { SchemaNode } from '../../../machinery/scheme/schema.js';

/** Checks a patch's own form, throwing Malformed, and returns the function that applies it. */
export type PatchParser = (patch: unknown, root: SchemaNode) => (live: unknown) => unknown;

const parseMergePatch: PatchParser = (patch) => {
  if (!isRecord(patch)) throw new Malformed('a merge patch must be an object');
  return (live) => applyMergePatch(live, structuredClone(patch));
};

/** An apply is sent as a patch, but it is a whole object's worth of intent, and the registry merges it. */
export const PATCH_TYPES = new Map<string, PatchParser | 'apply'>([
  ['application/json-patch+json', parseJsonPatch],
  ['application/merge-patch+json', parseMergePatch],
  ['application/strategic-merge-patch+json', parseStrategicPatch],
  ['application/apply-patch+yaml', 'apply'],
]);
