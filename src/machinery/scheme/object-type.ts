import type { VersionedObject } from '../meta/types.js';

/**
 * A kind in one version, as a value that clients and controllers take. The entry point `/core` has one for each built-in
 * kind, and the generated `client.ts` for each of your own.
 */
export interface ObjectType<T extends VersionedObject = VersionedObject, IsNamespaced extends boolean = boolean> {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: IsNamespaced;
  /** Never set. It carries the objects' type. */
  readonly object?: T;
}

/** An `ObjectType` may have this too, if its objects can be written with less than they are read with. */
export interface HasDraft<Draft> {
  /** Never set. It carries the type of an object to write. */
  readonly draft?: Draft;
}

/** `T` as a client may send it: the fields in `Defaulted` are optional, and those in `Inner` have the types given there. */
export type BeforeDefaults<T, Defaulted extends string, Inner = unknown> = T extends unknown
  ? {
      [Name in keyof T as Exclude<Name, Defaulted>]: Name extends keyof Inner ? Inner[Name] : T[Name];
    } & {
      [Name in keyof T as Extract<Name, Defaulted>]?: Name extends keyof Inner ? Inner[Name] : T[Name];
    }
  : never;

/** Empty for the core group. */
export const groupOf = ({ apiVersion }: Pick<ObjectType, 'apiVersion'>): string =>
  apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));

export const apiVersionOf = (group: string, version: string): string => (group ? `${group}/${version}` : version);

/** Where a group version is served, such as `/apis/apps/v1` or `/api/v1`. */
export const rootPathOf = (apiVersion: string): string =>
  `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion}`;
