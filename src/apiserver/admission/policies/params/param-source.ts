import { hasCode } from '../../../../client/api-error.js';
import { messageOf } from '../../../../machinery/errors/message-of.js';
import { qualifiedName, serviceUnavailable } from '../../../../machinery/errors/status.js';
import type { Cluster } from '../../../cluster/follow.js';
import { grantOf, refusedAccount } from '../../../cluster/grant.js';
import { ifThrottled } from '../../../cluster/throttled.js';
import { discover, type DiscoveredResource } from '../discover.js';
import type { ParamKind, ParamRef } from '../policy.js';
import { ParamCache } from './param-cache.js';
import { MAX_SELECTED_PARAM_BYTES, needFor, readParams, selectionOf, type Param } from './selection.js';

/** A policy or a binding that kube-apiserver could not use either. Only for these does the `failurePolicy` decide. */
export class Misconfigured extends Error {}

interface Write {
  readonly namespace: string;
  readonly signal: AbortSignal;
}

const nameOf = ({ apiVersion, kind }: ParamKind): string =>
  `${apiVersion.includes('/') ? '' : '/'}${apiVersion}, Kind=${kind}`;
const ownerOf = (kind: ParamKind, { name, namespace, selector }: ParamRef): string =>
  JSON.stringify([nameOf(kind), namespace, name, selector]);
const unknownKind = (kind: ParamKind): Error =>
  new Misconfigured(`failed to find resource referenced by paramKind: '${nameOf(kind)}'`);

/** Finds the params that bindings name. It reads nothing until a write needs it. */
export class ParamSource {
  readonly #cluster: Cluster;
  readonly #cache: ParamCache;
  readonly #resources = new Map<string, DiscoveredResource>();
  /** The `paramRef`s whose cure is in the log. */
  readonly #forbidden = new Set<string>();
  #owners: ReadonlySet<string> = new Set();
  #isClosed = false;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#cache = new ParamCache(cluster.log);
  }

  /** Throws Misconfigured if the cluster has no such kind, and 503 if it cannot say. */
  async resourceOf(kind: ParamKind, signal: AbortSignal): Promise<DiscoveredResource> {
    const search = () =>
      discover(this.#cluster.client, { kind: kind.kind, apiVersions: [kind.apiVersion], signal }).catch(
        (cause: unknown) => {
          throw unavailable(kind, cause);
        },
      );
    const resource = this.#resources.get(nameOf(kind)) ?? (await search());
    if (!resource) throw unknownKind(kind);
    this.#resources.set(nameOf(kind), resource);
    return resource;
  }

  /** The values of `params` for a write. Throws if the binding cannot be used. */
  async select(kind: ParamKind, ref: ParamRef, write: Write): Promise<readonly Param[]> {
    const resource = await this.resourceOf(kind, write.signal);
    const namespace = namespaceOf(ref, resource, write);
    const selection = selectionOf(this.#cluster.client, { kind, resource, namespace, ref });
    const owner = ownerOf(kind, ref);
    let params = this.#cache.get(owner, selection);
    // A named param may have been created a moment ago, before the watch could tell.
    if (!params || (ref.name && params.length === 0)) {
      params = await readParams(selection, write.signal).catch((error: unknown) => {
        throw this.#failure(error, { kind, ref, resource });
      });
      if (!params) throw new Error(`the params take more than ${MAX_SELECTED_PARAM_BYTES} bytes`);
      this.#forbidden.delete(owner);
      if (this.#owners.has(owner) && !this.#isClosed) this.#cache.offer(owner, selection, params);
    }
    if (params.length === 0 && ref.isRequired) {
      throw new Misconfigured('no params found for policy binding with `Deny` parameterNotFoundAction');
    }
    return params;
  }

  /** Lets go of whatever no policy names any more. */
  keepOnly(uses: readonly { kind: ParamKind; refs: readonly ParamRef[] }[]): void {
    this.#owners = new Set(uses.flatMap(({ kind, refs }) => refs.map((ref) => ownerOf(kind, ref))));
    this.#cache.keepOnly(this.#owners);
    this.#resources.clear();
    this.#forbidden.clear();
  }

  close(): void {
    this.#isClosed = true;
    this.keepOnly([]);
  }

  #failure(
    error: unknown,
    { kind, ref, resource }: { kind: ParamKind; ref: ParamRef; resource: DiscoveredResource },
  ): Error {
    if (hasCode(error, 404)) {
      this.#resources.delete(nameOf(kind));
      return unknownKind(kind);
    }
    if (!hasCode(error, 403)) return unavailable(kind, error);
    const owner = ownerOf(kind, ref);
    const cure = grantOf(needFor(resource, ref), refusedAccount(error));
    if (!this.#forbidden.has(owner)) {
      this.#cluster.log.error(
        { resource: qualifiedName(resource), cure },
        "this server may not read a policy's params",
      );
    }
    this.#forbidden.add(owner);
    return new Error(`this server may not read its params; an admin can run: ${cure}`);
  }
}

const unavailable = (kind: ParamKind, cause: unknown): Error =>
  ifThrottled(cause) ??
  serviceUnavailable(`cannot read a policy's params of the kind ${kind.kind}: ${messageOf(cause)}`, { cause });

function namespaceOf(ref: ParamRef, { namespaced }: DiscoveredResource, write: Write): string {
  if (!namespaced && ref.namespace) {
    throw new Misconfigured('paramRef.namespace must not be provided for a cluster-scoped `paramKind`');
  }
  const namespace = namespaced ? ref.namespace || write.namespace : '';
  if (namespaced && !namespace) {
    throw new Misconfigured('cannot use namespaced paramRef in policy binding that matches cluster-scoped resources');
  }
  return namespace;
}
