import type TS from 'typescript';
import { ts } from '../compiler.js';
import type { Place } from '../problems.js';
import { placeOf, type Sources } from './sources.js';

/** An exported function of conversions.ts or defaults.ts. */
export interface HandWritten {
  readonly place: Place;
  /** The fields in its `Pick<...>` return type. Absent if it declares any other. */
  readonly supplies?: readonly string[];
  /** The fields of its parameter that it destructures, reads or names in a `Pick<...>` type. */
  readonly reads: readonly string[];
  readonly takesSource: boolean;
}

export function readHandWritten(sources: Sources, file: string): Map<string, HandWritten> {
  const { checker } = sources;
  const functions = new Map<string, HandWritten>();
  for (const [name, symbol] of sources.exportsOf(file)) {
    const declaration = symbol.valueDeclaration && checker.getTypeOfSymbol(symbol).getCallSignatures()[0]?.declaration;
    if (!declaration || ts.isJSDocSignature(declaration)) continue;
    const [source] = declaration.parameters;
    functions.set(name, {
      place: placeOf(declaration),
      supplies: pickedFields(declaration.type, checker),
      reads: source ? [...(pickedFields(source.type, checker) ?? []), ...fieldsRead(source, checker)] : [],
      takesSource: source !== undefined,
    });
  }
  return functions;
}

function pickedFields(node: TS.TypeNode | undefined, checker: TS.TypeChecker): string[] | undefined {
  const keys = node && ts.isTypeReferenceNode(node) && node.typeName.getText() === 'Pick' && node.typeArguments?.[1];
  if (!keys) return undefined;
  const type = checker.getTypeFromTypeNode(keys);
  if (type.flags & ts.TypeFlags.Never) return [];
  const members = type.isUnion() ? type.types : [type];
  return members.every((member) => member.isStringLiteral()) ? members.map(({ value }) => value) : undefined;
}

/** Passing the whole parameter on, or a `...rest`, reads nothing: it would cover fields that are added later. */
function fieldsRead({ name, parent }: TS.ParameterDeclaration, checker: TS.TypeChecker): string[] {
  if (!ts.isIdentifier(name)) return destructured(name);
  const parameter = checker.getSymbolAtLocation(name);
  const fields: string[] = [];
  const visit = (node: TS.Node): void => {
    if (ts.isIdentifier(node) && node.text === name.text && checker.getSymbolAtLocation(node) === parameter) {
      fields.push(...fieldsTakenBy(node.parent));
    }
    node.forEachChild(visit);
  };
  visit(parent);
  return fields;
}

function fieldsTakenBy(use: TS.Node): string[] {
  if (ts.isPropertyAccessExpression(use)) return [use.name.text];
  if (ts.isElementAccessExpression(use) && ts.isStringLiteralLike(use.argumentExpression)) {
    return [use.argumentExpression.text];
  }
  return ts.isVariableDeclaration(use) ? destructured(use.name) : [];
}

function destructured(pattern: TS.BindingName): string[] {
  if (!ts.isObjectBindingPattern(pattern)) return [];
  return pattern.elements.flatMap(({ dotDotDotToken, name, propertyName = name }) =>
    !dotDotDotToken && (ts.isIdentifier(propertyName) || ts.isStringLiteral(propertyName)) ? propertyName.text : [],
  );
}
