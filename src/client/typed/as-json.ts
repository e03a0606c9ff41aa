import type { ObjectMeta, VersionedObject } from '../../machinery/meta/types.js';

/** An object's type from another library, such as @kubernetes/client-node's, where every field may be optional. */
export interface ForeignObject {
  apiVersion?: string;
  kind?: string;
  metadata?: { name?: string };
}

/** client-node puts an underscore before a reserved word, and its own serializer takes it off. This client has none. */
type Received<T> = T extends Date
  ? string
  : T extends (infer Item)[]
    ? Received<Item>[]
    : T extends object
      ? { [Field in keyof T as Field extends `_${infer Word}` ? Word : Field]: Received<T[Field]> }
      : T;

/** Such a type as the server sends it: a `Date` is a string, and `_from` is `from`. */
export type AsJson<T extends ForeignObject> = Omit<Received<T>, keyof VersionedObject> & {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
};

/** Such a type, but for the fields that the server would not know by their names. */
export type Sendable<T> = T extends Date
  ? T
  : T extends object
    ? { [Field in keyof T]: Field extends `_${string}` ? never : Sendable<T[Field]> }
    : T;
