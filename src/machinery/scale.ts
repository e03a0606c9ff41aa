import { valueAt } from './json.js';
import { metaDefinitions } from './meta/generated/schemas.js';
import type { VersionedObject } from './meta/types.js';
import { metaMessages } from './protobuf/meta-messages.js';
import type { MessageType } from './protobuf/model.js';
import type { Kind, KindVersion, ScalePaths } from './scheme/kind.js';
import { META_PREFIX, REF_PREFIX, type SchemaDocument } from './scheme/schema.js';

/** Kubernetes' `autoscaling/v1` Scale: the one shape in which kubectl and autoscalers see any kind's size. */
export interface Scale extends VersionedObject {
  spec?: { replicas?: number };
  status?: { replicas: number; selector?: string };
}

const ROOT = 'io.k8s.api.autoscaling.v1.Scale';
const count = (description: string) => ({ type: 'integer', format: 'int32', description }) as const;

const schema: SchemaDocument = {
  root: ROOT,
  definitions: {
    ...metaDefinitions,
    [ROOT]: {
      type: 'object',
      description: 'How many replicas an object should have, and has.',
      properties: {
        apiVersion: { type: 'string' },
        kind: { type: 'string' },
        metadata: { $ref: `${REF_PREFIX}${META_PREFIX}ObjectMeta` },
        spec: { type: 'object', properties: { replicas: count('How many there should be.') } },
        status: {
          type: 'object',
          properties: {
            replicas: count('How many there are.'),
            selector: { type: 'string', description: 'The label selector of their pods.' },
          },
        },
      },
    },
  },
};

const protobuf: MessageType = {
  root: 'Scale',
  messages: {
    ...metaMessages,
    Scale: [
      { name: 'metadata', number: 1, type: { message: 'meta.ObjectMeta' } },
      { name: 'spec', number: 2, type: { message: 'ScaleSpec' } },
      { name: 'status', number: 3, type: { message: 'ScaleStatus' } },
    ],
    ScaleSpec: [{ name: 'replicas', number: 1, type: 'int32' }],
    ScaleStatus: [
      { name: 'replicas', number: 1, type: 'int32' },
      { name: 'selector', number: 2, type: 'string' },
    ],
  },
};

const copy = (scale: Scale): Scale => structuredClone(scale);

export const scaleVersion: KindVersion<Scale, Scale> = {
  name: 'v1',
  apiVersion: 'autoscaling/v1',
  schema,
  protobuf,
  columns: [
    { name: 'Desired', type: 'integer', description: 'How many there should be.', path: ['spec', 'replicas'] },
    { name: 'Available', type: 'integer', description: 'How many there are.', path: ['status', 'replicas'] },
  ],
  selectableFields: [],
  setDefaults: () => undefined,
  toHub: copy,
  fromHub: copy,
  copy,
};

export const scaleKind: Kind<Scale> = {
  group: 'autoscaling',
  name: 'Scale',
  plural: 'scales',
  singular: 'scale',
  namespaced: true,
  shortNames: [],
  categories: [],
  hasStatus: false,
  hubSchema: schema,
  versions: [scaleVersion],
  storageVersion: scaleVersion.name,
  copy,
};

export function scaleOf(object: VersionedObject, paths: ScalePaths): Scale {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = object.metadata;
  const at = (path: readonly string[] | undefined) => path && valueAt(object, path);
  const [replicas, selector] = [Number(at(paths.replicas) ?? 0), at(paths.selector)];
  return {
    kind: scaleKind.name,
    apiVersion: scaleVersion.apiVersion,
    metadata: { name, namespace, uid, resourceVersion, creationTimestamp },
    // Kubernetes leaves a zero out.
    spec: replicas === 0 ? {} : { replicas },
    status: { replicas: Number(at(paths.current) ?? 0), ...(typeof selector === 'string' && selector && { selector }) },
  };
}

export const replicasOf = (scale: unknown): number => Number(valueAt(scale, ['spec', 'replicas']) ?? 0);
