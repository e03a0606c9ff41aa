// Kubernetes' own types are not read. Generated code refers to the library's schemas for them, and so stays small.
import type TS from 'typescript';
import { coreNode, coreSchema } from '../../core/schemas.js';
import { ts } from '../compiler.js';
import type { Value } from '../model.js';

const CORE_TYPES = /\/core\/generated\/types(\.d)?\.ts$/;

const coreNameOf = (node: TS.Node): string | undefined =>
  ts.isInterfaceDeclaration(node) && CORE_TYPES.test(node.getSourceFile().fileName) ? node.name.text : undefined;

const coreValue = (name: string): Value => ({ shape: { kind: 'CoreValue', name }, rules: {} });

/** Undefined for a type that is not one of them. */
export function coreTypeValue(declaration: TS.Node): Value | undefined {
  const name = coreNameOf(declaration);
  return name === undefined ? undefined : coreValue(name);
}

/** A field that a type has by extending one of them keeps its list type and its default. Any other stays as it was read. */
export function withCoreSchema(member: TS.TypeElement, field: string, value: Value): Value {
  const owner = coreNameOf(member.parent);
  if (owner === undefined) return value;
  const name = `${owner}.${field}`;
  const { type } = coreNode(name).schema;
  if (type === 'object' || type === 'array') return coreValue(name);
  const { default: fallback, format } = coreSchema(name);
  return {
    ...value,
    rules: { ...value.rules, ...(format && { format }), ...(fallback !== undefined && { default: fallback }) },
  };
}
