import type TS from 'typescript';
import { ts } from '../compiler.js';
import { rulesOfUse, type ObjectType, type Rules, type Shape, type Value } from '../model.js';
import type { Place, Report } from '../problems.js';
import { reportInapplicableRules } from './check-rules.js';
import { coreTypeValue } from './core-types.js';
import { readDoc } from './doc-comment.js';
import { isNamedObject, isNamedUnion, mapElementOf, unionMembersOf, type NamedObject } from './interfaces.js';
import { isFromLibrary, placeOf, type Sources } from './sources.js';

/** Where a type stands. An inline object type has nothing else to be known by. */
export interface Position extends Pick<ObjectType, 'name' | 'spell'> {
  /** The aliases being dissolved here. Meeting one again would never end. */
  readonly aliases: readonly TS.Node[];
}

export interface ObjectReader {
  named(declaration: NamedObject, usedAt: Place): Shape;
  inline(node: TS.TypeLiteralNode | TS.UnionTypeNode, position: Position): Shape;
}

const SCALARS = new Map<TS.SyntaxKind, Shape>([
  [ts.SyntaxKind.StringKeyword, { kind: 'string' }],
  [ts.SyntaxKind.NumberKeyword, { kind: 'number' }],
  [ts.SyntaxKind.BooleanKeyword, { kind: 'boolean' }],
]);

const ANYTHING = [ts.SyntaxKind.AnyKeyword, ts.SyntaxKind.UnknownKeyword];

const RESHAPERS = ['Omit', 'Partial', 'Pick', 'Required'];

const LIBRARY_SHAPES = ['ObjectMeta', 'JsonValue', 'JsonObject', 'IntOrString'] as const;

const plain = (shape: Shape, rules: Rules = {}): Value => ({ shape, rules });

/** Turns type syntax into values. It reads syntax because the type checker forgets aliases, and so their markers. */
export class ValueReader {
  readonly #sources: Sources;
  readonly #objects: ObjectReader;
  readonly #report: Report;

  constructor(sources: Sources, objects: ObjectReader, report: Report) {
    this.#sources = sources;
    this.#objects = objects;
    this.#report = report;
  }

  read(node: TS.TypeNode, position: Position): Value {
    const scalar = SCALARS.get(node.kind);
    if (scalar) return plain(scalar);
    if (ts.isParenthesizedTypeNode(node)) return this.read(node.type, position);
    if (ts.isTypeOperatorNode(node) && node.operator === ts.SyntaxKind.ReadonlyKeyword) {
      return this.read(node.type, position);
    }
    if (ts.isArrayTypeNode(node)) return this.#collection('list', node.elementType, position);
    if (ts.isLiteralTypeNode(node)) return this.#literal(node);
    if (ts.isUnionTypeNode(node)) return this.#union(node, position);
    if (ts.isTypeReferenceNode(node)) return this.#reference(node, position);
    if (ANYTHING.includes(node.kind)) return this.#unsupported(node, 'for free-form data, use JsonValue');
    if (!ts.isTypeLiteralNode(node)) return this.#unsupported(node);
    const element = mapElementOf(node);
    return element ? this.#collection('map', element, position) : plain(this.#objects.inline(node, position));
  }

  #collection(kind: 'list' | 'map', element: TS.TypeNode, { name, spell, aliases }: Position): Value {
    const [suffix, index] = kind === 'list' ? ['Item', 'number'] : ['Value', 'string'];
    const within: Position = { name: name + suffix, spell: (namespace) => `${spell(namespace)}[${index}]`, aliases };
    return plain({ kind, element: this.read(element, within) });
  }

  #literal(node: TS.LiteralTypeNode): Value {
    const type = this.#sources.checker.getTypeFromTypeNode(node);
    if (type.isStringLiteral()) return plain({ kind: 'string', choices: [type.value] });
    if (!type.isNumberLiteral()) return this.#unsupported(node);
    return plain({ kind: 'number', choices: [type.value] }, Number.isInteger(type.value) ? { integer: true } : {});
  }

  #union(node: TS.UnionTypeNode, position: Position): Value {
    if (node.types.some((member) => ['null', 'undefined'].includes(member.getText()))) {
      return this.#unsupported(node, 'leave out null and undefined; a field that may be absent has a ?');
    }
    if (unionMembersOf(node, this.#sources)) return plain(this.#objects.inline(node, position));
    const shapes = node.types.map((member) => this.read(member, position).shape);
    if (shapes.some(({ kind }) => kind === 'unreadable')) return plain({ kind: 'unreadable' });

    const kind = (['string', 'number'] as const).find((scalar) =>
      shapes.every((shape) => shape.kind === scalar && 'choices' in shape),
    );
    if (kind === undefined)
      return this.#unsupported(node, 'a union must be all string literals, all number literals or all interfaces');
    const choices = [...new Set(shapes.flatMap((shape) => ('choices' in shape ? (shape.choices ?? []) : [])))];
    return plain({ kind, choices }, choices.every(Number.isInteger) ? { integer: true } : {});
  }

  #reference(node: TS.TypeReferenceNode, position: Position): Value {
    const [declaration, second] = this.#sources.declarationsOf(node.typeName);
    if (declaration === undefined) return this.#builtIn(node, position);
    if (node.typeArguments) return this.#unsupported(node, 'it is generic');
    if (ts.isEnumDeclaration(declaration)) return this.#unsupported(node, 'write an enum as a union of literals');
    if (second) return this.#unsupported(node, 'it is declared more than once');

    const name = ts.getNameOfDeclaration(declaration)?.getText();
    const known = LIBRARY_SHAPES.find((kind) => kind === name);
    if (known && isFromLibrary(declaration)) return plain({ kind: known });
    const core = coreTypeValue(declaration);
    if (core) return core;
    if (isNamedObject(declaration) || isNamedUnion(declaration, this.#sources)) {
      return plain(this.#objects.named(declaration, placeOf(node)));
    }
    if (!ts.isTypeAliasDeclaration(declaration)) return this.#unsupported(node);
    if (position.aliases.includes(declaration)) return this.#unsupported(node, 'only an interface may contain itself');
    return this.#alias(declaration, position);
  }

  #alias(declaration: TS.TypeAliasDeclaration, position: Position): Value {
    const aliased = this.read(declaration.type, { ...position, aliases: [...position.aliases, declaration] });
    const { description = aliased.description, markers } = readDoc(declaration, 'a type', this.#report);
    reportInapplicableRules(markers, aliased.shape, placeOf(declaration), this.#report);
    return { shape: aliased.shape, rules: rulesOfUse(aliased, markers), description };
  }

  #builtIn(node: TS.TypeReferenceNode, position: Position): Value {
    const name = node.typeName.getText();
    const [first, second] = node.typeArguments ?? [];
    if (first && (name === 'Array' || name === 'ReadonlyArray')) return this.#collection('list', first, position);
    if (name === 'Date') return this.#unsupported(node, 'use Time');
    if (RESHAPERS.includes(name)) return this.#unsupported(node, 'declare an interface with the fields that it has');
    if (name !== 'Record') return this.#unsupported(node, 'it is built in, or cannot be found');
    return first?.kind === ts.SyntaxKind.StringKeyword && second
      ? this.#collection('map', second, position)
      : this.#unsupported(node, "a map's key type must be string");
  }

  #unsupported(node: TS.TypeNode, why?: string): Value {
    this.#report(placeOf(node), `unsupported type ${node.getText().replace(/\s+/g, ' ')}${why ? `: ${why}` : ''}`);
    return plain({ kind: 'unreadable' });
  }
}
