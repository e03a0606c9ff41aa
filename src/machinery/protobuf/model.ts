/** What a field holds. `Time`, `Json` and `IntOrString` are scalars in JSON, and small messages in protobuf. */
export type FieldType =
  | 'string'
  | 'bool'
  | 'int32'
  | 'int64'
  | 'double'
  | 'Time'
  | 'Json'
  | 'IntOrString'
  | { readonly message: string }
  | { readonly list: FieldType }
  | { readonly map: FieldType };

/** One numbered field of a protobuf message. */
export interface MessageField {
  /** As in JSON. */
  readonly name: string;
  readonly number: number;
  readonly type: FieldType;
  /** On a required list or map. Protobuf has no spelling for an empty one, so it reads as empty when it is absent. */
  readonly required?: true;
}

/** By name. The library's own start with `meta.`. */
export type Messages = Readonly<Record<string, readonly MessageField[]>>;

/** One message, with every message that it refers to. */
export interface MessageType {
  readonly root: string;
  readonly messages: Messages;
}

export const WIRE = { varint: 0, fixed64: 1, delimited: 2 } as const;

export const tagOf = (number: number, wireType: number): number => number * 8 + wireType;

export function wireTypeOf(type: FieldType): number {
  if (type === 'double') return WIRE.fixed64;
  return type === 'bool' || type === 'int32' || type === 'int64' ? WIRE.varint : WIRE.delimited;
}

export const isCollection = (type: FieldType): type is { list: FieldType } | { map: FieldType } =>
  typeof type === 'object' && !('message' in type);

/** Protobuf cannot put a list or a map straight into another, so the inner one gets a message of its own. */
export const wrapperOf = (type: FieldType): MessageField[] => [{ name: 'items', number: 1, type, required: true }];

export function fieldsOf(messages: Messages, name: string): readonly MessageField[] {
  const fields = messages[name];
  if (fields === undefined) throw new Error(`the protobuf message ${name} is not defined`);
  return fields;
}
