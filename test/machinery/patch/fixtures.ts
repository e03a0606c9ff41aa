import { REF_PREFIX, SchemaNode } from '../../../src/machinery/scheme/schema.js';

const tree = { $ref: `${REF_PREFIX}Tree` };

/** A recursive type with a field for each way of merging. */
export const TREE = SchemaNode.of({
  root: 'Tree',
  definitions: {
    Tree: {
      type: 'object',
      properties: {
        name: { type: 'string' },
        items: {
          type: 'array',
          items: tree,
          'x-kubernetes-patch-strategy': 'merge,retainKeys',
          'x-kubernetes-patch-merge-key': 'name',
        },
        tags: { type: 'array', items: { type: 'string' }, 'x-kubernetes-patch-strategy': 'merge' },
        whole: { ...tree, 'x-kubernetes-patch-strategy': 'replace' },
        free: { 'x-kubernetes-preserve-unknown-fields': true },
      },
    },
  },
});

export const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** The code and message of the error that `run` throws. */
export function refusal(run) {
  try {
    run();
  } catch (error) {
    return `${error.code} ${error.message}`;
  }
  return 'accepted';
}
