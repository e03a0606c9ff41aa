import type { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { metaDefinitions } from '../../../machinery/meta/generated/schemas.js';
import type { Kind, KindVersion } from '../../../machinery/scheme/kind.js';
import { META_PREFIX, REF_PREFIX, type Schema } from '../../../machinery/scheme/schema.js';
import { groupVersionKind, listKindOf, type ServedVersion } from '../catalog.js';
import { crdDefinition, selectableFieldsOf, type OpenApiVersion } from './crd-definition.js';

export const PATCH_DEFINITION = `${META_PREFIX}Patch`;

/** kubectl finds a kind's schema by this extension. */
type Definition = Schema & { readonly 'x-kubernetes-group-version-kind'?: readonly object[] };

/** Every type that the operations of these versions refer to. */
export function definitionsOf(versions: readonly ServedVersion[], openApi: OpenApiVersion): Record<string, Definition> {
  const served = versions.flatMap(({ resources }) => resources);
  const ofSubresources = served.flatMap(({ resource }) =>
    [...resource.subresources.values()].flatMap(({ codec }) => codec ?? []),
  );
  const codecs = new Set([...served.map(({ codec }) => codec), ...ofSubresources]);
  const definitions: Record<string, Definition> = {
    ...metaDefinitions,
    [PATCH_DEFINITION]: { type: 'object', description: 'A patch, in the format that its Content-Type names.' },
  };
  // One type can be a kind in several groups.
  function addKind(name: string, definition: Definition | undefined, kind: object): void {
    const earlier = definitions[name]?.['x-kubernetes-group-version-kind'] ?? [];
    definitions[name] = { ...definition, 'x-kubernetes-group-version-kind': [...earlier, kind] };
  }

  for (const { kind, version } of codecs) {
    const { root, definitions: own } = version.schema;
    Object.assign(definitions, own);
    if (kind.crd) definitions[root] = { ...crdDefinition(own[root] ?? {}, openApi), ...selectableFieldsOf(version) };
  }
  for (const codec of codecs) {
    const { root } = codec.version.schema;
    addKind(root, definitions[root], groupVersionKind(codec));
  }
  for (const { codec } of served.filter(({ resource }) => resource.verbs.list)) {
    const { kind, version } = codec;
    addKind(listNameOf(codec), listDefinition(kind, version), { ...groupVersionKind(codec), kind: listKindOf(kind) });
  }
  return definitions;
}

/** The name of the definition of a kind's list. */
export const listNameOf = ({ kind, version }: VersionCodec): string =>
  version.schema.root.slice(0, -kind.name.length) + listKindOf(kind);

const listDefinition = (kind: Kind, version: KindVersion): Definition => ({
  description: `A list of ${kind.plural}.`,
  type: 'object',
  required: ['items'],
  properties: {
    apiVersion: { type: 'string', description: 'The group and version that this list is written in.' },
    kind: { type: 'string', description: `Always ${listKindOf(kind)}.` },
    metadata: { $ref: `${REF_PREFIX}${META_PREFIX}ListMeta` },
    items: { type: 'array', description: `The ${kind.plural}.`, items: { $ref: REF_PREFIX + version.schema.root } },
  },
  ...(kind.crd && selectableFieldsOf(version)),
});
