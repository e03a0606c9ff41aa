import type { Int32, Int64, JsonObject, Time } from './scalars.js';

/** What a kind's hub type extends. A hub object belongs to no version, so it names none. */
export interface HubObject {
  /** The object's name, labels and other standard metadata. */
  metadata: ObjectMeta;
}

/** What a kind's type extends in each API version. */
export interface VersionedObject {
  /** The group and version that this object is written in. */
  apiVersion: string;
  /** The name of this object's type. */
  kind: string;
  /** The object's name, labels and other standard metadata. */
  metadata: ObjectMeta;
}

/** The metadata that every stored object carries. */
export interface ObjectMeta {
  /** Identifies the object among those of its kind in its namespace. It cannot change. */
  name?: string;
  /** With no name given, the server makes one from this prefix and a random suffix. */
  generateName?: string;
  /** The namespace that holds the object. Empty for a cluster-scoped kind. */
  namespace?: string;
  /** No longer in use. The server drops it. */
  selfLink?: string;
  /** Set by the server. It tells this object from an earlier or later one of the same name. */
  uid?: string;
  /** Set by the server on each change. Send it back to write only if nobody else has written since. */
  resourceVersion?: string;
  /** Set by the server. It rises when the desired state changes. */
  generation?: Int64;
  /** Set by the server when the object is created. */
  creationTimestamp?: Time;
  /** Set by the server once deletion has been asked for. The object stays until its finalizers are gone. */
  deletionTimestamp?: Time;
  /** Set by the server with deletionTimestamp: the time that the object was given to wind down. */
  deletionGracePeriodSeconds?: Int64;
  /** Keys and values that selectors can match. */
  labels?: Record<string, string>;
  /** Keys and values for tools to keep notes in. Selectors cannot match them. */
  annotations?: Record<string, string>;
  /**
   * The objects that this one depends on. When all are gone, the garbage collector deletes it.
   * @listType map
   * @listMapKeys uid
   */
  ownerReferences?: OwnerReference[];
  /**
   * Names of clean-up jobs. Deletion waits until each has removed its name.
   * @listType set
   */
  finalizers?: string[];
  /** Which client set which field. Server-side apply finds conflicts with it. */
  managedFields?: ManagedFieldsEntry[];
}

/**
 * Points at an owner in the same namespace, or at a cluster-scoped one.
 * @mapType atomic
 */
export interface OwnerReference {
  /** The owner's group and version. */
  apiVersion: string;
  /** The owner's kind. */
  kind: string;
  /** The owner's name. */
  name: string;
  /** The owner's UID. */
  uid: string;
  /** True for the one owner that manages this object. */
  controller?: boolean;
  /** If true, a foreground deletion of the owner waits for this object. */
  blockOwnerDeletion?: boolean;
}

/** The fields that one client owns. */
export interface ManagedFieldsEntry {
  /** The name that the client goes by. */
  manager?: string;
  /** How it wrote: Apply or Update. */
  operation?: string;
  /** The version in which the fields are named. */
  apiVersion?: string;
  /** When it last changed the object. */
  time?: Time;
  /** The format of the field set: always FieldsV1. */
  fieldsType?: string;
  /** The field set. */
  fieldsV1?: JsonObject;
  /** The subresource that it wrote through, if any. */
  subresource?: string;
}

/** The metadata of a list. */
export interface ListMeta {
  /** The revision that the list shows. A watch can start from it. */
  resourceVersion?: string;
  /** Present when there are more pages. Send it back to get the next. */
  continue?: string;
  /** How many objects the later pages hold. Absent when a selector is in use. */
  remainingItemCount?: Int64;
}

/** The outcome of a request that returns no object. */
export interface Status {
  /** Always Status. */
  kind: string;
  /** Always v1. */
  apiVersion: string;
  /** For an expired page, a token to go on with. */
  metadata: ListMeta;
  /** Success or Failure. */
  status: string;
  /** What happened, for people. */
  message?: string;
  /** What happened, for programs. */
  reason?: string;
  /** The object and the fields concerned. */
  details?: StatusDetails;
  /** The HTTP status code. */
  code?: Int32;
}

/** What a Status is about. */
export interface StatusDetails {
  /** The object's name. */
  name?: string;
  /** The object's API group. */
  group?: string;
  /** The object's resource or, for an invalid object, its kind. */
  kind?: string;
  /** The object's UID. */
  uid?: string;
  /** Each thing that was wrong. */
  causes?: StatusCause[];
  /** How long to wait before trying again. */
  retryAfterSeconds?: Int32;
}

/** One thing that was wrong with a request. */
export interface StatusCause {
  /** What was wrong, for programs. */
  reason?: string;
  /** What was wrong, for people. */
  message?: string;
  /** The path of the field at fault. */
  field?: string;
}

/** How to delete. */
export interface DeleteOptions {
  /** DeleteOptions, if given. */
  kind?: string;
  /** The version that these options are written in. */
  apiVersion?: string;
  /** How long the object may take to wind down, for kinds that do. */
  gracePeriodSeconds?: Int64;
  /** What must hold for the deletion to go ahead. */
  preconditions?: Preconditions;
  /** The old spelling of propagationPolicy: true means Orphan. */
  orphanDependents?: boolean;
  /** What becomes of the objects that this one owns: Background, Foreground or Orphan. */
  propagationPolicy?: string;
  /** With the value All, every check runs and nothing is deleted. */
  dryRun?: string[];
  /** Removes a stored object that cannot be read, with no admission and no finalizers. It takes a right of its own. */
  ignoreStoreReadErrorWithClusterBreakingPotential?: boolean;
}

/** What must hold for a deletion to go ahead. */
export interface Preconditions {
  /** The object must have this UID. */
  uid?: string;
  /** The object must have this resourceVersion. */
  resourceVersion?: string;
}
