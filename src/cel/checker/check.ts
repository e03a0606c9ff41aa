import type { Library, Overload, Signature } from '../library/overload.js';
import { dottedName, globalName, type Item, type Node, type NodeOf } from '../syntax/tree.js';
import { LIST, MAP } from '../values/collections.js';
import { BOOL, CelType, DYN, INT, OPTIONAL, Struct, TYPE, typeOf, type Type, type Value } from '../values/value.js';
import { FORMS } from './forms.js';
import { Inference, isDyn, isSameType, OpenType } from './inference.js';
import { describeType, mismatchOf, type Problem } from './problem.js';

export interface Declarations {
  readonly libraries: readonly Library[];
  readonly functions: ReadonlyMap<string, readonly Overload[]>;
  readonly variables: ReadonlyMap<string, Type>;
}

/** What a name stands for. A local is a loop's variable. */
export type Reference =
  | { readonly kind: 'local'; readonly slot: number }
  | { readonly kind: 'variable'; readonly name: string }
  | { readonly kind: 'constant'; readonly value: Value };

export interface Call {
  /** With its namespace, since `sets.contains(a, b)` parses as a method of `sets`. */
  readonly name: string;
  readonly isMethod: boolean;
  readonly operands: readonly Node[];
  /** Those that take so many operands. */
  readonly overloads: readonly Overload[];
  /** Those that the types of the operands allow. */
  readonly fitting: readonly Overload[];
}

/** What the checker has found out. A node with a problem is of type `dyn`, so the rest of the expression has types too. */
export interface Checked {
  readonly libraries: readonly Library[];
  readonly problems: readonly Problem[];
  readonly references: ReadonlyMap<Node, Reference>;
  typeAt(node: Node): Type;
  callAt(node: NodeOf<'call'>): Call;
}

export function check(root: Node, declarations: Declarations): Checked {
  const checker = new Checker(declarations);
  checker.visit(root);
  return checker;
}

class Checker implements Checked {
  readonly libraries: readonly Library[];
  readonly problems: Problem[] = [];
  readonly references = new Map<Node, Reference>();
  readonly #declarations: Declarations;
  readonly #inference = new Inference();
  readonly #types = new Map<Node, Type>();
  readonly #calls = new Map<Node, Call>();
  readonly #locals: { readonly name: string; readonly type: Type }[] = [];

  constructor(declarations: Declarations) {
    this.libraries = declarations.libraries;
    this.#declarations = declarations;
  }

  typeAt(node: Node): Type {
    return this.#inference.settle(this.#types.get(node) ?? DYN);
  }

  callAt(node: NodeOf<'call'>): Call {
    const call = this.#calls.get(node);
    if (!call) throw new Error(`the call of ${node.name} has not been checked`);
    return call;
  }

  visit(node: Node): Type {
    const type = this.#typeByKind(node);
    this.#types.set(node, type);
    return type;
  }

  #typeByKind(node: Node): Type {
    switch (node.kind) {
      case 'literal':
        return typeOf(node.value);
      case 'name':
        return this.#name(node) ?? this.#undeclared(node, node.name);
      case 'select':
        return this.#name(node) ?? this.#select(node);
      case 'has':
        this.#select(node.select);
        return BOOL;
      case 'index':
        return this.#form(node, node.isOptional ? '_[?_]' : '_[_]', this.#visitAll([node.operand, node.index]));
      case 'call':
        return this.#call(node);
      case 'loop':
        return this.#loop(node);
      case 'logical':
        for (const term of node.terms) this.#expectBool(term);
        return BOOL;
      case 'conditional':
        return this.#form(node, '_?_:_', this.#visitAll([node.condition, node.ifTrue, node.ifFalse]));
      case 'list':
        return LIST.of(this.#common(node.items.map((item) => this.#item(item))));
      case 'map': {
        const keys = this.#visitAll(node.entries.map(({ key }) => key));
        return MAP.of(this.#common(keys), this.#common(node.entries.map((entry) => this.#item(entry))));
      }
      case 'struct':
        return this.#struct(node);
    }
  }

  /** A loop's variable, else a variable of the environment or a constant. The last two may have dots in their names. */
  #name(node: Node): Type | undefined {
    const dotted = dottedName(node);
    if (dotted === undefined) return undefined;
    const [first] = dotted.split('.', 1);
    const slot = this.#locals.findLastIndex(({ name }) => name === first);
    if (slot >= 0) {
      if (node.kind !== 'name') return undefined;
      this.references.set(node, { kind: 'local', slot });
      return this.#locals[slot]?.type;
    }
    const name = globalName(dotted);
    const type = this.#declarations.variables.get(name);
    if (type) {
      this.references.set(node, { kind: 'variable', name });
      return type;
    }
    const value = this.libraries.find(({ constants }) => constants?.has(name))?.constants?.get(name);
    if (value === undefined) return undefined;
    this.references.set(node, { kind: 'constant', value });
    return value instanceof CelType ? TYPE.of(value) : typeOf(value);
  }

  #select(node: NodeOf<'select'>): Type {
    const operand = this.#inference.settle(this.visit(node.operand));
    const isOptional = operand.name === OPTIONAL.name;
    const holder = isOptional ? (operand.params[0] ?? DYN) : operand;
    const type = this.#field(node, holder);
    return isOptional || node.isOptional ? OPTIONAL.of(type) : type;
  }

  #field(node: NodeOf<'select'>, holder: Type): Type {
    if (holder.field) return holder.field(node.field) ?? this.#report(node, `undefined field '${node.field}'`);
    if (holder.name === MAP.name) return holder.params[1] ?? DYN;
    if (!isDyn(holder)) return this.#report(node, `type '${describeType(holder)}' does not support field selection`);
    return this.#takeAsDyn(holder);
  }

  #call(node: NodeOf<'call'>): Type {
    const { functions } = this.#declarations;
    const qualified = globalName(`${(node.target && dottedName(node.target)) ?? '?'}.${node.name}`);
    const name = functions.has(qualified) ? qualified : node.name;
    const receiver = name === qualified ? undefined : node.target;
    const isMethod = receiver !== undefined;
    const operands = receiver ? [receiver, ...node.args] : node.args;
    const types = this.#visitAll(operands);
    if (isMethod && (name === 'or' || name === 'orValue')) {
      this.#calls.set(node, { name, isMethod, operands, overloads: [], fitting: [] });
      return this.#resolve(node, name, FORMS[name], types, true).type;
    }
    const overloads = (functions.get(name) ?? []).filter(
      (overload) => overload.isMethod === isMethod && overload.params.length === operands.length,
    );
    const declared = overloads.filter(({ isUndeclared }) => !isUndeclared);
    const { type, fitting } = functions.has(name)
      ? this.#resolve(node, name, declared, types, isMethod)
      : { type: this.#undeclared(node, name), fitting: [] };
    this.#calls.set(node, { name, isMethod, operands, overloads, fitting });
    return type;
  }

  #form(node: Node, name: keyof typeof FORMS, args: readonly Type[]): Type {
    return this.#resolve(node, name, FORMS[name], args, false).type;
  }

  /** With a `dyn` among the arguments several signatures may fit. If their results differ, the call is a `dyn` too. */
  #resolve<S extends Signature>(
    node: Node,
    name: string,
    signatures: readonly S[],
    args: readonly Type[],
    isMethod: boolean,
  ) {
    const fitting: S[] = [];
    let type: Type | undefined;
    for (const signature of signatures) {
      const result = signature.params.length === args.length ? this.#inference.apply(signature, args) : undefined;
      if (!result) continue;
      fitting.push(signature);
      type = !type || isSameType(type, result, true) ? result : DYN;
    }
    if (type) return { type, fitting };
    const shown = args.map((arg) => describeType(this.#inference.settle(arg)));
    const call = `${isMethod ? `${shown.shift()}.` : ''}(${shown.join(', ')})`;
    return { type: this.#report(node, `found no matching overload for '${name}' applied to '${call}'`), fitting };
  }

  #loop(node: NodeOf<'loop'>): Type {
    const range = this.#inference.settle(this.visit(node.range));
    const types = this.#variableTypes(node, range);
    this.#locals.push(...node.variables.map((name, at) => ({ name, type: types[at] ?? DYN })));
    if (node.condition) this.#expectBool(node.condition);
    const isTest = node.macro === 'all' || node.macro === 'exists' || node.macro === 'existsOne';
    const body = isTest ? this.#expectBool(node.body) : this.visit(node.body);
    this.#locals.length -= node.variables.length;
    switch (node.macro) {
      case 'map':
        return LIST.of(body);
      case 'transformMap':
        return MAP.of(types[0] ?? DYN, body);
      case 'transformMapEntry':
        return this.#form(node, node.macro, [body]);
      case 'sortBy':
        return this.#form(node, node.macro, [range, body]);
      case 'optMap':
        return OPTIONAL.of(body);
      case 'optFlatMap':
        return this.#form(node, '_?_:_', [BOOL, body, OPTIONAL.of(new OpenType())]);
      default:
        return BOOL;
    }
  }

  #variableTypes(node: NodeOf<'loop'>, range: Type): readonly Type[] {
    if (node.macro === 'optMap' || node.macro === 'optFlatMap') return [this.#form(node, 'value', [range])];
    if (range.name === MAP.name) return range.params;
    if (range.name === LIST.name) return node.variables.length === 2 ? [INT, ...range.params] : range.params;
    if (isDyn(range)) return [this.#takeAsDyn(range)];
    const why = 'cannot be range of a comprehension (must be list, map, or dynamic)';
    return [this.#report(node.range, `expression of type '${describeType(range)}' ${why}`)];
  }

  #struct(node: NodeOf<'struct'>): Type {
    const declared = this.libraries.map(({ structFields }) => structFields?.get(node.typeName)).find(Boolean);
    for (const field of node.fields) {
      const [type, expected] = [this.#item(field), declared ? declared.get(field.key) : DYN];
      if (!expected) this.#report(field.value, `undefined field '${field.key}'`);
      else if (declared && !this.#inference.join(expected, type)) this.#report(field.value, mismatchOf(expected, type));
    }
    const empty = this.libraries
      .map((library) => library.builderOf?.(node.typeName)?.(new Map()))
      .find((each) => each !== undefined);
    if (empty === undefined) return this.#undeclared(node, node.typeName);
    if (empty === null) return DYN;
    if (empty instanceof Struct) return { name: node.typeName, params: [], field: () => DYN };
    const { name, params } = typeOf(empty);
    return { name, params, isWrapper: params.length === 0 };
  }

  #item({ value, isOptional }: Item): Type {
    const type = this.#inference.settle(this.visit(value));
    if (!isOptional || isDyn(type)) return type;
    if (type.name === OPTIONAL.name) return type.params[0] ?? DYN;
    return this.#report(value, mismatchOf(OPTIONAL.of(type), type));
  }

  /** The type of a literal's elements. That they are all of one type is checked later, since some lists are exempt. */
  #common([first = new OpenType(), ...rest]: readonly Type[]): Type {
    return rest.reduce((common, type) => this.#inference.join(common, type) ?? DYN, first);
  }

  #takeAsDyn(type: Type): Type {
    this.#inference.join(DYN, type);
    return DYN;
  }

  #expectBool(node: Node): Type {
    const type = this.visit(node);
    return this.#inference.join(type, BOOL) ?? this.#report(node, mismatchOf(BOOL, this.#inference.settle(type)));
  }

  #visitAll(nodes: readonly Node[]): Type[] {
    return nodes.map((node) => this.visit(node));
  }

  #undeclared(node: Node, name: string): Type {
    return this.#report(node, `undeclared reference to '${name}' (in container '')`);
  }

  #report({ offset }: Node, message: string): Type {
    this.problems.push({ offset, message });
    return DYN;
  }
}
