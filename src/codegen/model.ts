import type { JsonValue } from '../machinery/meta/scalars.js';
import type { PrinterColumn } from '../machinery/scheme/crd.js';
import type { FieldColumn, ScalePaths } from '../machinery/scheme/kind.js';
import type { Schema, ValidationRule } from '../machinery/scheme/schema.js';
import type { Union } from '../machinery/scheme/union.js';
import { isQuantity } from '../machinery/validation/typed-dialect.js';
import type { Place } from './problems.js';

/** What markers say about a value. */
export interface Rules extends Pick<Schema, 'allOf' | 'anyOf' | 'oneOf' | 'not'> {
  default?: JsonValue;
  minimum?: number;
  maximum?: number;
  /** The bound itself, unlike in a CRD. */
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  minItems?: number;
  maxItems?: number;
  minProperties?: number;
  maxProperties?: number;
  format?: string;
  integer?: true;
  listType?: 'atomic' | 'set' | 'map';
  listMapKeys?: readonly string[];
  mapType?: 'atomic' | 'granular';
  patchStrategy?: 'retainKeys';
  preserveUnknownFields?: true;
  embeddedResource?: true;
  immutable?: true;
  /** In CEL. */
  rule?: readonly ValidationRule[];
}

/** The nearer markers count, but every `@rule` holds. */
export const combineRules = (further: Rules, nearer: Rules): Rules => ({
  ...further,
  ...nearer,
  ...(further.rule && nearer.rule && { rule: [...further.rule, ...nearer.rule] }),
});

/** The rules of one use of a value. A Quantity is known by its pattern, so another holds beside that one. */
export function rulesOfUse({ shape, rules }: Value, nearer: Rules): Rules {
  const { pattern, ...others } = nearer;
  const isOfQuantity = isQuantity({ pattern: rules.pattern, 'x-kubernetes-int-or-string': true });
  if (shape.kind !== 'IntOrString' || !isOfQuantity) return combineRules(rules, nearer);
  const allOf = [...(rules.allOf ?? []), ...(others.allOf ?? []), ...(pattern === undefined ? [] : [{ pattern }])];
  return { ...combineRules(rules, others), ...(allOf.length > 0 && { allOf }) };
}

export type Shape =
  | { readonly kind: 'string' | 'number' | 'boolean'; readonly choices?: readonly (string | number)[] }
  | { readonly kind: 'list' | 'map'; readonly element: Value }
  | { readonly kind: 'object'; readonly type: ObjectType }
  | { readonly kind: 'ObjectMeta' | 'JsonValue' | 'JsonObject' | 'IntOrString' }
  /** One of Kubernetes' own types, such as `PodSpec`, or a field of one, such as `Container.env`. The library has its schema. */
  | { readonly kind: 'CoreValue'; readonly name: string }
  /** Stands in for a type that was reported, so that it causes no further reports. No emitter meets one. */
  | { readonly kind: 'unreadable' };

/** One use of a type, with its aliases dissolved into it. */
export interface Value {
  readonly shape: Shape;
  rules: Rules;
  description?: string;
}

export interface Field {
  readonly name: string;
  readonly place: Place;
  optional: boolean;
  /** A version's field with a default and no `?`. Clients may leave it out, though its type says that it is there. */
  typedAsRequired?: true;
  readonly value: Value;
  description?: string;
  default?: JsonValue;
  column?: { readonly name: string; readonly wide: boolean };
  selectable?: true;
  scale?: keyof ScalePaths;
  protobuf?: number;
}

export interface ObjectType {
  /** An inline type is named after where it stands: `Lamp.spec` is `LampSpec`. */
  readonly name: string;
  readonly place: Place;
  readonly inline: boolean;
  /** The library declares it, as it does Condition. Each hub or version that uses it treats it as one of its own. */
  readonly shared?: boolean;
  /** A version's kind that is declared in the hub, and so lacks `apiVersion` and `kind` in TypeScript. */
  readonly isHubKind?: boolean;
  /** The TypeScript for this type, given the namespace that each file is imported as. */
  readonly spell: (namespaceOf: (file: string) => string) => string;
  /** On a kind, the fields that it has from HubObject or VersionedObject. Otherwise empty. */
  readonly envelope: Field[];
  readonly fields: Field[];
  /** Set on a union, whose `fields` are those of all its members. */
  union?: Union;
  rules: Rules;
  description?: string;
}

/** The types of one types.ts: the hub's, a version's or the library's own. */
export interface TypeSet {
  /** `hub`, `meta`, or such as `v1beta1`. */
  readonly name: string;
  readonly file: string;
  /** What its types' OpenAPI names start with. */
  readonly definitionPrefix: string;
  /** Whether it holds a kind marked `@deprecated`. */
  readonly hasDeprecated: boolean;
  readonly types: readonly ObjectType[];
}

/** How one field of a conversion's target gets its value. */
export type FieldSource =
  | { readonly kind: 'hand-written'; readonly target: Field }
  | { readonly kind: 'generated'; readonly target: Field; readonly source: Field; readonly fallback?: JsonValue };

export interface Conversion {
  /** Such as `lampToHub`: the name of the generated function, and of the hand-written one if there is one. */
  readonly name: string;
  readonly handWritten?: { readonly takesSource: boolean };
  /** In the target's order. */
  readonly fields: readonly FieldSource[];
}

/** A version's type and the hub's type of the same name. */
export interface ConversionPair {
  readonly versioned: ObjectType;
  readonly hub: ObjectType;
  readonly toHub: Conversion;
  readonly fromHub: Conversion;
}

export interface Version extends TypeSet {
  readonly apiVersion: string;
  readonly counterparts: readonly ConversionPair[];
  readonly handDefaulted: ReadonlySet<ObjectType>;
  readonly conversionsFile: string;
  readonly defaultsFile: string;
}

export interface KindInVersion {
  readonly version: Version;
  readonly type: ObjectType;
  readonly deprecationWarning?: string;
  readonly columns: readonly FieldColumn[];
  /** They follow the columns of the fields. */
  readonly printerColumns: readonly PrinterColumn[];
  readonly selectableFields: readonly string[];
  readonly scale?: ScalePaths;
}

export interface KindNames {
  readonly plural: string;
  readonly singular: string;
  readonly shortNames: readonly string[];
  readonly categories: readonly string[];
}

export interface ApiKind extends KindNames {
  readonly hub: ObjectType;
  readonly namespaced: boolean;
  readonly storageVersion: string;
  /** The preferred version first. */
  readonly versions: readonly KindInVersion[];
}

/** All that the reader finds in an API folder, and all that an emitter may know. */
export interface Api {
  readonly group: string;
  readonly hub: TypeSet;
  readonly versions: readonly Version[];
  readonly kinds: readonly ApiKind[];
}

export const isKind = (type: ObjectType): boolean => type.envelope.length > 0;

/** A union is replaced whole, so that nothing of one member is left in the next. */
export const mapTypeOf = ({ rules, union }: ObjectType): Rules['mapType'] => rules.mapType ?? (union && 'atomic');

export const isScalar = ({ shape }: Value): boolean =>
  ['string', 'number', 'boolean', 'IntOrString'].includes(shape.kind);

export const fieldNamed = (type: { readonly fields: readonly Field[] }, name: string): Field | undefined =>
  type.fields.find((field) => field.name === name);

/** The value itself, then the elements of each list or map, inwards. */
export const layersOf = (value: Value): Value[] =>
  'element' in value.shape ? [value, ...layersOf(value.shape.element)] : [value];

/** The name of the Kubernetes type that a value is or, through any lists and maps, holds. */
export function coreNameWithin({ shape }: Value): string | undefined {
  if ('element' in shape) return coreNameWithin(shape.element);
  return shape.kind === 'CoreValue' ? shape.name : undefined;
}

/** The object type that a value is or, through any lists and maps, holds. */
export function objectWithin({ shape }: Value): ObjectType | undefined {
  if ('element' in shape) return objectWithin(shape.element);
  return shape.kind === 'object' ? shape.type : undefined;
}

/** The last field on the path that exists, and is the author's own. A list or a map adds no step. */
export function lastFieldOn(type: ObjectType, [name = '', ...rest]: readonly string[]): Field | undefined {
  const field = fieldNamed(type, name);
  const inner = field && objectWithin(field.value);
  return (inner && !inner.shared ? lastFieldOn(inner, rest) : undefined) ?? field;
}

/** The type itself, then every type that it holds at any depth. */
export function reachableFrom(root: ObjectType): ObjectType[] {
  const found = new Set([root]);
  for (const type of found) {
    for (const { value } of type.fields) found.add(objectWithin(value) ?? root);
  }
  return [...found];
}
