import type { FieldType, MessageField } from '../../machinery/protobuf/model.js';
import { isKind, type ObjectType, reachableFrom, type TypeSet, type Value, type Version } from '../model.js';
import type { Report } from '../problems.js';

export const METADATA_NUMBER = 1;

/** A kind asks for protobuf by numbering its own fields. */
export const hasNumbers = (kind: ObjectType): boolean => kind.fields.some(({ protobuf }) => protobuf !== undefined);

/** The version's types that are written as protobuf, in the order that they were declared. */
export function messageTypesOf({ types }: Pick<Version, 'types'>): ObjectType[] {
  const reached = new Set(types.filter((type) => isKind(type) && hasNumbers(type)).flatMap(reachableFrom));
  return types.filter((type) => reached.has(type));
}

export function messageFieldsOf(type: ObjectType): MessageField[] {
  const own = type.fields.map(({ name, protobuf: number = 0, optional, value }): MessageField => ({
    name,
    number,
    type: fieldTypeOf(value),
    ...(!optional && 'element' in value.shape && { required: true }),
  }));
  const metadata = { name: 'metadata', number: METADATA_NUMBER, type: { message: 'meta.ObjectMeta' } };
  return [...(isKind(type) ? [metadata] : []), ...own.sort((a, b) => a.number - b.number)];
}

export function fieldTypeOf({ shape, rules }: Value): FieldType {
  switch (shape.kind) {
    case 'string':
      return rules.format === 'date-time' ? 'Time' : 'string';
    case 'number':
      return rules.integer ? (rules.format === 'int32' ? 'int32' : 'int64') : 'double';
    case 'boolean':
      return 'bool';
    case 'list':
      return { list: fieldTypeOf(shape.element) };
    case 'map':
      return { map: fieldTypeOf(shape.element) };
    case 'object':
      return { message: shape.type.name };
    case 'ObjectMeta':
      return { message: 'meta.ObjectMeta' };
    case 'IntOrString':
      return 'IntOrString';
    default:
      return 'Json';
  }
}

/** A kind with numbers needs one on every field that it holds, or protobuf would lose that field. */
export function reportBadNumbers(version: Pick<TypeSet, 'types'>, report: Report): void {
  const types = messageTypesOf(version);
  for (const type of types) {
    if (type.rules.preserveUnknownFields) report(type.place, `protobuf would lose the unknown fields of ${type.name}`);
    const taken = new Map(isKind(type) ? [[METADATA_NUMBER, 'metadata']] : []);
    for (const { name, place, protobuf: number } of type.fields) {
      const holder = taken.get(number ?? 0);
      if (number === undefined) report(place, `${type.name}.${name} needs a @protobuf number, as its kind has them`);
      else if (holder !== undefined) report(place, `${type.name}.${name} cannot be number ${number}: ${holder} is`);
      else taken.set(number, name);
    }
  }
  for (const { name: kind } of types.filter((type) => isKind(type) && hasNumbers(type))) {
    const rival = types.find(({ name }) => name === `${kind}List` || name === `${kind}Envelope`);
    if (rival) report(rival.place, `${rival.name} is the name of a message that is generated for ${kind}: rename it`);
  }
}
