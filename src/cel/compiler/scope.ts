import type { Checked } from '../checker/check.js';
import type { Meter } from '../meter.js';
import type { Node } from '../syntax/tree.js';
import type { Value } from '../values/value.js';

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
  /** Set where Kubernetes also works the value out beforehand, and so charges nothing for it. */
  readonly constant?: Value;
}

/** One place in an expression. */
export interface Scope {
  readonly checked: Checked;
  /** Whether to refuse a constant that cannot be converted or be an index, as Kubernetes does when it stores an expression. */
  readonly isStrict: boolean;
  /** The variables of the loops around it. */
  readonly localCount: number;
  /** `isInner` is for a branch of `?:` and for an index, where Kubernetes does not charge for reading a variable. */
  readonly compile: (node: Node, scope: Scope, isInner?: boolean) => Compiled;
}

export const constant = (value: Value): Compiled => ({ run: () => value, constant: value });
