import type TS from 'typescript';
import { ts } from '../compiler.js';
import type { Report } from '../problems.js';
import { isFromLibrary, placeOf, typeDeclarations, type Sources } from './sources.js';

/** An interface, or an alias of an object literal type, which counts as one. */
export type NamedObject = TS.InterfaceDeclaration | (TS.TypeAliasDeclaration & { readonly type: TS.TypeLiteralNode });

export type KindBase = 'HubObject' | 'VersionedObject';

export const isNamedObject = (node: TS.Node): node is NamedObject =>
  ts.isInterfaceDeclaration(node) ||
  (ts.isTypeAliasDeclaration(node) && ts.isTypeLiteralNode(node.type) && mapElementOf(node.type) === undefined);

/** The `T` of `{ [key: string]: T }`. */
export function mapElementOf({ members }: TS.TypeLiteralNode): TS.TypeNode | undefined {
  const [only] = members;
  if (members.length !== 1 || only === undefined || !ts.isIndexSignatureDeclaration(only)) return undefined;
  return only.parameters[0]?.type?.kind === ts.SyntaxKind.StringKeyword ? only.type : undefined;
}

export const membersOf = (node: NamedObject): readonly TS.TypeElement[] =>
  ts.isInterfaceDeclaration(node) ? node.members : node.type.members;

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
        .filter(isNamedObject)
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
