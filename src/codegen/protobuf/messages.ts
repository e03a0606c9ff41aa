import type { FieldType, MessageField } from '../../machinery/protobuf/model.js';
import { isKind, reachableFrom, type ObjectType, type Value, type Version } from '../model.js';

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
