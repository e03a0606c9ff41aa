import type { HubObject, VersionedObject } from '../meta/types.js';
import type { MessageType } from '../protobuf/model.js';
import type { CustomResourceDefinition } from './crd.js';
import type { SchemaDocument } from './schema.js';

/** Everything that the generator knows about a kind. `Hub` is the form that server-side code works on. */
export interface Kind<Hub extends HubObject = HubObject> {
  readonly group: string;
  /** As in an object's `kind` field. */
  readonly name: string;
  readonly plural: string;
  readonly singular: string;
  readonly namespaced: boolean;
  readonly shortNames: readonly string[];
  readonly categories: readonly string[];
  /** Whether the type has a `status` field, and so the status subresource. */
  readonly hasStatus: boolean;
  readonly hubSchema: SchemaDocument;
  /** The preferred version first. */
  readonly versions: readonly KindVersion<Hub>[];
  /** A CRD's versions that clients cannot ask for. Objects may still be stored in one, and their managers may name one. */
  readonly unservedVersions?: readonly KindVersion<Hub>[];
  /** The name of the version that objects are stored in. */
  readonly storageVersion: string;
  /** Set where this is another view of a kind: under another group, or in just one of a CRD's versions. */
  readonly original?: Kind<Hub>;
  /** Set on a kind that a CRD defines. Where a CRD and a built-in kind differ, it behaves as the CRD would. */
  readonly crd?: CustomResourceDefinition;
  /** @internal An update may leave out the resourceVersion, as for most of the kinds that the test kit stands in for. */
  readonly allowsUnconditionalUpdate?: boolean;
  copy(object: Hub): Hub;
}

/** A kind in one API version. Conversions and copies share no memory with their input. */
export interface KindVersion<Hub extends HubObject = HubObject, Wire extends VersionedObject = VersionedObject> {
  /** Such as `v1beta1`. */
  readonly name: string;
  /** The group and the name, as in an object's `apiVersion` field. */
  readonly apiVersion: string;
  readonly schema: SchemaDocument;
  /** Set if the hub's own declaration serves as this version, so that both have the same rules. */
  readonly isHub?: boolean;
  /** Present on a deprecated version: what its callers are told. */
  readonly deprecationWarning?: string;
  readonly columns: readonly FieldColumn[];
  /** In place of `columns` and the age: a CRD's, or all those of a kind that has a `@printerColumn`. */
  readonly printerColumns?: readonly JsonPathColumn[];
  /** The dotted paths of the fields that are marked `@selectable`. */
  readonly selectableFields: readonly string[];
  /** Present if the fields have `@protobuf` numbers. */
  readonly protobuf?: MessageType;
  /** Present if a field is marked `@scale replicas`. */
  readonly scale?: ScalePaths;
  /** The author's own functions that the generated ones call. The store's index is built again when their text changes. */
  readonly handWritten?: {
    readonly defaults: readonly unknown[];
    readonly conversions: readonly unknown[];
    /** Set if one of the defaulters takes the whole object. */
    readonly seesMetadata?: true;
  };
  /** Set if no defaulter or conversion reads or changes the metadata, so that it need not be parsed for them. */
  readonly keepsMetadata?: true;
  /** Fills in what the object leaves out, in place. */
  setDefaults(object: Wire): void;
  /** Takes an object that has been through `setDefaults`. */
  toHub(object: Wire): Hub;
  fromHub(object: Hub): Wire;
  copy(object: Wire): Wire;
}

/** Where a version keeps what the scale subresource shows. */
export interface ScalePaths {
  readonly replicas: readonly string[];
  readonly current?: readonly string[];
  readonly selector?: readonly string[];
}

/** How `kubectl get` heads a column. */
export interface ColumnDefinition {
  readonly name: string;
  readonly type: 'string' | 'number' | 'integer' | 'boolean' | 'date';
  readonly description: string;
  /** Above 0, the column shows only with `-o wide`. */
  readonly priority?: number;
}

/** A column that shows one field of the versioned object. */
export interface FieldColumn extends ColumnDefinition {
  readonly path: readonly string[];
}

/** A column that shows what a JSONPath finds. */
export interface JsonPathColumn extends ColumnDefinition {
  readonly format?: string;
  /** Null where the object has nothing of the column's type. */
  cellOf(object: VersionedObject, now: Date): unknown;
}

/** The kind as it was generated, which is what its objects are stored as, whichever group serves them. */
export const originalOf = <Hub extends HubObject>(kind: Kind<Hub>): Kind<Hub> => kind.original ?? kind;

/** Served or not. */
export const allVersionsOf = <Hub extends HubObject>({
  versions,
  unservedVersions,
}: Kind<Hub>): readonly KindVersion<Hub>[] =>
  unservedVersions?.length ? [...versions, ...unservedVersions] : versions;

export function storageVersionOf<Hub extends HubObject>(kind: Kind<Hub>): KindVersion<Hub> {
  const version = allVersionsOf(originalOf(kind)).find(({ name }) => name === kind.storageVersion);
  if (version === undefined) throw new Error(`${kind.name} has no version ${kind.storageVersion} to be stored in`);
  return version;
}

/** The same types, under another API group. */
export function regroup<Hub extends HubObject>(kind: Kind<Hub>, group: string): Kind<Hub> {
  const original = originalOf(kind);
  const moved = (version: KindVersion<Hub>): KindVersion<Hub> => {
    const apiVersion = `${group}/${version.name}`;
    return {
      ...version,
      apiVersion,
      deprecationWarning: version.deprecationWarning?.replaceAll(`${original.group}/`, `${group}/`),
      fromHub: (object) => ({ ...version.fromHub(object), apiVersion }),
    };
  };
  if (group === original.group) return original;
  const { versions, unservedVersions } = original;
  return {
    ...original,
    group,
    original,
    versions: versions.map(moved),
    unservedVersions: unservedVersions?.map(moved),
  };
}
