// Whether types fit each other, and what that shows of the types that are still open.
import { UnsupportedError } from '../errors.js';
import type { Signature } from '../library/overload.js';
import { A, B, DYN, NULL, TYPE, type Type } from '../values/value.js';

/** The steps of working out one expression's types. Each `map(x, {x: x})` in a chain doubles the size of a type. */
const MAX_INFERENCE_STEPS = 10_000_000;
const NEVER_NULL = new Set('bool bytes double int list map string type uint'.split(' '));

/** A type that its use will tell, such as that of the elements of `[]`. If none does, it is as good as `dyn`. */
export class OpenType implements Type {
  readonly name = DYN.name;
  readonly params = [];
  found: Type | undefined;
}

export const isDyn = (type: Type): boolean => type.name === DYN.name;

/** The same but for the types that are still open, unless `isExact`. */
export function isSameType(a: Type, b: Type, isExact = false): boolean {
  if (isExact && (a instanceof OpenType || b instanceof OpenType)) return a === b;
  return a.name === b.name && a.params.every((param, at) => isSameType(param, b.params[at] ?? DYN, isExact));
}

/** Whether `a` says no more than `b`. */
const covers = (a: Type, b: Type): boolean =>
  isDyn(a) ||
  (a.name === b.name && (a.name === TYPE.name || a.params.every((param, at) => covers(param, b.params[at] ?? DYN))));

const takesNull = (type: Type): boolean => type.isWrapper === true || !NEVER_NULL.has(type.name);

export class Inference {
  /** What to restore if the signature that is being tried does not fit. */
  #undo: [OpenType, Type | undefined][] = [];
  #steps = 0;

  /** The type, with all that has been found out so far. */
  settle(type: Type): Type {
    this.#step();
    if (type instanceof OpenType) return type.found ? this.settle(type.found) : type;
    return type.params.length === 0 ? type : { name: type.name, params: type.params.map((each) => this.settle(each)) };
  }

  /** The type of the result, or undefined if the arguments do not fit. Only a fit has an effect on open types. */
  apply({ params, result }: Signature, args: readonly Type[]): Type | undefined {
    let a: OpenType | undefined;
    let b: OpenType | undefined;
    const opened = (type: Type): Type => {
      if (type === A) return (a ??= new OpenType());
      if (type === B) return (b ??= new OpenType());
      return type.params.length === 0 ? type : { name: type.name, params: type.params.map(opened) };
    };
    const fits = this.#attempt(() => params.every((param, at) => this.#fits(args[at] ?? DYN, opened(param))));
    return fits ? this.settle(opened(result)) : undefined;
  }

  /** The type of a value that is one or the other, or undefined if they have nothing in common. */
  join(a: Type, b: Type): Type | undefined {
    if (!this.#attempt(() => this.#fits(a, b))) return undefined;
    return covers(a, b) ? a : b;
  }

  #attempt(fits: () => boolean): boolean {
    this.#undo = [];
    if (fits()) return true;
    for (const [open, found] of this.#undo.reverse()) open.found = found;
    return false;
  }

  #fits(a: Type, b: Type): boolean {
    this.#step();
    if (a === b) return true;
    if (b instanceof OpenType && (b.found || !this.#occurs(b, a))) return this.#learn(b, a);
    if (a instanceof OpenType) return this.#learn(a, b);
    if (b instanceof OpenType) return false;
    if (isDyn(a) || isDyn(b)) return true;
    if (a.name === NULL.name || b.name === NULL.name) return takesNull(a) && takesNull(b);
    if (a.name !== b.name) return false;
    return a.name === TYPE.name || a.params.every((param, at) => this.#fits(param, b.params[at] ?? DYN));
  }

  /** An open type that has several uses takes the most general of them. */
  #learn(open: OpenType, type: Type): boolean {
    const earlier = open.found;
    if (earlier && !this.#fits(type, earlier)) return false;
    const found = !earlier || covers(type, earlier) ? type : earlier;
    if (this.#occurs(open, found)) return earlier !== undefined;
    this.#undo.push([open, open.found]);
    open.found = found;
    return true;
  }

  #occurs(open: OpenType, type: Type): boolean {
    this.#step();
    if (type instanceof OpenType) return type === open || (type.found !== undefined && this.#occurs(open, type.found));
    return type.params.some((param) => this.#occurs(open, param));
  }

  #step(): void {
    if (++this.#steps > MAX_INFERENCE_STEPS) throw new UnsupportedError("the expression's types are too complex");
  }
}
