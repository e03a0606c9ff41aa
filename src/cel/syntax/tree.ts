import type { Value } from '../values/value.js';

/** `offset` is where in the source an error in the node is shown. */
export type Node = Expression & { readonly offset: number };

/** An operator is a call, under a name such as `_+_`. */
type Expression =
  | { readonly kind: 'literal'; readonly value: Value }
  | { readonly kind: 'name'; readonly name: string }
  | Select
  | Index
  | Call
  | Loop
  | { readonly kind: 'has'; readonly select: Select & { readonly offset: number } }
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

/** `range.macro(variables…, condition?, body)`. `filter` and `transformList` are forms of `map`. */
interface Loop {
  readonly kind: 'loop';
  readonly macro:
    'all' | 'exists' | 'existsOne' | 'map' | 'transformMap' | 'transformMapEntry' | 'sortBy' | 'optMap' | 'optFlatMap';
  readonly range: Node;
  readonly variables: readonly string[];
  readonly condition: Node | undefined;
  readonly body: Node;
}

export interface Item {
  readonly value: Node;
  readonly isOptional: boolean;
}

export interface Entry<K> extends Item {
  readonly key: K;
}

export function childrenOf(node: Node): readonly Node[] {
  switch (node.kind) {
    case 'literal':
    case 'name':
      return [];
    case 'select':
      return [node.operand];
    case 'index':
      return [node.operand, node.index];
    case 'call':
      return node.target ? [node.target, ...node.args] : node.args;
    case 'loop':
      return node.condition ? [node.range, node.condition, node.body] : [node.range, node.body];
    case 'has':
      return [node.select];
    case 'logical':
      return node.terms;
    case 'conditional':
      return [node.condition, node.ifTrue, node.ifFalse];
    case 'list':
      return node.items.map(({ value }) => value);
    case 'map':
      return node.entries.flatMap(({ key, value }) => [key, value]);
    case 'struct':
      return node.fields.map(({ value }) => value);
  }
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
