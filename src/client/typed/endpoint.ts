import { isRecord } from '../../machinery/json.js';
import type { HubObject, VersionedObject } from '../../machinery/meta/types.js';
import { rootPathOf } from '../../machinery/scheme/object-type.js';
import type { Call, ClusterClient } from '../cluster-client.js';
import { stringAt } from '../fields.js';

/** A kind in one version, such as `{ apiVersion: 'v1', kind: 'Event', plural: 'events' }`. */
export interface ResourceType {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
}

/** An object as the server sends it. */
export type Named<T extends HubObject> = T & { metadata: { name: string } };

/** Options of every call of a typed client. */
export interface CallOptions {
  readonly signal?: AbortSignal;
  /** A minute by default. A watch or a stream has no limit by default. */
  readonly timeoutMs?: number;
}

export type Query = Readonly<Record<string, string | number | boolean | undefined>>;

export type Request = Omit<Call, 'query' | 'timeoutMs' | 'signal'> & { readonly query?: Query };

/** kube-apiserver's own limit for a request. */
const DEFAULT_TIMEOUT_MS = 60_000;

/** One resource's place on a server: in one namespace or, with none given, across the cluster. */
export class Endpoint<T extends VersionedObject> {
  readonly cluster: ClusterClient;
  readonly type: ResourceType;
  readonly path: string;

  constructor(cluster: ClusterClient, type: ResourceType, namespace?: string) {
    const scope = namespace === undefined ? '' : `/namespaces/${segment('namespace', namespace)}`;
    this.cluster = cluster;
    this.type = type;
    this.path = `${rootPathOf(type.apiVersion)}${scope}/${type.plural}`;
  }

  pathOf(name = '', subresource?: string): string {
    const path = `${this.path}/${segment('resource name', name)}`;
    return subresource === undefined ? path : `${path}/${segment('subresource', subresource)}`;
  }

  /** Sends a request whose answer is one object. */
  async fetch(request: Request, options: CallOptions): Promise<Named<T>> {
    return this.read(await this.cluster.send(callFor(request, options)));
  }

  /** The items of a built-in list name no type, and a write must. */
  withType<Body extends object>(body: Body): Body & Pick<VersionedObject, 'apiVersion' | 'kind'> {
    // An instance of one of client-node's classes has both fields, as undefined.
    const apiVersion = stringAt(body, 'apiVersion') || this.type.apiVersion;
    return { ...body, apiVersion, kind: stringAt(body, 'kind') || this.type.kind };
  }

  /** Checks the type and the name. For the rest, the server has held the object to the schema that `T` stands for. */
  read(answer: unknown): Named<T> {
    const { apiVersion, kind } = this.type;
    const object = isRecord(answer) ? this.withType(answer) : answer;
    if (!this.#isNamedObject(object)) throw new Error(`the cluster's answer is not a named ${kind} of ${apiVersion}`);
    return object;
  }

  #isNamedObject(object: unknown): object is Named<T> {
    const isOfType =
      stringAt(object, 'apiVersion') === this.type.apiVersion && stringAt(object, 'kind') === this.type.kind;
    return isOfType && stringAt(object, 'metadata', 'name') !== '';
  }
}

export function callFor({ query = {}, ...request }: Request, { signal, timeoutMs }: CallOptions): Call {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)] as const],
  );
  return { ...request, query: Object.fromEntries(given), signal, timeoutMs: timeoutMs ?? DEFAULT_TIMEOUT_MS };
}

/** An empty or dotted name would address the collection or the namespace, and a delete would then take all of that. */
function segment(what: string, text: string): string {
  if (text === '') throw new Error(`${what} may not be empty`);
  const forbidden = /^\.\.?$|[/%]/.exec(text)?.[0];
  if (forbidden === undefined) return encodeURIComponent(text);
  const rule = forbidden.startsWith('.') ? 'be' : 'contain';
  throw new Error(`invalid ${what} ${JSON.stringify(text)}: [may not ${rule} '${forbidden}']`);
}
