import type { Binding, BuiltInKind, Eviction, Scale, TokenRequest } from '../../core/index.js';
import type { VersionedObject } from '../../machinery/meta/types.js';
import type { ObjectType } from '../../machinery/scheme/object-type.js';

interface Bodies {
  scale: Scale;
  eviction: Eviction;
  binding: Binding;
  token: TokenRequest;
}

/** What is sent to each subresource whose body is not of its parent's kind. */
export const OF_ANOTHER_KIND = {
  scale: { apiVersion: 'autoscaling/v1', kind: 'Scale', operation: 'UPDATE' },
  eviction: { apiVersion: 'policy/v1', kind: 'Eviction', operation: 'CREATE' },
  binding: { apiVersion: 'v1', kind: 'Binding', operation: 'CREATE' },
  token: { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', operation: 'CREATE' },
} as const;

/** A subresource, as what an admission webhook is about. */
export interface SubresourceType<T extends VersionedObject = VersionedObject> {
  readonly parent: ObjectType;
  readonly subresource: keyof Bodies;
  /** Never set. It carries the type of the body. */
  readonly object?: T;
}

/**
 * Names a subresource whose body is of another kind, for an admission webhook. The hook gets that body: a Scale, an
 * Eviction, a Binding or a TokenRequest.
 *
 * @example
 * ```ts
 * import { defineValidatingWebhook, subresourceOf } from 'pizza-apiserver';
 * import { Deployment } from 'pizza-apiserver/core';
 *
 * export const scaling = defineValidatingWebhook(subresourceOf(Deployment, 'scale'), {
 *   name: 'scaling.example.com',
 *   validate({ spec }, { refuse }) {
 *     if ((spec?.replicas ?? 0) > 10) throw refuse('it may have 10 replicas at most');
 *   },
 * });
 * ```
 */
export function subresourceOf<Name extends keyof Bodies>(
  parent: ObjectType & Partial<Pick<BuiltInKind, 'subresources'>>,
  subresource: Name,
): SubresourceType<Bodies[Name]> {
  const path = `${parent.plural}/${subresource}`;
  const known = Object.keys(OF_ANOTHER_KIND);
  if (!known.includes(subresource)) {
    throw new Error(`subresourceOf takes ${known.join(', ')}; for ${path}, use the webhook's "subresources"`);
  }
  // A rule for a path that does not exist is accepted by the cluster, and never applies.
  if (parent.subresources?.includes(subresource) === false) throw new Error(`there is no ${path}`);
  return { parent, subresource };
}
