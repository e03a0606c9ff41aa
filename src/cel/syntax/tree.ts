import type { Value } from '../values/value.js';

/** An operator is a call, under a name such as `_+_`. */
export type Node =
  | { readonly kind: 'literal'; readonly value: Value }
  | { readonly kind: 'name'; readonly name: string }
  | Select
  | Index
  | Call
  | { readonly kind: 'logical'; readonly operator: '&&' | '||'; readonly terms: readonly Node[] }
  | { readonly kind: 'conditional'; readonly condition: Node; readonly ifTrue: Node; readonly ifFalse: Node }
  | { readonly kind: 'list'; readonly items: readonly Item[] }
  | { readonly kind: 'map'; readonly entries: readonly Entry<Node>[] }
  | { readonly kind: 'struct'; readonly typeName: string; readonly fields: readonly Entry<string>[] };

export type NodeOf<K extends Node['kind']> = Extract<Node, { kind: K }>;

interface Select {
  readonly kind: 'select';
  readonly operand: Node;
  readonly field: string;
  readonly isOptional: boolean;
}

interface Index {
  readonly kind: 'index';
  readonly operand: Node;
  readonly index: Node;
  readonly isOptional: boolean;
}

interface Call {
  readonly kind: 'call';
  readonly name: string;
  readonly target?: Node;
  readonly args: readonly Node[];
}

export interface Item {
  readonly value: Node;
  readonly isOptional: boolean;
}

export interface Entry<K> extends Item {
  readonly key: K;
}

/** `a.b.c` as text, if that is all that the node is. It may start with a dot. */
export function dottedName(node: Node): string | undefined {
  if (node.kind === 'name') return node.name;
  if (node.kind !== 'select' || node.isOptional) return undefined;
  const prefix = dottedName(node.operand);
  return prefix === undefined ? undefined : `${prefix}.${node.field}`;
}

/** A leading dot only says that a name is not a loop's variable. */
export const globalName = (name: string): string => (name.startsWith('.') ? name.slice(1) : name);
