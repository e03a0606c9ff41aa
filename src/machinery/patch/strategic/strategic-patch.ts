import { Malformed } from '../../codec/malformed.js';
import { tooLarge } from '../../errors/status.js';
import { isRecord } from '../../json.js';
import type { SchemaNode } from '../../scheme/schema-node.js';
import { Allowance } from '../limits.js';
import { mergeObject } from './merge-object.js';

/** A patch that names one list item again and again costs that item's size each time. Real ones hardly repeat. */
const MAX_REVISITED_BYTES = 3 * 1024 * 1024;

/**
 * Throws Malformed for a patch of the wrong form. The function that it returns takes over its target, and gives a
 * result that shares nothing with the patch.
 */
export function parseStrategicPatch(patch: unknown, root: SchemaNode): (target: unknown) => unknown {
  const fields = patch ?? {};
  if (!isRecord(fields)) throw new Malformed('a strategic merge patch must be an object');
  return (target) => {
    const revisits = new Allowance(MAX_REVISITED_BYTES, () =>
      tooLarge(`list items whose merge key the patch repeats may add up to at most ${MAX_REVISITED_BYTES} bytes`),
    );
    return mergeObject(isRecord(target) ? target : {}, structuredClone(fields), { node: root, revisits });
  };
}
