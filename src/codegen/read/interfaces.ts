import type TS from 'typescript';
import { ts } from '../compiler.js';
import type { Report } from '../problems.js';
import { isFromLibrary, placeOf, typeDeclarations, type Sources } from './sources.js';

/** An interface, or an alias that counts as one: of an object literal type, or of a union of object types. */
export type NamedObject = TS.InterfaceDeclaration | TS.TypeAliasDeclaration;

type AliasOf<Type> = TS.TypeAliasDeclaration & { readonly type: Type };

export type KindBase = 'HubObject' | 'VersionedObject';

/** Unions aside. */
export const isNamedObject = (node: TS.Node): node is TS.InterfaceDeclaration | AliasOf<TS.TypeLiteralNode> =>
  ts.isInterfaceDeclaration(node) ||
  (ts.isTypeAliasDeclaration(node) && ts.isTypeLiteralNode(node.type) && mapElementOf(node.type) === undefined);

/** The `T` of `{ [key: string]: T }`. */
export function mapElementOf({ members }: TS.TypeLiteralNode): TS.TypeNode | undefined {
  const [only] = members;
  if (members.length !== 1 || only === undefined || !ts.isIndexSignatureDeclaration(only)) return undefined;
  return only.parameters[0]?.type?.kind === ts.SyntaxKind.StringKeyword ? only.type : undefined;
}

export const membersOf = (node: NamedObject): readonly TS.TypeElement[] =>
  ts.isInterfaceDeclaration(node) ? node.members : ts.isTypeLiteralNode(node.type) ? node.type.members : [];

export type UnionMemberNode = NamedObject | TS.TypeLiteralNode;

/** Undefined unless the type is a union of object types. A union among them is dissolved. */
export function unionMembersOf(type: TS.TypeNode, sources: Sources): UnionMemberNode[] | undefined {
  function visit(node: TS.TypeNode, enclosing: readonly TS.Node[]): (UnionMemberNode | undefined)[] {
    if (ts.isParenthesizedTypeNode(node)) return visit(node.type, enclosing);
    if (ts.isUnionTypeNode(node)) return node.types.flatMap((member) => visit(member, enclosing));
    if (ts.isTypeLiteralNode(node)) return [mapElementOf(node) ? undefined : node];
    const [declaration] =
      ts.isTypeReferenceNode(node) && !node.typeArguments ? sources.declarationsOf(node.typeName) : [];
    if (declaration === undefined || isFromLibrary(declaration) || enclosing.includes(declaration)) return [undefined];
    if (isNamedObject(declaration)) return [declaration];
    return ts.isTypeAliasDeclaration(declaration) ? visit(declaration.type, [...enclosing, declaration]) : [undefined];
  }
  const members = ts.isUnionTypeNode(type) ? [...new Set(visit(type, []))] : [undefined];
  return members.every((member) => member !== undefined) ? members : undefined;
}

export const isNamedUnion = (node: TS.Node, sources: Sources): node is AliasOf<TS.UnionTypeNode> =>
  ts.isTypeAliasDeclaration(node) && unionMembersOf(node.type, sources) !== undefined;

export const isKindBase = (node: NamedObject): boolean =>
  isFromLibrary(node) && ['HubObject', 'VersionedObject'].includes(node.name.text);

/** VersionedObject, which the library declares beside HubObject. */
export const versionedBaseOf = (hubBase: NamedObject): NamedObject =>
  hubBase
    .getSourceFile()
    .statements.filter(isNamedObject)
    .find(({ name }) => name.text === 'VersionedObject') ?? hubBase;

/** Each with the name that it is exported under. */
export function objectsExportedBy(file: string, sources: Sources): Map<NamedObject, string> {
  return new Map(
    [...sources.exportsOf(file)].flatMap(([name, symbol]) =>
      typeDeclarations(symbol)
        .filter((declaration) => isNamedObject(declaration) || isNamedUnion(declaration, sources))
        .map((declaration) => [declaration, name] as const),
    ),
  );
}

/** A type of the library that an API may hold without exporting it. */
export const isSharedType = (node: NamedObject): boolean => isFromLibrary(node) && node.name.text === 'Condition';

/** What a type extends, furthest first, and then the type itself. */
export function lineageOf(node: NamedObject, sources: Sources, report: Report): NamedObject[] {
  const seen = new Set<NamedObject>();
  const visit = (current: NamedObject): NamedObject[] => {
    if (seen.has(current)) return [];
    seen.add(current);
    const clauses = ts.isInterfaceDeclaration(current) ? (current.heritageClauses ?? []) : [];
    const bases = clauses
      .flatMap(({ types }) => types)
      .flatMap((base) => {
        const [declaration] = sources.declarationsOf(base.expression);
        if (declaration && isNamedObject(declaration) && !base.typeArguments) return visit(declaration);
        report(placeOf(base), `cannot extend ${base.getText()}: it is not a plain interface, or cannot be found`);
        return [];
      });
    return [...bases, current];
  };
  return visit(node);
}
