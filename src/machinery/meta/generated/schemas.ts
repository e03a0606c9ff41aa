// Code generated from the API types. DO NOT EDIT.

import type * as runtime from '../../scheme/schema.js';

const objectMetaDefinition: runtime.Schema = {
  type: 'object',
  description: 'The metadata that every stored object carries.',
  properties: {
    name: {
      type: 'string',
      description: 'Identifies the object among those of its kind in its namespace. It cannot change.',
    },
    generateName: {
      type: 'string',
      description: 'With no name given, the server makes one from this prefix and a random suffix.',
    },
    namespace: { type: 'string', description: 'The namespace that holds the object. Empty for a cluster-scoped kind.' },
    selfLink: { type: 'string', description: 'No longer in use. The server drops it.' },
    uid: {
      type: 'string',
      description: 'Set by the server. It tells this object from an earlier or later one of the same name.',
    },
    resourceVersion: {
      type: 'string',
      description: 'Set by the server on each change. Send it back to write only if nobody else has written since.',
    },
    generation: {
      type: 'integer',
      description: 'Set by the server. It rises when the desired state changes.',
      format: 'int64',
    },
    creationTimestamp: {
      type: 'string',
      description: 'Set by the server when the object is created.',
      format: 'date-time',
    },
    deletionTimestamp: {
      type: 'string',
      description: 'Set by the server once deletion has been asked for. The object stays until its finalizers are gone.',
      format: 'date-time',
    },
    deletionGracePeriodSeconds: {
      type: 'integer',
      description: 'Set by the server with deletionTimestamp: the time that the object was given to wind down.',
      format: 'int64',
    },
    labels: {
      type: 'object',
      additionalProperties: { type: 'string' },
      description: 'Keys and values that selectors can match.',
    },
    annotations: {
      type: 'object',
      additionalProperties: { type: 'string' },
      description: 'Keys and values for tools to keep notes in. Selectors cannot match them.',
    },
    ownerReferences: {
      type: 'array',
      items: { $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.OwnerReference' },
      description: 'The objects that this one depends on. When all are gone, the garbage collector deletes it.',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['uid'],
      'x-kubernetes-patch-strategy': 'merge',
      'x-kubernetes-patch-merge-key': 'uid',
    },
    finalizers: {
      type: 'array',
      items: { type: 'string' },
      description: 'Names of clean-up jobs. Deletion waits until each has removed its name.',
      'x-kubernetes-list-type': 'set',
      'x-kubernetes-patch-strategy': 'merge',
    },
    managedFields: {
      type: 'array',
      items: { $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ManagedFieldsEntry' },
      description: 'Which client set which field. Server-side apply finds conflicts with it.',
    },
  },
};

const ownerReferenceDefinition: runtime.Schema = {
  type: 'object',
  description: 'Points at an owner in the same namespace, or at a cluster-scoped one.',
  'x-kubernetes-map-type': 'atomic',
  required: ['apiVersion', 'kind', 'name', 'uid'],
  properties: {
    apiVersion: { type: 'string', description: "The owner's group and version." },
    kind: { type: 'string', description: "The owner's kind." },
    name: { type: 'string', description: "The owner's name." },
    uid: { type: 'string', description: "The owner's UID." },
    controller: { type: 'boolean', description: 'True for the one owner that manages this object.' },
    blockOwnerDeletion: {
      type: 'boolean',
      description: 'If true, a foreground deletion of the owner waits for this object.',
    },
  },
};

const managedFieldsEntryDefinition: runtime.Schema = {
  type: 'object',
  description: 'The fields that one client owns.',
  properties: {
    manager: { type: 'string', description: 'The name that the client goes by.' },
    operation: { type: 'string', description: 'How it wrote: Apply or Update.' },
    apiVersion: { type: 'string', description: 'The version in which the fields are named.' },
    time: { type: 'string', description: 'When it last changed the object.', format: 'date-time' },
    fieldsType: { type: 'string', description: 'The format of the field set: always FieldsV1.' },
    fieldsV1: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true, description: 'The field set.' },
    subresource: { type: 'string', description: 'The subresource that it wrote through, if any.' },
  },
};

const listMetaDefinition: runtime.Schema = {
  type: 'object',
  description: 'The metadata of a list.',
  properties: {
    resourceVersion: { type: 'string', description: 'The revision that the list shows. A watch can start from it.' },
    continue: { type: 'string', description: 'Present when there are more pages. Send it back to get the next.' },
    remainingItemCount: {
      type: 'integer',
      description: 'How many objects the later pages hold. Absent when a selector is in use.',
      format: 'int64',
    },
  },
};

const statusDefinition: runtime.Schema = {
  type: 'object',
  description: 'The outcome of a request that returns no object.',
  required: ['kind', 'apiVersion', 'metadata', 'status'],
  properties: {
    kind: { type: 'string', description: 'Always Status.' },
    apiVersion: { type: 'string', description: 'Always v1.' },
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ListMeta',
      description: 'For an expired page, a token to go on with.',
    },
    status: { type: 'string', description: 'Success or Failure.' },
    message: { type: 'string', description: 'What happened, for people.' },
    reason: { type: 'string', description: 'What happened, for programs.' },
    details: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.StatusDetails',
      description: 'The object and the fields concerned.',
    },
    code: { type: 'integer', description: 'The HTTP status code.', format: 'int32' },
  },
};

const statusDetailsDefinition: runtime.Schema = {
  type: 'object',
  description: 'What a Status is about.',
  properties: {
    name: { type: 'string', description: "The object's name." },
    group: { type: 'string', description: "The object's API group." },
    kind: { type: 'string', description: "The object's resource or, for an invalid object, its kind." },
    uid: { type: 'string', description: "The object's UID." },
    causes: {
      type: 'array',
      items: { $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.StatusCause' },
      description: 'Each thing that was wrong.',
    },
    retryAfterSeconds: { type: 'integer', description: 'How long to wait before trying again.', format: 'int32' },
  },
};

const statusCauseDefinition: runtime.Schema = {
  type: 'object',
  description: 'One thing that was wrong with a request.',
  properties: {
    reason: { type: 'string', description: 'What was wrong, for programs.' },
    message: { type: 'string', description: 'What was wrong, for people.' },
    field: { type: 'string', description: 'The path of the field at fault.' },
  },
};

const deleteOptionsDefinition: runtime.Schema = {
  type: 'object',
  description: 'How to delete.',
  properties: {
    kind: { type: 'string', description: 'DeleteOptions, if given.' },
    apiVersion: { type: 'string', description: 'The version that these options are written in.' },
    gracePeriodSeconds: {
      type: 'integer',
      description: 'How long the object may take to wind down, for kinds that do.',
      format: 'int64',
    },
    preconditions: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.Preconditions',
      description: 'What must hold for the deletion to go ahead.',
    },
    orphanDependents: { type: 'boolean', description: 'The old spelling of propagationPolicy: true means Orphan.' },
    propagationPolicy: {
      type: 'string',
      description: 'What becomes of the objects that this one owns: Background, Foreground or Orphan.',
    },
    dryRun: {
      type: 'array',
      items: { type: 'string' },
      description: 'With the value All, every check runs and nothing is deleted.',
    },
    ignoreStoreReadErrorWithClusterBreakingPotential: {
      type: 'boolean',
      description: 'Removes a stored object that cannot be read, with no admission and no finalizers. It takes a right of its own.',
    },
  },
};

const preconditionsDefinition: runtime.Schema = {
  type: 'object',
  description: 'What must hold for a deletion to go ahead.',
  properties: {
    uid: { type: 'string', description: 'The object must have this UID.' },
    resourceVersion: { type: 'string', description: 'The object must have this resourceVersion.' },
  },
};

/** The schemas that every kind refers to. */
export const metaDefinitions: runtime.Definitions = {
  'io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta': objectMetaDefinition,
  'io.k8s.apimachinery.pkg.apis.meta.v1.OwnerReference': ownerReferenceDefinition,
  'io.k8s.apimachinery.pkg.apis.meta.v1.ManagedFieldsEntry': managedFieldsEntryDefinition,
  'io.k8s.apimachinery.pkg.apis.meta.v1.ListMeta': listMetaDefinition,
  'io.k8s.apimachinery.pkg.apis.meta.v1.Status': statusDefinition,
  'io.k8s.apimachinery.pkg.apis.meta.v1.StatusDetails': statusDetailsDefinition,
  'io.k8s.apimachinery.pkg.apis.meta.v1.StatusCause': statusCauseDefinition,
  'io.k8s.apimachinery.pkg.apis.meta.v1.DeleteOptions': deleteOptionsDefinition,
  'io.k8s.apimachinery.pkg.apis.meta.v1.Preconditions': preconditionsDefinition,
};
