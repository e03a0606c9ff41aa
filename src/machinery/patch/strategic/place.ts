import { formatPath } from '../../codec/document.js';
import { badRequest, type StatusError } from '../../errors/status.js';
import type { SchemaNode } from '../../scheme/schema-node.js';
import type { Allowance } from '../limits.js';

/** Where in the object a merge is at work. */
export interface Place {
  /** Undefined inside an unknown field. */
  readonly node: SchemaNode | undefined;
  readonly from?: { readonly parent: Place; readonly step: string | number };
  /** Bytes of list items that may yet be merged into for a second time. One for the whole patch. */
  readonly revisits: Allowance;
}

export const inside = (parent: Place, step: string | number): Place => ({
  node: typeof step === 'number' ? parent.node?.items : parent.node?.child(step),
  from: { parent, step },
  revisits: parent.revisits,
});

export const hasStrategy = ({ node }: Place, strategy: 'merge' | 'replace'): boolean =>
  node?.schema['x-kubernetes-patch-strategy']?.split(',').includes(strategy) ?? false;

export const mergeKeyOf = ({ node }: Place): string | undefined => node?.schema['x-kubernetes-patch-merge-key'];

const pathOf = ({ from }: Place): (string | number)[] => (from ? [...pathOf(from.parent), from.step] : []);

export const faultAt = (place: Place, why: string): string =>
  `invalid strategic merge patch${place.from ? ` at ${formatPath(pathOf(place))}` : ''}: ${why}`;

export const badPatch = (place: Place, why: string): StatusError => badRequest(faultAt(place, why));
