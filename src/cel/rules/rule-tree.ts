import type { SchemaNode, ValidationRule } from '../../machinery/scheme/schema.js';
import type { View } from '../values/json-view.js';
import type { Type } from '../values/value.js';
import { compilePart, type CompiledExpression } from './compile-rule.js';
import { escapeName } from './field-names.js';
import { resolveFieldPath } from './field-path.js';
import { typeOfSchema } from './schema-types.js';
import { viewOfSchema } from './schema-views.js';

export interface Rule {
  readonly source: ValidationRule;
  /** Or why it does not compile. */
  readonly test: CompiledExpression | string;
  readonly message: CompiledExpression | string | undefined;
  /** Of its error, below the value. */
  readonly field: string;
}

interface Branches {
  readonly fields: ReadonlyMap<string, RuleTree>;
  readonly values: RuleTree | undefined;
  readonly items: RuleTree | undefined;
}

/** The parts of a schema that have rules. Each is compiled when an object first has a value there. */
export class RuleTree {
  readonly node: SchemaNode;
  readonly view: View;
  readonly #type: Type;
  #rules: readonly Rule[] | undefined;
  #branches: Branches | undefined;

  /** As in Kubernetes, no rule runs at or below a value that has no type. */
  static of(node: SchemaNode | undefined, type: Type | undefined): RuleTree | undefined {
    return type && node?.uses('x-kubernetes-validations') ? new RuleTree(node, type) : undefined;
  }

  private constructor(node: SchemaNode, type: Type) {
    this.node = node;
    this.view = viewOfSchema(node);
    this.#type = type;
  }

  get rules(): readonly Rule[] {
    // A blank one is refused for being blank, and not for what it makes of a default.
    const written = () => (this.node.schema['x-kubernetes-validations'] ?? []).filter(({ rule }) => rule.trim() !== '');
    return (this.#rules ??= written().map((source) => ({
      source,
      test: compilePart(source, 'rule', this.#type),
      message: source.messageExpression ? compilePart(source, 'messageExpression', this.#type) : undefined,
      field: resolveFieldPath(this.node, source.fieldPath ?? '') ?? '',
    })));
  }

  get branches(): Branches {
    return (this.#branches ??= {
      fields: new Map(Object.keys(this.node.schema.properties ?? {}).flatMap((key) => this.#field(key))),
      values: RuleTree.of(this.node.values, this.#type.params.at(-1)),
      items: RuleTree.of(this.node.items, this.#type.params.at(-1)),
    });
  }

  #field(key: string): [string, RuleTree][] {
    const [node, name] = [this.node.declared(key), escapeName(key)];
    const tree = node && RuleTree.of(node, name === undefined ? typeOfSchema(node) : this.#type.field?.(name));
    return tree ? [[key, tree]] : [];
  }
}
