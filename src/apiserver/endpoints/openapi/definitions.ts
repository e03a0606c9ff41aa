import { metaDefinitions } from '../../machinery/meta/generated/schemas.js';
import type { Kind, KindVersion } from '../../machinery/scheme/kind.js';
import { META_PREFIX, REF_PREFIX, type Schema } from '../../machinery/scheme/schema.js';
import type { ServedVersion } from '../catalog.js';

export const PATCH_DEFINITION = `${META_PREFIX}Patch`;

export const groupVersionKind = ({ group, name }: Kind, version: KindVersion, suffix = '') => ({
  group,
  version: version.name,
  kind: name + suffix,
});

/** kubectl finds a kind's schema by this extension. */
type Definition = Schema & { readonly 'x-kubernetes-group-version-kind'?: readonly object[] };

/** Every type that the operations of these versions refer to. */
export function definitionsOf(versions: readonly ServedVersion[]): Record<string, Definition> {
  const codecs = versions.flatMap(({ resources }) => resources.map(({ codec }) => codec));
  const definitions: Record<string, Definition> = {
    ...metaDefinitions,
    [PATCH_DEFINITION]: { type: 'object', description: 'A patch, in the format that its Content-Type names.' },
  };
  for (const { version } of codecs) Object.assign(definitions, version.schema.definitions);
  for (const { kind, version } of codecs) {
    const { root } = version.schema;
    definitions[root] = { ...definitions[root], 'x-kubernetes-group-version-kind': [groupVersionKind(kind, version)] };
    definitions[`${root}List`] = listDefinition(kind, version);
  }
  return definitions;
}

const listDefinition = (kind: Kind, version: KindVersion): Definition => ({
  description: `A list of ${kind.plural}.`,
  type: 'object',
  required: ['items'],
  properties: {
    apiVersion: { type: 'string', description: 'The group and version that this list is written in.' },
    kind: { type: 'string', description: `Always ${kind.name}List.` },
    metadata: { $ref: `${REF_PREFIX}${META_PREFIX}ListMeta` },
    items: { type: 'array', description: `The ${kind.plural}.`, items: { $ref: REF_PREFIX + version.schema.root } },
  },
  'x-kubernetes-group-version-kind': [groupVersionKind(kind, version, 'List')],
});
