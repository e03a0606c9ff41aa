import type { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { PROTOBUF_MEDIA_TYPE } from '../../../machinery/protobuf/envelope.js';
import { META_PREFIX } from '../../../machinery/scheme/schema.js';
import { rootPathOf } from '../../../machinery/scheme/object-type.js';
import type { Verbs } from '../../registry/verbs.js';
import { groupVersionKind, type ResourceInVersion, type ServedVersion } from '../catalog.js';
import { bodyParsers } from '../request/body.js';
import { DELETE_OPTIONS_PARSERS } from '../request/delete-options.js';
import { TEXT_FORMATS } from '../response/formats.js';
import { patchTypesOf } from '../verbs/patch.js';
import { verbsOf, type VerbEntry } from '../verbs/verb-table.js';
import { listNameOf, PATCH_DEFINITION } from './definitions.js';
import * as parameters from './parameters.js';

/** What one verb takes and gives, in terms that suit both OpenAPI versions. Types go by their definitions' names. */
interface Signature {
  readonly method: string;
  /** Upstream's word for it, in `x-kubernetes-action`. */
  readonly action: string;
  /** Upstream's word for it in an operation's ID, which client generators make a method's name of. */
  readonly idPrefix: string;
  readonly query: readonly parameters.Parameter[];
  readonly body?: { readonly type: string; readonly mediaTypes: readonly string[]; readonly required: boolean };
  /** Undefined for plain text. */
  readonly reply: string | undefined;
  readonly codes: readonly number[];
}

export interface Operation extends Signature {
  /** The fields that are spelled alike in both OpenAPI versions. */
  readonly common: object;
  /** The media types of a reply that is not plain text. */
  readonly produces: readonly string[];
}

export interface PathItem {
  readonly path: string;
  readonly parameters: readonly parameters.Parameter[];
  readonly operations: readonly Operation[];
}

function signatureOf({ name }: VerbEntry, codec: VersionCodec, verbs: Verbs): Signature | undefined {
  const { schema, protobuf } = codec.version;
  const { GET_PARAMETERS, SELECT_PARAMETERS, WATCH_PARAMETERS, WRITE_PARAMETERS, DELETE_PARAMETERS, FORCE } =
    parameters;
  const type = schema.root;
  const mediaTypes = [...bodyParsers(protobuf).keys()];
  const one = { reply: type, codes: [200] };
  const many = { reply: listNameOf(codec), codes: [200] };
  const writes = { ...one, query: WRITE_PARAMETERS, body: { type, mediaTypes, required: true } };
  const deletes = {
    method: 'delete',
    body: { type: `${META_PREFIX}DeleteOptions`, mediaTypes: [...DELETE_OPTIONS_PARSERS.keys()], required: false },
  };
  switch (name) {
    case 'get': {
      const read = { ...one, method: 'get', action: 'get', idPrefix: 'read', query: GET_PARAMETERS };
      return verbs.stream ? { ...read, query: parameters.declared(verbs.stream.parameters), reply: undefined } : read;
    }
    case 'list':
      return {
        ...many,
        method: 'get',
        action: 'list',
        idPrefix: 'list',
        query: [...SELECT_PARAMETERS, ...(verbs.watch ? WATCH_PARAMETERS : [])],
      };
    case 'watch':
      // It is a parameter of the list.
      return undefined;
    case 'create':
      return { ...writes, method: 'post', action: 'post', idPrefix: 'create', codes: [201] };
    case 'update':
      return { ...writes, method: 'put', action: 'put', idPrefix: 'replace' };
    case 'patch': {
      const body = { type: PATCH_DEFINITION, mediaTypes: [...patchTypesOf(codec.kind).keys()], required: true };
      return {
        method: 'patch',
        action: 'patch',
        idPrefix: 'patch',
        query: [...WRITE_PARAMETERS, FORCE],
        body,
        reply: type,
        codes: [200, 201],
      };
    }
    case 'delete':
      return {
        ...deletes,
        action: 'delete',
        idPrefix: 'delete',
        query: DELETE_PARAMETERS,
        reply: `${META_PREFIX}Status`,
        codes: [200, 202],
      };
    case 'deletecollection':
      return {
        ...deletes,
        ...many,
        action: 'deletecollection',
        idPrefix: 'deleteCollection',
        query: [...SELECT_PARAMETERS, ...DELETE_PARAMETERS],
      };
  }
}

const pascalCase = (text: string): string =>
  text.replace(/(?:^|[^a-zA-Z0-9]+)(.)/g, (_match, first: string) => first.toUpperCase());

export const pathItemsOf = ({ resources }: ServedVersion): PathItem[] => resources.flatMap(resourcePaths);

function resourcePaths({ resource, codec }: ResourceInVersion): PathItem[] {
  const { kind, version } = codec;
  function pathItem(path: string, subject: string, verbs: Verbs, on: readonly VerbEntry['on'][]): PathItem {
    const spoken = verbs.codec ?? codec;
    const produces = [
      ...TEXT_FORMATS.map(({ mediaType }) => mediaType),
      ...(spoken.version.protobuf ? [PROTOBUF_MEDIA_TYPE] : []),
    ];
    const operations = verbsOf(verbs).flatMap((verb) => {
      const signature = on.includes(verb.on) ? signatureOf(verb, spoken, verbs) : undefined;
      if (signature === undefined) return [];
      const common = {
        operationId: signature.idPrefix + pascalCase(version.apiVersion) + subject,
        description: `${verb.name} ${kind.plural}`,
        tags: [`${pascalCase(kind.group)}_${version.name}`],
        ...(version.deprecationWarning !== undefined && { deprecated: true }),
        'x-kubernetes-action': signature.action,
        'x-kubernetes-group-version-kind': groupVersionKind(spoken),
      };
      return { ...signature, common, produces };
    });
    const inPath = [parameters.NAMESPACE, parameters.NAME].filter(({ name }) => path.includes(`{${name}}`));
    return {
      path: `${rootPathOf(version.apiVersion)}/${path}`,
      parameters: [...inPath, parameters.PRETTY],
      operations,
    };
  }

  const collection = kind.namespaced ? `namespaces/{namespace}/${kind.plural}` : kind.plural;
  const subject = kind.namespaced ? `Namespaced${kind.name}` : kind.name;
  return [
    ...(kind.namespaced ? [pathItem(kind.plural, `${kind.name}ForAllNamespaces`, resource.verbs, ['anywhere'])] : []),
    pathItem(collection, subject, resource.verbs, ['anywhere', 'collection']),
    pathItem(`${collection}/{name}`, subject, resource.verbs, ['object']),
    ...Array.from(resource.subresources, ([name, verbs]) =>
      pathItem(`${collection}/{name}/${name}`, subject + pascalCase(name), verbs, ['object']),
    ),
  ].filter(({ operations }) => operations.length > 0);
}
