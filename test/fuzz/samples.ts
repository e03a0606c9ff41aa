// Valid inputs that several targets start from.
import { readFileSync } from 'node:fs';
import { parseYaml } from '../../src/machinery/codec/parse-yaml.js';
import { VersionCodec } from '../../src/machinery/codec/version-codec.js';
import { kinds } from '../fixtures/apis/generated/index.js';

export const fixture = (path) => readFileSync(new URL(`../fixtures/${path}`, import.meta.url));

export const TIME = '2030-01-02T03:04:05Z';

export const shelfCodecs = kinds.Shelf.versions.map((version) => new VersionCodec(kinds.Shelf, version));
export const shelfCodec = shelfCodecs.find(({ version }) => version.name === 'v1');

const entry = (manager, operation, version, fieldsV1) => ({
  manager,
  operation,
  apiVersion: `library.example.com/${version}`,
  time: TIME,
  fieldsType: 'FieldsV1',
  fieldsV1,
});

export const MANAGED_FIELDS = [
  entry('ann', 'Apply', 'v1', {
    'f:metadata': { 'f:labels': { 'f:app': {} }, 'f:finalizers': { 'v:"a.b/c"': {} } },
    'f:spec': { 'f:books': { 'k:{"isbn":"1"}': { '.': {}, 'f:copies': {} } }, 'f:tags': { 'v:"old"': {} } },
  }),
  entry('bob', 'Update', 'v1beta1', {
    'f:spec': { 'f:keeper': {}, 'f:extra': { 'f:a': {} }, 'f:periodicals': { 'k:{"language":"en","name":"n"}': {} } },
  }),
];

export const METADATA = {
  name: 'a',
  labels: { app: 'web', 'example.com/rank': '3' },
  annotations: { note: 'é😀', 'kubectl.kubernetes.io/last-applied-configuration': '{"spec":{"title":"Old"}}' },
  finalizers: ['a.b/c'],
  ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name: 'p', uid: 'u', controller: true }],
};

/** It has each sort of list and map, a recursive type and free-form data. */
export const SHELF = {
  apiVersion: 'library.example.com/v1',
  kind: 'Shelf',
  metadata: METADATA,
  spec: {
    title: 'Poems',
    curator: 'Ann',
    access: 'Public',
    capacity: 50,
    books: [
      { isbn: '1', title: 'Odes', copies: 2 },
      { isbn: '2', copies: 1 },
    ],
    periodicals: [{ name: 'n', language: 'en', archived: true }],
    tags: ['old', 'rare'],
    notices: ['Quiet'],
    translations: { fr: 'Poèmes' },
    loans: { bob: { due: TIME, renewals: 1 } },
    authorSelector: { era: 'modern' },
    mounting: { legs: 4 },
    index: { heading: 'A', sections: [{ heading: 'B', sections: [] }] },
    extra: { a: [1.5, null, { b: 'c' }] },
  },
  status: { phase: 'Ready', pages: 100, countedAt: TIME },
};

export const STORED_SHELF = {
  ...SHELF,
  metadata: { ...METADATA, namespace: 'east', uid: 'u', creationTimestamp: TIME, managedFields: MANAGED_FIELDS },
};

export const JSON_PATCH = [
  { op: 'test', path: '/metadata/labels/example.com~1rank', value: '3' },
  { op: 'add', path: '/metadata/finalizers/-', value: 'a.b/d' },
  { op: 'copy', from: '/spec', path: '/spec/extra' },
  { op: 'move', from: '/metadata/labels/app', path: '/metadata/annotations/app' },
  { op: 'replace', path: '/metadata/ownerReferences/0/name', value: 'q' },
  { op: 'remove', path: '/metadata/finalizers/0' },
];

export const STRATEGIC_PATCH = {
  metadata: { '$deleteFromPrimitiveList/finalizers': ['a.b/c'], labels: { app: null } },
  spec: {
    '$setElementOrder/books': [{ isbn: '3' }, { isbn: '1' }],
    books: [{ isbn: '3' }, { isbn: '1', copies: 3 }, { isbn: '2', $patch: 'delete' }],
    mounting: { $retainKeys: ['brackets'], brackets: 2 },
    translations: { $patch: 'replace', de: 'Gedichte' },
    tags: ['new'],
    extra: { a: null, b: [{}] },
  },
};

export const OBJECT_HINTS = {
  words: ['/', '~0', '~1', '/-', '/0', '/-1', '/spec', '/metadata', '/__proto__', 'f:', 'k:{}', 'v:', 'i:0', '.'],
  members: [
    ...['delete', 'replace', 'merge'].map((directive) => ['$patch', directive]),
    ...['add', 'remove', 'replace', 'move', 'copy', 'test'].map((op) => ['op', op]),
    ...['path', 'from'].flatMap((key) => ['', '/spec', '/metadata', '/kind'].map((path) => [key, path])),
    ...Object.entries({ $retainKeys: [], '$setElementOrder/tags': ['rare'], '$deleteFromPrimitiveList/tags': ['old'] }),
    ...Object.entries({ managedFields: MANAGED_FIELDS, deletionTimestamp: TIME, generateName: 'a-', generation: 1 }),
    ...Object.entries({ resourceVersion: '2', uid: 'u', namespace: 'west', deletionGracePeriodSeconds: 1 }),
  ],
};

export const LABEL_SELECTORS = ['app=web', 'a==b, c!=d,!e', 'example.com/rank>1,f<-2', 'app in (web, db,),g notin (h)'];
export const FIELD_SELECTORS = ['metadata.name=a', 'metadata.namespace!=b,spec.title==c\\,d\\=e\\\\'];
export const ACCEPTS = [
  'application/json;as=Table;g=meta.k8s.io;v=v1, */*;q=0.5',
  'application/vnd.kubernetes.protobuf;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json',
  'application/vnd.kubernetes.protobuf, application/*',
  'application/yaml; charset="utf-8"',
];

export const FERRIES = parseYaml(fixture('crds/ferries.yaml').toString()).value;
