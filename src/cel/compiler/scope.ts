import type { Library, Overload } from '../library/overload.js';
import type { Meter } from '../meter.js';
import type { Node } from '../syntax/tree.js';
import type { StaticType } from '../values/static-type.js';
import { typeOf, type Value } from '../values/value.js';

/** The state of one evaluation. */
export interface Frame {
  readonly meter: Meter;
  readonly variables: Readonly<Record<string, Value>>;
  /** The variables of the loops that are running, the outermost first. */
  readonly locals: Value[];
}

export type Run = (frame: Frame) => Value;

export interface Compiled {
  readonly run: Run;
  readonly type: StaticType;
  /** Set where Kubernetes also works the value out beforehand, and so charges nothing for it. */
  readonly constant?: Value;
}

/** What names mean at one place in an expression. */
export interface Scope {
  readonly variables: ReadonlySet<string>;
  readonly functions: ReadonlyMap<string, readonly Overload[]>;
  readonly libraries: readonly Library[];
  readonly locals: readonly { readonly name: string; readonly type: StaticType }[];
  /** `isInner` is for a branch of `?:` and for an index, where Kubernetes does not charge for reading a variable. */
  readonly compile: (node: Node, scope: Scope, isInner?: boolean) => Compiled;
}

export const constant = (value: Value, type: StaticType = typeOf(value)): Compiled => ({
  run: () => value,
  type,
  constant: value,
});
