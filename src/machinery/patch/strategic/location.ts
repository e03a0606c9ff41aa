import { formatPath } from '../../codec/document.js';
import { badRequest, type StatusError } from '../../errors/status.js';
import type { SchemaNode } from '../../scheme/schema.js';
import type { Budget } from '../budget.js';

/** Where in the object a merge is at work. */
export interface Location {
  /** Undefined inside an unknown field. */
  readonly node: SchemaNode | undefined;
  readonly from?: { readonly parent: Location; readonly step: string | number };
  /** Bytes of list items that may yet be merged into for a second time. One for the whole patch. */
  readonly revisits: Budget;
}

export const inside = (parent: Location, step: string | number): Location => ({
  node: typeof step === 'number' ? parent.node?.items : parent.node?.child(step),
  from: { parent, step },
  revisits: parent.revisits,
});

export const hasStrategy = ({ node }: Location, strategy: 'merge' | 'replace'): boolean =>
  node?.schema['x-kubernetes-patch-strategy']?.split(',').includes(strategy) ?? false;

export const mergeKeyOf = ({ node }: Location): string | undefined => node?.schema['x-kubernetes-patch-merge-key'];

const pathOf = ({ from }: Location): (string | number)[] => (from ? [...pathOf(from.parent), from.step] : []);

export const patchErrorMessage = (location: Location, why: string): string =>
  `invalid strategic merge patch${location.from ? ` at ${formatPath(pathOf(location))}` : ''}: ${why}`;

export const badPatch = (location: Location, why: string): StatusError => badRequest(patchErrorMessage(location, why));
