import { CORE_VERSIONS } from '../../endpoints/discovery.js';
import type { Filter } from '../../endpoints/exchange.js';
import { fixedDocument, type PathHandler } from '../../endpoints/response/fixed-document.js';

const NAMESPACE_PATH = /^\/api\/v1\/namespaces\/([^/]+)$/;
const OPENAPI_PROTOBUF = 'application/com.github.proto-openapi.spec.v2.v1.0+protobuf';

/** As much of kube-apiserver's own API as kubectl cannot do without. */
export function coreEndpoints(): Filter {
  const namespaces = { name: 'namespaces', singularName: 'namespace', namespaced: false, kind: 'Namespace' };
  const resources = [{ ...namespaces, verbs: ['get'], shortNames: ['ns'] }];
  const documents = new Map([
    ['/api', fixedDocument(CORE_VERSIONS).send],
    ['/api/v1', fixedDocument({ kind: 'APIResourceList', groupVersion: 'v1', resources }).send],
  ]);
  return (exchange) => {
    const { kind, verb, path } = exchange.info;
    if (kind !== 'non-resource' || verb !== 'get') return undefined;
    return (documents.get(path) ?? namespaceAt(path) ?? emptyOpenApiV2)(exchange);
  };
}

/** To check a file of kind List, kubectl wants version 2 as protobuf. With an empty one it leaves that to the server. */
export const emptyOpenApiV2: Filter = (exchange) => {
  const { verb, path } = exchange.info;
  if (verb === 'get' && path === '/openapi/v2' && exchange.request.headers.accept?.includes('protobuf')) {
    exchange.send(200, { 'content-type': OPENAPI_PROTOBUF });
  }
};

/** Every namespace exists. kubectl asks after a 404, and would otherwise report that the namespace is missing. */
function namespaceAt(path: string): PathHandler | undefined {
  const name = NAMESPACE_PATH.exec(path)?.[1];
  if (name === undefined) return undefined;
  return fixedDocument({ kind: 'Namespace', apiVersion: 'v1', metadata: { name }, status: { phase: 'Active' } }).send;
}
