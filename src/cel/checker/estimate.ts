// Kubernetes' estimate of an expression's cost. It decides which CRDs are refused, so its oddities are kept.
import { LIST_COST, MAP_COST, STRUCT_COST } from '../compiler/literals.js';
import { RESERVED_WORDS } from '../syntax/parse.js';
import { childrenOf, type Node, type NodeOf } from '../syntax/tree.js';
import { LIST, MAP } from '../values/collections.js';
import { sizeOf } from '../values/comparison.js';
import { BOOL, DOUBLE, DURATION, INT, OPTIONAL, TIMESTAMP, UINT, type Type } from '../values/value.js';
import type { Checked } from './check.js';
import { isDyn } from './inference.js';
import { priceOf, sorting, UNKNOWN_SIZE, upTo, type Argument, type Size } from './prices.js';

interface Estimate {
  readonly cost: number;
  /** If it follows from the expression. Otherwise the schema is asked, by `path`. */
  readonly size?: Size | undefined;
  readonly path?: Path | undefined;
  /** Of the elements of a list or map that the expression makes. */
  readonly itemSize?: Size | undefined;
}

/** The first so many of the steps. The very first stands for `self`, whatever it says. */
interface Path {
  readonly steps: string[];
  readonly length: number;
}

/**
 * In Kubernetes a path is a Go slice, so two that grow from one may write over each other's last step. A loop over
 * `x.list` is then priced by the size of the last `x.field` in its body. CRDs that it accepts can depend on that.
 */
function extend({ steps, length }: Path = { steps: [], length: 0 }, step: string): Path {
  const isFull = (length & (length - 1)) === 0;
  const extended = isFull ? steps.slice(0, length) : steps;
  extended[length] = step;
  return { steps: extended, length: length + 1 };
}

function stepInto(type: Type | undefined, step: string): Type | undefined {
  if (step === '@items') return type?.params.at(-1);
  if (step === '@keys') return type?.name === MAP.name ? type.params[0] : undefined;
  return RESERVED_WORDS.has(step) ? undefined : type?.field?.(step);
}

const SCALARS = new Set([BOOL, DOUBLE, DURATION, INT, TIMESTAMP, UINT].map(({ name }) => name));
const isScalar = ({ name, params }: Type): boolean =>
  name === OPTIONAL.name ? params.every(isScalar) : SCALARS.has(name);

const exactly = (size: number): Size => ({ min: size, max: size });
const total = (parts: readonly Estimate[]): number => parts.reduce((sum, { cost }) => sum + cost, 0);
const union = (a: Size, b: Size): Size => ({ min: Math.min(a.min, b.min), max: Math.max(a.max, b.max) });
const unionIfBoth = (a: Size | undefined, b: Size | undefined): Size | undefined => a && b && union(a, b);

/** What a macro's expansion costs once, and for each element besides the condition and the body. */
const LOOP_COSTS = {
  all: { once: 1, each: 3 },
  exists: { once: 1, each: 4 },
  existsOne: { once: 2, each: 2 },
  map: { once: LIST_COST + 1, each: LIST_COST + 2 },
  sortBy: { once: 2 * LIST_COST + 3, each: LIST_COST + 2 },
  transformMap: { once: MAP_COST + 1, each: 3 },
  transformMapEntry: { once: MAP_COST + 1, each: 2 },
};

export const estimateCost = (root: Node, checked: Checked, self: Type): number =>
  Math.min(UNKNOWN_SIZE, new Estimator(checked, self).visit(root).cost);

class Estimator {
  readonly #checked: Checked;
  readonly #self: Type;
  readonly #locals: (Path | undefined)[] = [];

  constructor(checked: Checked, self: Type) {
    this.#checked = checked;
    this.#self = self;
  }

  visit(node: Node): Estimate {
    const reference = this.#checked.references.get(node);
    if (reference) {
      return { cost: 1, path: reference.kind === 'local' ? this.#locals[reference.slot] : extend(undefined, 'self') };
    }
    switch (node.kind) {
      case 'literal':
        return { cost: 0, size: exactly(sizeOf(node.value)) };
      case 'select':
        return this.#select(node);
      case 'has':
        return { cost: this.visit(node.select.operand).cost };
      case 'index':
        return this.#index(node);
      case 'call':
        return this.#call(node);
      case 'loop':
        return this.#loop(node);
      case 'conditional': {
        const [condition, a, b] = [this.visit(node.condition), this.#sized(node.ifTrue), this.#sized(node.ifFalse)];
        const itemSize = unionIfBoth(a.itemSize, b.itemSize);
        return { cost: condition.cost + Math.max(a.cost, b.cost), size: union(a.size, b.size), itemSize };
      }
      case 'list':
        return this.#collection(
          LIST_COST,
          node.items.map(({ value }) => this.#sized(value)),
        );
      case 'map': {
        const keys = node.entries.map(({ key }) => this.visit(key));
        return this.#collection(
          MAP_COST + total(keys),
          node.entries.map(({ value }) => this.#sized(value)),
        );
      }
      default:
        return {
          cost: (node.kind === 'struct' ? STRUCT_COST : 0) + total(childrenOf(node).map((each) => this.visit(each))),
        };
    }
  }

  #select({ operand, field, isOptional }: NodeOf<'select'>): Estimate {
    const { cost, path } = this.visit(operand);
    if (isOptional) return { cost: cost + 1 };
    const holder = this.#checked.typeAt(operand);
    return { cost: cost + (holder.field || holder.name === MAP.name ? 1 : 0), path: extend(path, field) };
  }

  #index({ operand, index, isOptional }: NodeOf<'index'>): Estimate {
    const holder = this.visit(operand);
    const cost = holder.cost + this.visit(index).cost + 1;
    if (isOptional || this.#checked.typeAt(operand).name === OPTIONAL.name) return { cost };
    const path = extend(holder.path, '@items');
    return { cost, path, size: holder.itemSize ?? this.#sizeInSchema(path) };
  }

  #collection(cost: number, items: readonly (Estimate & { size: Size })[]): Estimate {
    const itemSize = items.length > 0 ? items.map(({ size }) => size).reduce(union) : exactly(0);
    return { cost: cost + total(items), size: exactly(items.length), itemSize };
  }

  #call(node: NodeOf<'call'>): Estimate {
    const { name, isMethod, operands, fitting } = this.#checked.callAt(node);
    // The order matters to paths that share their steps.
    const parts = node.args.map((arg) => this.#sized(arg));
    if (isMethod && node.target) parts.unshift(this.#sized(node.target));
    const [first, second] = parts;
    if (name === 'dyn' && first) return { cost: first.cost + 1, size: first.size, itemSize: first.itemSize };

    const args = operands.map((operand, at) => this.#argument(operand, parts[at]));
    const prices = fitting.map((overload) => priceOf(overload, args));
    const sizes = prices.flatMap(({ size }) => size ?? []);
    return {
      cost: total(parts) + (prices.length > 0 ? Math.max(...prices.map(({ cost }) => cost)) : 1),
      size: sizes.length > 0 ? sizes.reduce(union) : undefined,
      itemSize: name === '_+_' ? unionIfBoth(first?.itemSize, second?.itemSize) : undefined,
    };
  }

  #argument(node: Node, { size = upTo(UNKNOWN_SIZE), path }: Partial<Estimate> = {}): Argument {
    const items = path && { steps: [...path.steps.slice(0, path.length), '@items'], length: path.length + 1 };
    return {
      min: size.min,
      max: Math.min(UNKNOWN_SIZE, size.max),
      type: this.#checked.typeAt(node),
      literal: node.kind === 'literal' ? node.value : undefined,
      maxItemSize: this.#sizeInSchema(items)?.max ?? UNKNOWN_SIZE,
    };
  }

  #loop(node: NodeOf<'loop'>): Estimate {
    const range = this.visit(node.range);
    this.#locals.push(...this.#variablePaths(node, range));
    const condition = node.condition ? this.visit(node.condition).cost : 0;
    const body = this.#sized(node.body);
    this.#locals.length -= node.variables.length;
    if (node.macro === 'optMap' || node.macro === 'optFlatMap') {
      return { cost: 2 * (range.cost + 1) + LIST_COST + body.cost + (node.macro === 'optMap' ? 1 : 0) };
    }

    const size = this.#size(node.range, range);
    const { once, each } = LOOP_COSTS[node.macro];
    const cost = range.cost + once + size.max * Math.min(UNKNOWN_SIZE, each + condition + body.cost);
    switch (node.macro) {
      case 'map':
        return { cost, size, itemSize: upTo(body.size.max) };
      case 'transformMap':
      case 'transformMapEntry':
        return { cost, size };
      case 'sortBy': {
        const key = this.#checked.typeAt(node.body);
        const sorted = sorting(size, isDyn(key) ? undefined : key);
        return { cost: cost + sorted.cost, size: sorted.size };
      }
      default:
        return { cost };
    }
  }

  #variablePaths(node: NodeOf<'loop'>, { path }: Estimate): (Path | undefined)[] {
    if (node.macro === 'optMap' || node.macro === 'optFlatMap') return [undefined];
    const isList = this.#checked.typeAt(node.range).name === LIST.name;
    if (node.variables.length === 1) return [extend(path, isList ? '@items' : '@keys')];
    return [extend(path, '@keys'), extend(path, '@items')];
  }

  #sized(node: Node): Estimate & { size: Size } {
    const estimate = this.visit(node);
    return { ...estimate, size: this.#size(node, estimate) };
  }

  #size(node: Node, { size, path }: Estimate): Size {
    return size ?? this.#sizeInSchema(path) ?? (isScalar(this.#checked.typeAt(node)) ? exactly(1) : upTo(UNKNOWN_SIZE));
  }

  /** A number, an object and the key of a map all count as empty. */
  #sizeInSchema(path: Path | undefined): Size | undefined {
    const type = path?.steps.slice(1, path.length).reduce(stepInto, this.#self);
    return type && upTo(type.maxSize ?? 0);
  }
}
