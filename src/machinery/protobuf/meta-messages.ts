import type { FieldType, MessageField, Messages, MessageType } from './model.js';

const fields = (table: Record<string, [number, FieldType]>): MessageField[] =>
  Object.entries(table).map(([name, [number, type]]) => ({ name, number, type }));

const meta = (name: string) => ({ message: `meta.${name}` });

/** Kubernetes' own types, under the numbers that its clients expect. */
export const metaMessages: Messages = {
  'meta.TypeMeta': fields({ apiVersion: [1, 'string'], kind: [2, 'string'] }),
  'meta.ObjectMeta': fields({
    name: [1, 'string'],
    generateName: [2, 'string'],
    namespace: [3, 'string'],
    selfLink: [4, 'string'],
    uid: [5, 'string'],
    resourceVersion: [6, 'string'],
    generation: [7, 'int64'],
    creationTimestamp: [8, 'Time'],
    deletionTimestamp: [9, 'Time'],
    deletionGracePeriodSeconds: [10, 'int64'],
    labels: [11, { map: 'string' }],
    annotations: [12, { map: 'string' }],
    ownerReferences: [13, { list: meta('OwnerReference') }],
    finalizers: [14, { list: 'string' }],
    managedFields: [17, { list: meta('ManagedFieldsEntry') }],
  }),
  'meta.OwnerReference': fields({
    kind: [1, 'string'],
    name: [3, 'string'],
    uid: [4, 'string'],
    apiVersion: [5, 'string'],
    controller: [6, 'bool'],
    blockOwnerDeletion: [7, 'bool'],
  }),
  'meta.ManagedFieldsEntry': fields({
    manager: [1, 'string'],
    operation: [2, 'string'],
    apiVersion: [3, 'string'],
    time: [4, 'Time'],
    fieldsType: [6, 'string'],
    fieldsV1: [7, 'Json'],
    subresource: [8, 'string'],
  }),
  'meta.PartialObjectMetadata': fields({ metadata: [1, meta('ObjectMeta')] }),
  'meta.ListMeta': fields({
    resourceVersion: [2, 'string'],
    continue: [3, 'string'],
    remainingItemCount: [4, 'int64'],
  }),
  'meta.Status': fields({
    metadata: [1, meta('ListMeta')],
    status: [2, 'string'],
    message: [3, 'string'],
    reason: [4, 'string'],
    details: [5, meta('StatusDetails')],
    code: [6, 'int32'],
  }),
  'meta.StatusDetails': fields({
    name: [1, 'string'],
    group: [2, 'string'],
    kind: [3, 'string'],
    causes: [4, { list: meta('StatusCause') }],
    retryAfterSeconds: [5, 'int32'],
    uid: [6, 'string'],
  }),
  'meta.StatusCause': fields({ reason: [1, 'string'], message: [2, 'string'], field: [3, 'string'] }),
  'meta.DeleteOptions': fields({
    gracePeriodSeconds: [1, 'int64'],
    preconditions: [2, meta('Preconditions')],
    orphanDependents: [3, 'bool'],
    propagationPolicy: [4, 'string'],
    dryRun: [5, { list: 'string' }],
    ignoreStoreReadErrorWithClusterBreakingPotential: [6, 'bool'],
  }),
  'meta.Preconditions': fields({ uid: [1, 'string'], resourceVersion: [2, 'string'] }),
};

export const metaMessage = (name: string): MessageType => ({ root: `meta.${name}`, messages: metaMessages });
