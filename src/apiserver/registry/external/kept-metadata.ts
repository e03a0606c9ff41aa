import { fieldError } from '../../../machinery/errors/field-errors.js';
import { deleteOwn, jsonEqual } from '../../../machinery/json.js';
import type { HubObject, ObjectMeta } from '../../../machinery/meta/types.js';
import type { Strategy } from '../resource.js';
import type { KeptMetadata } from './external-source.js';

/** Tools add these unasked, so refusing them would lock the tools out. */
const DROPPED = ['labels', 'annotations'] as const;
/** Whoever sets these counts on what they make happen. */
const REFUSED = ['ownerReferences', 'finalizers'] as const;

/** The strategy, with the rules that follow from what its source cannot keep. */
export function keepingOnly(kept: KeptMetadata, strategy: Strategy<HubObject>): Strategy<HubObject> {
  if (kept === 'all') return strategy;
  const isLost = (field: string) => !kept.some((each) => each === field);
  return {
    ...strategy,
    async prepare(object, context) {
      const { metadata } = object;
      // The source may give some of its own, which a client then sends back.
      for (const field of DROPPED.filter(isLost)) {
        const own = context.old?.metadata[field];
        if (!jsonEqual(metadata[field], own)) context.warn(`metadata.${field} cannot be set on this resource`);
        metadata[field] = own;
      }
      deleteOwn(metadata, 'managedFields');
      await strategy.prepare?.(object, context);
    },
    validate: async (object, context) => [
      ...REFUSED.filter(
        (field) => isLost(field) && !jsonEqual(object.metadata[field], context.old?.metadata[field]),
      ).map((field) => fieldError.forbidden(`metadata.${field}`, 'cannot be set on this resource')),
      ...((await strategy.validate?.(object, context)) ?? []),
    ],
  };
}

/** What a source is handed. Were it to echo a field that it does not store, its answer would differ from its next. */
export function handedOver(kept: KeptMetadata, { resourceVersion, ...metadata }: ObjectMeta): ObjectMeta {
  if (kept === 'all') return metadata;
  const { name, namespace } = metadata;
  return { name, namespace, ...Object.fromEntries(kept.map((field) => [field, metadata[field]])) };
}
